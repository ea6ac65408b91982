// SPDX-License-Identifier: MIT
/* Events as the user sees them: their life, waits, callbacks and timestamps. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "event.h"
#include "lane.h"
#include "queue.h"

#define NS_PER_SECOND INT64_C(1000000000)

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

struct mfpga_event *event_create(struct mfpga_context *context, enum command_kind kind,
				 unsigned int edges, unsigned int accesses, size_t payload)
{
	struct mfpga_event *event = malloc(sizeof(*event) + edges * sizeof(struct edge) +
					   accesses * sizeof(struct access) + payload);

	if (!event)
		return NULL;
	*event = (struct mfpga_event){ .context = context, .kind = kind, .refs = 1 };
	STAILQ_INIT(&event->callbacks);
	event->edges = (struct edge *)(event + 1);
	event->edge_count = edges;
	for (unsigned int i = 0; i < edges; i++)
		event->edges[i].other = NULL;
	event->accesses = (struct access *)(event->edges + edges);
	event->access_count = accesses;
	event->payload = event->accesses + accesses;
	return event;
}

void event_put(struct mfpga_event *event)
{
	if (--event->refs)
		return;
	if (event->message)
		free(event->message);
	free(event);
}

void event_give_to_user(struct mfpga_event *event, struct mfpga_event **result)
{
	event->refs++;
	event->times[MFPGA_TIME_QUEUED] = now_ns();
	LIST_INSERT_HEAD(&event->context->events, event, user_link);
	*result = event;
}

/* Returns an ended event's error, and makes it this thread's message. */
int event_report(const struct mfpga_event *event)
{
	if (!event->error)
		return 0;
	return fail(event->error, "%s", event->message ?: error_cause(event->error));
}

int mfpga_event_create(struct mfpga_context *context, struct mfpga_event **event)
{
	struct mfpga_event *new = event_create(context, HOST_EVENT, 0, 0, 0);

	if (!new)
		return fail_no_memory();
	context_lock(context);
	event_give_to_user(new, event);
	context_unlock(context);
	return 0;
}

static bool awaits_host(const struct mfpga_event *event)
{
	return event->kind == HOST_EVENT && event->state != ENDED;
}

int mfpga_event_signal(struct mfpga_event *event, int error)
{
	struct mfpga_context *context = event->context;
	int ret = 0;

	context_lock(context);
	if (!awaits_host(event)) {
		ret = fail(-EINVAL, "the event is a command's, or has ended already");
	} else if (error > 0 || error == -EINPROGRESS) {
		ret = fail(-EINVAL, "an event cannot end with %d", error);
	} else {
		graph_end(event, error);
		context_flush(context);
	}
	context_unlock(context);
	return ret;
}

/* Nobody is left to end the event. */
void event_abandon(struct mfpga_event *event)
{
	if (!awaits_host(event))
		return;
	graph_end(event, -ECANCELED);
	context_flush(event->context);
}

void mfpga_event_free(struct mfpga_event *event)
{
	struct mfpga_context *context = event ? event->context : NULL;

	if (!event)
		return;
	context_lock(context);
	LIST_REMOVE(event, user_link);
	event_abandon(event);
	event_put(event);
	context_unlock(context);
}

/* Returns the command of the event's queue that its waiter can best attend to. */
static struct mfpga_event *next_step(struct mfpga_event *event)
{
	if (lane_has_sent(event))
		return event;
	if (event->queue && event->queue->in_order)
		return TAILQ_FIRST(&event->queue->commands);
	if (event->state == STALLED && !TAILQ_EMPTY(&event->lane->commands))
		return TAILQ_FIRST(&event->lane->commands);
	return event;
}

/* Leaves the event to the library's threads. Returns false at the deadline. */
static bool sleep_on(struct mfpga_event *event, int64_t deadline)
{
	const struct timespec until = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND };
	struct mfpga_context *context = event->context;
	int ret = 0;

	event->refs++;
	context->sleepers++;
	threads_take_over(context, NULL);
	if (event->state != ENDED)
		ret = pthread_cond_clockwait(&context->changed, &context->lock, CLOCK_MONOTONIC, &until);
	context->sleepers--;
	event_put(event);
	return ret != ETIMEDOUT;
}

/*
 * The waiting thread does what it can for its own queue, since handing over to
 * another thread takes longer than a small transfer. The caller holds a reference
 * and calls threads_take_over() afterwards. Returns false at the deadline.
 */
bool event_wait(struct mfpga_event *event, int64_t deadline)
{
	struct mfpga_context *context = event->context;
	bool late = false;

	for (context_run(context); event->state != ENDED && !late; context_run(context)) {
		struct mfpga_event *step = next_step(event);

		if (step->state == WORK && deadline == INT64_MAX) {
			graph_set_state(step, RUNNING);
			threads_take_over(context, step->queue);
			work_run(step);
		} else if (lane_has_sent(step)) {
			late = lane_wait(step, deadline) == -ETIME;
		} else {
			late = !sleep_on(step, deadline);
		}
	}
	return event->state == ENDED;
}

int mfpga_event_wait(struct mfpga_event *event, int64_t timeout_ns)
{
	struct mfpga_context *context = event->context;
	int64_t deadline = INT64_MAX;
	int ret;

	if (timeout_ns >= 0 && __builtin_add_overflow((int64_t)now_ns(), timeout_ns, &deadline))
		deadline = INT64_MAX;

	context_lock(context);
	if (event_wait(event, deadline))
		ret = event_report(event);
	else
		ret = fail(-EINPROGRESS, "the event has not ended yet");
	threads_take_over(context, NULL);
	context_unlock(context);
	return ret;
}

int mfpga_event_on_end(struct mfpga_event *event, mfpga_callback function, void *data)
{
	struct callback *callback = malloc(sizeof(*callback));
	struct mfpga_context *context = event->context;
	int ret;

	if (!callback)
		return fail_no_memory();
	*callback = (struct callback){ .function = function, .data = data };

	context_lock(context);
	ret = threads_start_progress(context);
	if (ret) {
		free(callback);
	} else {
		if (event->state == ENDED && STAILQ_EMPTY(&event->callbacks)) {
			event->refs++;
			TAILQ_INSERT_TAIL(&context->ended, event, link);
		}
		STAILQ_INSERT_TAIL(&event->callbacks, callback, link);
		context->callbacks++;
		context_flush(context);
	}
	context_unlock(context);
	return ret;
}

uint64_t mfpga_event_time(struct mfpga_event *event, enum mfpga_time which)
{
	uint64_t time;

	context_lock(event->context);
	time = event->state == ENDED && which <= MFPGA_TIME_ENDED ? event->times[which] : 0;
	context_unlock(event->context);
	return time;
}
