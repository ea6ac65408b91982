// SPDX-License-Identifier: MIT
/* Events as the user sees them: their life, callbacks and timestamps. */
#include <stdlib.h>

#include "event.h"

struct mfpga_event *event_create(struct mfpga_context *context, enum command_kind kind,
				 unsigned int edges, unsigned int accesses, size_t payload)
{
	struct mfpga_event *event = malloc(sizeof(*event) + edges * sizeof(struct edge) +
					   accesses * sizeof(struct access) + payload);

	if (!event)
		return NULL;
	*event =
		(struct mfpga_event){ .context = context, .kind = kind, .called = kind, .refs = 1 };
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
	struct mfpga_event *made = event_create(context, HOST_EVENT, 0, 0, 0);

	if (!made)
		return fail_no_memory();
	context_lock(context);
	event_give_to_user(made, event);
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
