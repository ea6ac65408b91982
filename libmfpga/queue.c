// SPDX-License-Identifier: MIT
/* Queues: the order of their commands, and the report of their failures. */
#include <stdlib.h>

#include "lane.h"
#include "memory.h"
#include "part.h"
#include "queue.h"

int mfpga_queue_create(struct mfpga_context *context, unsigned int board, unsigned int flags,
		       unsigned int timeout_ms, struct mfpga_queue **queue)
{
	struct mfpga_queue *made;

	if (flags & ~(MFPGA_QUEUE_OUT_OF_ORDER | MFPGA_QUEUE_PROFILE | MFPGA_QUEUE_FENCED))
		return fail(-EINVAL, "unknown queue flags %#x", flags);
	if (flags & MFPGA_QUEUE_FENCED && timeout_ms > DRM_MFPGA_FENCED_TIMEOUT_MS)
		return fail(-EINVAL, "a launch on a fenced queue may run for %d ms, not %u",
			    DRM_MFPGA_FENCED_TIMEOUT_MS, timeout_ms);
	if (context_check_board(context, board))
		return -ENODEV;
	made = calloc(1, sizeof(*made));
	if (!made)
		return fail_no_memory();
	made->context = context;
	made->site = &context->sites[board];
	made->in_order = !(flags & MFPGA_QUEUE_OUT_OF_ORDER);
	made->profile = flags & MFPGA_QUEUE_PROFILE;
	made->fenced = flags & MFPGA_QUEUE_FENCED;
	made->timeout_ms = timeout_ms;
	TAILQ_INIT(&made->commands);

	context_lock(context);
	made->turn = made->site->queues_made++;
	LIST_INSERT_HEAD(&context->queues, made, link);
	context_unlock(context);
	*queue = made;
	return 0;
}

void mfpga_queue_free(struct mfpga_queue *queue)
{
	struct mfpga_context *context = queue ? queue->context : NULL;
	struct lane *lane;

	if (!queue)
		return;
	context_lock(context);
	queue_drain(queue, UINT64_MAX);
	queue->closing = true;
	while (queue->waiters)
		pthread_cond_wait(&context->changed, &context->lock);

	LIST_REMOVE(queue, link);
	while ((lane = LIST_FIRST(&queue->lanes))) {
		LIST_REMOVE(lane, queue_link);
		lane_free(lane);
	}
	if (queue->failed)
		event_put(queue->failed);
	context_unlock(context);
	free(queue);
}

/* Finds the queue's lane for one type of a site's DMA engines. */
int queue_dma_lane(struct mfpga_queue *queue, struct site *site, uint32_t type, bool fenced,
		   struct lane **lane)
{
	return lane_get(queue, site, type, queue->turn % site->board->info.engines[type], fenced,
			lane);
}

static void adopt(struct mfpga_queue *queue, struct mfpga_event *event, uint64_t number)
{
	event->queue = queue;
	event->number = number;
	queue->held++;
	queue->context->held++;
}

/* The part waits for nothing yet. */
void queue_insert_part(struct mfpga_event *whole, struct mfpga_event *part)
{
	adopt(whole->queue, part, whole->number);
	TAILQ_INSERT_BEFORE(whole, part, queue_link);
	part->whole = whole;
	whole->parts++;
}

/* The event has an edge for each of @after, and its own. */
void queue_append(struct mfpga_queue *queue, struct mfpga_event *event,
		  struct mfpga_event *const *after)
{
	struct mfpga_event *previous = TAILQ_LAST(&queue->commands, event_list);

	for (unsigned int i = 0; i < event->access_count; i++) {
		event->accesses[i].buffer->refs++;
		event->accesses[i].buffer->commands++;
	}
	if (event->memory)
		event->memory->refs++;
	adopt(queue, event, ++queue->numbered);
	TAILQ_INSERT_TAIL(&queue->commands, event, queue_link);

	if (queue->context->closing || (queue->in_order && queue->failed))
		event->error = -ECANCELED;
	if (queue->in_order && previous)
		graph_add_edge(event, previous);
	else if (queue->barrier)
		graph_add_edge(event, queue->barrier);
	for (; after && *after; after++)
		graph_add_edge(event, *after);
	if (event->is_barrier)
		queue->barrier = event;
	graph_release(event);
}

/* A cancelled command may be reaped before the failure that caused it. */
void queue_command_ended(struct mfpga_event *event)
{
	struct mfpga_queue *queue = event->queue;

	TAILQ_REMOVE(&queue->commands, event, queue_link);
	event->queue = NULL;
	if (queue->barrier == event)
		queue->barrier = NULL;
	if (event->part)
		region_release(event->part);
	if (!event->error || event->whole ||
	    (queue->failed && (queue->failed->error != -ECANCELED || event->error == -ECANCELED)))
		return;
	if (queue->failed)
		event_put(queue->failed);
	queue->failed = event;
	event->refs++;
}

/* Waits for the commands up to a number. */
void queue_drain(struct mfpga_queue *queue, uint64_t number)
{
	struct mfpga_event *event;

	while ((event = TAILQ_FIRST(&queue->commands)) && event->number <= number) {
		struct mfpga_event *last = TAILQ_LAST(&queue->commands, event_list);

		if (queue->in_order && last->number <= number)
			event = last;
		event->refs++;
		event_wait(event, INT64_MAX);
		event_put(event);
	}
	threads_take_over(queue->context, NULL);
}

static int report_failure(struct mfpga_queue *queue)
{
	int ret;

	if (!queue->failed)
		return 0;
	ret = event_report(queue->failed);
	event_put(queue->failed);
	queue->failed = NULL;
	return ret;
}

int queue_finish(struct mfpga_queue *queue)
{
	queue_drain(queue, queue->numbered);
	return report_failure(queue);
}

int mfpga_queue_check(struct mfpga_queue *queue)
{
	int ret;

	context_lock(queue->context);
	context_flush(queue->context);
	ret = report_failure(queue);
	if (!ret && !TAILQ_EMPTY(&queue->commands))
		ret = fail(-EINPROGRESS, "the queue's commands have not ended yet");
	context_unlock(queue->context);
	return ret;
}

int mfpga_queue_finish(struct mfpga_queue *queue)
{
	int ret;

	context_lock(queue->context);
	ret = queue_finish(queue);
	context_unlock(queue->context);
	return ret;
}

void mfpga_queue_flush(struct mfpga_queue *queue)
{
	context_lock(queue->context);
	context_flush(queue->context);
	context_unlock(queue->context);
}

void queue_fail_held(struct mfpga_queue *queue, int error)
{
	struct mfpga_event *event;

	TAILQ_FOREACH(event, &queue->commands, queue_link)
		if (event->state < RUNNING)
			graph_fail(event, error);
}

void queue_cancel(struct mfpga_queue *queue)
{
	struct lane *lane;

	queue_fail_held(queue, -ECANCELED);
	LIST_FOREACH(lane, &queue->lanes, queue_link)
		lane_cancel(lane);
}

void mfpga_queue_cancel(struct mfpga_queue *queue)
{
	context_lock(queue->context);
	queue_cancel(queue);
	context_flush(queue->context);
	context_unlock(queue->context);
}
