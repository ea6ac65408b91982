// SPDX-License-Identifier: MIT
/* Command queues, and the commands that only order them. */
#include "command.h"

#define HOST_FLAGS (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)
#define DEVICE_FLAGS (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

static cl_int create(cl_context context, cl_device_id device, cl_command_queue_properties flags,
		     cl_command_queue *result)
{
	unsigned int own =
		(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? MFPGA_QUEUE_OUT_OF_ORDER : 0) |
		(flags & CL_QUEUE_PROFILING_ENABLE ? MFPGA_QUEUE_PROFILE : 0);
	cl_command_queue queue;
	int index, ret;

	if (!is_a(context, CONTEXT))
		return CL_INVALID_CONTEXT;
	index = context_index(context, device);
	if (index < 0)
		return CL_INVALID_DEVICE;
	if (flags & ~(HOST_FLAGS | DEVICE_FLAGS))
		return CL_INVALID_VALUE;
	if (flags & DEVICE_FLAGS)
		return CL_INVALID_QUEUE_PROPERTIES;

	queue = malloc(sizeof(*queue));
	if (!queue)
		return CL_OUT_OF_HOST_MEMORY;
	*queue = (struct _cl_command_queue){ .context = context, device, index, .flags = flags };
	ret = mfpga_queue_create(context->context, index, own, 0, &queue->queue);
	if (ret) {
		free(queue);
		return context_check(context, ret);
	}
	object_init(&queue->object, QUEUE);
	queue->cancellations = context->cancellations;
	object_get(context);
	*result = queue;
	return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
				      cl_command_queue_properties properties, cl_int *errcode_ret)
{
	cl_command_queue queue = NULL;
	cl_int status = properties & DEVICE_FLAGS ? CL_INVALID_VALUE :
						    create(context, device, properties, &queue);

	return with_status(queue, status, errcode_ret);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
						    const cl_queue_properties *properties,
						    cl_int *errcode_ret)
{
	const bool has_flags = properties && properties[0] == CL_QUEUE_PROPERTIES;
	const size_t count = has_flags ? QUEUE_PROPERTIES : !!properties;
	cl_command_queue queue = NULL;
	cl_int status;

	/* The only other property is the size of a queue on the device. */
	if (count && properties[count - 1])
		status = properties[count - 1] == CL_QUEUE_SIZE && has_flags &&
					 properties[1] & CL_QUEUE_ON_DEVICE ?
				 CL_INVALID_QUEUE_PROPERTIES :
				 CL_INVALID_VALUE;
	else
		status = create(context, device, has_flags ? properties[1] : 0, &queue);
	if (queue && count) {
		memcpy(queue->properties, properties, count * sizeof(*properties));
		queue->property_count = count;
	}
	return with_status(queue, status, errcode_ret);
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
	return object_retain(command_queue, QUEUE, CL_INVALID_COMMAND_QUEUE);
}

static void *destroy(void *handle)
{
	cl_command_queue queue = handle;

	mfpga_queue_free(queue->queue);
	clReleaseContext(queue->context);
	object_free(queue);
	return NULL;
}

/* Its commands may wait for a user event, so the caller cannot wait for them. */
void queue_put(cl_command_queue queue)
{
	if (!object_put(queue))
		return;
	if (in_callback || mfpga_queue_check(queue->queue))
		run_detached(destroy, queue);
	else
		destroy(queue);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
	cl_int status = clFlush(command_queue);

	if (!status)
		queue_put(command_queue);
	return status;
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
			     size_t param_value_size, void *param_value,
			     size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };

	if (!is_a(command_queue, QUEUE))
		return CL_INVALID_COMMAND_QUEUE;
	switch (param_name) {
	case CL_QUEUE_CONTEXT:
		return reply_handle(&reply, command_queue->context);
	case CL_QUEUE_DEVICE:
		return reply_handle(&reply, command_queue->device);
	case CL_QUEUE_REFERENCE_COUNT:
		return reply_as(&reply, cl_uint, command_queue->object.refs);
	case CL_QUEUE_PROPERTIES:
		return reply_as(&reply, cl_command_queue_properties, command_queue->flags);
	case CL_QUEUE_PROPERTIES_ARRAY:
		return reply_bytes(&reply, command_queue->properties,
				   command_queue->property_count * sizeof(cl_queue_properties));
	case CL_QUEUE_DEVICE_DEFAULT:
		return reply_handle(&reply, NULL);
	case CL_QUEUE_SIZE:
		return CL_INVALID_COMMAND_QUEUE;
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clFlush(cl_command_queue command_queue)
{
	if (!is_a(command_queue, QUEUE))
		return CL_INVALID_COMMAND_QUEUE;
	mfpga_queue_flush(command_queue->queue);
	return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue command_queue)
{
	unsigned int cancellations;
	bool expected;
	int ret;

	if (!is_a(command_queue, QUEUE))
		return CL_INVALID_COMMAND_QUEUE;
	command_queue->finishes++;
	ret = mfpga_queue_finish(command_queue->queue);

	/* Cancelled commands are no news to a program that has just failed a user event. */
	cancellations = command_queue->context->cancellations;
	expected = atomic_exchange(&command_queue->cancellations, cancellations) != cancellations;
	if (!ret || (ret == -ECANCELED && expected))
		return CL_SUCCESS;
	return context_complain(command_queue->context, CL_OUT_OF_RESOURCES, mfpga_error());
}

/*
 * Gives the status of a command that has just been waited for. Once the program knows
 * of a failure, the queue takes commands again. Its first failure says the most.
 */
cl_int queue_report(cl_command_queue queue, int error)
{
	cl_int status = context_check(queue->context, error);
	int first = error ? mfpga_queue_check(queue->queue) : 0;

	if (first && first != error && first != -EINPROGRESS)
		context_check(queue->context, first);
	return status;
}

static cl_int enqueue_marker(cl_command_queue queue, cl_command_type type, cl_uint count,
			     const cl_event *events, cl_event *event)
{
	struct command command;

	command_begin(&command, queue, type, count, events, event);
	command_add(&command, marker, type == CL_COMMAND_BARRIER ? MFPGA_MARKER_BARRIER : 0);
	return command_end(&command);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
				   const cl_event *event_wait_list, cl_event *event)
{
	return enqueue_marker(command_queue, CL_COMMAND_MARKER, num_events_in_wait_list,
			      event_wait_list, event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
				    const cl_event *event_wait_list, cl_event *event)
{
	return enqueue_marker(command_queue, CL_COMMAND_BARRIER, num_events_in_wait_list,
			      event_wait_list, event);
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
	if (is_a(command_queue, QUEUE) && !event)
		return CL_INVALID_VALUE;
	return enqueue_marker(command_queue, CL_COMMAND_MARKER, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
	return enqueue_marker(command_queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
			      const cl_event *event_list)
{
	cl_int status;

	if (is_a(command_queue, QUEUE) && (!num_events || !event_list))
		return CL_INVALID_VALUE;
	status = enqueue_marker(command_queue, CL_COMMAND_BARRIER, num_events, event_list, NULL);
	return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}
