// SPDX-License-Identifier: MIT
/*
 * A command that cannot use a shared buffer where that is works on a stand-in: a
 * private buffer that is copied from it before, and to it afterwards.
 */
#include <stdlib.h>

#include "copy.h"
#include "queue.h"

/* A kernel's pointers keep their alignment. */
#define ALIGNMENT 4096

/* The commands that take the place of one, in order. */
struct expansion {
	struct mfpga_event *command;
	/* For each of its accesses: the same bytes in a stand-in, or no buffer. */
	struct access *stand_ins;
	struct mfpga_event **events;
	unsigned int count;
};

/* Asking once for a whole batch keeps small transfers as fast as a private buffer's. */
static bool is_far(struct mfpga_buffer *buffer)
{
	if (buffer->far_in_run != buffer->context->runs + 1) {
		buffer->far_in_run = buffer->context->runs + 1;
		buffer->far = buffer_is_far(buffer);
	}
	return buffer->far;
}

static bool needs_stand_in(const struct mfpga_event *event, struct mfpga_buffer *buffer)
{
	if (!buffer_is_shared(buffer) || event->kind == COPY)
		return false;
	/* A blocking transfer reaches a pinned buffer too. */
	return buffer->home != event->site || (event->lane && is_far(buffer));
}

/* All accesses to one buffer get the same stand-in, since they may overlap. */
static bool make_stand_in(struct expansion *expansion, struct mfpga_buffer *buffer)
{
	const struct mfpga_event *command = expansion->command;
	uint64_t start = UINT64_MAX, end = 0;
	struct mfpga_buffer *stand_in;

	for (unsigned int i = 0; i < command->access_count; i++) {
		const struct access *access = &command->accesses[i];

		if (access->buffer == buffer) {
			start = MIN(start, access->offset - access->offset % ALIGNMENT);
			end = MAX(end, access->offset + access->size);
		}
	}
	stand_in = buffer_create(command->context, MAX(end - start, 1), 0);
	if (!stand_in)
		return false;
	for (unsigned int i = 0; i < command->access_count; i++) {
		if (command->accesses[i].buffer == buffer) {
			expansion->stand_ins[i] = command->accesses[i];
			expansion->stand_ins[i].buffer = stand_in;
			expansion->stand_ins[i].offset -= start;
			stand_in->refs++;
		}
	}
	buffer_put(stand_in);
	return true;
}

/* Whether an earlier access has the same copy made already. */
static bool is_covered(const struct access *accesses, unsigned int index, bool back)
{
	const struct access *access = &accesses[index];

	for (const struct access *other = accesses; other < access; other++)
		if (other->buffer == access->buffer && (!back || other->writes) &&
		    other->offset <= access->offset &&
		    other->offset + other->size >= access->offset + access->size)
			return true;
	return false;
}

static bool add_copies(struct expansion *expansion, bool back)
{
	const struct mfpga_event *command = expansion->command;

	for (unsigned int i = 0; i < command->access_count; i++) {
		const struct access *shared = &command->accesses[i],
				    *own = &expansion->stand_ins[i];
		const struct access *from = back ? own : shared, *to = back ? shared : own;
		struct mfpga_event *copy;

		if (!own->buffer || !(back ? own->writes : own->reads) ||
		    is_covered(command->accesses, i, back))
			continue;
		copy = event_create(command->context, COPY, command->edge_count + 1, 2,
				    sizeof(struct step));
		if (!copy)
			return false;
		copy->site = command->site;
		copy->called = command->kind;
		copy->kernel_name = command->kernel_name;
		copy_init(copy,
			  &(struct access){ from->buffer, from->offset, from->size, .reads = true },
			  &(struct access){ to->buffer, to->offset, to->size, .writes = true });
		expansion->events[expansion->count++] = copy;
	}
	return true;
}

static bool expand(struct expansion *expansion)
{
	struct mfpga_event *command = expansion->command;

	for (unsigned int i = 0; i < command->access_count; i++) {
		struct mfpga_buffer *buffer = command->accesses[i].buffer;

		if (!expansion->stand_ins[i].buffer && needs_stand_in(command, buffer) &&
		    !make_stand_in(expansion, buffer))
			return false;
	}
	if (!add_copies(expansion, false))
		return false;
	expansion->events[expansion->count++] = command;
	return add_copies(expansion, true);
}

/* Queues the events as a chain, and returns the last, of which the others are parts. */
static struct mfpga_event *append_all(struct mfpga_queue *queue, const struct expansion *expansion,
				      struct mfpga_event *const *after)
{
	struct mfpga_event *whole = expansion->events[expansion->count - 1];
	struct mfpga_event *previous[2] = {};

	for (unsigned int i = 0; i < expansion->command->access_count; i++)
		if (expansion->stand_ins[i].buffer)
			expansion->command->accesses[i] = expansion->stand_ins[i];

	whole->parts = expansion->count - 1;
	for (unsigned int i = 0; i < expansion->count; i++) {
		struct mfpga_event *event = expansion->events[i];

		event->whole = event == whole ? NULL : whole;
		queue_append(queue, event, i ? previous : after);
		previous[0] = event;
	}
	return whole;
}

static int append_expanded(struct mfpga_queue *queue, struct mfpga_event **event,
			   struct mfpga_event *const *after)
{
	const size_t accesses = (*event)->access_count;
	struct expansion expansion = {
		.command = *event,
		.stand_ins = calloc(accesses, sizeof(struct access)),
		.events = (struct mfpga_event **)calloc(2 * accesses + 1,
							sizeof(struct mfpga_event *)),
	};
	bool expanded = expansion.stand_ins && expansion.events && expand(&expansion);

	if (expanded)
		*event = append_all(queue, &expansion, after);
	for (unsigned int i = 0; !expanded && i < expansion.count; i++)
		if (expansion.events[i] != *event)
			free(expansion.events[i]);
	for (size_t i = 0; expansion.stand_ins && i < accesses; i++)
		buffer_put(expansion.stand_ins[i].buffer);
	free(expansion.stand_ins);
	free((void *)expansion.events);
	return expanded ? 0 : fail_no_memory();
}

/* Queues a command, with copies around it if need be. *event becomes the last of them. */
int stand_in_append(struct mfpga_queue *queue, struct mfpga_event **event,
		    struct mfpga_event *const *after)
{
	for (unsigned int i = 0; i < (*event)->access_count; i++)
		if (needs_stand_in(*event, (*event)->accesses[i].buffer))
			return append_expanded(queue, event, after);
	queue_append(queue, *event, after);
	return 0;
}
