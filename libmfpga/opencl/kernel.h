/* SPDX-License-Identifier: MIT */
#ifndef OPENCL_KERNEL_H
#define OPENCL_KERNEL_H

#include "mem.h"
#include "program.h"

struct arg {
	const struct mfpga_arg_info *info;
	bool set;
	/* A kernel may ask for one, but none can be made. */
	bool is_sampler;
	/* One of these, by its kind. The buffer may be NULL. */
	cl_mem mem;
	size_t local_size;
	void *value;
};

/* A kernel as one device has it. */
struct variant {
	struct mfpga_kernel *kernel;
	const struct mfpga_kernel_info *info;
	size_t max_group_size;
};

struct _cl_kernel {
	struct object object;
	cl_program program;
	LIST_ENTRY(_cl_kernel) link;
	/* As the program asked for it, perhaps with compute units. */
	char *name;
	const struct mfpga_kernel_info *info;

	/* One for each distinct binary, and the one that each device of the context runs. */
	unsigned int count;
	struct mfpga_kernel *kernels[MAX_DEVICES];
	struct variant of_device[MAX_DEVICES];

	/* Covers the arguments, here and in libmfpga. */
	pthread_mutex_t lock;
	struct arg *args;
};

void kernels_forget(cl_mem mem);
cl_ulong kernel_local_memory(cl_kernel kernel, const struct variant *own);

struct output;
struct output *printf_prepare(struct command *command, struct mfpga_kernel *kernel);
void printf_collect(struct command *command, struct mfpga_kernel *kernel, struct output *output);

#endif
