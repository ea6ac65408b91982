// SPDX-License-Identifier: MIT
/* Reads, writes, copies and fills of plain ranges. */
#include "mem.h"

#define MAX_PATTERN 128

/* libmfpga has a shorter way for a blocking transfer that nobody else looks at. */
static bool is_plain(const struct command *command, cl_bool blocking)
{
	return blocking && !command->status && !command->tracked && !command->count;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
			   size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
			   const cl_event *event_wait_list, cl_event *event)
{
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_READ_BUFFER, num_events_in_wait_list,
		      event_wait_list, event);
	command_check_range(&command, buffer, offset, size, HOST_READS);
	command_require(&command, ptr, CL_INVALID_VALUE);
	command_use(&command, buffer);
	if (is_plain(&command, blocking_read))
		return context_check(buffer->context,
				     mfpga_read(command_queue->queue, buffer->buffer,
						buffer->offset + offset, ptr, size));

	command_block(&command, blocking_read);
	command_add(&command, read, buffer->buffer, buffer->offset + offset, ptr, size);
	return command_end(&command);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
			    size_t offset, size_t size, const void *ptr,
			    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			    cl_event *event)
{
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_WRITE_BUFFER, num_events_in_wait_list,
		      event_wait_list, event);
	command_check_range(&command, buffer, offset, size, HOST_WRITES);
	command_require(&command, ptr, CL_INVALID_VALUE);
	command_use(&command, buffer);
	if (is_plain(&command, blocking_write))
		return context_check(buffer->context,
				     mfpga_write(command_queue->queue, buffer->buffer,
						 buffer->offset + offset, ptr, size));

	command_block(&command, blocking_write);
	command_add(&command, write, buffer->buffer, buffer->offset + offset, ptr, size);
	return command_end(&command);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
			   size_t src_offset, size_t dst_offset, size_t size,
			   cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			   cl_event *event)
{
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_COPY_BUFFER, num_events_in_wait_list,
		      event_wait_list, event);
	if (!command_check_range(&command, src_buffer, src_offset, size, 0) ||
	    !command_check_range(&command, dst_buffer, dst_offset, size, 0))
		return command_end(&command);

	src_offset += src_buffer->offset;
	dst_offset += dst_buffer->offset;
	command_require(&command,
			src_buffer->buffer != dst_buffer->buffer ||
				MAX(src_offset, dst_offset) - MIN(src_offset, dst_offset) >= size,
			CL_MEM_COPY_OVERLAP);
	command_use(&command, src_buffer);
	command_use(&command, dst_buffer);
	command_add(&command, copy, dst_buffer->buffer, dst_offset, src_buffer->buffer, src_offset,
		    size);
	return command_end(&command);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
			   size_t pattern_size, size_t offset, size_t size,
			   cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			   cl_event *event)
{
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_FILL_BUFFER, num_events_in_wait_list,
		      event_wait_list, event);
	command_check_range(&command, buffer, offset, size, 0);
	command_require(&command,
			pattern && pattern_size && pattern_size <= MAX_PATTERN &&
				powerof2(pattern_size) && !((offset | size) % pattern_size),
			CL_INVALID_VALUE);
	command_use(&command, buffer);
	command_add(&command, fill, buffer->buffer, buffer->offset + offset, size, pattern,
		    pattern_size);
	return command_end(&command);
}
