// SPDX-License-Identifier: MIT
/* What all clEnqueue calls share: the wait list, the order of steps, the event and blocking. */
#include "command.h"

void command_wait_for(struct command *command, struct mfpga_event *event)
{
	if (command->count + 1 == command->room) {
		struct mfpga_event **longer =
			(struct mfpga_event **)calloc(2 * command->room, sizeof(void *));

		if (!command_require(command, longer, CL_OUT_OF_HOST_MEMORY)) {
			free((void *)longer);
			return;
		}
		memcpy((void *)longer, (void *)command->after, command->count * sizeof(void *));
		if (command->after != command->short_list)
			free((void *)command->after);
		command->after = longer;
		command->room *= 2;
	}
	command->after[command->count++] = event;
	command->after[command->count] = NULL;
}

void command_begin(struct command *command, cl_command_queue queue, cl_command_type type,
		   cl_uint count, const cl_event *events, cl_event *result)
{
	*command = (struct command){ queue, type, .result = result, .room = SHORT_WAIT_LIST };
	command->after = command->short_list;
	if (!command_require(command, is_a(queue, QUEUE), CL_INVALID_COMMAND_QUEUE) ||
	    !command_require(command, !count == !events, CL_INVALID_EVENT_WAIT_LIST))
		return;

	command->tracked = result || queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	for (cl_uint i = 0; i < count; i++)
		if (command_require(command, is_a(events[i], EVENT), CL_INVALID_EVENT_WAIT_LIST) &&
		    command_require(command, events[i]->context == queue->context,
				    CL_INVALID_CONTEXT))
			command_wait_for(command, events[i]->last);
}

/* It must come before any step. */
void command_block(struct command *command, cl_bool blocking)
{
	command->blocking = blocking;
	command->tracked |= command->blocking;
}

void command_added(struct command *command, int error)
{
	if (!command->status)
		command->status = context_check(command->queue->context, error);
	if (command->status)
		return;

	if (command->last != command->first)
		mfpga_event_free(command->last);
	command->last = command->next;
	command->first = command->first ?: command->next;
	command->has_steps = true;

	command->count = 0;
	command->after[0] = NULL;
	if (command->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		command_wait_for(command, command->last);
}

/* As mfpga_event_wait(). A step that fails cancels the later ones, and says more than they do. */
int command_outcome(struct mfpga_event *first, struct mfpga_event *last, int64_t timeout_ns)
{
	int ret = mfpga_event_wait(last, timeout_ns);
	int cause = ret == -ECANCELED && first != last ? mfpga_event_wait(first, 0) : 0;

	return cause && cause != -EINPROGRESS ? cause : ret;
}

static void give_event(struct command *command)
{
	cl_event event = malloc(sizeof(*event));

	if (!event) {
		command->status = CL_OUT_OF_HOST_MEMORY;
		return;
	}
	*event = (struct _cl_event){ .context = command->queue->context,
				     command->queue,
				     command->type,
				     command->first,
				     command->last };
	object_init(&event->object, EVENT);
	event->finishes = command->queue->finishes;
	object_get(command->queue);
	command->first = NULL;
	command->last = NULL;
	*command->result = event;
}

cl_int command_end(struct command *command)
{
	if (!command->status && !command->has_steps) {
		command_wait_for(command, command->queue->context->nothing);
		command_add(command, marker, 0);
	}
	if (!command->status && command->blocking)
		command->status =
			queue_report(command->queue,
				     command_outcome(command->first, command->last, MFPGA_FOREVER));
	if (!command->status && command->result)
		give_event(command);

	if (command->last != command->first)
		mfpga_event_free(command->last);
	if (command->first)
		mfpga_event_free(command->first);
	if (command->after != command->short_list)
		free((void *)command->after);
	return command->status;
}
