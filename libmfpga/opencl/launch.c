// SPDX-License-Identifier: MIT
/* Launches. */
#include "kernel.h"

#define DIMENSIONS 3

struct range {
	unsigned int dimensions;
	uint64_t offset[DIMENSIONS], size[DIMENSIONS], group[DIMENSIONS];
	bool has_group, empty;
};

static cl_int check_group(const struct range *range, const struct variant *own, cl_device_id device)
{
	const uint32_t *required = own->info->group_size;
	size_t room = own->max_group_size;

	for (unsigned int i = 0; i < DIMENSIONS; i++) {
		const uint64_t items = range->has_group ? range->group[i] : required[i] ?: 1;

		if (items > device->max_group_size)
			return CL_INVALID_WORK_ITEM_SIZE;
		if (!items || range->size[i] % items || (required[i] && items != required[i]))
			return CL_INVALID_WORK_GROUP_SIZE;
		room /= items;
	}
	return room ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

static cl_int read_range(struct range *range, const size_t *offset, const size_t *size,
			 const size_t *group)
{
	if (!range->dimensions || range->dimensions > DIMENSIONS)
		return CL_INVALID_WORK_DIMENSION;
	range->has_group = group;
	for (unsigned int i = 0; i < DIMENSIONS; i++) {
		const bool used = i < range->dimensions;

		range->offset[i] = used && offset ? offset[i] : 0;
		range->size[i] = !used ? 1 : size ? size[i] : 0;
		range->group[i] = used && group ? group[i] : 1;
		range->empty |= !range->size[i];
		if (range->size[i] > SIZE_MAX - range->offset[i])
			return CL_INVALID_GLOBAL_OFFSET;
	}
	return CL_SUCCESS;
}

static void use_args(struct command *command, cl_kernel kernel, const struct variant *own)
{
	const struct arg *end = kernel->args + kernel->info->arg_count;

	for (const struct arg *arg = kernel->args; arg < end; arg++)
		command_require(command, arg->set, CL_INVALID_KERNEL_ARGS);
	command_require(command,
			kernel_local_memory(kernel, own) <= command->queue->device->local_memory,
			CL_OUT_OF_RESOURCES);
	for (const struct arg *arg = kernel->args; arg < end; arg++)
		if (arg->mem)
			command_use(command, arg->mem);
}

/* Returns what libmfpga does. */
static int add_launch(struct command *command, const struct variant *own, const struct range *range)
{
	struct output *output = own->info->prints ? printf_prepare(command, own->kernel) : NULL;
	int ret = 0;

	if (!command->status)
		ret = mfpga_enqueue_range(command->queue->queue, own->kernel, range->dimensions,
					  range->offset, range->size,
					  range->has_group ? range->group : NULL, command->after,
					  command->tracked ? &command->next : NULL);
	command_added(command, ret);
	if (output)
		printf_collect(command, own->kernel, output);
	return ret;
}

static cl_int launch(struct command *command, cl_kernel kernel, const struct range *range)
{
	const struct variant *own;
	int ret = 0;

	if (!command_require(command, is_a(kernel, KERNEL), CL_INVALID_KERNEL) ||
	    !command_require(command, kernel->program->context == command->queue->context,
			     CL_INVALID_CONTEXT))
		return command_end(command);
	own = &kernel->of_device[command->queue->index];
	if (command_require(command, own->kernel, CL_INVALID_PROGRAM_EXECUTABLE) && !range->empty)
		command->status = check_group(range, own, command->queue->device);
	if (command->status)
		return command_end(command);

	pthread_mutex_lock(&kernel->lock);
	use_args(command, kernel, own);
	if (!command->status && !range->empty)
		ret = add_launch(command, own, range);
	pthread_mutex_unlock(&kernel->lock);

	/* What is left of these is a range that the kernel's registers cannot take. */
	if (ret == -ERANGE || ret == -EINVAL)
		command->status = CL_INVALID_GLOBAL_WORK_SIZE;
	if (ret == -ENOENT)
		command->status = CL_INVALID_PROGRAM_EXECUTABLE;
	return command_end(command);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
			      const size_t *global_work_offset, const size_t *global_work_size,
			      const size_t *local_work_size, cl_uint num_events_in_wait_list,
			      const cl_event *event_wait_list, cl_event *event)
{
	struct range range = { work_dim };
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_NDRANGE_KERNEL, num_events_in_wait_list,
		      event_wait_list, event);
	command.status =
		command.status ?:
			read_range(&range, global_work_offset, global_work_size, local_work_size);
	return launch(&command, kernel, &range);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
		     cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
		     cl_event *event)
{
	static const struct range one = { 1, .size = { 1, 1, 1 }, .group = { 1, 1, 1 }, true };
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_TASK, num_events_in_wait_list,
		      event_wait_list, event);
	return launch(&command, kernel, &one);
}
