// SPDX-License-Identifier: MIT
/* What a program says of itself and of its builds. */
#include "program.h"

/* Gives the names between semicolons, or NULL if there are none. It needs the lock. */
cl_int program_list_kernels(cl_program program, char **names)
{
	const char *built_in = program->built_in_kernels;
	bool usable = false, listed;

	*names = built_in ? strdup(built_in) : NULL;
	listed = !built_in || *names;
	for (cl_uint i = 0; i < program->build_count; i++) {
		const struct build *build = &program->builds[i];
		struct mfpga_image *image = build->usable && build->binary ? build->binary->image :
									     NULL;
		const char *name;

		usable |= build->usable;
		for (unsigned int k = 0; image && (name = mfpga_image_kernel(image, k)); k++)
			listed &= names_add(names, name);
	}
	if (!usable)
		return CL_INVALID_PROGRAM_EXECUTABLE;
	return listed ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int reply_kernels(const struct reply *reply, cl_program program, bool count_only)
{
	char *names;
	cl_int status = program_list_kernels(program, &names);

	if (!status)
		status = count_only ? reply_as(reply, size_t, names_count(names)) :
				      reply_text(reply, names);
	free(names);
	return status;
}

/* Each of these is an array with an element for each device. */
static cl_int reply_builds(const struct reply *reply, cl_program program, cl_program_info name)
{
	cl_int status = reply_bytes(reply, NULL, program->build_count * sizeof(size_t));

	for (cl_uint i = 0; !status && reply->value && i < program->build_count; i++) {
		const struct binary *binary = program->builds[i].binary;

		if (name == CL_PROGRAM_DEVICES)
			((cl_device_id *)reply->value)[i] = program->builds[i].device;
		else if (name == CL_PROGRAM_BINARY_SIZES)
			((size_t *)reply->value)[i] = binary ? binary->size : 0;
		else if (binary && ((char **)reply->value)[i])
			memcpy(((char **)reply->value)[i], binary->bytes, binary->size);
	}
	return status;
}

static cl_int reply_program(const struct reply *reply, cl_program program, cl_program_info name)
{
	switch (name) {
	case CL_PROGRAM_REFERENCE_COUNT:
		return reply_as(reply, cl_uint, program->object.refs);
	case CL_PROGRAM_CONTEXT:
		return reply_handle(reply, program->context);
	case CL_PROGRAM_NUM_DEVICES:
		return reply_as(reply, cl_uint, program->build_count);
	case CL_PROGRAM_DEVICES:
	case CL_PROGRAM_BINARY_SIZES:
	case CL_PROGRAM_BINARIES:
		return reply_builds(reply, program, name);
	case CL_PROGRAM_SOURCE:
		return reply_text(reply, program->source);
	case CL_PROGRAM_IL:
		return reply_bytes(reply, NULL, 0);
	case CL_PROGRAM_NUM_KERNELS:
	case CL_PROGRAM_KERNEL_NAMES:
		return reply_kernels(reply, program, name == CL_PROGRAM_NUM_KERNELS);
	case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
	case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		return reply_as(reply, cl_bool, CL_FALSE);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
			void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };
	cl_int status;

	if (!is_a(program, PROGRAM))
		return CL_INVALID_PROGRAM;
	pthread_mutex_lock(&program->lock);
	status = reply_program(&reply, program, param_name);
	pthread_mutex_unlock(&program->lock);
	return status;
}

static cl_int reply_build(const struct reply *reply, const struct build *build,
			  cl_program_build_info name)
{
	switch (name) {
	case CL_PROGRAM_BUILD_STATUS:
		return reply_as(reply, cl_build_status, build->status);
	case CL_PROGRAM_BUILD_OPTIONS:
		return reply_text(reply, build->options);
	case CL_PROGRAM_BUILD_LOG:
		return reply_text(reply, build->log);
	case CL_PROGRAM_BINARY_TYPE:
		if (build->usable)
			return reply_as(reply, cl_program_binary_type,
					CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
		return reply_as(reply, cl_program_binary_type,
				build->binary ? build->binary->type : CL_PROGRAM_BINARY_TYPE_NONE);
	case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return reply_as(reply, size_t, 0);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
			     cl_program_build_info param_name, size_t param_value_size,
			     void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };
	const struct build *build;
	cl_int status;

	if (!is_a(program, PROGRAM))
		return CL_INVALID_PROGRAM;
	build = program_build_for(program, device);
	if (!build)
		return CL_INVALID_DEVICE;
	pthread_mutex_lock(&program->lock);
	status = reply_build(&reply, build, param_name);
	pthread_mutex_unlock(&program->lock);
	return status;
}
