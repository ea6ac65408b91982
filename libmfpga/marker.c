// SPDX-License-Identifier: MIT
/* Markers and barriers: commands that only wait for others. */
#include <stdlib.h>

#include "queue.h"

/* Lists the commands that no earlier marker stands for, if there is a list, and counts them. */
static size_t list_unjoined(const struct mfpga_queue *queue, struct mfpga_event **list)
{
	struct mfpga_event *event;
	size_t count = 0;

	TAILQ_FOREACH_REVERSE(event, &queue->commands, event_list, queue_link)
	{
		if (event->whole)
			continue;
		if (list)
			list[count] = event;
		count++;
		if (event->joins_all)
			break;
	}
	return count;
}

int mfpga_enqueue_marker(struct mfpga_queue *queue, unsigned int flags,
			 struct mfpga_event *const *after, struct mfpga_event **event)
{
	const bool joins_all = !queue->in_order && !(after && *after);
	struct mfpga_event *made = NULL, **all = NULL;
	int ret = 0;

	if (flags & ~MFPGA_MARKER_BARRIER)
		return fail(-EINVAL, "unknown marker flags %#x", flags);

	context_lock(queue->context);
	if (joins_all) {
		all = (struct mfpga_event **)calloc(list_unjoined(queue, NULL) + 1,
						    sizeof(struct mfpga_event *));
		ret = all ? 0 : fail_no_memory();
		list_unjoined(queue, all);
		after = all;
	}
	ret = ret ?: enqueue_begin(queue, JOIN, 0, 0, after, &made);
	if (!ret) {
		made->joins_all = joins_all;
		made->is_barrier = flags & MFPGA_MARKER_BARRIER && !queue->in_order;
	}
	ret = enqueue_commit(queue, made, ret, after, event);
	free((void *)all);
	return ret;
}
