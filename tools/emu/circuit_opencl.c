// SPDX-License-Identifier: MIT
/*
 * Runs an OpenCL kernel on PoCL, in place: to PoCL's CPU device, any
 * pointer of the process is shared virtual memory.
 *
 * Where a start is one work-group, PoCL sees a range of one group at an offset.
 * The work-item functions that would give this away are replaced by ones that
 * read the true range. It lies at a fixed address, since they may be called from
 * any function, and the source must stay the same for PoCL's cache to find it.
 */
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "circuit_process.h"
#include "util.h"

#define RANGE_ADDRESS 0x20000000
#define STRING(x) #x
#define EXPANDED(x) STRING(x)

/* Each array has a fourth element, for the dimensions that do not exist. */
struct range {
	uint64_t first_group[4];
	uint64_t groups[4];
	uint64_t size[4];
	uint64_t offset[4];
};

static const char prologue[] =
	"static size_t __range(uint array, uint d) {\n"
	"  return ((__constant ulong *)" EXPANDED(
		RANGE_ADDRESS) ")[4 * array + (d < 3 ? d : 3)];\n"
			       "}\n"
			       "static size_t __group_id(uint d) { return __range(0, d) + get_group_id(d); }\n"
			       "static size_t __num_groups(uint d) { return __range(1, d); }\n"
			       "static size_t __global_size(uint d) { return __range(2, d); }\n"
			       "static size_t __global_offset(uint d) { return __range(3, d); }\n"
			       /* PoCL's gives 0 for a dimension that does not exist. */
			       "static size_t __local_size(uint d) { return d < 3 ? get_local_size(d) : 1; }\n"
			       "static size_t __index(uint d) { return get_global_id(d) - __global_offset(d); }\n"
			       "static size_t __global_linear_id(void) {\n"
			       "  return (__index(2) * __global_size(1) + __index(1)) * __global_size(0) + __index(0);\n"
			       "}\n"
			       "#define get_group_id __group_id\n"
			       "#define get_local_size __local_size\n"
			       "#define get_enqueued_local_size __local_size\n"
			       "#define get_num_groups __num_groups\n"
			       "#define get_global_size __global_size\n"
			       "#define get_global_offset __global_offset\n"
			       "#define get_global_linear_id __global_linear_id\n";

static struct {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_uint arg_count;
	struct range *range;
} pocl;

static void check(cl_int status, const char *doing)
{
	if (status)
		errx(EXIT_FAILURE, "PoCL gave error %d while %s", status, doing);
}

static void open_device(void)
{
	cl_platform_id platform;
	cl_int status;

	setenv("OCL_ICD_VENDORS", "pocl.icd", true);
	/* The device without threads starts faster, but lets a division by zero trap. */
	setenv("POCL_DEVICES", "pthread", true);
	setenv("POCL_CPU_MAX_CU_COUNT", "1", true);
	/* Otherwise each shape of work-group would be compiled anew. */
	setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", true);
	setenv("POCL_CPU_LOCAL_MEM_SIZE", EXPANDED(CIRCUIT_LOCAL_MEMORY), true);
	setenv("POCL_CACHE_DIR", "pocl", false);

	check(clGetPlatformIDs(1, &platform, NULL), "being looked for");
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &pocl.device, NULL), "finding a CPU");
	pocl.context = clCreateContext(NULL, 1, &pocl.device, NULL, NULL, &status);
	check(status, "creating a context");
	pocl.queue = clCreateCommandQueueWithProperties(pocl.context, pocl.device, NULL, &status);
	check(status, "creating a queue");
}

