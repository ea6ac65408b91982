// SPDX-License-Identifier: MIT
/*
 * Plain OpenCL: pipes data through a kernel on each of two accelerators. Build with:
 * cc opencl.c -lOpenCL
 */
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT ((size_t)1 << 20)
#define MAX_PLATFORMS 16

static const char *source = "kernel void count(global uint *out) {\n"
			    "  out[get_global_id(0)] = get_global_id(0);\n"
			    "}\n"
			    "kernel void triple(global const uint *in, global uint *out) {\n"
			    "  out[get_global_id(0)] = 3 * in[get_global_id(0)];\n"
			    "}\n";

static cl_int status;

static void check(cl_int result)
{
	if (result) {
		fprintf(stderr, "OpenCL error %d\n", result);
		exit(EXIT_FAILURE);
	}
}

static void find_two_accelerators(cl_device_id *devices)
{
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_uint count, found;

	check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
	for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
		if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ACCELERATOR, 2, devices, &found) &&
		    found >= 2)
			return;
	check(CL_DEVICE_NOT_FOUND);
}

int main(void)
{
	const char *const names[] = { "count", "triple" };
	cl_command_queue queues[2];
	cl_device_id devices[2];
	cl_kernel kernels[2];
	cl_context context;
	cl_program program;
	cl_mem buffers[2];
	cl_event counted;
	cl_uint last;

	find_two_accelerators(devices);
	context = clCreateContext(NULL, 2, devices, NULL, NULL, &status);
	check(status);
	program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	check(status);
	check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	for (int i = 0; i < 2; i++) {
		queues[i] = clCreateCommandQueueWithProperties(context, devices[i], NULL, &status);
		check(status);
		buffers[i] = clCreateBuffer(context, 0, COUNT * sizeof(cl_uint), NULL, &status);
		check(status);
		kernels[i] = clCreateKernel(program, names[i], &status);
		check(status);
		check(clSetKernelArg(kernels[i], 0, sizeof(cl_mem), (void *)&buffers[0]));
	}
	check(clSetKernelArg(kernels[1], 1, sizeof(cl_mem), (void *)&buffers[1]));

	/* The first buffer follows the second kernel to its board. */
	check(clEnqueueNDRangeKernel(queues[0], kernels[0], 1, NULL, &(size_t){ COUNT }, NULL, 0,
				     NULL, &counted));
	check(clEnqueueNDRangeKernel(queues[1], kernels[1], 1, NULL, &(size_t){ COUNT }, NULL, 1,
				     &counted, NULL));
	check(clEnqueueReadBuffer(queues[1], buffers[1], CL_TRUE, (COUNT - 1) * sizeof(last),
				  sizeof(last), &last, 0, NULL, NULL));
	printf("3 x %zu = %u\n", COUNT - 1, last);
	return EXIT_SUCCESS;
}
