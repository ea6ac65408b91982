/* SPDX-License-Identifier: MIT */
#ifndef OPENCL_DEVICE_H
#define OPENCL_DEVICE_H

#include <mfpga_image.h>

#include "object.h"

/* Those that need nothing from a compiler. */
#define PLATFORM_EXTENSIONS \
	"cl_khr_external_memory cl_khr_external_memory_dma_buf cl_khr_icd cl_khr_pci_bus_info"

#define PRINTF_SIZE ((size_t)1024 * 1024)
/* That of long16. */
#define BASE_ALIGNMENT 128

struct _cl_platform_id {
	struct object object;
	cl_uint device_count;
	cl_device_id devices[MAX_DEVICES];
};

/* A device never changes, and lasts as long as the process. */
struct _cl_device_id {
	struct object object;
	struct mfpga_board *board;
	/* NULL if the design has no regions. */
	struct mfpga_image_shell *shell;
	/* The program, or NULL if there is none. */
	char *toolchain;

	char *extensions;
	char *built_in_kernels;
	cl_uint compute_units;
	cl_ulong memory, largest_buffer, local_memory;
	size_t max_group_size;
};

cl_platform_id platform_get(void);
const char *platform_name(void);
cl_int platform_find_devices(cl_device_type type, cl_uint *count);

cl_device_id device_create(struct mfpga_board *board);
bool device_has(cl_device_id device, const char *extension);
cl_uint device_vendor_id(cl_device_id device);

#endif