static void check_build(cl_program program, cl_int status)
{
	size_t size;

	if (status &&
	    !clGetProgramBuildInfo(program, pocl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size)) {
		char *log = must_calloc(1, size + 1);

		clGetProgramBuildInfo(program, pocl.device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
		warnx("%s", log);
		free(log);
	}
	check(status, "building a circuit");
}

static cl_program build(const struct circuit *circuit)
{
	const char *options[CIRCUIT_MAX_UNITS];
	cl_program units[CIRCUIT_MAX_UNITS], linked;
	unsigned int count = 0;
	cl_int status;

	for (unsigned int i = 0; i < circuit->unit_count; i++) {
		const struct circuit_unit *unit = &circuit_units(circuit)[i];
		const char *texts[2];

		if (unit->language != CIRCUIT_OPENCL)
			continue;
		options[count] = circuit_code(circuit, unit);
		texts[0] = prologue;
		texts[1] = strchr(options[count], 0) + 1;
		units[count++] = clCreateProgramWithSource(pocl.context, 2, texts, NULL, &status);
		check(status, "taking a source");
	}
	if (count == 1) {
		check_build(units[0], clBuildProgram(units[0], 0, NULL, options[0], NULL, NULL));
		return units[0];
	}

	for (unsigned int i = 0; i < count; i++)
		check_build(units[i], clCompileProgram(units[i], 0, NULL, options[i], 0, NULL, NULL,
						       NULL, NULL));
	linked = clLinkProgram(pocl.context, 0, NULL, NULL, count, units, NULL, NULL, &status);
	check_build(linked, status);
	return linked;
}

void circuit_opencl_build(const struct circuit *circuit, const struct circuit_kernel *kernel)
{
	cl_int status;

	pocl.range = mmap((void *)RANGE_ADDRESS, sizeof(*pocl.range), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (pocl.range == MAP_FAILED)
		err(EXIT_FAILURE, "mapping the range");
	open_device();
	pocl.kernel = clCreateKernel(build(circuit), kernel->name, &status);
	check(status, "finding a kernel");
	check(clGetKernelInfo(pocl.kernel, CL_KERNEL_NUM_ARGS, sizeof(pocl.arg_count),
			      &pocl.arg_count, NULL),
	      "counting arguments");
}

static void set_args(const struct circuit_kernel *kernel, const struct circuit_start *start)
{
	unsigned int index = 0;

	for (unsigned int i = 0; i < kernel->arg_count && index < pocl.arg_count; i++) {
		const struct circuit_arg *arg = &kernel->args[i];
		const void *value = start->values[index];
		cl_int status;

		if (!circuit_is_parameter(arg))
			continue;
		if (arg->banks)
			status = clSetKernelArgSVMPointer(pocl.kernel, index, *(void **)value);
		else if (arg->role == MFPGA_DESC_ROLE_LOCAL_MEMORY)
			status = clSetKernelArg(pocl.kernel, index, MAX(*(size_t *)value, 1), NULL);
		else
			status = clSetKernelArg(pocl.kernel, index, arg->size, value);
		check(status, "setting an argument");
		index++;
	}
}

static bool has_role(const struct circuit_kernel *kernel, enum mfpga_desc_role role)
{
	for (unsigned int i = 0; i < kernel->arg_count; i++)
		if (kernel->args[i].role == role)
			return true;
	return false;
}

/* A kernel with a CSR is told some things twice, and real ones rely on both. */
static bool is_consistent(const struct circuit_kernel *kernel, const struct circuit_start *start)
{
	const uint64_t(*hidden)[3] = start->hidden;
	uint64_t dimensions = hidden[MFPGA_DESC_ROLE_WORK_DIM][0], items = 1;
	bool whole = has_role(kernel, MFPGA_DESC_ROLE_GLOBAL_SIZE);

	if (!has_role(kernel, MFPGA_DESC_ROLE_WORK_DIM))
		return true;
	if (dimensions < 1 || dimensions > 3)
		return false;
	for (unsigned int d = 0; d < dimensions; d++) {
		uint64_t groups = hidden[MFPGA_DESC_ROLE_NUM_GROUPS][d];
		uint64_t local = hidden[MFPGA_DESC_ROLE_LOCAL_SIZE][d];

		if (!local || hidden[MFPGA_DESC_ROLE_GROUP_ID][d] >= groups ||
		    (whole && hidden[MFPGA_DESC_ROLE_GLOBAL_SIZE][d] != groups * local))
			return false;
		items *= local;
	}
	return !whole || hidden[MFPGA_DESC_ROLE_GROUP_ITEMS][0] == items;
}

void circuit_opencl_run(const struct circuit_kernel *kernel, const struct circuit_start *start)
{
	size_t offset[3] = {}, global[3] = { 1, 1, 1 }, local[3] = { 1, 1, 1 };
	const uint64_t(*hidden)[3] = start->hidden;
	unsigned int dimensions = hidden[MFPGA_DESC_ROLE_WORK_DIM][0];
	bool whole = has_role(kernel, MFPGA_DESC_ROLE_GLOBAL_SIZE);
	struct range *range = pocl.range;

	if (!is_consistent(kernel, start))
		errx(EXIT_FAILURE, "kernel %s: its registers give no valid range", kernel->name);

	*range = (struct range){ .groups = { 1, 1, 1, 1 }, .size = { 1, 1, 1, 1 } };
	for (unsigned int d = 0; d < dimensions; d++) {
		local[d] = hidden[MFPGA_DESC_ROLE_LOCAL_SIZE][d];
		range->first_group[d] = hidden[MFPGA_DESC_ROLE_GROUP_ID][d];
		range->groups[d] = hidden[MFPGA_DESC_ROLE_NUM_GROUPS][d];
		range->size[d] = range->groups[d] * local[d];
		range->offset[d] = hidden[MFPGA_DESC_ROLE_GLOBAL_OFFSET][d];
		offset[d] = range->offset[d] + range->first_group[d] * local[d];
		global[d] = whole ? range->size[d] : local[d];
	}

	set_args(kernel, start);
	check(clEnqueueNDRangeKernel(pocl.queue, pocl.kernel, MAX(dimensions, 1), offset, global,
				     local, 0, NULL, NULL),
	      "starting a kernel");
	check(clFinish(pocl.queue), "running a kernel");
}
