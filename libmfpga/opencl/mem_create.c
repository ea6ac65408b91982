// SPDX-License-Identifier: MIT
/* Makes buffers and sub-buffers, with the flags of the specification and of the vendors. */
#include <unistd.h>

#include "mem.h"

/* Intel's: a bank's number from 1, and a hint. */
#define INTEL_BANK_SHIFT 16
#define INTEL_BANK (UINT64_C(7) << INTEL_BANK_SHIFT)
#define INTEL_HETEROGENEOUS (UINT64_C(1) << 19)

/* AMD's. Its header makes it a negative int, which sets all the bits above it too. */
#define AMD_EXTENDED_POINTER (UINT64_C(1) << 31)
#define AMD_BANK_MASK 0xf
#define AMD_BANK_IS_INDEX (UINT32_C(1) << 31)
#define AMD_BANK_INDEX 0xffff

struct amd_pointer {
	unsigned int flags;
	void *host_ptr;
	/* With a kernel, the flags are an argument's index. */
	void *kernel;
};

/* Takes the vendors' parts out of a request. A launch moves a buffer to its port's bank anyway. */
static cl_int take_vendor_flags(cl_mem_flags *flags, void **host_ptr, uint32_t *banks)
{
	const unsigned int intel_bank = (*flags & INTEL_BANK) >> INTEL_BANK_SHIFT;
	const struct amd_pointer *extended = *host_ptr;

	*banks = intel_bank ? UINT32_C(1) << (intel_bank - 1) : 0;
	*flags &= ~(INTEL_BANK | INTEL_HETEROGENEOUS);
	if (!(*flags & AMD_EXTENDED_POINTER))
		return CL_SUCCESS;

	*flags &= AMD_EXTENDED_POINTER - 1;
	if (!extended)
		return CL_INVALID_HOST_PTR;
	*host_ptr = extended->host_ptr;
	if (extended->kernel)
		return CL_SUCCESS;
	if (!(extended->flags & AMD_BANK_IS_INDEX))
		*banks = extended->flags & AMD_BANK_MASK;
	else if ((extended->flags & AMD_BANK_INDEX) < MAX_BANKS)
		*banks = UINT32_C(1) << (extended->flags & AMD_BANK_INDEX);
	else
		return CL_INVALID_VALUE;
	return CL_SUCCESS;
}

static bool are_valid(cl_mem_flags flags)
{
	/* It means something only for images, but programs give it for buffers too. */
	flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
	return !(flags & ~(ACCESS_FLAGS | HOST_ACCESS_FLAGS | HOST_PTR_FLAGS)) &&
	       powerof2(flags & ACCESS_FLAGS) && powerof2(flags & HOST_ACCESS_FLAGS) &&
	       (!(flags & CL_MEM_USE_HOST_PTR) || powerof2(flags & HOST_PTR_FLAGS));
}

static bool fits_a_device(cl_context context, size_t size)
{
	for (cl_uint i = 0; size && i < context->device_count; i++)
		if (size <= context->devices[i]->largest_buffer)
			return true;
	return false;
}

