// SPDX-License-Identifier: MIT
/* Kernels and their arguments. */
#include "kernel.h"

/* AMD's runtime tells how many instances a kernel has. */
#define KERNEL_COMPUTE_UNIT_COUNT 0x1300

/* The name may end in ":{UNIT,...}", as for AMD's runtime. */
static int open_kernel(cl_program program, const struct build *build, const char *name,
		       struct mfpga_kernel **kernel)
{
	char *function = strdup(name), *units = function ? strstr(function, ":{") : NULL;
	int ret = -ENOENT;

	if (!function)
		return -ENOMEM;
	if (units && units[strlen(units) - 1] == '}') {
		units[strlen(units) - 1] = 0;
		*units = 0;
	}
	if (names_have(program->built_in_kernels, ';', function, strlen(function)))
		ret = mfpga_kernel_create(program->context->context, function, kernel);
	else if (build->binary && build->binary->image)
		ret = mfpga_kernel_create_from(build->binary->image, function, kernel);
	if (!ret && units)
		ret = mfpga_kernel_choose(*kernel, units + strlen(":{"));
	free(function);
	return ret;
}

static bool are_alike(const struct mfpga_kernel *a, const struct mfpga_kernel *b)
{
	const struct mfpga_arg_info *x, *y;

	for (unsigned int i = 0;; i++) {
		x = mfpga_kernel_arg_info(a, i);
		y = mfpga_kernel_arg_info(b, i);
		if (!x || !y)
			return x == y;
		if (x->kind != y->kind || (x->kind == MFPGA_ARG_VALUE && x->size != y->size))
			return false;
	}
}

static void add_variant(cl_kernel kernel, cl_device_id device, struct mfpga_kernel *own)
{
	const struct mfpga_kernel_info *info = mfpga_kernel_info(own);

	kernel->of_device[context_index(kernel->program->context, device)] =
		(struct variant){ own, info, MIN(info->max_group_size, device->max_group_size) };
}

/* It needs the program's lock. */
static cl_int open_kernels(cl_kernel kernel)
{
	cl_program program = kernel->program;
	const struct binary *binaries[MAX_DEVICES] = {};
	unsigned int lacking = 0;

	for (const struct build *build = program->builds;
	     build < program->builds + program->build_count; build++) {
		unsigned int i = 0;
		int ret = 0;

		if (!build->usable)
			continue;
		while (i < kernel->count && binaries[i] != build->binary)
			i++;
		if (i == kernel->count) {
			binaries[i] = build->binary;
			ret = open_kernel(program, build, kernel->name, &kernel->kernels[i]);
		}
		if (ret) {
			mfpga_kernel_free(kernel->kernels[i]);
			kernel->kernels[i] = NULL;
			if (ret != -ENOENT)
				return status_of(ret);
			lacking++;
			continue;
		}
		kernel->count = MAX(kernel->count, i + 1);
		add_variant(kernel, build->device, kernel->kernels[i]);
		if (!are_alike(kernel->kernels[0], kernel->kernels[i]))
			return CL_INVALID_KERNEL_DEFINITION;
	}
	if (!kernel->count)
		return lacking ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
	return lacking ? CL_INVALID_KERNEL_DEFINITION : CL_SUCCESS;
}

