// SPDX-License-Identifier: MIT
/* The bus addresses that the guest has mapped for one board. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "host_memory.h"
#include "util.h"

/* An IOMMU maps guest RAM page by page, so each file is mapped once, whole. */
struct host_file {
	struct host_file *next;
	struct stat identity;
	uint8_t *memory;
};

void host_memory_init(struct host_memory *host)
{
	pthread_rwlockattr_t attr;

	pthread_rwlockattr_init(&attr);
	pthread_rwlockattr_setkind_np(&attr, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(&host->lock, &attr);
	pthread_rwlockattr_destroy(&attr);
}

/* Ranges that overlap compare equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct host_range *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address < a->size ? 0 : -1;
	return a->address - b->address < b->size ? 0 : 1;
}

static struct host_range *find_range(struct host_memory *host, uint64_t address, uint64_t size)
{
	const struct host_range key = { .address = address, .size = size };
	struct host_range **found =
		(struct host_range **)tfind(&key, &host->ranges, compare_ranges);

	return found ? *found : NULL;
}

static struct host_file *map_file(struct host_memory *host, int fd)
{
	struct host_file *file;
	struct stat st;
	void *memory;

	if (fstat(fd, &st))
		return NULL;
	for (file = host->files; file; file = file->next)
		if (file->identity.st_dev == st.st_dev && file->identity.st_ino == st.st_ino)
			return file;

	memory = mmap(NULL, st.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return NULL;
	file = must_calloc(1, sizeof(*file));
	*file = (struct host_file){ host->files, st, memory };
	host->files = file;
	return file;
}

/* A range without a file is a ROM or a BAR. */
int host_memory_map(struct host_memory *host, const struct host_range *range, int fd,
		    uint64_t offset)
{
	struct host_range *copy;
	uint8_t *memory = NULL;
	int ret = 0;

	if (!range->size)
		return -EINVAL;
	if (fd >= 0) {
		const struct host_file *file = map_file(host, fd);
		uint64_t file_size;

		if (!file)
			return -errno;
		file_size = file->identity.st_size;
		if (offset > file_size || range->size > file_size - offset)
			return -EINVAL;
		memory = file->memory + offset;
	}

	pthread_rwlock_wrlock(&host->lock);
	if (find_range(host, range->address, range->size)) {
		ret = -EEXIST;
	} else {
		copy = must_calloc(1, sizeof(*copy));
		*copy = *range;
		copy->memory = memory;
		if (!tsearch(copy, &host->ranges, compare_ranges))
			abort();
	}
	pthread_rwlock_unlock(&host->lock);
	return ret;
}

void host_memory_unmap(struct host_memory *host, uint64_t address, uint64_t size)
{
	struct host_range *range;

	pthread_rwlock_wrlock(&host->lock);
	while ((range = find_range(host, address, size))) {
		tdelete(range, &host->ranges, compare_ranges);
		free(range);
	}
	pthread_rwlock_unlock(&host->lock);
}

static const struct host_range *find_allowed(struct host_memory *host, uint64_t address,
					     uint64_t *size, bool write)
{
	const struct host_range *range = find_range(host, address, 1);

	if (!range || !(write ? range->writable : range->readable))
		return NULL;
	*size = MIN(*size, range->size - (address - range->address));
	return range;
}

/*
 * Returns the memory at a bus address, and cuts *size to what is contiguous, or
 * returns NULL if the access is not allowed. host_memory_put() ends the access.
 */
uint8_t *host_memory_get(struct host_memory *host, uint64_t address, uint64_t *size, bool write)
{
	const struct host_range *range;

	pthread_rwlock_rdlock(&host->lock);
	range = find_allowed(host, address, size, write);
	if (!range || !range->memory) {
		pthread_rwlock_unlock(&host->lock);
		return NULL;
	}
	return range->memory + (address - range->address);
}

void host_memory_put(struct host_memory *host)
{
	pthread_rwlock_unlock(&host->lock);
}

/* Whether the access is allowed, but not to memory. Cuts *size likewise. */
bool host_memory_is_device(struct host_memory *host, uint64_t address, uint64_t *size, bool write)
{
	const struct host_range *range;
	bool is_device;

	pthread_rwlock_rdlock(&host->lock);
	range = find_allowed(host, address, size, write);
	is_device = range && !range->memory;
	pthread_rwlock_unlock(&host->lock);
	return is_device;
}
