// SPDX-License-Identifier: MIT
/*
 * What a thread does for a command, through the driver's blocking transfers: large
 * reads and writes, copies, and bringing a launch's bytes from other boards.
 */
#include <stdlib.h>

#include "event.h"
#include "queue.h"

#define COPY_CHUNK (UINT64_C(16) * 1024 * 1024)

/* The command is active or the buffer is migrating, so the handle stays without the lock. */
static int transfer(const struct site *site, struct mfpga_buffer *buffer, uint32_t flags,
		    uint64_t offset, void *data, uint64_t size)
{
	struct drm_mfpga_transfer args = { 0, flags, offset, (uintptr_t)data, size };
	int ret = buffer_prepare(buffer, site);

	if (ret)
		return ret;
	args.handle = buffer->handles[site->index];
	context_unlock(buffer->context);
	ret = board_ioctl(site->board, TRANSFER, &args);
	context_lock(buffer->context);
	return ret;
}

static void await_migration(struct mfpga_buffer *buffer)
{
	while (buffer->migrating)
		pthread_cond_wait(&buffer->context->changed, &buffer->context->lock);
}

static const struct site *pick_site(const struct mfpga_context *context, uint64_t sites,
				    const struct site *preferred)
{
	return sites & site_bit(preferred) ? preferred : &context->sites[__builtin_ctzll(sites)];
}

static int read_from_anywhere(const struct site *preferred, struct mfpga_buffer *buffer,
			      uint64_t offset, char *data, uint64_t size)
{
	int ret = 0;

	for (uint64_t done = 0, part; !ret && done < size; done += part) {
		uint64_t sites;

		await_migration(buffer);
		part = size - done;
		sites = ranges_get(&buffer->valid, offset + done, &part);
		ret = transfer(pick_site(buffer->context, sites, preferred), buffer,
			       DRM_MFPGA_TRANSFER_FROM_BOARD, offset + done, data + done, part);
	}
	return ret;
}

static int copy(const struct site *site, const struct access *to, const struct access *from)
{
	char *chunk = malloc(MIN(to->size, COPY_CHUNK) ?: 1);
	int ret = chunk ? 0 : -ENOMEM;

	for (uint64_t done = 0; !ret && done < to->size; done += COPY_CHUNK) {
		uint64_t size = MIN(to->size - done, COPY_CHUNK);

		ret = read_from_anywhere(site, from->buffer, from->offset + done, chunk, size) ?:
			      transfer(site, to->buffer, 0, to->offset + done, chunk, size);
	}
	free(chunk);
	return ret;
}

/*
 * The bytes count as arrived from the start, so that a write that ends meanwhile
 * has the last word. Nothing else looks at the buffer until they have.
 */
static int migrate(const struct site *site, const struct access *part, char *chunk)
{
	struct mfpga_context *context = part->buffer->context;
	struct mfpga_buffer *buffer = part->buffer;
	uint64_t size = MIN(part->size, COPY_CHUNK);
	uint64_t sites = ranges_get(&buffer->valid, part->offset, &size);
	int ret;

	buffer->migrating = true;
	buffer_set_valid(buffer, part->offset, size, sites | site_bit(site));
	ret = transfer(pick_site(context, sites, site), buffer, DRM_MFPGA_TRANSFER_FROM_BOARD,
		       part->offset, chunk, size);
	ret = ret ?: transfer(site, buffer, 0, part->offset, chunk, size);

	for (uint64_t done = 0, step; ret && done < size; done += step) {
		step = size - done;
		sites = ranges_get(&buffer->valid, part->offset + done, &step);
		buffer_set_valid(buffer, part->offset + done, step,
				 sites & ~site_bit(site) ?: sites);
		buffer->doubtful = true;
	}

	buffer->migrating = false;
	while (!TAILQ_EMPTY(&context->parked))
		graph_set_state(TAILQ_FIRST(&context->parked), READY);
	pthread_cond_broadcast(&context->changed);
	return ret ?: buffer->lost ? -ENODATA : 0;
}

static int fetch_missing_bytes(const struct mfpga_event *event)
{
	char *chunk = malloc(COPY_CHUNK);
	int ret = chunk ? 0 : -ENOMEM;

	for (unsigned int i = 0; i < event->access_count; i++) {
		const struct access *access = &event->accesses[i];
		struct access part = *access;

		while (!ret && !event->error) {
			await_migration(access->buffer);
			part.size = access->offset + access->size - part.offset;
			if (!buffer_find_missing(event->queue->site, &part))
				break;
			ret = migrate(event->queue->site, &part, chunk);
		}
	}
	free(chunk);
	return ret;
}

/* Carries out a command in the state RUNNING, dropping the lock while it waits. */
void work_run(struct mfpga_event *event)
{
	const struct site *site = event->queue->site;
	const struct access *access = event->accesses;
	int ret;

	if (event->lane) {
		ret = fetch_missing_bytes(event);
		event->error = event->error ?: ret;
		graph_set_state(event, READY);
		return;
	}

	if (event->times[MFPGA_TIME_QUEUED])
		event->times[MFPGA_TIME_STARTED] = now_ns();
	if (event->kind == WRITE)
		ret = transfer(site, access->buffer, 0, access->offset, event->data, access->size);
	else if (event->kind == READ)
		ret = read_from_anywhere(site, access->buffer, access->offset, event->data,
					 access->size);
	else
		ret = copy(site, &access[1], &access[0]);
	graph_end(event, ret);
}
