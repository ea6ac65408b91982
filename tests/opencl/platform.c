// SPDX-License-Identifier: MIT
/* The platform, its devices, and their built-in kernels. */
#include <mfpga.h>

#include "fixture.h"

static char text[4096];

static const char *device_text(unsigned int board, cl_device_info name)
{
	ok(clGetDeviceInfo(devices[board], name, sizeof(text), text, NULL));
	return text;
}

static cl_uint device_number(unsigned int board, cl_device_info name)
{
	cl_uint value;

	ok(clGetDeviceInfo(devices[board], name, sizeof(value), &value, NULL));
	return value;
}

static const char *output_of(const char *command)
{
	FILE *pipe = popen(command, "re"); /* NOLINT(cert-env33-c) */

	must(pipe);
	text[fread(text, 1, sizeof(text) - 1, pipe)] = 0;
	pclose(pipe);
	return text;
}

static void each_board_is_a_device(void **state)
{
	for (unsigned int board = 0; board < BOARDS; board++) {
		cl_device_pci_bus_info_khr bus;

		ok(clGetDeviceInfo(devices[board], CL_DEVICE_PCI_BUS_INFO_KHR, sizeof(bus), &bus,
				   NULL));
		snprintf(text, sizeof(text), "%04x:%02x:%02x.%x", bus.pci_domain, bus.pci_bus,
			 bus.pci_device, bus.pci_function);
		assert_string_equal(text, lab_slot(board));
		assert_int_equal(device_number(board, CL_DEVICE_VENDOR_ID),
				 board == ALTERA ? 0x1172 : 0x10ee);
		assert_int_equal(device_number(board, CL_DEVICE_COMPILER_AVAILABLE),
				 board != PLAIN);
		assert_int_equal(device_number(board, CL_DEVICE_IMAGE_SUPPORT), CL_FALSE);
	}
	assert_has(device_text(AMD, CL_DEVICE_EXTENSIONS), "cl_khr_fp64");
	assert_has(device_text(PLAIN, CL_DEVICE_BUILT_IN_KERNELS), "saxpy;vadd;");
	assert_string_equal(device_text(PLAIN, CL_DEVICE_PROFILE), "EMBEDDED_PROFILE");
}

static void it_stands_beside_other_platforms_and_takes_an_alias(void **state)
{
	output_of("env -u OCL_ICD_VENDORS MFPGA_PLATFORM_NAME=Other clinfo --list");
	assert_has(text, "Portable Computing Language");
	assert_has(text, ": Other\n");
	assert_has(text, "Device #2: xdma");
}

static void it_is_silent_without_a_board(void **state)
{
	assert_string_equal(output_of("MFPGA_BOARDS=9 clinfo --list 2>&1"), "");
}

static void clinfo_gets_an_answer_to_every_question(void **state)
{
	assert_string_equal(
		output_of("clinfo 2>&1 | grep -cE 'error -[0-9]+|size mismatch|Device Name'"),
		"6\n");
}

static void a_built_in_kernel_runs_beside_direct_use_of_the_library(void **state)
{
	const float a = 2, x[] = { 1, 2, 3 }, sums[] = { 3, 6, 9 };
	const uint32_t count = 3;
	struct mfpga_context *direct;

	assert_int_equal(mfpga_context_create(NULL, 0, &direct), 0);
	for (unsigned int board = 0; board < BOARDS; board++) {
		cl_mem in = new_buffer(sizeof(x), x), out = new_buffer(sizeof(x), x);
		cl_kernel kernel = new_built_in(board, "saxpy");

		set_arg(kernel, 0, a);
		set_arg(kernel, 1, in);
		set_arg(kernel, 2, out);
		gives(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queues[board], kernel, 0, NULL, NULL));
		set_arg(kernel, 3, count);
		ok(clEnqueueTask(queues[board], kernel, 0, NULL, NULL));
		assert_holds(queues[board], out, sums, sizeof(sums));
		gives(CL_INVALID_PROGRAM_EXECUTABLE,
		      clEnqueueTask(queues[(board + 1) % BOARDS], kernel, 0, NULL, NULL));
	}
	mfpga_context_free(direct);
}

static void a_name_may_choose_compute_units(void **state)
{
	cl_program program =
		make(clCreateProgramWithBuiltInKernels, context, 1, &devices[PLAIN], "empty; vadd");

	ok(clEnqueueTask(queues[PLAIN], make(clCreateKernel, program, "empty:{empty_1}"), 0, NULL,
			 NULL));
	ok(clFinish(queues[PLAIN]));
	gives(CL_INVALID_KERNEL_NAME, attempt(clCreateKernel, program, "empty:{empty_2}"));
	gives(CL_INVALID_KERNEL_NAME, attempt(clCreateKernel, program, "empty:{empty_1,vadd_1}"));
	gives(CL_INVALID_KERNEL_NAME, attempt(clCreateKernel, program, "empty:{"));
	gives(CL_INVALID_KERNEL_NAME, attempt(clCreateKernel, program, "saxpy"));
	gives(CL_INVALID_VALUE,
	      attempt(clCreateProgramWithBuiltInKernels, context, 1, devices, "vadd;none"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_board_is_a_device),
		TEST(it_stands_beside_other_platforms_and_takes_an_alias),
		TEST(it_is_silent_without_a_board),
		TEST(clinfo_gets_an_answer_to_every_question),
		TEST(a_built_in_kernel_runs_beside_direct_use_of_the_library),
		TEST(a_name_may_choose_compute_units),
	};

	return RUN_TESTS(tests);
}
