// SPDX-License-Identifier: MIT
/* Programs from source and from binaries, on the two boards that have regions. */
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "fixture.h"

#define SHELLS 2
#define IMAGES "build/test-images/"

static char text[4096];

static cl_program from_source(const char *source)
{
	return make(clCreateProgramWithSource, context, 1, &source, NULL);
}

static const char *log_of(cl_program program, unsigned int board)
{
	ok(clGetProgramBuildInfo(program, devices[board], CL_PROGRAM_BUILD_LOG, sizeof(text), text,
				 NULL));
	return text;
}

static cl_program built(const char *source, cl_uint boards, const char *options)
{
	cl_program program = from_source(source);

	if (clBuildProgram(program, boards, devices, options, NULL, NULL))
		fail_msg("%s", log_of(program, AMD));
	return program;
}

static cl_program from_file(const char *path, cl_uint boards, size_t missing, cl_int *status)
{
	const unsigned char *bytes[SHELLS];
	int fd = open(path, O_RDONLY);
	size_t sizes[SHELLS];

	must(fd >= 0);
	for (int i = 0; i < SHELLS; i++) {
		sizes[i] = lseek(fd, 0, SEEK_END) - missing;
		bytes[i] = mmap(NULL, sizes[i], PROT_READ, MAP_PRIVATE, fd, 0);
	}
	close(fd);
	return clCreateProgramWithBinary(context, boards, devices, sizes, bytes, NULL, status);
}

/* Runs the program's kernel k, which has one buffer, and returns its first word. */
static uint32_t result_of(cl_program program)
{
	cl_kernel kernel = make(clCreateKernel, program, "k");
	cl_mem out = new_buffer(4, NULL);

	set_arg(kernel, 0, out);
	ok(clEnqueueTask(queues[AMD], kernel, 0, NULL, NULL));
	ok(clReleaseKernel(kernel));
	return read_word(queues[AMD], out, 0);
}

static void an_image_runs_on_both_vendors_without_a_build(void **state)
{
	const uint32_t values[] = { 1, 2, 3, 4, 5, 6, 7, 8 }, sums[] = { 10, 26 };
	cl_program program = from_file(IMAGES "local_memory.mfpga", SHELLS, 0, NULL);
	cl_kernel kernel = make(clCreateKernel, program, "group_sum:{group_sum_1}");
	cl_mem in = new_buffer(sizeof(values), values);
	const size_t size = 8, group = 4;
	cl_ulong local;

	set_arg(kernel, 0, in);
	for (int board = 0; board < SHELLS; board++) {
		cl_mem out = new_buffer(sizeof(sums), NULL);

		set_arg(kernel, 1, out);
		ok(clSetKernelArg(kernel, 2, GIB, NULL));
		gives(CL_OUT_OF_RESOURCES, clEnqueueNDRangeKernel(queues[board], kernel, 1, NULL,
								  &size, &group, 0, NULL, NULL));
		ok(clSetKernelArg(kernel, 2, group * sizeof(*sums), NULL));
		ok(clEnqueueNDRangeKernel(queues[board], kernel, 1, NULL, &size, &group, 0, NULL,
					  NULL));
		assert_holds(queues[board], out, sums, sizeof(sums));
	}
	ok(clGetKernelWorkGroupInfo(make(clCreateKernel, program, "reverse"), devices[ALTERA],
				    CL_KERNEL_LOCAL_MEM_SIZE, sizeof(local), &local, NULL));
	assert_int_equal(local, 64);
}

static void a_bare_xclbin_finds_its_region(void **state)
{
	cl_kernel kernel =
		make(clCreateKernel, from_file(IMAGES "saxpy.xclbin", 1, 0, NULL), "saxpy:{unit}");
	const float a = 2, x = 3, sum = 9;
	cl_mem y = new_buffer(sizeof(x), &x);
	const uint32_t count = 1;
	cl_int status;

	set_arg(kernel, 0, a);
	set_arg(kernel, 1, y);
	set_arg(kernel, 2, y);
	set_arg(kernel, 3, count);
	ok(clEnqueueTask(queues[AMD], kernel, 0, NULL, NULL));
	assert_holds(queues[AMD], y, &sum, sizeof(sum));

	assert_null(from_file(IMAGES "saxpy.xclbin", SHELLS, 0, &status));
	assert_int_equal(status, CL_INVALID_BINARY);
	assert_has(complaint, "wrong device");
}

static void a_damaged_binary_is_refused_with_its_cause(void **state)
{
	cl_int status;

	assert_null(from_file(IMAGES "saxpy.mfpga", SHELLS, 5000, &status));
	assert_int_equal(status, CL_INVALID_BINARY);
	assert_has(complaint, "truncated");
}

