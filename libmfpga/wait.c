// SPDX-License-Identifier: MIT
/* Waiting for an event. */
#include <time.h>

#include "lane.h"
#include "queue.h"

#define NS_PER_SECOND INT64_C(1000000000)

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Returns the command of the event's queue that its waiter can best attend to. */
static struct mfpga_event *next_step(struct mfpga_event *event)
{
	/* A command that has failed may still have parts under way. */
	while (event->parts && lane_has_sent(event) && event->job <= lane_completed(event->lane))
		event = TAILQ_PREV(event, event_list, queue_link);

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
		ret = pthread_cond_clockwait(&context->changed, &context->lock, CLOCK_MONOTONIC,
					     &until);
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
