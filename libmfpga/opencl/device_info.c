// SPDX-License-Identifier: MIT
/* What a device says of itself. */
#include <unistd.h>

#include "device.h"

#define VENDOR_AMD 0x10ee
#define VENDOR_ALTERA 0x1172

/* AMD's runtime gives the PCI address as text. */
#define DEVICE_PCIE_BDF 0x1120

#define FLOAT_CONFIG (CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN)
#define DOUBLE_CONFIG \
	(FLOAT_CONFIG | CL_FP_FMA | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF)

#define UINT(name, value) { CL_DEVICE_##name, sizeof(cl_uint), value }
#define ULONG(name, value) { CL_DEVICE_##name, sizeof(cl_ulong), value }
#define SIZE(name, value) { CL_DEVICE_##name, sizeof(size_t), value }
#define EMPTY(name) { CL_DEVICE_##name }

static const struct constant {
	cl_device_info name;
	unsigned int size;
	cl_ulong value;
} constants[] = {
	ULONG(TYPE, CL_DEVICE_TYPE_ACCELERATOR),
	UINT(NUMERIC_VERSION, CL_MAKE_VERSION(3, 0, 0)),
	UINT(MAX_WORK_ITEM_DIMENSIONS, 3),
	UINT(PREFERRED_VECTOR_WIDTH_CHAR, 1),
	UINT(NATIVE_VECTOR_WIDTH_CHAR, 1),
	UINT(PREFERRED_VECTOR_WIDTH_SHORT, 1),
	UINT(NATIVE_VECTOR_WIDTH_SHORT, 1),
	UINT(PREFERRED_VECTOR_WIDTH_INT, 1),
	UINT(NATIVE_VECTOR_WIDTH_INT, 1),
	UINT(PREFERRED_VECTOR_WIDTH_LONG, 1),
	UINT(NATIVE_VECTOR_WIDTH_LONG, 1),
	UINT(PREFERRED_VECTOR_WIDTH_FLOAT, 1),
	UINT(NATIVE_VECTOR_WIDTH_FLOAT, 1),
	UINT(ADDRESS_BITS, 64),
	UINT(ENDIAN_LITTLE, CL_TRUE),
	SIZE(MAX_PARAMETER_SIZE, 1024),
	UINT(MEM_BASE_ADDR_ALIGN, BASE_ALIGNMENT * 8UL),
	UINT(MIN_DATA_TYPE_ALIGN_SIZE, BASE_ALIGNMENT),
	ULONG(SINGLE_FP_CONFIG, FLOAT_CONFIG),
	UINT(MAX_CONSTANT_ARGS, 8),
	UINT(LOCAL_MEM_TYPE, CL_LOCAL),
	SIZE(PROFILING_TIMER_RESOLUTION, 1),
	ULONG(EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
	ULONG(QUEUE_ON_HOST_PROPERTIES,
	      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
	SIZE(PRINTF_BUFFER_SIZE, PRINTF_SIZE),
	UINT(PREFERRED_INTEROP_USER_SYNC, CL_TRUE),
	UINT(REFERENCE_COUNT, 1),
	SIZE(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 1),
	ULONG(ATOMIC_MEMORY_CAPABILITIES,
	      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP),
	ULONG(ATOMIC_FENCE_CAPABILITIES, CL_DEVICE_ATOMIC_ORDER_RELAXED |
						 CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
						 CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP),
	UINT(EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR),

	/* A description does not tell these. */
	UINT(MAX_CLOCK_FREQUENCY, 0),
	UINT(ERROR_CORRECTION_SUPPORT, CL_FALSE),
	UINT(GLOBAL_MEM_CACHE_TYPE, CL_NONE),
	UINT(GLOBAL_MEM_CACHELINE_SIZE, 0),
	ULONG(GLOBAL_MEM_CACHE_SIZE, 0),

	/* The rest say that an optional feature is absent. */
	UINT(HOST_UNIFIED_MEMORY, CL_FALSE),
	UINT(IMAGE_SUPPORT, CL_FALSE),
	UINT(MAX_READ_IMAGE_ARGS, 0),
	UINT(MAX_WRITE_IMAGE_ARGS, 0),
	UINT(MAX_READ_WRITE_IMAGE_ARGS, 0),
	UINT(MAX_SAMPLERS, 0),
	SIZE(IMAGE2D_MAX_WIDTH, 0),
	SIZE(IMAGE2D_MAX_HEIGHT, 0),
	SIZE(IMAGE3D_MAX_WIDTH, 0),
	SIZE(IMAGE3D_MAX_HEIGHT, 0),
	SIZE(IMAGE3D_MAX_DEPTH, 0),
	SIZE(IMAGE_MAX_BUFFER_SIZE, 0),
	SIZE(IMAGE_MAX_ARRAY_SIZE, 0),
	UINT(IMAGE_PITCH_ALIGNMENT, 0),
	UINT(IMAGE_BASE_ADDRESS_ALIGNMENT, 0),
	EMPTY(EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR),
	UINT(PIPE_SUPPORT, CL_FALSE),
	UINT(MAX_PIPE_ARGS, 0),
	UINT(PIPE_MAX_ACTIVE_RESERVATIONS, 0),
	UINT(PIPE_MAX_PACKET_SIZE, 0),
	SIZE(MAX_GLOBAL_VARIABLE_SIZE, 0),
	SIZE(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 0),
	ULONG(DEVICE_ENQUEUE_CAPABILITIES, 0),
	ULONG(QUEUE_ON_DEVICE_PROPERTIES, 0),
	UINT(QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
	UINT(QUEUE_ON_DEVICE_MAX_SIZE, 0),
	UINT(MAX_ON_DEVICE_QUEUES, 0),
	UINT(MAX_ON_DEVICE_EVENTS, 0),
	ULONG(SVM_CAPABILITIES, 0),
	UINT(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
	UINT(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
	UINT(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
	UINT(MAX_NUM_SUB_GROUPS, 0),
	UINT(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE),
	UINT(NON_UNIFORM_WORK_GROUP_SUPPORT, CL_FALSE),
	UINT(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_FALSE),
	UINT(GENERIC_ADDRESS_SPACE_SUPPORT, CL_FALSE),
	EMPTY(ILS_WITH_VERSION),
	SIZE(PARENT_DEVICE, 0),
	UINT(PARTITION_MAX_SUB_DEVICES, 0),
	SIZE(PARTITION_PROPERTIES, 0),
	ULONG(PARTITION_AFFINITY_DOMAIN, 0),
	EMPTY(PARTITION_TYPE),
};

static cl_int reply_constant(const struct reply *reply, const struct constant *table, size_t count,
			     cl_device_info name)
{
	for (const struct constant *at = table; at < table + count; at++) {
		if (at->name == name && at->size == sizeof(cl_uint))
			return reply_as(reply, cl_uint, at->value);
		if (at->name == name)
			return reply_bytes(reply, &at->value, at->size);
	}
	return CL_INVALID_VALUE;
}

static cl_int reply_number(const struct reply *reply, cl_device_id device, cl_device_info name)
{
	const bool doubles = device_has(device, "cl_khr_fp64"),
		   halves = device_has(device, "cl_khr_fp16");
	const struct constant own[] = {
		UINT(MAX_COMPUTE_UNITS, device->compute_units),
		SIZE(MAX_WORK_GROUP_SIZE, device->max_group_size),
		ULONG(GLOBAL_MEM_SIZE, device->memory),
		ULONG(MAX_MEM_ALLOC_SIZE, device->largest_buffer),
		ULONG(MAX_CONSTANT_BUFFER_SIZE, MIN(device->largest_buffer, 4UL * 1024 * 1024)),
		ULONG(LOCAL_MEM_SIZE, device->local_memory),
		UINT(COMPILER_AVAILABLE, !!device->toolchain),
		UINT(LINKER_AVAILABLE, !!device->toolchain),
		UINT(PREFERRED_VECTOR_WIDTH_DOUBLE, doubles),
		UINT(NATIVE_VECTOR_WIDTH_DOUBLE, doubles),
		UINT(PREFERRED_VECTOR_WIDTH_HALF, halves),
		UINT(NATIVE_VECTOR_WIDTH_HALF, halves),
		ULONG(DOUBLE_FP_CONFIG, doubles ? DOUBLE_CONFIG : 0),
		ULONG(HALF_FP_CONFIG, FLOAT_CONFIG),
	};

	if (name == CL_DEVICE_HALF_FP_CONFIG && !halves)
		return CL_INVALID_VALUE;
	if (!reply_constant(reply, own, ARRAY_SIZE(own), name))
		return CL_SUCCESS;
	return reply_constant(reply, constants, ARRAY_SIZE(constants), name);
}

static const char *vendor_name(cl_device_id device)
{
	switch (device_vendor_id(device)) {
	case VENDOR_AMD:
		return "AMD";
	case VENDOR_ALTERA:
		return "Altera";
	default:
		return "unknown";
	}
}

static const char *text_of(cl_device_id device, cl_device_info name)
{
	switch (name) {
	case CL_DEVICE_NAME:
		return mfpga_board_text(device->board, MFPGA_BOARD_NAME);
	case CL_DEVICE_VENDOR:
		return vendor_name(device);
	case CL_DRIVER_VERSION:
		return VERSION;
	case CL_DEVICE_PROFILE:
		/* Only the embedded profile may lack a compiler. */
		return device->toolchain ? "FULL_PROFILE" : "EMBEDDED_PROFILE";
	case CL_DEVICE_VERSION:
		return "OpenCL 3.0 mfpga";
	case CL_DEVICE_OPENCL_C_VERSION:
		return "OpenCL C 1.2 ";
	case CL_DEVICE_EXTENSIONS:
		return device->extensions;
	case CL_DEVICE_BUILT_IN_KERNELS:
		return device->built_in_kernels ?: "";
	case CL_DEVICE_IL_VERSION:
		return "";
	case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
		return "v0000-01-01-00";
	case DEVICE_PCIE_BDF:
		return mfpga_board_text(device->board, MFPGA_BOARD_SLOT);
	default:
		return NULL;
	}
}

static cl_int reply_bus(const struct reply *reply, cl_device_id device)
{
	char *at = (char *)mfpga_board_text(device->board, MFPGA_BOARD_SLOT);
	cl_device_pci_bus_info_khr info;

	info.pci_domain = strtoul(at, &at, 16);
	info.pci_bus = strtoul(at + 1, &at, 16);
	info.pci_device = strtoul(at + 1, &at, 16);
	info.pci_function = strtoul(at + 1, &at, 16);
	return reply_bytes(reply, &info, sizeof(info));
}

static bool is_available(cl_device_id device)
{
	int64_t state, owner;

	return !mfpga_board_value(device->board, MFPGA_BOARD_STATE, &state) &&
	       !mfpga_board_value(device->board, MFPGA_BOARD_OWNER, &owner) &&
	       state != MFPGA_BOARD_FAILED && (owner < 0 || owner == geteuid());
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
		       void *param_value, size_t *param_value_size_ret)
{
	static const cl_name_version languages[] = {
		{ CL_MAKE_VERSION(1, 0, 0), "OpenCL C" },
		{ CL_MAKE_VERSION(1, 1, 0), "OpenCL C" },
		{ CL_MAKE_VERSION(1, 2, 0), "OpenCL C" },
		{ CL_MAKE_VERSION(3, 0, 0), "OpenCL C" },
	};
	static const cl_name_version features[] = {
		{ CL_MAKE_VERSION(3, 0, 0), "__opencl_c_int64" },
		{ CL_MAKE_VERSION(3, 0, 0), "__opencl_c_fp64" },
	};
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };
	const char *text;
	size_t most;

	if (!is_a(device, DEVICE))
		return CL_INVALID_DEVICE;
	most = device->max_group_size;
	switch (param_name) {
	case CL_DEVICE_PLATFORM:
		return reply_handle(&reply, platform_get());
	case CL_DEVICE_VENDOR_ID:
		return reply_as(&reply, cl_uint, device_vendor_id(device));
	case CL_DEVICE_AVAILABLE:
		return reply_as(&reply, cl_bool, is_available(device));
	case CL_DEVICE_MAX_WORK_ITEM_SIZES:
		return reply_bytes(&reply, (size_t[]){ most, most, most }, 3 * sizeof(size_t));
	case CL_DEVICE_EXTENSIONS_WITH_VERSION:
		return reply_versioned(&reply, device->extensions, " ");
	case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
		return reply_versioned(&reply, device->built_in_kernels ?: "", ";");
	case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
		return reply_bytes(&reply, languages, device->toolchain ? sizeof(languages) : 0);
	case CL_DEVICE_OPENCL_C_FEATURES:
		return reply_bytes(&reply, features,
				   (1 + device_has(device, "cl_khr_fp64")) * sizeof(*features));
	case CL_DEVICE_PCI_BUS_INFO_KHR:
		return reply_bus(&reply, device);
	default:
		text = text_of(device, param_name);
		return text ? reply_text(&reply, text) : reply_number(&reply, device, param_name);
	}
}
