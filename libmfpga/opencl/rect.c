// SPDX-License-Identifier: MIT
/* Rectangular transfers: a step for each run of bytes, which libmfpga gathers into jobs. */
#include "mem.h"

/* One end of a transfer. */
struct box {
	size_t start, row_pitch, slice_pitch;
	/* Just past its last byte. */
	size_t end;
};

/* Adds a * b, and returns whether the sum fits. */
static bool add_product(size_t *sum, size_t a, size_t b)
{
	return !__builtin_mul_overflow(a, b, &a) && !__builtin_add_overflow(*sum, a, sum);
}

static bool measure(struct box *box, const size_t *origin, const size_t *region)
{
	size_t slice = 0;

	if (!origin || !region || !region[0] || !region[1] || !region[2])
		return false;
	box->row_pitch = box->row_pitch ?: region[0];
	if (box->row_pitch < region[0] || !add_product(&slice, region[1], box->row_pitch))
		return false;
	box->slice_pitch = box->slice_pitch ?: slice;
	if (box->slice_pitch < slice || box->slice_pitch % box->row_pitch)
		return false;

	box->start = origin[0];
	if (!add_product(&box->start, origin[1], box->row_pitch) ||
	    !add_product(&box->start, origin[2], box->slice_pitch))
		return false;
	box->end = box->start;
	return add_product(&box->end, 1, region[0]) &&
	       add_product(&box->end, region[1] - 1, box->row_pitch) &&
	       add_product(&box->end, region[2] - 1, box->slice_pitch);
}

/* Afterwards the box is in terms of the buffer's root. */
static bool place(struct command *command, struct box *box, cl_mem mem, const size_t *origin,
		  const size_t *region, unsigned int use)
{
	if (!command_check_mem(command, mem, use) ||
	    !command_require(command, measure(box, origin, region) && box->end <= mem->size,
			     CL_INVALID_VALUE))
		return false;
	box->start += mem->offset;
	return true;
}

static size_t row_at(const struct box *box, const size_t *region, size_t row)
{
	return box->start + row % region[1] * box->row_pitch + row / region[1] * box->slice_pitch;
}

/* Tells how many rows follow each other without a gap, at both ends. */
static size_t rows_in_run(const struct box *a, const struct box *b, const size_t *region)
{
	const size_t slice = region[0] * region[1];

	if (a->row_pitch != region[0] || b->row_pitch != region[0])
		return 1;
	return a->slice_pitch == slice && b->slice_pitch == slice ? region[1] * region[2] :
								    region[1];
}

static bool overlap(const struct box *a, const struct box *b, const size_t *region)
{
	const size_t rows = region[1] * region[2];

	for (size_t i = 0, j = 0; i < rows && j < rows;) {
		size_t in_a = row_at(a, region, i), in_b = row_at(b, region, j);

		if (MAX(in_a, in_b) - MIN(in_a, in_b) < region[0])
			return true;
		*(in_a < in_b ? &i : &j) += 1;
	}
	return false;
}

static cl_int transfer(struct command *command, cl_mem mem, struct box *box, struct box *host,
		       const size_t *origin, const size_t *host_origin, const size_t *region,
		       char *data)
{
	const bool reads = command->type == CL_COMMAND_READ_BUFFER_RECT;
	size_t run;

	if (!place(command, box, mem, origin, region, reads ? HOST_READS : HOST_WRITES) ||
	    !command_require(command, data && measure(host, host_origin, region), CL_INVALID_VALUE))
		return command_end(command);

	command_use(command, mem);
	run = rows_in_run(box, host, region);
	for (size_t row = 0; !command->status && row < region[1] * region[2]; row += run) {
		size_t offset = row_at(box, region, row);
		char *at = data + row_at(host, region, row);

		if (reads)
			command_add(command, read, mem->buffer, offset, at, run * region[0]);
		else
			command_add(command, write, mem->buffer, offset, at, run * region[0]);
	}
	return command_end(command);
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
			       const size_t *buffer_origin, const size_t *host_origin,
			       const size_t *region, size_t buffer_row_pitch,
			       size_t buffer_slice_pitch, size_t host_row_pitch,
			       size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
			       const cl_event *event_wait_list, cl_event *event)
{
	struct box box = { 0, buffer_row_pitch, buffer_slice_pitch };
	struct box host = { 0, host_row_pitch, host_slice_pitch };
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_READ_BUFFER_RECT, num_events_in_wait_list,
		      event_wait_list, event);
	command_block(&command, blocking_read);
	return transfer(&command, buffer, &box, &host, buffer_origin, host_origin, region, ptr);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
				cl_bool blocking_write, const size_t *buffer_origin,
				const size_t *host_origin, const size_t *region,
				size_t buffer_row_pitch, size_t buffer_slice_pitch,
				size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
				cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
				cl_event *event)
{
	struct box box = { 0, buffer_row_pitch, buffer_slice_pitch };
	struct box host = { 0, host_row_pitch, host_slice_pitch };
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_WRITE_BUFFER_RECT,
		      num_events_in_wait_list, event_wait_list, event);
	command_block(&command, blocking_write);
	return transfer(&command, buffer, &box, &host, buffer_origin, host_origin, region,
			(char *)ptr);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
			       const size_t *src_origin, const size_t *dst_origin,
			       const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
			       size_t dst_row_pitch, size_t dst_slice_pitch,
			       cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			       cl_event *event)
{
	struct box from = { 0, src_row_pitch, src_slice_pitch };
	struct box to = { 0, dst_row_pitch, dst_slice_pitch };
	struct command command;
	size_t run;

	command_begin(&command, command_queue, CL_COMMAND_COPY_BUFFER_RECT, num_events_in_wait_list,
		      event_wait_list, event);
	if (!place(&command, &from, src_buffer, src_origin, region, 0) ||
	    !place(&command, &to, dst_buffer, dst_origin, region, 0))
		return command_end(&command);
	command_require(&command,
			src_buffer != dst_buffer || from.row_pitch == to.row_pitch ||
				from.slice_pitch == to.slice_pitch,
			CL_INVALID_VALUE);
	command_require(&command,
			src_buffer->buffer != dst_buffer->buffer || !overlap(&from, &to, region),
			CL_MEM_COPY_OVERLAP);

	command_use(&command, src_buffer);
	command_use(&command, dst_buffer);
	run = rows_in_run(&from, &to, region);
	for (size_t row = 0; !command.status && row < region[1] * region[2]; row += run)
		command_add(&command, copy, dst_buffer->buffer, row_at(&to, region, row),
			    src_buffer->buffer, row_at(&from, region, row), run * region[0]);
	return command_end(&command);
}
