// SPDX-License-Identifier: MIT
/* Events. libmfpga tells only whether a command has ended, so until then it counts as submitted. */
#include "command.h"

struct event_callback {
	cl_event event;
	cl_int wanted;
	void (*function)(cl_event event, cl_int status, void *data);
	void *data;
};

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
	cl_event event;
	int ret;

	if (!is_a(context, CONTEXT))
		return with_status(NULL, CL_INVALID_CONTEXT, errcode_ret);
	event = malloc(sizeof(*event));
	if (!event)
		return with_status(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
	*event = (struct _cl_event){ .context = context,
				     .type = CL_COMMAND_USER,
				     .status = CL_SUBMITTED };
	ret = mfpga_event_create(context->context, &event->last);
	if (ret) {
		free(event);
		return with_status(NULL, context_check(context, ret), errcode_ret);
	}
	event->first = event->last;
	object_init(&event->object, EVENT);
	object_get(context);
	return with_status(event, CL_SUCCESS, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
	if (!is_a(event, EVENT) || event->queue)
		return CL_INVALID_EVENT;
	if (execution_status > CL_COMPLETE)
		return CL_INVALID_VALUE;
	if (!atomic_compare_exchange_strong(&event->status, &(cl_int){ CL_SUBMITTED },
					    execution_status))
		return CL_INVALID_OPERATION;
	if (execution_status)
		event->context->cancellations++;

	/* Whoever waits for it may release it at once. */
	object_get(event);
	mfpga_event_signal(event->last, execution_status ? -ECANCELED : 0);
	return clReleaseEvent(event);
}

cl_int clRetainEvent(cl_event event)
{
	return object_retain(event, EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
	if (!is_a(event, EVENT))
		return CL_INVALID_EVENT;
	if (!object_put(event))
		return CL_SUCCESS;

	if (event->first != event->last)
		mfpga_event_free(event->first);
	mfpga_event_free(event->last);
	if (event->queue)
		queue_put(event->queue);
	else
		clReleaseContext(event->context);
	object_free(event);
	return CL_SUCCESS;
}

static cl_int execution_status(cl_event event, int64_t timeout_ns)
{
	int ret = command_outcome(event->first, event->last, timeout_ns);

	if (ret == -EINPROGRESS)
		return CL_SUBMITTED;
	if (!event->queue)
		return event->status;
	/* After clFinish(), the queue's failure would be a later command's. */
	if (ret && event->finishes == event->queue->finishes &&
	    !atomic_exchange(&event->reported, true))
		return queue_report(event->queue, ret);
	return status_of(ret);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
	cl_int status = CL_SUCCESS;

	if (!num_events || !event_list)
		return CL_INVALID_VALUE;
	for (cl_uint i = 0; i < num_events; i++) {
		if (!is_a(event_list[i], EVENT))
			return CL_INVALID_EVENT;
		if (event_list[i]->context != event_list[0]->context)
			return CL_INVALID_CONTEXT;
	}
	for (cl_uint i = 0; i < num_events; i++)
		if (execution_status(event_list[i], MFPGA_FOREVER))
			status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	return status;
}

static void call_back(struct mfpga_event *ended, int error, void *data)
{
	struct event_callback *callback = data;
	cl_int status;

	in_callback = true;
	status = error ? execution_status(callback->event, 0) : CL_SUCCESS;
	callback->function(callback->event, status ?: callback->wanted, callback->data);
	clReleaseEvent(callback->event);
	free(callback);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
			  void (*pfn_notify)(cl_event, cl_int, void *), void *user_data)
{
	struct event_callback *callback;
	int ret;

	if (!is_a(event, EVENT))
		return CL_INVALID_EVENT;
	if (!pfn_notify || command_exec_callback_type < CL_COMPLETE ||
	    command_exec_callback_type > CL_SUBMITTED)
		return CL_INVALID_VALUE;
	if (command_exec_callback_type == CL_SUBMITTED) {
		pfn_notify(event, CL_SUBMITTED, user_data);
		return CL_SUCCESS;
	}

	callback = malloc(sizeof(*callback));
	if (!callback)
		return CL_OUT_OF_HOST_MEMORY;
	*callback =
		(struct event_callback){ event, command_exec_callback_type, pfn_notify, user_data };
	object_get(event);
	ret = mfpga_event_on_end(event->last, call_back, callback);
	if (!ret)
		return CL_SUCCESS;
	object_put(event);
	free(callback);
	return context_check(event->context, ret);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
		      void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };

	if (!is_a(event, EVENT))
		return CL_INVALID_EVENT;
	switch (param_name) {
	case CL_EVENT_COMMAND_QUEUE:
		return reply_handle(&reply, event->queue);
	case CL_EVENT_CONTEXT:
		return reply_handle(&reply, event->context);
	case CL_EVENT_COMMAND_TYPE:
		return reply_as(&reply, cl_command_type, event->type);
	case CL_EVENT_COMMAND_EXECUTION_STATUS:
		return reply_as(&reply, cl_int, execution_status(event, 0));
	case CL_EVENT_REFERENCE_COUNT:
		return reply_as(&reply, cl_uint, event->object.refs);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
			       size_t param_value_size, void *param_value,
			       size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };
	cl_ulong queued, started, ended;

	if (!is_a(event, EVENT))
		return CL_INVALID_EVENT;
	if (!event->queue || !(event->queue->flags & CL_QUEUE_PROFILING_ENABLE) ||
	    mfpga_event_wait(event->last, 0))
		return CL_PROFILING_INFO_NOT_AVAILABLE;

	queued = mfpga_event_time(event->first, MFPGA_TIME_QUEUED);
	ended = mfpga_event_time(event->last, MFPGA_TIME_ENDED);
	/* A step that needs no board has no start of its own. */
	started = mfpga_event_time(event->first, MFPGA_TIME_STARTED) ?:
			  mfpga_event_time(event->first, MFPGA_TIME_ENDED);
	switch (param_name) {
	case CL_PROFILING_COMMAND_QUEUED:
	case CL_PROFILING_COMMAND_SUBMIT:
		return reply_as(&reply, cl_ulong, queued);
	case CL_PROFILING_COMMAND_START:
		return reply_as(&reply, cl_ulong, started);
	case CL_PROFILING_COMMAND_END:
	case CL_PROFILING_COMMAND_COMPLETE:
		return reply_as(&reply, cl_ulong, ended);
	default:
		return CL_INVALID_VALUE;
	}
}
