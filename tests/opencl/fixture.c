// SPDX-License-Identifier: MIT
#include "fixture.h"

/* Ends a test that hangs. */
#define TIMEOUT_S 600

cl_platform_id platform;
cl_device_id devices[BOARDS];
cl_context context;
cl_command_queue queues[BOARDS];
char complaint[1024];

static void note(const char *text, const void *info, size_t size, void *data)
{
	snprintf(complaint, sizeof(complaint), "%s", text);
}

void expect_status(cl_int expected, cl_int given, const char *call, const char *file, int line)
{
	if (given != expected)
		fail_msg("%s:%d: %s gave %d: %s", file, line, call, given, complaint);
}

int set_up(void **state)
{
	alarm(TIMEOUT_S);
	*complaint = 0;
	context = make(clCreateContext, NULL, BOARDS, devices, note, NULL);
	for (int i = 0; i < BOARDS; i++)
		queues[i] = new_queue(i, 0);
	return 0;
}

int tear_down(void **state)
{
	for (int i = 0; i < BOARDS; i++)
		ok(clReleaseCommandQueue(queues[i]));
	ok(clReleaseContext(context));
	return 0;
}

int run_all(const struct CMUnitTest *tests, size_t count)
{
	/* An ordinary user, who can become root again. The other platforms are slow to load. */
	must(!setenv("OCL_ICD_VENDORS", "mfpga.icd", true) &&
	     !setenv("MFPGA_CACHE", "/tmp/cache", true));
	must(!setegid(LAB_UID) && !seteuid(LAB_UID));
	must(!clGetPlatformIDs(1, &platform, NULL));
	must(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, BOARDS, devices, NULL));
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return _cmocka_run_group_tests(program_invocation_short_name, tests, count, NULL, NULL);
}

cl_mem new_buffer(size_t size, const void *data)
{
	return make(clCreateBuffer, context, data ? CL_MEM_COPY_HOST_PTR : 0, size, (void *)data);
}

cl_command_queue new_queue(unsigned int board, cl_command_queue_properties flags)
{
	const cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES, flags, 0 };

	return make(clCreateCommandQueueWithProperties, context, devices[board], properties);
}

cl_kernel new_built_in(unsigned int board, const char *name)
{
	char *function = strndup(name, strcspn(name, ":"));
	cl_program program =
		make(clCreateProgramWithBuiltInKernels, context, 1, &devices[board], function);
	cl_kernel kernel = make(clCreateKernel, program, name);

	ok(clReleaseProgram(program));
	free(function);
	return kernel;
}

cl_kernel new_delay(uint32_t microseconds, uint32_t value, cl_mem out)
{
	cl_kernel kernel = new_built_in(PLAIN, "delay");

	set_arg(kernel, 0, microseconds);
	set_arg(kernel, 1, value);
	set_arg(kernel, 2, out);
	return kernel;
}

cl_int status_of(cl_event event)
{
	cl_int status;

	ok(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	return status;
}

uint32_t read_word(cl_command_queue queue, cl_mem buffer, size_t offset)
{
	uint32_t word;

	ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, sizeof(word), &word, 0, NULL, NULL));
	return word;
}

void assert_holds(cl_command_queue queue, cl_mem buffer, const void *data, size_t size)
{
	void *found = malloc(size);

	ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, found, 0, NULL, NULL));
	assert_true(!memcmp(found, data, size));
	free(found);
}

void write_as_root(unsigned int board, const char *file, const char *text)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/%s", lab_slot(board), file);
	must(!seteuid(0) && lab_write_file(path, text) && !seteuid(LAB_UID));
}
