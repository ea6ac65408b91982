// SPDX-License-Identifier: MIT
/* Of all the errors that one fault spreads through a command's parts, finds the fault. */
#include <stdio.h>
#include <string.h>

#include "copy.h"
#include "lane.h"
#include "queue.h"

/* The first two are what other errors lead to. */
static int weight(int error)
{
	if (error == -ECANCELED)
		return 1;
	if (error == -ENODATA)
		return 2;
	return error ? 3 : 0;
}

/* With -ENOLINK, the site is the one that went away, or NULL if it is not the context's. */
void failure_note(struct mfpga_event *event, int error, const struct site *site)
{
	if (weight(error) <= weight(event->cause))
		return;
	event->cause = error == -ENOLINK && site ? board_fate(site->board) : error;
	event->culprit = error == -ECANCELED ? NULL : site;
}

/*
 * A command is going to fail. The driver loses only what a failed job writes, and the
 * rest cannot wait until the command ends, since other processes may look sooner.
 */
void failure_spoil(struct mfpga_event *event)
{
	for (; event; event = event->whole) {
		event->doomed = true;
		for (unsigned int i = 0; i < event->access_count; i++) {
			struct access *access = &event->accesses[i];

			/* The driver has lost it then, and another process may have restored it since. */
			if (access->fragile &&
			    !(buffer_is_shared(access->buffer) && lane_has_sent(event)))
				buffer_lose(access->buffer);
			access->fragile = false;
		}
	}
}

static void describe(struct mfpga_event *event)
{
	static const char *const names[] = {
		[WRITE] = "a write",   [READ] = "a read",	  [COPY] = "a copy",
		[FILL] = "a fill",     [LAUNCH] = "a launch of ", [MARKER] = "a wait",
		[LOAD] = "a load of ", [JOIN] = "a marker",
	};
	const struct site *site = event->called == LAUNCH ? event->queue->site : event->site;
	bool elsewhere = event->culprit && event->culprit != site;
	char text[MESSAGE_SIZE];

	if (site)
		snprintf(text, sizeof(text), "%s%s on board %s failed%s%s: %s",
			 names[event->called], event->kernel_name ?: "", site->board->slot,
			 elsewhere ? " because of board " : "",
			 elsewhere ? event->culprit->board->slot : "", error_cause(event->error));
	else
		snprintf(text, sizeof(text), "the host ended an event with: %s",
			 strerrordesc_np(-event->error) ?: "an unknown error");
	event->message = strdup(text);
}

/* Gives an event that is ending with an error its final one, and its message. */
void failure_settle(struct mfpga_event *event)
{
	const struct site *site = event->lane ? event->lane->site : event->site;

	if (event->error == -ENOLINK)
		site = event->kind == COPY ? step_of(event)->peer : NULL;
	failure_note(event, event->error, site);
	event->error = event->cause;
	if (!event->whole)
		describe(event);
}