static void assert_arg(cl_kernel kernel, cl_uint index, const char *type, cl_uint space,
		       cl_bitfield qualifiers)
{
	cl_bitfield found;
	cl_uint where;

	ok(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(text), text, NULL));
	ok(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(found), &found,
			      NULL));
	ok(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(where), &where,
			      NULL));
	assert_string_equal(text, type);
	assert_int_equal(found, qualifiers);
	assert_int_equal(where, space);
}

static void arguments_are_described_and_null_is_null_and_printf_prints(void **state)
{
	cl_program program = built(
		"struct pair { char a; double b; };\n"
		"void say(int n) { printf(\"%d \", n); }\n"
		"kernel void k(constant unsigned int *restrict a, volatile global int b[], const struct pair p) {\n"
		"  say(get_global_id(0)); printf(\"%d %d %c %g\\n\", !a, !b, p.a, p.b);\n"
		"}\n",
		SHELLS, "-cl-kernel-arg-info");
	cl_kernel kernel = make(clCreateKernel, program, "k");
	const struct {
		char a;
		double b;
	} pair = { 'x', 0.5 };
	int out = memfd_create("out", 0), saved = dup(STDOUT_FILENO);
	cl_mem none = NULL, some = new_buffer(4, NULL);
	const size_t offset = 7, size = 2, group = 1;
	cl_int status = CL_SUCCESS;

	assert_arg(kernel, 0, "uint*", CL_KERNEL_ARG_ADDRESS_CONSTANT,
		   CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
	assert_arg(kernel, 1, "int*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_VOLATILE);
	assert_arg(kernel, 2, "struct pair", CL_KERNEL_ARG_ADDRESS_PRIVATE,
		   CL_KERNEL_ARG_TYPE_NONE);
	gives(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 3, sizeof(void *), NULL));
	set_arg(kernel, 0, none);
	set_arg(kernel, 1, some);
	set_arg(kernel, 2, pair);

	must(out >= 0 && saved >= 0);
	fflush(stdout);
	dup2(out, STDOUT_FILENO);
	for (int board = 0; board < SHELLS; board++)
		status |=
			clEnqueueNDRangeKernel(queues[board], kernel, 1, &offset, &size, &group, 0, NULL, NULL) ?:
				clFinish(queues[board]);
	dup2(saved, STDOUT_FILENO);
	ok(status);
	memset(text, 0, sizeof(text));
	must(pread(out, text, sizeof(text) - 1, 0) >= 0);
	assert_string_equal(text, "7 1 0 x 0.5\n8 1 0 x 0.5\n7 1 0 x 0.5\n8 1 0 x 0.5\n");
}

static void a_failed_build_says_why(void **state)
{
	cl_program program = from_source("\nchannel int c;\n");

	gives(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 1, devices, NULL, NULL, NULL));
	assert_has(log_of(program, AMD), "program.cl:2:1: error: channels are not supported");
	gives(CL_COMPILER_NOT_AVAILABLE,
	      clBuildProgram(program, 1, &devices[PLAIN], NULL, NULL, NULL));
	assert_has(log_of(program, PLAIN), "no compiler");
	gives(CL_INVALID_BUILD_OPTIONS,
	      clBuildProgram(program, 1, devices, "-D \"open", NULL, NULL));
}

static int allow_again(void **state)
{
	write_as_root(AMD, "allow_raw_images", "1");
	write_as_root(ALTERA, "allow_raw_images", "1");
	return tear_down(state);
}

static void the_log_tells_a_user_who_may_not_load_images(void **state)
{
	cl_program programs[2];

	write_as_root(AMD, "allow_raw_images", "0");
	write_as_root(ALTERA, "allow_raw_images", "0");
	programs[0] = from_source("kernel void k(void) {}");
	programs[1] = from_file(IMAGES "saxpy.mfpga", SHELLS, 0, NULL);
	for (int i = 0; i < 2; i++) {
		gives(CL_BUILD_PROGRAM_FAILURE,
		      clBuildProgram(programs[i], 1, devices, NULL, NULL, NULL));
		assert_has(log_of(programs[i], AMD), "allow_raw_images");
		gives(CL_INVALID_PROGRAM_EXECUTABLE, attempt(clCreateKernel, programs[i], "k"));
	}
}

static cl_program through_its_binary(cl_program program)
{
	size_t sizes[BOARDS];
	unsigned char *bytes[BOARDS] = {};

	ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(sizes), sizes, NULL));
	bytes[AMD] = malloc(sizes[AMD]);
	ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(bytes), (void *)bytes, NULL));
	gives(CL_INVALID_BINARY,
	      attempt(clCreateProgramWithBinary, context, 1, devices, &(size_t){ sizes[AMD] - 1 },
		      (const unsigned char **)bytes, NULL));
	return make(clCreateProgramWithBinary, context, 1, devices, sizes,
		    (const unsigned char **)bytes, NULL);
}

