// SPDX-License-Identifier: MIT
/* Decides what becomes of each ready command, and drives the context forward. */
#include "copy.h"
#include "lane.h"
#include "queue.h"

static bool must_wait_for_arrivals(const struct mfpga_event *event)
{
	for (unsigned int i = 0; i < event->access_count; i++) {
		const struct access *access = &event->accesses[i];
		uint64_t sites = copy_arriving(event, access);

		/* A copy looks for a source that is not among them. */
		if (!access->writes && event->kind == COPY)
			continue;
		if (!access->writes && event->lane)
			sites &= site_bit(event->site);
		if (sites)
			return true;
	}
	return false;
}

static bool lacks_bytes(const struct mfpga_event *event)
{
	for (unsigned int i = 0; event->context->site_count > 1 && i < event->access_count; i++) {
		struct access part = event->accesses[i];

		if (part.reads && buffer_find_missing(event->site, &part))
			return true;
	}
	return false;
}

/* Returns 0 if the command may use its buffers, -EAGAIN if not yet, or another negative errno. */
static int admit(const struct mfpga_event *event)
{
	for (unsigned int i = 0; i < event->access_count; i++) {
		struct access *access = &event->accesses[i];
		struct mfpga_buffer *buffer = access->buffer;
		bool overwrites = !access->reads && access->size == buffer->size;

		/* A loss is forgiven now, and must return if the overwriting never happens. */
		access->fragile |= overwrites && buffer->doubtful && !buffer_is_shared(buffer);
		buffer_recover(buffer, overwrites);
		if (access->reads && buffer->lost)
			return -ENODATA;
	}
	return must_wait_for_arrivals(event) ? -EAGAIN : 0;
}

/* Gives the command its handles. From now on, what it writes is valid only at its site. */
static int activate(struct mfpga_event *event)
{
	const struct access *end = event->accesses + event->access_count;

	for (const struct access *access = event->accesses; access < end; access++) {
		/* A thread or a copy reads from wherever the bytes are. */
		bool here = (event->lane || access->writes) && !buffer_is_foreign(access->buffer);
		int ret = here ? buffer_prepare(access->buffer, event->site) : 0;

		if (ret)
			return ret;
	}
	for (struct access *access = event->accesses; access < end; access++) {
		struct access part = *access;

		access->buffer->active++;
		if (!access->writes || event->context->site_count == 1)
			continue;
		access->fragile |= buffer_find_missing(event->site, &part);
		buffer_set_valid(access->buffer, access->offset, access->size,
				 site_bit(event->site));
	}
	event->active = true;
	return 0;
}

/* Does what must precede a command. It may have more to wait for afterwards. */
static int prepare(struct mfpga_event *event)
{
	int ret = event->active ? 0 : admit(event);

	if (ret || (event->active && event->lane))
		return ret;
	if (event->kind == COPY)
		return (event->active ? 0 : activate(event)) ?: copy_plan(event);

	if (event->lane && (event->last_step || lacks_bytes(event))) {
		if (event->kind == READ)
			graph_leave_to_thread(event);
		else
			ret = copy_fetch(event);
		/* What cannot follow its steps has touched nothing if they fail. */
		if (ret || (event->blocking_edges && !(event->lane && event->lane->fenced)))
			return ret;
	}
	return activate(event);
}

static void dispatch(struct mfpga_event *event)
{
	int ret = event->error ?: prepare(event);

	if (!ret && event->blocking_edges)
		graph_set_state(event, BLOCKED);
	else if (!ret && event->kind == JOIN)
		graph_end(event, 0);
	else if (!ret && !event->lane)
		graph_set_state(event, WORK);
	else if (!ret)
		ret = lane_add(event);

	if (!ret)
		return;
	if (ret != -EAGAIN) {
		event->error = ret;
		failure_spoil(event);
	}
	if (!event->error || event->parts)
		graph_set_state(event, PARKED);
	else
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

/* A board that took no jobs may have been reset since. */
static void forgive_idle_sites(struct mfpga_context *context)
{
	const struct lane *lane;
	uint64_t busy = 0;

	LIST_FOREACH(lane, &context->busy_lanes, link)
		busy |= site_bit(lane->site);
	for (unsigned int i = 0; i < context->site_count; i++)
		if (!(busy & site_bit(&context->sites[i])))
			context->sites[i].error = 0;
}

/* Ends what has ended and starts what can start, without waiting for anything. */
void context_run(struct mfpga_context *context)
{
	context->collected = 0;
	context->runs++;
	do {
		while (reap_lanes(context))
			;
		forgive_idle_sites(context);
		while (!TAILQ_EMPTY(&context->ready))
			dispatch(TAILQ_FIRST(&context->ready));
		batch_send(context);
	} while (reap_lanes(context) || !TAILQ_EMPTY(&context->ready));
}

/* The same, and the rest follows without further calls. */
void context_flush(struct mfpga_context *context)
{
	context_run(context);
	threads_take_over(context, NULL);
}
