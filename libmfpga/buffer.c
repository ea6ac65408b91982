// SPDX-License-Identifier: MIT
/* Buffers: a GEM object on each board that has used them, and which bytes are current there. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "event.h"

static uint64_t all_sites(const struct mfpga_context *context)
{
	return UINT64_MAX >> (MAX_SITES - context->site_count);
}

/* It needs no lock. */
struct mfpga_buffer *buffer_create(struct mfpga_context *context, uint64_t size, uint32_t flags)
{
	struct mfpga_buffer *buffer =
		calloc(1, sizeof(*buffer) + context->site_count * sizeof(buffer->handles[0]));

	if (!buffer || !ranges_init(&buffer->valid, all_sites(context))) {
		free(buffer);
		return NULL;
	}
	buffer->context = context;
	buffer->refs = 1;
	buffer->size = size;
	buffer->flags = flags;
	buffer->fd = -1;
	return buffer;
}

/* The user takes over one of the caller's references. */
void buffer_give_to_user(struct mfpga_buffer *buffer, struct mfpga_buffer **result)
{
	if (!buffer->user_refs++)
		LIST_INSERT_HEAD(&buffer->context->buffers, buffer, link);
	*result = buffer;
}

int mfpga_buffer_create_in(struct mfpga_context *context, uint64_t size, uint32_t banks,
			   struct mfpga_buffer **buffer)
{
	struct mfpga_buffer *made;
	uint64_t largest = 0;
	uint32_t managed = 0;

	for (unsigned int i = 0; i < context->site_count; i++) {
		largest = MAX(largest, context->sites[i].board->info.memory_size);
		managed |= context->sites[i].board->design->managed_banks;
	}
	if (banks && !(banks & managed))
		return fail(-EINVAL, "no board has any of the banks %#x", banks);
	if (!size)
		return fail(-EINVAL, "a buffer needs at least one byte");
	if (size > largest)
		return fail(-ENOSPC,
			    "a buffer of %" PRIu64 " bytes fits no board; the largest has %" PRIu64,
			    size, largest);

	made = buffer_create(context, size, 0);
	if (!made)
		return fail_no_memory();
	made->banks = banks;
	context_lock(context);
	buffer_give_to_user(made, buffer);
	context_unlock(context);
	return 0;
}

int mfpga_buffer_create(struct mfpga_context *context, uint64_t size, struct mfpga_buffer **buffer)
{
	return mfpga_buffer_create_in(context, size, 0, buffer);
}

int mfpga_buffer_watch(struct mfpga_buffer *buffer, struct mfpga_event **event)
{
	int ret = 0;

	*event = NULL;
	context_lock(buffer->context);
	if (buffer->commands) {
		struct mfpga_event *made = event_create(buffer->context, JOIN, 0, 0, 0);

		if (made) {
			event_give_to_user(made, event);
			SLIST_INSERT_HEAD(&buffer->watchers, made, watcher_link);
		} else {
			ret = fail_no_memory();
		}
	}
	context_unlock(buffer->context);
	return ret;
}

/* Drops the command's reference. */
void buffer_command_ended(struct mfpga_buffer *buffer)
{
	struct mfpga_event *watcher;

	buffer->commands--;
	while (!buffer->commands && (watcher = SLIST_FIRST(&buffer->watchers))) {
		SLIST_REMOVE_HEAD(&buffer->watchers, watcher_link);
		graph_end(watcher, 0);
	}
	buffer_put(buffer);
}

/* Gives up the buffer's copies at some sites. No command may be active. */
void buffer_close_handles(struct mfpga_buffer *buffer, uint64_t sites)
{
	struct import *import;

	while ((import = LIST_FIRST(&buffer->imports))) {
		LIST_REMOVE(import, link);
		drmCloseBufferHandle(import->user->board->fd, import->handle);
		free(import);
	}
	for (unsigned int i = 0; i < buffer->context->site_count; i++) {
		const struct site *site = &buffer->context->sites[i];

		if (buffer->handles[i] && sites & site_bit(site)) {
			drmCloseBufferHandle(site->board->fd, buffer->handles[i]);
			buffer->handles[i] = 0;
		}
	}
}

void buffer_put(struct mfpga_buffer *buffer)
{
	if (!buffer || --buffer->refs)
		return;
	buffer_close_handles(buffer, UINT64_MAX);
	if (buffer_is_shared(buffer)) {
		LIST_REMOVE(buffer, shared_link);
		close(buffer->fd);
	}
	ranges_fini(&buffer->valid);
	free(buffer);
}

void mfpga_buffer_free(struct mfpga_buffer *buffer)
{
	struct mfpga_context *context = buffer ? buffer->context : NULL;

	if (!buffer)
		return;
	context_lock(context);
	if (!--buffer->user_refs)
		LIST_REMOVE(buffer, link);
	buffer_put(buffer);
	context_unlock(context);
}

uint64_t mfpga_buffer_size(const struct mfpga_buffer *buffer)
{
	return buffer->size;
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
	struct drm_mfpga_bo_create args = { buffer->size, buffer->flags,
					    buffer->banks & site->board->design->managed_banks };
	int ret;

	if (buffer->handles[site->index])
		return 0;
	ret = board_ioctl(site->board, BO_CREATE, &args);
	buffer->handles[site->index] = args.handle;
	return ret;
}

static int import_from(const struct mfpga_buffer *buffer, struct import *import)
{
	int fd = buffer->fd, ret = 0;

	if (!buffer_is_shared(buffer) &&
	    drmPrimeHandleToFD(import->owner->board->fd, buffer->handles[import->owner->index],
			       DRM_CLOEXEC | DRM_RDWR, &fd))
		return errno == ENODEV ? -ENOLINK : -errno;
	if (drmPrimeFDToHandle(import->user->board->fd, fd, &import->handle))
		ret = -errno;
	if (fd != buffer->fd)
		close(fd);
	return ret;
}

