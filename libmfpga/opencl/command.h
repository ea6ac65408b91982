/* SPDX-License-Identifier: MIT */
/* Queues, events, and the commands that join them. */
#ifndef OPENCL_COMMAND_H
#define OPENCL_COMMAND_H

#include "context.h"

#define QUEUE_PROPERTIES 3

struct _cl_command_queue {
	struct object object;
	cl_context context;
	cl_device_id device;
	/* The device's in the context. */
	unsigned int index;
	struct mfpga_queue *queue;
	cl_command_queue_properties flags;
	cl_queue_properties properties[QUEUE_PROPERTIES];
	size_t property_count;
	/* Calls of clFinish(), and the context's cancellations at the end of the latest. */
	atomic_uint finishes, cancellations;
};

struct _cl_event {
	struct object object;
	cl_context context;
	/* NULL for a user event. It keeps the context. */
	cl_command_queue queue;
	cl_command_type type;
	/* Those of its first and last steps, which may be the same. */
	struct mfpga_event *first, *last;
	/* Of a user event. */
	_Atomic cl_int status;
	/* The program has been told that it failed. */
	atomic_bool reported;
	/* Its queue's, when it was made. */
	unsigned int finishes;
};

#define SHORT_WAIT_LIST 8

/*
 * One clEnqueue call: any number of steps, which are libmfpga's commands and run one
 * after another. Once it has a bad status, all that is done to it has no effect.
 */
struct command {
	cl_command_queue queue;
	cl_command_type type;
	cl_int status;
	cl_event *result;
	bool blocking;
	bool has_steps;

	/* What the next step waits for. It ends with NULL. */
	struct mfpga_event **after;
	size_t count, room;
	struct mfpga_event *short_list[SHORT_WAIT_LIST];
	/* Steps have events only if something needs them. */
	bool tracked;
	struct mfpga_event *first, *last, *next;
};

void command_begin(struct command *command, cl_command_queue queue, cl_command_type type,
		   cl_uint count, const cl_event *events, cl_event *result);
void command_block(struct command *command, cl_bool blocking);
void command_wait_for(struct command *command, struct mfpga_event *event);
void command_added(struct command *command, int error);
cl_int command_end(struct command *command);

/* Returns whether the command is still good. */
static inline bool command_require(struct command *command, bool condition, cl_int status)
{
	if (!command->status && !condition)
		command->status = status;
	return !command->status;
}

/* Adds a step, with the arguments of mfpga_enqueue_NAME() that are its own. */
#define command_add(command, name, ...)                                                  \
	command_added(command,                                                           \
		      (command)->status ?                                                \
			      0 :                                                        \
			      mfpga_enqueue_##name((command)->queue->queue, __VA_ARGS__, \
						   (command)->after,                     \
						   (command)->tracked ? &(command)->next : NULL))

void queue_put(cl_command_queue queue);
int command_outcome(struct mfpga_event *first, struct mfpga_event *last, int64_t timeout_ns);
cl_int queue_report(cl_command_queue queue, int error);

#endif
