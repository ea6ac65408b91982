// SPDX-License-Identifier: MIT
/* Sets a kernel's arguments, in each of libmfpga's kernels that stand for it. */
#include "kernel.h"

static void give_buffer(cl_kernel kernel, cl_uint index, cl_mem mem)
{
	struct arg *arg = &kernel->args[index];

	for (unsigned int i = 0; i < kernel->count; i++) {
		struct mfpga_kernel *own = kernel->kernels[i];

		if (!mem)
			mfpga_kernel_set_buffer_at(own, index, NULL, 0, 0);
		else if (mem->flags & CL_MEM_READ_ONLY)
			mfpga_kernel_set_input_at(own, index, mem->buffer, mem->offset, mem->size);
		else
			mfpga_kernel_set_buffer_at(own, index, mem->buffer, mem->offset, mem->size);
	}
	if (mem)
		mem->bindings++;
	if (arg->mem)
		arg->mem->bindings--;
	arg->mem = mem;
}

/* A kernel must not keep a buffer alive, so one that is released leaves its arguments unset. */
void kernels_forget(cl_mem mem)
{
	cl_kernel kernel;

	pthread_mutex_lock(&mem->context->lock);
	LIST_FOREACH(kernel, &mem->context->kernels, link) {
		pthread_mutex_lock(&kernel->lock);
		for (cl_uint i = 0; kernel->info && i < kernel->info->arg_count; i++) {
			if (kernel->args[i].mem == mem) {
				give_buffer(kernel, i, NULL);
				kernel->args[i].set = false;
			}
		}
		pthread_mutex_unlock(&kernel->lock);
	}
	pthread_mutex_unlock(&mem->context->lock);
}

static cl_int set_buffer(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_mem mem = NULL;

	if (size != sizeof(void *))
		return CL_INVALID_ARG_SIZE;
	if (value)
		memcpy((void *)&mem, value, size);
	if (mem && (!is_a(mem, MEM) || mem->context != kernel->program->context))
		return CL_INVALID_MEM_OBJECT;
	if (!kernel->args[index].set || mem != kernel->args[index].mem)
		give_buffer(kernel, index, mem);
	return CL_SUCCESS;
}

static cl_int set_local(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	if (value)
		return CL_INVALID_ARG_VALUE;
	if (!size)
		return CL_INVALID_ARG_SIZE;
	/* Too much is refused at the launch. */
	for (unsigned int i = 0; i < kernel->count; i++)
		mfpga_kernel_set_local_at(kernel->kernels[i], index, MIN(size, UINT32_MAX));
	kernel->args[index].local_size = MIN(size, UINT32_MAX);
	return CL_SUCCESS;
}

static cl_int set_value(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	const struct mfpga_arg_info *info = kernel->args[index].info;

	if (!value)
		return CL_INVALID_ARG_VALUE;
	if (size != info->size)
		return CL_INVALID_ARG_SIZE;
	if (kernel->args[index].is_sampler)
		return CL_INVALID_SAMPLER;
	for (unsigned int i = 0; i < kernel->count; i++)
		mfpga_kernel_set_value_at(kernel->kernels[i], index, value, size);
	memcpy(kernel->args[index].value, value, size);
	return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
	static cl_int (*const setters[])(cl_kernel, cl_uint, size_t, const void *) = {
		[MFPGA_ARG_VALUE] = set_value,
		[MFPGA_ARG_BUFFER] = set_buffer,
		[MFPGA_ARG_LOCAL] = set_local,
	};
	cl_int status;

	if (!is_a(kernel, KERNEL))
		return CL_INVALID_KERNEL;
	if (arg_index >= kernel->info->arg_count)
		return CL_INVALID_ARG_INDEX;
	pthread_mutex_lock(&kernel->lock);
	status =
		setters[kernel->args[arg_index].info->kind](kernel, arg_index, arg_size, arg_value);
	kernel->args[arg_index].set |= !status;
	pthread_mutex_unlock(&kernel->lock);
	return status;
}

static void copy_arg(cl_kernel to, cl_uint index, const struct arg *arg)
{
	if (arg->info->kind == MFPGA_ARG_BUFFER)
		clSetKernelArg(to, index, sizeof(void *), (const void *)&arg->mem);
	else if (arg->info->kind == MFPGA_ARG_LOCAL)
		clSetKernelArg(to, index, arg->local_size, NULL);
	else
		clSetKernelArg(to, index, arg->info->size, arg->value);
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
	cl_kernel clone;

	if (!is_a(source_kernel, KERNEL))
		return with_status(NULL, CL_INVALID_KERNEL, errcode_ret);
	clone = clCreateKernel(source_kernel->program, source_kernel->name, errcode_ret);

	pthread_mutex_lock(&source_kernel->lock);
	for (cl_uint i = 0; clone && i < clone->info->arg_count; i++)
		if (source_kernel->args[i].set)
			copy_arg(clone, i, &source_kernel->args[i]);
	pthread_mutex_unlock(&source_kernel->lock);
	return clone;
}

/* It needs the kernel's lock. */
cl_ulong kernel_local_memory(cl_kernel kernel, const struct variant *own)
{
	cl_ulong size = own->info->local_bytes;

	for (cl_uint i = 0; i < kernel->info->arg_count; i++)
		size += kernel->args[i].local_size;
	return size;
}