/* Gets the user's handle for the owner's copy. A foreign buffer has no owner. */
int buffer_import(struct mfpga_buffer *buffer, const struct site *owner, const struct site *user,
		  uint32_t *handle)
{
	struct import *import;
	int ret;

	LIST_FOREACH(import, &buffer->imports, link) {
		if (import->owner == owner && import->user == user) {
			*handle = import->handle;
			return 0;
		}
	}
	import = malloc(sizeof(*import));
	if (!import)
		return -ENOMEM;
	*import = (struct import){ .owner = owner, .user = user };
	ret = import_from(buffer, import);
	if (ret) {
		free(import);
		return ret;
	}
	LIST_INSERT_HEAD(&buffer->imports, import, link);
	*handle = import->handle;
	return 0;
}

/* A copy that was never made is nowhere, and one whose board is gone is lost. */
struct drm_mfpga_bo_info buffer_info(const struct mfpga_buffer *buffer, const struct site *site)
{
	struct drm_mfpga_bo_info info = { .handle = buffer->handles[site->index] };

	if (info.handle && board_ioctl(site->board, BO_INFO, &info))
		info.flags = DRM_MFPGA_BO_IS_LOST;
	return info;
}

bool buffer_is_lost_at(const struct mfpga_buffer *buffer, const struct site *site)
{
	return buffer_info(buffer, site).flags & DRM_MFPGA_BO_IS_LOST;
}

/* Whether the buffer cannot come into DDR, and so is only ever the far end of a copy. */
bool buffer_is_far(const struct mfpga_buffer *buffer)
{
	struct drm_mfpga_bo_info info;

	if (!buffer->home)
		return buffer_is_shared(buffer);
	info = buffer_info(buffer, buffer->home);
	return info.flags & DRM_MFPGA_BO_IS_PINNED && info.place == DRM_MFPGA_PLACE_HOST;
}

/* If the board takes no job, it has lost the buffer by itself. */
static void lose_handle(const struct site *site, uint32_t handle)
{
	struct drm_mfpga_queue_create queue = { .flags = DRM_MFPGA_QUEUE_LONG_RUNNING };
	const struct drm_mfpga_loss op = { handle };
	struct drm_mfpga_job job = { 0, DRM_MFPGA_JOB_FAIL, DRM_MFPGA_ARRAY(&op, 1) };

	if (board_ioctl(site->board, QUEUE_CREATE, &queue))
		return;
	job.queue = queue.id;
	drmIoctl(site->board->fd, DRM_IOCTL_MFPGA_SUBMIT,
		 &(struct drm_mfpga_submit){ DRM_MFPGA_ARRAY(&job, 1) });
	drmIoctl(site->board->fd, DRM_IOCTL_MFPGA_QUEUE_DESTROY,
		 &(struct drm_mfpga_queue_id){ queue.id });
}

/* Makes reads fail until all of it is written. Of a dma-buf, other processes must hear too. */
void buffer_lose(struct mfpga_buffer *buffer)
{
	const struct import *import = LIST_FIRST(&buffer->imports);

	buffer->doubtful = true;
	if (!buffer_is_shared(buffer))
		buffer->lost = true;
	else if (buffer->home)
		lose_handle(buffer->home, buffer->handles[buffer->home->index]);
	else if (import)
		lose_handle(import->user, import->handle);
}

static bool has_only_copy(const struct mfpga_buffer *buffer, const struct site *site)
{
	for (uint64_t at = 0, size; at < buffer->size; at += size) {
		size = buffer->size - at;
		if (ranges_get(&buffer->valid, at, &size) == site_bit(site))
			return true;
	}
	return false;
}

/*
 * The driver forgives a loss only on one board, and only for a single write, so
 * lost handles are replaced: all of them if the buffer is about to be overwritten,
 * and otherwise those whose bytes other sites have too.
 */
void buffer_recover(struct mfpga_buffer *buffer, bool overwritten)
{
	if (!buffer->doubtful || buffer_is_shared(buffer))
		return;
	buffer->lost &= !overwritten;
	if (buffer->active || !LIST_EMPTY(&buffer->arrivals))
		return;
	buffer->doubtful = buffer->lost;

	for (unsigned int i = 0; i < buffer->context->site_count; i++) {
		const struct site *site = &buffer->context->sites[i];

		if (!buffer_is_lost_at(buffer, site))
			continue;
		if (!overwritten && has_only_copy(buffer, site)) {
			buffer->doubtful = true;
			continue;
		}
		buffer_close_handles(buffer, site_bit(site));
		if (!overwritten)
			buffer_withdraw(&(struct access){ buffer, 0, buffer->size }, site);
	}
}

void buffer_set_valid(struct mfpga_buffer *buffer, uint64_t offset, uint64_t size, uint64_t sites)
{
	if (buffer->context->site_count > 1 && !ranges_set(&buffer->valid, offset, size, sites))
		buffer_lose(buffer);
}

/* The site does not have these bytes after all. */
void buffer_withdraw(const struct access *part, const struct site *site)
{
	struct mfpga_buffer *buffer = part->buffer;

	for (uint64_t done = 0, size; done < part->size; done += size) {
		uint64_t others;

		size = part->size - done;
		others = ranges_get(&buffer->valid, part->offset + done, &size) & ~site_bit(site);
		if (others)
			buffer_set_valid(buffer, part->offset + done, size, others);
		else
			buffer->lost = true;
	}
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
