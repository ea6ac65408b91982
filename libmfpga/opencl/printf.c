// SPDX-License-Identifier: MIT
/* Brings what a launch prints to the program's standard output, before the launch counts as ended. */
#include <endian.h>
#include <stddef.h>

#include <mfpga_description.h>

#include "kernel.h"

#define BUFFER_SIZE (sizeof(struct mfpga_printf) + PRINTF_SIZE)

struct output {
	struct mfpga_buffer *buffer;
	struct mfpga_event *printed;
	/* Untouched until the launch has ended, so a queued launch takes little memory. */
	struct mfpga_printf *copy;
};

static void output_free(struct output *output)
{
	mfpga_event_free(output->printed);
	mfpga_buffer_free(output->buffer);
	free(output->copy);
	free(output);
}

static int give_buffer(struct mfpga_kernel *kernel, struct mfpga_buffer *buffer)
{
	return mfpga_kernel_set_buffer_at(kernel, mfpga_kernel_info(kernel)->arg_count, buffer, 0,
					  MFPGA_TO_END);
}

struct output *printf_prepare(struct command *command, struct mfpga_kernel *kernel)
{
	cl_context context = command->queue->context;
	const uint32_t room = htole32(PRINTF_SIZE);
	struct output *output = calloc(1, sizeof(*output));
	int ret;

	if (!output) {
		command->status = CL_OUT_OF_HOST_MEMORY;
		return NULL;
	}
	output->copy = malloc(BUFFER_SIZE);
	command_require(command, output->copy, CL_OUT_OF_HOST_MEMORY);
	ret = mfpga_buffer_create(context->context, BUFFER_SIZE, &output->buffer);
	ret = ret ?: mfpga_event_create(context->context, &output->printed);
	command->status =
		command->status ?:
				  context_check(context, ret ?: give_buffer(kernel, output->buffer));

	command->tracked = true;
	command_add(command, fill, output->buffer, offsetof(struct mfpga_printf, room),
		    sizeof(room), &room, sizeof(room));
	/* The launch is what the command's start and its failure are about. */
	command->first = NULL;
	return output;
}

static void print(struct mfpga_event *read, int error, void *data)
{
	struct output *output = data;

	if (!error) {
		fwrite(output->copy->text, 1, MIN(le32toh(output->copy->used), PRINTF_SIZE),
		       stdout);
		fflush(stdout);
	}
	mfpga_event_signal(output->printed, error);
	output_free(output);
}

void printf_collect(struct command *command, struct mfpga_kernel *kernel, struct output *output)
{
	struct mfpga_event *read = NULL;

	give_buffer(kernel, NULL);
	/* It is no step, since its event must outlast the marker's queuing. */
	if (!command->status)
		command->status = context_check(
			command->queue->context,
			mfpga_enqueue_read(command->queue->queue, output->buffer, 0, output->copy,
					   BUFFER_SIZE, command->after, &read));
	command_wait_for(command, output->printed);
	command_add(command, marker, 0);

	if (!read) {
		output_free(output);
	} else if (mfpga_event_on_end(read, print, output)) {
		/* The read may yet write to the copy. */
		output->copy = NULL;
		output_free(output);
	}
	mfpga_event_free(read);
}
