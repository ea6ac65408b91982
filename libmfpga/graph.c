// SPDX-License-Identifier: MIT
/*
 * The dependency graph. A command is held until each event that it waits for has
 * ended, or is with the driver already and can be followed there, which costs no
 * wake-up in between.
 */
#include "copy.h"
#include "lane.h"
#include "memory.h"
#include "queue.h"
#include "syncobj.h"

static struct event_list *list_of(struct mfpga_event *event)
{
	switch (event->state) {
	case READY:
		return &event->context->ready;
	case PARKED:
		return &event->context->parked;
	case WORK:
		return &event->context->work;
	case STALLED:
		return &event->lane->stalled;
	case IN_LANE:
		return &event->lane->commands;
	default:
		return NULL;
	}
}

/* Keeps the lists and the counts of held commands in step. */
void graph_set_state(struct mfpga_event *event, enum event_state state)
{
	int change = (state < RUNNING) - (event->state < RUNNING);
	struct event_list *list = list_of(event);

	if (event->queue) {
		event->queue->held += change;
		event->context->held += change;
	}

	if (list)
		TAILQ_REMOVE(list, event, link);
	event->state = state;
	list = list_of(event);
	if (list)
		TAILQ_INSERT_TAIL(list, event, link);
}

/*
 * A staged write is copied when it enters its lane, and a staged read when it is
 * reaped. Neither is the moment at which the driver would order it.
 */
static unsigned int intolerable_host_writes(const struct mfpga_event *event)
{
	if (event->memory || copy_touches_foreign(event))
		return WRITES_HOST_LATE;
	return event->kind == WRITE ? WRITES_HOST | WRITES_HOST_LATE : 0;
}

static bool can_follow(const struct mfpga_event *event, const struct mfpga_event *other)
{
	if (other->state != IN_LANE || other->host_writes & intolerable_host_writes(event) ||
	    event->edge_count + OWN_SYNCS > DRM_MFPGA_MAX_SYNCS)
		return false;
	/* Only a fence crosses boards, and only what has one is sure to end. */
	if (event->kind == COPY || (event->lane && event->lane->fenced))
		return other->lane->fenced;
	if (!event->lane || other->lane->fenced || event->lane->site != other->lane->site)
		return false;
	/* The driver keeps a lane in order, so a waiting command would hold up its neighbours. */
	return event->queue->in_order || event->lane == other->lane;
}

static void unblock(struct edge *edge)
{
	edge->owner->blocking_edges -= edge->blocks;
	edge->blocks = false;
}

static void follow_if_possible(struct edge *edge)
{
	if (edge->blocks && can_follow(edge->owner, edge->other)) {
		edge->owner->host_writes |= edge->other->host_writes;
		edge->other->followed |= edge->other->lane->fenced;
		unblock(edge);
	}
}

static void drop_edge(struct edge *edge)
{
	unblock(edge);
	LIST_REMOVE(edge, link);
	edge->other = NULL;
	edge->owner->live_edges--;
}

static void drop_edges(struct mfpga_event *event)
{
	for (struct edge *edge = event->edges; event->live_edges; edge++)
		if (edge->other)
			drop_edge(edge);
}

/* Fills a free one of the edges that the event was made with. */
void graph_add_edge(struct mfpga_event *event, struct mfpga_event *other)
{
	struct edge *edge = &event->edges[event->live_edges];

	if (other->state == ENDED) {
		if (other->error)
			event->error = -ECANCELED;
		return;
	}
	while (edge->other)
		edge = event->edges + (edge - event->edges + 1) % event->edge_count;
	*edge = (struct edge){ .owner = event, .other = other, .blocks = true };
	LIST_INSERT_HEAD(&other->dependents, edge, link);
	event->live_edges++;
	event->blocking_edges++;
	follow_if_possible(edge);
}

void graph_release(struct mfpga_event *event)
{
	if (event->state == BLOCKED && (!event->blocking_edges || event->error))
		graph_set_state(event, READY);
}

void graph_unpark(struct mfpga_context *context)
{
	while (!TAILQ_EMPTY(&context->parked))
		graph_set_state(TAILQ_FIRST(&context->parked), READY);
}

void graph_entered_lane(struct mfpga_event *event)
{
	struct edge *edge;

	graph_set_state(event, IN_LANE);
	LIST_FOREACH(edge, &event->dependents, link) {
		follow_if_possible(edge);
		graph_release(edge->owner);
	}
}

/* A ready command turns out to need a thread, which cannot follow anything. */
void graph_leave_to_thread(struct mfpga_event *event)
{
	for (unsigned int i = 0; i < event->edge_count; i++)
		event->edges[i].blocks = event->edges[i].other;
	event->blocking_edges = event->live_edges;
	event->lane = NULL;
}

/* Makes a command end with the error; in the next context_run(), if it has not started. */
void graph_fail(struct mfpga_event *event, int error)
{
	event->error = event->error ?: error;
	if (event->state < RUNNING)
		graph_set_state(event, READY);
}

static void release_buffers(struct mfpga_event *event)
{
	for (unsigned int i = 0; i < event->access_count; i++) {
		const struct access *access = &event->accesses[i];

		/* A command that was not ordered after this one may have fetched the old bytes. */
		if (event->active && access->writes && !event->followed)
			buffer_set_valid(access->buffer, access->offset, access->size,
					 site_bit(event->site));
		access->buffer->doubtful |= event->error != 0;
		access->buffer->active -= event->active;
		buffer_command_ended(access->buffer);
	}
	memory_put(event->memory);
}

static void tell_whole(const struct mfpga_event *part)
{
	struct mfpga_event *whole = part->whole;
	uint64_t *started = &whole->times[MFPGA_TIME_STARTED];

	if (whole->last_step == part)
		whole->last_step = NULL;
	if (whole->kind == COPY && !*started)
		*started = part->times[MFPGA_TIME_STARTED];
	whole->parts--;
	if (part->error) {
		failure_note(whole, part->error, part->culprit);
		graph_fail(whole, -ECANCELED);
	}
	if (!whole->parts && whole->state == PARKED)
		graph_set_state(whole, READY);
}

void graph_end(struct mfpga_event *event, int error)
{
	struct mfpga_context *context = event->context;
	struct edge *edge;

	event->error = event->error ?: error;
	if (event->error) {
		failure_spoil(event);
		failure_settle(event);
	}
	if (event->times[MFPGA_TIME_QUEUED] && !event->times[MFPGA_TIME_ENDED])
		event->times[MFPGA_TIME_ENDED] = now_ns();
	graph_set_state(event, ENDED);
	drop_edges(event);

	while ((edge = LIST_FIRST(&event->dependents))) {
		drop_edge(edge);
		if (event->error)
			graph_fail(edge->owner, -ECANCELED);
		else
			graph_release(edge->owner);
	}

	if (event->kind == COPY)
		copy_step_ended(event);
	if (event->whole)
		tell_whole(event);
	syncobj_put(event->fence);
	syncobj_put(event->awaited);
	release_buffers(event);
	if (event->queue)
		queue_command_ended(event);
	if (event->refs > 1 || event->error)
		pthread_cond_broadcast(&context->changed);
	if (STAILQ_EMPTY(&event->callbacks))
		event_put(event);
	else
		TAILQ_INSERT_TAIL(&context->ended, event, link);
}