static cl_int allocate(cl_mem mem, uint32_t banks, void *host_ptr)
{
	struct mfpga_event *written = NULL;
	int ret;

	if (!fits_a_device(mem->context, mem->size))
		return CL_INVALID_BUFFER_SIZE;
	if (!host_ptr != !(mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
		return CL_INVALID_HOST_PTR;
	ret = mfpga_buffer_create_in(mem->context->context, mem->size, banks, &mem->buffer);
	if (ret == -EINVAL)
		return context_complain(mem->context, CL_INVALID_VALUE, mfpga_error());

	if (!ret && mem->flags & CL_MEM_USE_HOST_PTR)
		mem->host = host_ptr;
	if (!ret && mem->flags & CL_MEM_COPY_HOST_PTR)
		ret = mem_upload(mem, 0, host_ptr, &written) ?:
			      mfpga_event_wait(written, MFPGA_FOREVER);
	mfpga_event_free(written);
	return context_check(mem->context, ret);
}

/* On success the descriptor is ours. */
static cl_int import(cl_mem mem, int fd, void *host_ptr)
{
	int ret;

	if (mem->flags & HOST_PTR_FLAGS)
		return CL_INVALID_VALUE;
	if (host_ptr)
		return CL_INVALID_HOST_PTR;
	ret = mfpga_buffer_import(mem->context->context, fd, &mem->buffer);
	if (ret == -EBADF)
		return context_complain(mem->context, CL_INVALID_PROPERTY, mfpga_error());
	if (ret)
		return context_check(mem->context, ret);
	if (!mem->size || mem->size > mfpga_buffer_size(mem->buffer))
		return CL_INVALID_BUFFER_SIZE;
	close(fd);
	return CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
				    cl_mem_flags flags, size_t size, void *host_ptr,
				    cl_int *errcode_ret)
{
	const bool for_amd = flags & AMD_EXTENDED_POINTER || !strcmp(platform_name(), "Xilinx");
	uint32_t banks;
	cl_int status;
	int fd = -1;
	cl_mem mem;

	if (!is_a(context, CONTEXT))
		return with_status(NULL, CL_INVALID_CONTEXT, errcode_ret);
	status = take_vendor_flags(&flags, &host_ptr, &banks);
	if (status || !are_valid(flags))
		return with_status(NULL, status ?: CL_INVALID_VALUE, errcode_ret);
	mem = mem_new(context, flags ?: CL_MEM_READ_WRITE, size);
	if (!mem)
		return with_status(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
	mem->for_amd = for_amd;

	status = properties ? external_read_properties(mem, properties, &fd, &banks) : CL_SUCCESS;
	if (!status)
		status = mem->acquirers ? import(mem, fd, host_ptr) :
					  allocate(mem, banks, host_ptr);
	if (!status)
		return with_status(mem, CL_SUCCESS, errcode_ret);
	clReleaseMemObject(mem);
	return with_status(NULL, status, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
		      cl_int *errcode_ret)
{
	return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

/* A sub-buffer may allow less than its buffer does, and inherits what it does not say. */
static bool narrow(cl_mem_flags *flags, cl_mem_flags own, cl_mem_flags group, cl_mem_flags widest,
		   cl_mem_flags narrowest)
{
	const cl_mem_flags inherited = *flags & group;

	own &= group;
	if (!own)
		return true;
	*flags = (*flags & ~group) | own;
	return !inherited || inherited == widest || own == inherited || own == narrowest;
}

static cl_int check_sub_buffer(cl_mem buffer, cl_mem_flags own, const cl_buffer_region *region,
			       cl_mem_flags *flags)
{
	*flags = buffer->flags;
	if (!are_valid(own) || own & HOST_PTR_FLAGS || !region ||
	    !narrow(flags, own, ACCESS_FLAGS, CL_MEM_READ_WRITE, 0) ||
	    !narrow(flags, own, HOST_ACCESS_FLAGS, 0, CL_MEM_HOST_NO_ACCESS) ||
	    region->origin > buffer->size || region->size > buffer->size - region->origin)
		return CL_INVALID_VALUE;
	if (!region->size)
		return CL_INVALID_BUFFER_SIZE;
	return region->origin % BASE_ALIGNMENT ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
			 cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
			 cl_int *errcode_ret)
{
	const cl_buffer_region *region =
		buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION ? buffer_create_info : NULL;
	cl_int status;
	cl_mem mem;

	if (!is_a(buffer, MEM) || buffer->root != buffer)
		return with_status(NULL, CL_INVALID_MEM_OBJECT, errcode_ret);
	status = check_sub_buffer(buffer, flags, region, &flags);
	if (status)
		return with_status(NULL, status, errcode_ret);
	mem = mem_new(buffer->context, flags, region->size);
	if (!mem)
		return with_status(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
	object_get(buffer);
	mem->root = buffer;
	mem->buffer = buffer->buffer;
	mem->offset = region->origin;
	return with_status(mem, CL_SUCCESS, errcode_ret);
}