static cl_int make_args(cl_kernel kernel)
{
	const struct mfpga_kernel_info *info = mfpga_kernel_info(kernel->kernels[0]);

	kernel->args = calloc(info->arg_count + 1, sizeof(*kernel->args));
	if (!kernel->args)
		return CL_OUT_OF_HOST_MEMORY;
	kernel->info = info;
	for (unsigned int i = 0; i < info->arg_count; i++) {
		struct arg *arg = &kernel->args[i];

		arg->info = mfpga_kernel_arg_info(kernel->kernels[0], i);
		arg->is_sampler =
			names_have(arg->info->type, ' ', "sampler_t", strlen("sampler_t"));
		arg->value = calloc(1, arg->info->size);
		if (!arg->value)
			return CL_OUT_OF_HOST_MEMORY;
	}
	return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
	cl_kernel kernel;
	cl_int status;

	if (!is_a(program, PROGRAM))
		return with_status(NULL, CL_INVALID_PROGRAM, errcode_ret);
	if (!kernel_name)
		return with_status(NULL, CL_INVALID_VALUE, errcode_ret);
	kernel = calloc(1, sizeof(*kernel));
	if (!kernel)
		return with_status(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
	object_init(&kernel->object, KERNEL);
	pthread_mutex_init(&kernel->lock, NULL);
	object_get(program);
	kernel->program = program;
	kernel->name = strdup(kernel_name);

	pthread_mutex_lock(&program->lock);
	program->kernel_count++;
	status = kernel->name ? open_kernels(kernel) : CL_OUT_OF_HOST_MEMORY;
	pthread_mutex_unlock(&program->lock);
	status = status ?: make_args(kernel);

	pthread_mutex_lock(&program->context->lock);
	LIST_INSERT_HEAD(&program->context->kernels, kernel, link);
	pthread_mutex_unlock(&program->context->lock);
	if (!status)
		return with_status(kernel, CL_SUCCESS, errcode_ret);
	clReleaseKernel(kernel);
	return with_status(NULL, status, errcode_ret);
}

/* A kernel that is not the same on all devices is left out. */
static cl_int create_all(cl_program program, char *names, cl_kernel *kernels, cl_uint *count)
{
	cl_int status = CL_SUCCESS;

	for (char *name; !status && (name = strsep(&names, ";"));) {
		kernels[*count] = clCreateKernel(program, name, &status);
		*count += !status;
		if (status == CL_INVALID_KERNEL_DEFINITION)
			status = CL_SUCCESS;
	}
	return status;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
				cl_uint *num_kernels_ret)
{
	cl_kernel *made;
	cl_uint count = 0;
	cl_int status;
	char *names;

	if (!is_a(program, PROGRAM))
		return CL_INVALID_PROGRAM;
	pthread_mutex_lock(&program->lock);
	status = program_list_kernels(program, &names);
	pthread_mutex_unlock(&program->lock);

	made = (cl_kernel *)calloc(names_count(names) + 1, sizeof(void *));
	status = status ?: made ? create_all(program, names, made, &count) : CL_OUT_OF_HOST_MEMORY;
	if (!status && kernels && num_kernels < count)
		status = CL_INVALID_VALUE;
	for (cl_uint i = 0; i < count; i++) {
		if (kernels && !status)
			kernels[i] = made[i];
		else
			clReleaseKernel(made[i]);
	}
	if (!status && num_kernels_ret)
		*num_kernels_ret = count;
	free((void *)made);
	free(names);
	return status;
}

cl_int clRetainKernel(cl_kernel kernel)
{
	return object_retain(kernel, KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
	cl_program program;

	if (!is_a(kernel, KERNEL))
		return CL_INVALID_KERNEL;
	if (!object_put(kernel))
		return CL_SUCCESS;

	program = kernel->program;
	pthread_mutex_lock(&program->context->lock);
	LIST_REMOVE(kernel, link);
	for (unsigned int i = 0; kernel->info && i < kernel->info->arg_count; i++) {
		if (kernel->args[i].mem)
			kernel->args[i].mem->bindings--;
		free(kernel->args[i].value);
	}
	pthread_mutex_unlock(&program->context->lock);

	for (unsigned int i = 0; i < kernel->count; i++)
		mfpga_kernel_free(kernel->kernels[i]);
	pthread_mutex_lock(&program->lock);
	program->kernel_count--;
	pthread_mutex_unlock(&program->lock);
	clReleaseProgram(program);
	pthread_mutex_destroy(&kernel->lock);
	free(kernel->args);
	free(kernel->name);
	object_free(kernel);
	return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
		       void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };

	if (!is_a(kernel, KERNEL))
		return CL_INVALID_KERNEL;
	switch (param_name) {
	case CL_KERNEL_FUNCTION_NAME:
		return reply_text(&reply, kernel->info->name);
	case CL_KERNEL_NUM_ARGS:
		return reply_as(&reply, cl_uint, kernel->info->arg_count);
	case CL_KERNEL_REFERENCE_COUNT:
		return reply_as(&reply, cl_uint, kernel->object.refs);
	case CL_KERNEL_CONTEXT:
		return reply_handle(&reply, kernel->program->context);
	case CL_KERNEL_PROGRAM:
		return reply_handle(&reply, kernel->program);
	case CL_KERNEL_ATTRIBUTES:
		return reply_text(&reply, kernel->program->source ? kernel->info->attributes : "");
	case KERNEL_COMPUTE_UNIT_COUNT:
		return reply_as(&reply, cl_uint, kernel->info->instance_count);
	default:
		return CL_INVALID_VALUE;
	}
}

static cl_int reply_group(const struct reply *reply, cl_kernel kernel, const struct variant *own,
			  cl_kernel_work_group_info name)
{
	const uint32_t *required = own->info->group_size;
	const size_t most = own->max_group_size > 1 ? UINT32_MAX : 1;
	cl_ulong local;

	switch (name) {
	case CL_KERNEL_WORK_GROUP_SIZE:
		return reply_as(reply, size_t, own->max_group_size);
	case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
		return reply_bytes(reply, (size_t[]){ required[0], required[1], required[2] },
				   3 * sizeof(size_t));
	case CL_KERNEL_LOCAL_MEM_SIZE:
		pthread_mutex_lock(&kernel->lock);
		local = kernel_local_memory(kernel, own);
		pthread_mutex_unlock(&kernel->lock);
		return reply_as(reply, cl_ulong, local);
	case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return reply_as(reply, size_t, 1);
	case CL_KERNEL_PRIVATE_MEM_SIZE:
		return reply_as(reply, cl_ulong, 0);
	case CL_KERNEL_GLOBAL_WORK_SIZE:
		if (!kernel->program->built_in_kernels)
			return CL_INVALID_VALUE;
		return reply_bytes(reply, (size_t[]){ most, most, most }, 3 * sizeof(size_t));
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
				cl_kernel_work_group_info param_name, size_t param_value_size,
				void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };
	int index;

	if (!is_a(kernel, KERNEL))
		return CL_INVALID_KERNEL;
	if (!device && kernel->program->build_count == 1)
		device = kernel->program->builds[0].device;
	index = context_index(kernel->program->context, device);
	if (index < 0 || !kernel->of_device[index].kernel)
		return CL_INVALID_DEVICE;
	return reply_group(&reply, kernel, &kernel->of_device[index], param_name);
}
