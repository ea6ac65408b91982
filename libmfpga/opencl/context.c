// SPDX-License-Identifier: MIT
/* Contexts. Each has one of libmfpga, and so claims its boards. */
#include "context.h"

cl_int status_of(int error)
{
	switch (error) {
	case 0:
		return CL_SUCCESS;
	case -ECANCELED:
		return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	case -ENOSPC:
		return CL_MEM_OBJECT_ALLOCATION_FAILURE;
	case -ENOMEM:
		return CL_OUT_OF_HOST_MEMORY;
	default:
		return CL_OUT_OF_RESOURCES;
	}
}

cl_int context_complain(cl_context context, cl_int status, const char *text)
{
	if (context->notify)
		context->notify(text, NULL, 0, context->notify_data);
	return status;
}

/* Returns -1 if the context lacks the device. */
int context_index(cl_context context, cl_device_id device)
{
	for (cl_uint i = 0; i < context->device_count; i++)
		if (context->devices[i] == device)
			return (int)i;
	return -1;
}

static cl_int take_properties(cl_context context, const cl_context_properties *properties)
{
	size_t count = 0;

	for (; properties && properties[count]; count += 2) {
		const cl_context_properties name = properties[count], value = properties[count + 1];

		if (name == CL_CONTEXT_PLATFORM && value != (cl_context_properties)platform_get())
			return CL_INVALID_PLATFORM;
		if (name != CL_CONTEXT_PLATFORM && (name != CL_CONTEXT_INTEROP_USER_SYNC ||
						    (value != CL_TRUE && value != CL_FALSE)))
			return CL_INVALID_PROPERTY;
		for (size_t i = 0; i < count; i += 2)
			if (properties[i] == name)
				return CL_INVALID_PROPERTY;
		context->properties[count] = name;
		context->properties[count + 1] = value;
	}
	context->property_count = properties ? count + 1 : 0;
	return CL_SUCCESS;
}

static cl_int take_devices(cl_context context, cl_uint count, const cl_device_id *devices)
{
	for (cl_uint i = 0; i < count; i++) {
		if (!is_a(devices[i], DEVICE))
			return CL_INVALID_DEVICE;
		if (context_index(context, devices[i]) < 0)
			context->devices[context->device_count++] = devices[i];
	}
	return CL_SUCCESS;
}

static cl_int claim_boards(cl_context context)
{
	struct mfpga_board *boards[MAX_DEVICES + 1] = {};
	int ret;

	for (cl_uint i = 0; i < context->device_count; i++)
		boards[i] = context->devices[i]->board;
	ret = mfpga_context_create(boards, 0, &context->context);
	if (ret && ret != -ENOMEM)
		return context_complain(context, CL_DEVICE_NOT_AVAILABLE, mfpga_error());

	for (cl_uint i = 0; !ret && i < context->device_count; i++)
		ret = mfpga_queue_create(context->context, i, MFPGA_QUEUE_OUT_OF_ORDER, 0,
					 &context->uploads[i]);
	ret = ret ?: mfpga_event_create(context->context, &context->nothing);
	return context_check(context, ret ?: mfpga_event_signal(context->nothing, 0));
}

static void *destroy(void *handle)
{
	cl_context context = handle;

	mfpga_context_free(context->context);
	farewell_run(&context->farewells, context);
	pthread_mutex_destroy(&context->lock);
	object_free(context);
	return NULL;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
			   const cl_device_id *devices,
			   void (*pfn_notify)(const char *, const void *, size_t, void *),
			   void *user_data, cl_int *errcode_ret)
{
	cl_context context;
	cl_int status;

	if (!num_devices || !devices || (user_data && !pfn_notify))
		return with_status(NULL, CL_INVALID_VALUE, errcode_ret);
	context = calloc(1, sizeof(*context));
	if (!context)
		return with_status(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
	object_init(&context->object, CONTEXT);
	pthread_mutex_init(&context->lock, NULL);
	context->notify = pfn_notify;
	context->notify_data = user_data;

	status = take_properties(context, properties);
	status = status ?: take_devices(context, num_devices, devices);
	status = status ?: claim_boards(context);
	if (status)
		context = destroy(context);
	return with_status(context, status, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
				   cl_device_type device_type,
				   void (*pfn_notify)(const char *, const void *, size_t, void *),
				   void *user_data, cl_int *errcode_ret)
{
	cl_uint count;
	cl_int status = platform_find_devices(device_type, &count);

	if (status)
		return with_status(NULL, status, errcode_ret);
	return clCreateContext(properties, count, platform_get()->devices, pfn_notify, user_data,
			       errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
	return object_retain(context, CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
	if (!is_a(context, CONTEXT))
		return CL_INVALID_CONTEXT;
	if (!object_put(context))
		return CL_SUCCESS;
	if (in_callback)
		run_detached(destroy, context);
	else
		destroy(context);
	return CL_SUCCESS;
}

cl_int clSetContextDestructorCallback(cl_context context, void (*pfn_notify)(cl_context, void *),
				      void *user_data)
{
	if (!is_a(context, CONTEXT))
		return CL_INVALID_CONTEXT;
	return farewell_add(&context->farewells, pfn_notify, user_data);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
			void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };

	if (!is_a(context, CONTEXT))
		return CL_INVALID_CONTEXT;
	switch (param_name) {
	case CL_CONTEXT_REFERENCE_COUNT:
		return reply_as(&reply, cl_uint, context->object.refs);
	case CL_CONTEXT_NUM_DEVICES:
		return reply_as(&reply, cl_uint, context->device_count);
	case CL_CONTEXT_DEVICES:
		return reply_bytes(&reply, (const void *)context->devices,
				   context->device_count * sizeof(void *));
	case CL_CONTEXT_PROPERTIES:
		return reply_bytes(&reply, context->properties,
				   context->property_count * sizeof(*context->properties));
	default:
		return CL_INVALID_VALUE;
	}
}