static void objects_and_libraries_are_linked(void **state)
{
	cl_program header = from_source("uint twice(uint n);"), library;
	cl_program parts[] = {
		from_source("#include <sub/h.h>\nkernel void k(global uint *p) { *p = twice(N); }"),
		from_source("uint twice(uint n) { return 2 * n; }")
	};
	cl_int status;

	ok(clCompileProgram(parts[0], 1, devices, "-D N=\"20 + 1\"", 1, &header,
			    &(const char *){ "sub/h.h" }, NULL, NULL));
	ok(clCompileProgram(parts[1], 1, devices, NULL, 0, NULL, NULL, NULL, NULL));
	assert_has(log_of(clLinkProgram(context, 0, NULL, NULL, 1, parts, NULL, NULL, &status),
			  AMD),
		   "'twice' is used, but no source defines it");
	assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);

	library =
		make(clLinkProgram, context, 0, NULL, "-create-library", 1, &parts[1], NULL, NULL);
	parts[1] = through_its_binary(library);
	assert_int_equal(
		result_of(make(clLinkProgram, context, 0, NULL, NULL, 2, parts, NULL, NULL)), 42);
}

/* An entry that is written again is another file. */
static ino_t only_entry(void)
{
	struct stat status;
	glob_t found;

	snprintf(text, sizeof(text), "%s/*", getenv("MFPGA_CACHE"));
	assert_int_equal(glob(text, 0, NULL, &found), 0);
	assert_int_equal(found.gl_pathc, 1);
	assert_int_equal(stat(found.gl_pathv[0], &status), 0);
	snprintf(text, sizeof(text), "%s", found.gl_pathv[0]);
	globfree(&found);
	return status.st_ino;
}

static void the_cache_serves_only_what_is_unchanged_and_whole(void **state)
{
	const char *plain = "kernel void k(global uint *p) { *p = N; }";
	const char *including = "#include \"n.h\"\nkernel void k(global uint *p) { *p = N; }";
	ino_t entry;

	setenv("MFPGA_CACHE", "/tmp/own-cache", true);
	built(plain, 1, "-DN=1");
	entry = only_entry();
	assert_int_equal(result_of(built(plain, 1, "-DN=1")), 1);
	assert_int_equal(only_entry(), entry);
	must(!truncate(text, 5000));
	assert_int_equal(result_of(built(plain, 1, "-DN=1")), 1);
	assert_int_not_equal(only_entry(), entry);
	assert_int_equal(result_of(built(plain, 1, "-DN=2")), 2);

	for (uint32_t n = 3; n < 5; n++) {
		FILE *header = fopen("/tmp/n.h", "we");

		must(header && fprintf(header, "#define N %u\n", n) > 0 && !fclose(header));
		assert_int_equal(result_of(built(including, 1, "-I /tmp")), n);
	}
	setenv("MFPGA_CACHE", "/tmp/own-cache-2", true);
	built(including, 1, "-I /tmp");
	entry = only_entry();
	built(including, 1, "-I /tmp");
	assert_int_equal(only_entry(), entry);
}

static void the_example_sends_no_payload_through_the_host(void **state)
{
	const struct lab_counters before[] = { lab_counters(AMD), lab_counters(ALTERA) };
	FILE *pipe = popen(
		"setpriv --reuid=lab --regid=lab --clear-groups /usr/libexec/mfpga/opencl-example",
		"re"); /* NOLINT(cert-env33-c) */
	uint64_t host = 0, peer = 0;

	must(pipe);
	assert_non_null(fgets(text, sizeof(text), pipe));
	assert_int_equal(pclose(pipe), 0);
	assert_string_equal(text, "3 x 1048575 = 3145725\n");
	for (int board = 0; board < SHELLS; board++) {
		struct lab_counters used = lab_counters_since(board, &before[board]);

		host += used.c2h_bytes;
		peer += used.peer_bytes;
	}
	/* Only the last word, and the configuration port's status. */
	assert_in_range(host, 4, 64);
	assert_int_equal(peer, 4 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_image_runs_on_both_vendors_without_a_build),
		TEST(a_bare_xclbin_finds_its_region),
		TEST(a_damaged_binary_is_refused_with_its_cause),
		TEST(arguments_are_described_and_null_is_null_and_printf_prints),
		TEST(a_failed_build_says_why),
		cmocka_unit_test_setup_teardown(the_log_tells_a_user_who_may_not_load_images,
						set_up, allow_again),
		TEST(objects_and_libraries_are_linked),
		TEST(the_cache_serves_only_what_is_unchanged_and_whole),
		TEST(the_example_sends_no_payload_through_the_host),
	};

	return RUN_TESTS(tests);
}
