// SPDX-License-Identifier: MIT
/* A buffer's properties, and cl_khr_external_memory for dma-bufs. */
#include <limits.h>

#include "mem.h"

/* Returns the number of properties that the list takes, or 0 if a device is wrong. */
static size_t read_devices(cl_context context, const cl_mem_properties *list, uint64_t *devices)
{
	size_t count = 0;

	for (; list[count] != CL_MEM_DEVICE_HANDLE_LIST_END_KHR; count++) {
		int index = context_index(context, (cl_device_id)(uintptr_t)list[count]);

		if (index < 0)
			return 0;
		*devices |= UINT64_C(1) << index;
	}
	return count + 1;
}

cl_int external_read_properties(cl_mem mem, const cl_mem_properties *properties, int *fd,
				uint32_t *banks)
{
	const cl_mem_properties *at = properties;
	uint64_t devices = 0;

	for (size_t length; *at; at += 1 + length) {
		length = 1;
		if (*at == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR && *fd < 0 && at[1] <= INT_MAX)
			*fd = (int)at[1];
		else if (*at == CL_MEM_DEVICE_HANDLE_LIST_KHR && !devices)
			length = read_devices(mem->context, at + 1, &devices);
		else if (*at == CL_MEM_CHANNEL_INTEL && !*banks && at[1] <= MAX_BANKS)
			*banks = at[1] ? UINT32_C(1) << (at[1] - 1) : 0;
		else
			return CL_INVALID_PROPERTY;
		if (!length)
			return CL_INVALID_DEVICE;
	}
	if (devices && *fd < 0)
		return CL_INVALID_PROPERTY;
	if (*fd >= 0)
		mem->acquirers = devices ?: UINT64_MAX;

	mem->property_count = at - properties + 1;
	mem->properties = calloc(mem->property_count, sizeof(*properties));
	if (!mem->properties)
		return CL_OUT_OF_HOST_MEMORY;
	memcpy(mem->properties, properties, mem->property_count * sizeof(*properties));
	return CL_SUCCESS;
}

/* Each command reads what is in a dma-buf when it runs, and leaves its result there. */
static cl_int hand_over(cl_command_queue queue, cl_command_type type, cl_uint mem_count,
			const cl_mem *mems, cl_uint count, const cl_event *events, cl_event *event)
{
	struct command command;

	command_begin(&command, queue, type, count, events, event);
	command_require(&command, !mem_count == !mems, CL_INVALID_VALUE);
	for (cl_uint i = 0; !command.status && i < mem_count; i++)
		if (command_require(&command, is_a(mems[i], MEM) && mems[i]->acquirers,
				    CL_INVALID_MEM_OBJECT))
			command_require(&command,
					mems[i]->context == queue->context &&
						mems[i]->acquirers >> queue->index & 1,
					CL_INVALID_COMMAND_QUEUE);
	return command_end(&command);
}

cl_int clEnqueueAcquireExternalMemObjectsKHR(cl_command_queue command_queue,
					     cl_uint num_mem_objects, const cl_mem *mem_objects,
					     cl_uint num_events_in_wait_list,
					     const cl_event *event_wait_list, cl_event *event)
{
	return hand_over(command_queue, CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR,
			 num_mem_objects, mem_objects, num_events_in_wait_list, event_wait_list,
			 event);
}

cl_int clEnqueueReleaseExternalMemObjectsKHR(cl_command_queue command_queue,
					     cl_uint num_mem_objects, const cl_mem *mem_objects,
					     cl_uint num_events_in_wait_list,
					     const cl_event *event_wait_list, cl_event *event)
{
	return hand_over(command_queue, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR,
			 num_mem_objects, mem_objects, num_events_in_wait_list, event_wait_list,
			 event);
}
