// SPDX-License-Identifier: MIT
/* Host memory that the user has registered, found again by its address. */
#include <search.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "memory.h"

/* Memory that overlaps compares equal. */
static int compare(const void *left, const void *right)
{
	const struct mfpga_memory *a = left, *b = right;

	if (a->start < b->start)
		return b->start - a->start < a->size ? 0 : -1;
	return a->start - b->start < b->size ? 0 : 1;
}

/* Returns the registration that holds all of the bytes, if one does. */
struct mfpga_memory *memory_find(struct mfpga_context *context, const void *data, size_t size,
				 bool writable)
{
	const struct mfpga_memory key = { .start = (uintptr_t)data, .size = 1 };
	struct mfpga_memory **found, *memory;

	if (!context->registered)
		return NULL;
	found = (struct mfpga_memory **)tfind(&key, &context->registered, compare);
	memory = found ? *found : NULL;
	if (!memory || size > memory->size - (key.start - memory->start) ||
	    (writable && memory->read_only))
		return NULL;
	return memory;
}

void memory_put(struct mfpga_memory *memory)
{
	if (!memory || --memory->refs)
		return;
	for (unsigned int i = 0; i < memory->context->site_count && memory->handles[i]; i++)
		drmCloseBufferHandle(memory->context->sites[i].board->fd, memory->handles[i]);
	free(memory);
}

static int explain(const struct mfpga_memory *memory, int error)
{
	struct rlimit limit;

	if (error != -ENOMEM || getrlimit(RLIMIT_MEMLOCK, &limit) ||
	    limit.rlim_cur == RLIM_INFINITY)
		return fail(error, "cannot register %zu bytes: %s", memory->size,
			    error_cause(error));
	return fail(
		error,
		"cannot register %zu bytes on %u boards: the memlock limit (ulimit -l) is %ju bytes",
		memory->size, memory->context->site_count, (uintmax_t)limit.rlim_cur);
}

static int pin(struct mfpga_memory *memory)
{
	for (unsigned int i = 0; i < memory->context->site_count; i++) {
		struct drm_mfpga_bo_register args = {
			.pointer = memory->start,
			.size = memory->size,
			.flags = memory->read_only ? DRM_MFPGA_REGISTER_READ_ONLY : 0,
		};
		int ret = board_ioctl(memory->context->sites[i].board, BO_REGISTER, &args);

		if (ret)
			return explain(memory, ret);
		memory->handles[i] = args.handle;
	}
	return 0;
}

static int insert(struct mfpga_memory *memory)
{
	struct mfpga_memory **found =
		(struct mfpga_memory **)tsearch(memory, &memory->context->registered, compare);

	if (!found)
		return fail_no_memory();
	return *found == memory ? 0 : fail(-EEXIST, "some of the memory is registered already");
}

int mfpga_memory_register(struct mfpga_context *context, const void *data, size_t size,
			  unsigned int flags, struct mfpga_memory **memory)
{
	struct mfpga_memory *made;
	int ret;

	if (flags & ~MFPGA_MEMORY_READ_ONLY || !size)
		return fail(-EINVAL, "cannot register %zu bytes with flags %#x", size, flags);
	made = calloc(1, sizeof(*made) + context->site_count * sizeof(made->handles[0]));
	if (!made)
		return fail_no_memory();
	made->context = context;
	made->refs = 1;
	made->start = (uintptr_t)data;
	made->size = size;
	made->read_only = flags & MFPGA_MEMORY_READ_ONLY;

	ret = pin(made);
	context_lock(context);
	ret = ret ?: insert(made);
	if (ret)
		memory_put(made);
	else
		*memory = made;
	context_unlock(context);
	return ret;
}

void mfpga_memory_free(struct mfpga_memory *memory)
{
	struct mfpga_context *context = memory ? memory->context : NULL;

	if (!memory)
		return;
	context_lock(context);
	tdelete(memory, &context->registered, compare);
	memory_put(memory);
	context_unlock(context);
}

static void put_node(void *memory)
{
	memory_put(memory);
}

void memory_free_all(struct mfpga_context *context)
{
	context_lock(context);
	tdestroy(context->registered, put_node);
	context->registered = NULL;
	context_unlock(context);
}
