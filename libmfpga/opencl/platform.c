// SPDX-License-Identifier: MIT
/* The one platform. It exists only on a machine that has a board. */
#include "device.h"

#define DEVICE_TYPES                                                        \
	(CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | \
	 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM)

static struct _cl_platform_id the_platform;

static void find_boards(void)
{
	static struct mfpga_board **boards;
	int count = mfpga_board_list(&boards);

	object_init(&the_platform.object, PLATFORM);
	for (int i = 0; i < MIN(count, MAX_DEVICES); i++) {
		cl_device_id device = device_create(boards[i]);

		if (device)
			the_platform.devices[the_platform.device_count++] = device;
	}
}

cl_platform_id platform_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_boards);
	return &the_platform;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
	bool exists = platform_get()->device_count;

	if (platforms ? !num_entries : !num_platforms)
		return CL_INVALID_VALUE;
	if (num_platforms)
		*num_platforms = exists;
	if (platforms && exists)
		*platforms = &the_platform;
	return exists ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
			      cl_uint *num_platforms)
{
	return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

/* Vendors' programs look for their platform by either text. */
const char *platform_name(void)
{
	const char *alias = secure_getenv("MFPGA_PLATFORM_NAME");

	return alias && *alias ? alias : "mfpga";
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
			 size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };

	if (platform && !is_a(platform, PLATFORM))
		return CL_INVALID_PLATFORM;
	switch (param_name) {
	case CL_PLATFORM_PROFILE:
		return reply_text(&reply, "FULL_PROFILE");
	case CL_PLATFORM_VERSION:
		return reply_text(&reply, "OpenCL 3.0 mfpga " VERSION);
	case CL_PLATFORM_NUMERIC_VERSION:
		return reply_as(&reply, cl_version, CL_MAKE_VERSION(3, 0, 0));
	case CL_PLATFORM_NAME:
	case CL_PLATFORM_VENDOR:
		return reply_text(&reply, platform_name());
	case CL_PLATFORM_EXTENSIONS:
		return reply_text(&reply, PLATFORM_EXTENSIONS);
	case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
		return reply_versioned(&reply, PLATFORM_EXTENSIONS, " ");
	case CL_PLATFORM_HOST_TIMER_RESOLUTION:
		return reply_as(&reply, cl_ulong, 1);
	case CL_PLATFORM_ICD_SUFFIX_KHR:
		return reply_text(&reply, "MFPGA");
	case CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR:
		return reply_as(&reply, cl_uint, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR);
	default:
		return CL_INVALID_VALUE;
	}
}

/* Tells how many of the platform's devices, from the first, are of the type. */
cl_int platform_find_devices(cl_device_type type, cl_uint *count)
{
	*count = 0;
	if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~DEVICE_TYPES))
		return CL_INVALID_DEVICE_TYPE;
	if (type & CL_DEVICE_TYPE_ACCELERATOR)
		*count = platform_get()->device_count;
	else if (type & CL_DEVICE_TYPE_DEFAULT)
		*count = MIN(platform_get()->device_count, 1);
	return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
		      cl_device_id *devices, cl_uint *num_devices)
{
	cl_uint count;
	cl_int status;

	if (platform && !is_a(platform, PLATFORM))
		return CL_INVALID_PLATFORM;
	if (devices ? !num_entries : !num_devices)
		return CL_INVALID_VALUE;
	status = platform_find_devices(device_type, &count);
	if (num_devices)
		*num_devices = count;
	for (cl_uint i = 0; devices && i < MIN(count, num_entries); i++)
		devices[i] = the_platform.devices[i];
	return status;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
	static const struct {
		const char *name;
		void *function;
	} functions[] = {
		{ "clEnqueueAcquireExternalMemObjectsKHR", clEnqueueAcquireExternalMemObjectsKHR },
		{ "clEnqueueReleaseExternalMemObjectsKHR", clEnqueueReleaseExternalMemObjectsKHR },
		{ "clIcdGetPlatformIDsKHR", clIcdGetPlatformIDsKHR },
	};

	for (size_t i = 0; func_name && i < ARRAY_SIZE(functions); i++)
		if (!strcmp(func_name, functions[i].name))
			return functions[i].function;
	return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
	return is_a(platform, PLATFORM) ? clGetExtensionFunctionAddress(func_name) : NULL;
}

/* The compiler is a program of its own, and never loaded. */
cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
	return is_a(platform, PLATFORM) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler(void)
{
	return CL_SUCCESS;
}
