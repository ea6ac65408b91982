// SPDX-License-Identifier: MIT
/*
 * Board memory in a sparse file, which QEMU and the kernels' processes map too.
 *
 * Even a read through a mapping fills a hole. So blocks that may be holes are
 * read with pread(), and zeros are written by punching.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ddr.h"
#include "util.h"

#define BLOCK (64 * KIB)

void ddr_init(struct ddr *ddr, uint64_t size)
{
	ddr->size = size;
	ddr->fd = memfd_create("ddr", MFD_CLOEXEC);
	if (ddr->fd < 0 || ftruncate(ddr->fd, (off_t)size))
		err(EXIT_FAILURE, "creating DDR");
	ddr->memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ddr->fd, 0);
	if (ddr->memory == MAP_FAILED)
		err(EXIT_FAILURE, "mapping DDR");
	ddr->filled = must_calloc(size / BLOCK, sizeof(*ddr->filled));
}

bool ddr_contains(const struct ddr *ddr, uint64_t address, uint64_t size)
{
	return address <= ddr->size && size <= ddr->size - address;
}

static bool is_filled(const struct ddr *ddr, uint64_t address, uint64_t size)
{
	for (uint64_t block = address / BLOCK; block * BLOCK < address + size; block++)
		if (!atomic_load_explicit(&ddr->filled[block], memory_order_relaxed))
			return false;
	return true;
}

static void set_filled(struct ddr *ddr, uint64_t first, uint64_t end, bool filled)
{
	for (uint64_t block = first; block < end; block++)
		atomic_store_explicit(&ddr->filled[block], filled, memory_order_relaxed);
}

void ddr_read(struct ddr *ddr, uint64_t address, uint8_t *to, uint64_t size)
{
	if (is_filled(ddr, address, size))
		memcpy(to, ddr->memory + address, size);
	else if (pread(ddr->fd, to, size, (off_t)address) != (ssize_t)size)
		err(EXIT_FAILURE, "reading DDR");
}

void ddr_write(struct ddr *ddr, uint64_t address, const uint8_t *from, uint64_t size)
{
	bool zeros = !from[0] && !memcmp(from, from + 1, size - 1);

	if (!zeros || (size < BLOCK && is_filled(ddr, address, size))) {
		memcpy(ddr->memory + address, from, size);
		set_filled(ddr, address / BLOCK, howmany(address + size, BLOCK), true);
		return;
	}

	if (fallocate(ddr->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)address,
		      (off_t)size))
		err(EXIT_FAILURE, "clearing DDR");
	set_filled(ddr, howmany(address, BLOCK), (address + size) / BLOCK, false);
}

void ddr_copy(struct ddr *to, uint64_t to_address, struct ddr *from, uint64_t from_address,
	      uint64_t size)
{
	uint8_t block[BLOCK];

	if (is_filled(from, from_address, size)) {
		ddr_write(to, to_address, from->memory + from_address, size);
		return;
	}
	for (uint64_t done = 0; done < size; done += BLOCK) {
		uint64_t part = MIN(size - done, BLOCK);

		ddr_read(from, from_address + done, block, part);
		ddr_write(to, to_address + done, block, part);
	}
}

uint64_t ddr_resident_bytes(const struct ddr *ddr)
{
	struct stat st;

	if (fstat(ddr->fd, &st))
		err(EXIT_FAILURE, "fstat");
	return st.st_blocks * S_BLKSIZE;
}
