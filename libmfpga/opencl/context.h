/* SPDX-License-Identifier: MIT */
#ifndef OPENCL_CONTEXT_H
#define OPENCL_CONTEXT_H

#include "device.h"

/* Each of the two that are known, with its value, and the end. */
#define CONTEXT_PROPERTIES 5

struct _cl_context {
	struct object object;
	/* Its boards are the devices, in their order. */
	struct mfpga_context *context;
	cl_uint device_count;
	cl_device_id devices[MAX_DEVICES];
	/* Out of order, for the first contents of buffers, which must wait for nothing. */
	struct mfpga_queue *uploads[MAX_DEVICES];
	/* It has ended. A marker that waits for it waits for nothing else. */
	struct mfpga_event *nothing;

	cl_context_properties properties[CONTEXT_PROPERTIES];
	size_t property_count;
	void (*notify)(const char *text, const void *info, size_t size, void *data);
	void *notify_data;
	struct farewells farewells;
	/* User events that the program has failed. */
	atomic_uint cancellations;

	/* Covers the list. It is taken before a kernel's lock. */
	pthread_mutex_t lock;
	LIST_HEAD(, _cl_kernel) kernels;
};

int context_index(cl_context context, cl_device_id device);
cl_int context_complain(cl_context context, cl_int status, const char *text);
cl_int status_of(int error);

/* Turns what libmfpga has just returned into a status, and tells the program the cause. */
static inline cl_int context_check(cl_context context, int error)
{
	return error ? context_complain(context, status_of(error), mfpga_error()) : CL_SUCCESS;
}

#endif
