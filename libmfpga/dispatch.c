// SPDX-License-Identifier: MIT
/* Decides what becomes of each ready command, and drives the context forward. */
#include "lane.h"
#include "queue.h"

static bool must_wait_for_migration(const struct mfpga_event *event)
{
	for (unsigned int i = 0; i < event->access_count; i++)
		if (event->accesses[i].buffer->migrating)
			return true;
	return false;
}

static bool lacks_bytes(const struct mfpga_event *event)
{
	for (unsigned int i = 0; event->context->site_count > 1 && i < event->access_count; i++) {
		struct access part = event->accesses[i];

		if (part.reads && buffer_find_missing(event->queue->site, &part))
			return true;
	}
	return false;
}

/* Gives the command its handles. From now on, what it writes is valid only at its site. */
static int activate(struct mfpga_event *event)
{
	const struct access *end = event->accesses + event->access_count;
	const struct site *site = event->queue->site;

	for (const struct access *access = event->accesses; access < end; access++) {
		struct mfpga_buffer *buffer = access->buffer;
		int ret;

		if (!access->reads && access->size == buffer->size)
			buffer_start_afresh(buffer);
		if (access->reads && buffer->lost)
			return -ENODATA;
		/* A thread reads from wherever the bytes are. */
		ret = event->lane || access->writes ? buffer_prepare(buffer, site) : 0;
		if (ret)
			return ret;
	}
	for (const struct access *access = event->accesses; access < end; access++) {
		access->buffer->active++;
		if (access->writes)
			buffer_set_valid(access->buffer, access->offset, access->size,
					 site_bit(site));
	}
	event->active = true;
	return 0;
}

static void dispatch(struct mfpga_event *event)
{
	int ret = event->error;

	if (!ret && must_wait_for_migration(event)) {
		graph_set_state(event, PARKED);
		return;
	}
	if (!ret && event->lane && lacks_bytes(event)) {
		if (event->kind == READ)
			graph_leave_to_thread(event);
		else
			graph_set_state(event, WORK);
		return;
	}

	ret = ret ?: activate(event);
	if (!ret && event->lane)
		ret = lane_add(event);
	else if (!ret)
		graph_set_state(event, WORK);
	if (ret)
		graph_end(event, ret);
}

static bool reap_lanes(struct mfpga_context *context)
{
	bool reaped = false;

	for (struct lane *lane = LIST_FIRST(&context->busy_lanes), *next; lane; lane = next) {
		next = LIST_NEXT(lane, link);
		reaped |= lane_reap(lane);
	}
	return reaped;
}

/* Ends what has ended and starts what can start, without waiting for anything. */
void context_run(struct mfpga_context *context)
{
	context->collected = 0;
	do {
		while (reap_lanes(context))
			;
		while (!TAILQ_EMPTY(&context->ready))
			dispatch(TAILQ_FIRST(&context->ready));
		for (unsigned int i = 0; i < context->site_count; i++)
			if (context->sites[i].job_count)
				batch_send(&context->sites[i]);
	} while (reap_lanes(context) || !TAILQ_EMPTY(&context->ready));
}

/* The same, and the rest follows without further calls. */
void context_flush(struct mfpga_context *context)
{
	context_run(context);
	threads_take_over(context, NULL);
}
