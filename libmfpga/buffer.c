// SPDX-License-Identifier: MIT
/* Buffers: a GEM object on each board that has used them, and which bytes are current there. */
#include <inttypes.h>
#include <stdlib.h>

#include "buffer.h"

#define ALL_SITES UINT64_MAX

int mfpga_buffer_create(struct mfpga_context *context, uint64_t size, struct mfpga_buffer **buffer)
{
	struct mfpga_buffer *made;
	uint64_t largest = 0;

	for (unsigned int i = 0; i < context->site_count; i++)
		largest = MAX(largest, context->sites[i].board->info.memory_size);
	if (!size)
		return fail(-EINVAL, "a buffer needs at least one byte");
	if (size > largest)
		return fail(-ENOSPC,
			    "a buffer of %" PRIu64 " bytes fits no board; the largest has %" PRIu64,
			    size, largest);

	made = calloc(1, sizeof(*made) + context->site_count * sizeof(made->handles[0]));
	if (!made || !ranges_init(&made->valid, ALL_SITES)) {
		free(made);
		return fail_no_memory();
	}
	made->context = context;
	made->refs = 1;
	made->size = size;

	context_lock(context);
	LIST_INSERT_HEAD(&context->buffers, made, link);
	context_unlock(context);
	*buffer = made;
	return 0;
}

static void close_handles(struct mfpga_buffer *buffer)
{
	for (unsigned int i = 0; i < buffer->context->site_count; i++) {
		if (buffer->handles[i])
			drmCloseBufferHandle(buffer->context->sites[i].board->fd,
					     buffer->handles[i]);
		buffer->handles[i] = 0;
	}
}

void buffer_put(struct mfpga_buffer *buffer)
{
	if (!buffer || --buffer->refs)
		return;
	close_handles(buffer);
	ranges_fini(&buffer->valid);
	free(buffer);
}

void mfpga_buffer_free(struct mfpga_buffer *buffer)
{
	struct mfpga_context *context = buffer ? buffer->context : NULL;

	if (!buffer)
		return;
	context_lock(context);
	LIST_REMOVE(buffer, link);
	buffer_put(buffer);
	context_unlock(context);
}

/* Checks what a user asked for, and resolves MFPGA_TO_END. It needs no lock. */
int buffer_check(const struct mfpga_context *context, struct access *access)
{
	const struct mfpga_buffer *buffer = access->buffer;

	if (!buffer || buffer->context != context)
		return fail(-EINVAL, "the buffer is NULL or belongs to another context");
	if (access->size == MFPGA_TO_END && access->offset <= buffer->size)
		access->size = buffer->size - access->offset;
	if (access->offset > buffer->size || access->size > buffer->size - access->offset)
		return fail(-ERANGE,
			    "%" PRIu64 " bytes at offset %" PRIu64
			    " do not fit a buffer of %" PRIu64,
			    access->size, access->offset, buffer->size);
	return 0;
}

/* Makes sure that the buffer has a handle at the site. */
int buffer_prepare(struct mfpga_buffer *buffer, const struct site *site)
{
	struct drm_mfpga_bo_create args = { .size = buffer->size };
	int ret;

	if (buffer->handles[site->index])
		return 0;
	ret = board_ioctl(site->board, BO_CREATE, &args);
	buffer->handles[site->index] = args.handle;
	return ret;
}

/*
 * All of the buffer is about to be written. The driver would forgive a loss only
 * on this board, and only for a single write, so the handles are replaced.
 */
void buffer_start_afresh(struct mfpga_buffer *buffer)
{
	if (!buffer->doubtful || buffer->active)
		return;
	close_handles(buffer);
	buffer->doubtful = false;
	buffer->lost = false;
}

void buffer_set_valid(struct mfpga_buffer *buffer, uint64_t offset, uint64_t size, uint64_t sites)
{
	if (buffer->context->site_count == 1 || ranges_set(&buffer->valid, offset, size, sites))
		return;
	buffer->doubtful = true;
	buffer->lost = true;
}

/* Cuts a part down to its first bytes that the site lacks. Returns false if it lacks none. */
bool buffer_find_missing(const struct site *site, struct access *part)
{
	const uint64_t end = part->offset + part->size;

	for (; part->offset < end; part->offset += part->size) {
		part->size = end - part->offset;
		if (!(ranges_get(&part->buffer->valid, part->offset, &part->size) & site_bit(site)))
			return true;
	}
	return false;
}
