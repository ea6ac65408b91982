/* SPDX-License-Identifier: MIT */
#ifndef OPENCL_MEM_H
#define OPENCL_MEM_H

#include "command.h"

#define ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_PTR_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

struct mapping {
	LIST_ENTRY(mapping) link;
	cl_mem mem;
	/* In the root. */
	size_t offset, size;
	cl_map_flags flags;
};

struct _cl_mem {
	struct object object;
	cl_context context;
	cl_mem_flags flags;
	/* Itself, or the buffer that it is a part of. */
	cl_mem root;
	size_t offset, size;
	struct mfpga_buffer *buffer;
	cl_mem_properties *properties;
	size_t property_count;
	/* For a dma-buf, a mask of the context's devices that may acquire it. */
	uint64_t acquirers;
	struct farewells farewells;
	/* Kernel arguments that name it. They are no references. */
	atomic_uint bindings;

	/* The rest is only the root's. */
	/* The program was written for AMD's runtime. */
	bool for_amd;
	/* Its upload has succeeded, or it needs none. */
	atomic_bool settled;
	/* It is taken after a kernel's lock, and covers what follows. */
	pthread_mutex_t lock;
	/* The program's memory, or ours once the buffer has been mapped. */
	char *host;
	/* With CL_MEM_USE_HOST_PTR, the first command starts this, and all wait for it. */
	struct mfpga_event *upload;
	LIST_HEAD(, mapping) mappings;
};

#define MAX_BANKS 32

/* How a command uses a buffer. */
enum { HOST_READS = 1, HOST_WRITES = 2 };

cl_mem mem_new(cl_context context, cl_mem_flags flags, size_t size);
int mem_upload(cl_mem root, unsigned int device, const void *data, struct mfpga_event **event);
bool command_check_mem(struct command *command, cl_mem mem, unsigned int use);
bool command_check_range(struct command *command, cl_mem mem, size_t offset, size_t size,
			 unsigned int use);
bool command_use(struct command *command, cl_mem mem);

cl_int external_read_properties(cl_mem mem, const cl_mem_properties *properties, int *fd,
				uint32_t *banks);

#endif
