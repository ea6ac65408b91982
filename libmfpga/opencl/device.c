// SPDX-License-Identifier: MIT
/* Makes a device of a board, and of what its toolchain says that it can build. */
#include <json.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>

#include "device.h"

#define LIMITS_VERSION 1

/* For a toolchain that does not say. */
#define DEFAULT_GROUP_SIZE 256
#define DEFAULT_LOCAL_MEMORY 32768
#define DEFAULT_EXTENSIONS "cl_khr_byte_addressable_store"

static uint64_t limit(struct json_object *limits, const char *name, uint64_t fallback)
{
	return json_object_get_uint64(json_object_object_get(limits, name)) ?: fallback;
}

static struct json_object *open_limits(const char *toolchain)
{
	struct json_object *limits;
	char path[PATH_MAX];

	if (!toolchain)
		return NULL;
	snprintf(path, sizeof(path), "%s.json", toolchain);
	limits = json_object_from_file(path);
	if (limit(limits, "version", 0) == LIMITS_VERSION)
		return limits;
	json_object_put(limits);
	return NULL;
}

static bool read_limits(cl_device_id device)
{
	struct json_object *limits = open_limits(device->toolchain);
	const char *own = json_object_get_string(json_object_object_get(limits, "extensions"));

	device->max_group_size = limit(limits, "max_group_size", DEFAULT_GROUP_SIZE);
	device->local_memory = limit(limits, "local_memory", DEFAULT_LOCAL_MEMORY);
	if (asprintf(&device->extensions, "%s " PLATFORM_EXTENSIONS "%s",
		     own && *own ? own : DEFAULT_EXTENSIONS,
		     device->toolchain ? "" : " cles_khr_int64") < 0)
		device->extensions = NULL;
	json_object_put(limits);
	return device->extensions;
}

static bool read_board(cl_device_id device)
{
	int64_t memory, bank;
	unsigned int kernels = 0, regions = 0;
	const char *name;

	if (mfpga_board_value(device->board, MFPGA_BOARD_MEMORY, &memory) ||
	    mfpga_board_value(device->board, MFPGA_BOARD_BANK_SIZE, &bank))
		return false;
	device->memory = memory;
	/* A kernel's port may reach only one bank. */
	device->largest_buffer = MIN(bank, memory);

	while ((name = mfpga_board_kernel(device->board, kernels))) {
		if (!names_add(&device->built_in_kernels, name))
			return false;
		kernels++;
	}
	while (mfpga_board_region(device->board, regions))
		regions++;
	device->compute_units = regions ?: MAX(kernels, 1);
	return true;
}

cl_device_id device_create(struct mfpga_board *board)
{
	cl_device_id device = calloc(1, sizeof(*device));
	const void *description;
	size_t size;

	if (!device)
		return NULL;
	object_init(&device->object, DEVICE);
	device->board = board;
	description = mfpga_board_description(board, &size);
	if (!mfpga_image_shell_create(description, size, &device->shell))
		mfpga_image_shell_find_toolchain(device->shell, &device->toolchain);
	if (read_board(device) && read_limits(device))
		return device;

	mfpga_image_shell_free(device->shell);
	free(device->built_in_kernels);
	free(device->toolchain);
	free(device);
	return NULL;
}

bool device_has(cl_device_id device, const char *extension)
{
	return names_have(device->extensions, ' ', extension, strlen(extension));
}

cl_uint device_vendor_id(cl_device_id device)
{
	int64_t vendor = 0;

	mfpga_board_value(device->board, MFPGA_BOARD_VENDOR, &vendor);
	return vendor;
}

cl_int clRetainDevice(cl_device_id device)
{
	return is_a(device, DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device)
{
	return clRetainDevice(device);
}

/* Events are timed on the host's clock. */
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
			       cl_ulong *host_timestamp)
{
	struct timespec now;

	if (!is_a(device, DEVICE))
		return CL_INVALID_DEVICE;
	if (!device_timestamp || !host_timestamp)
		return CL_INVALID_VALUE;
	clock_gettime(CLOCK_MONOTONIC, &now);
	*host_timestamp = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
	*device_timestamp = *host_timestamp;
	return CL_SUCCESS;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
	return clGetDeviceAndHostTimer(device, host_timestamp, host_timestamp);
}
