// SPDX-License-Identifier: MIT
/* What a thread does for a large read or write, through the driver's blocking transfers. */
#include "copy.h"
#include "queue.h"

/* The command is active, so the handle stays without the lock. */
static int transfer(const struct site *site, const struct access *part, void *data)
{
	struct drm_mfpga_transfer args = {
		.flags = part->reads ? DRM_MFPGA_TRANSFER_FROM_BOARD : 0,
		.offset = part->offset,
		.pointer = (uintptr_t)data,
		.size = part->size,
	};
	struct mfpga_buffer *buffer = part->buffer;
	int ret = buffer_prepare(buffer, site);

	if (ret)
		return ret;
	args.handle = buffer->handles[site->index];
	context_unlock(buffer->context);
	ret = board_ioctl(site->board, TRANSFER, &args);
	context_lock(buffer->context);
	return ret;
}

static int read_from_anywhere(struct mfpga_event *event)
{
	const struct access *access = event->accesses;
	struct access part = *access;
	int ret = 0;

	for (uint64_t done = 0; !ret && done < access->size; done += part.size) {
		const struct site *site;

		part.offset = access->offset + done;
		part.size = access->size - done;
		/* Only a write that races with the read leaves no source. */
		site = copy_source(event, &part) ?: event->site;
		ret = transfer(site, &part, (char *)event->data + done);
		failure_note(event, ret, site);
	}
	return ret;
}

/* Carries out a command in the state RUNNING, dropping the lock while it waits. */
void work_run(struct mfpga_event *event)
{
	if (event->times[MFPGA_TIME_QUEUED])
		event->times[MFPGA_TIME_STARTED] = now_ns();
	graph_end(event, event->kind == WRITE ?
				 transfer(event->site, event->accesses, event->data) :
				 read_from_anywhere(event));
}
