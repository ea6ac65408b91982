/* SPDX-License-Identifier: MIT */
/* A context of the three boards that tests/run provides, reached through the standard loader. */
#ifndef TESTS_OPENCL_FIXTURE_H
#define TESTS_OPENCL_FIXTURE_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl_ext.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "lab.h"

enum { AMD, ALTERA, PLAIN, BOARDS };

extern cl_platform_id platform;
extern cl_device_id devices[BOARDS];
extern cl_context context;
extern cl_command_queue queues[BOARDS];
/* What the context's callback was told last. */
extern char complaint[];

int set_up(void **state);
int tear_down(void **state);
int run_all(const struct CMUnitTest *tests, size_t count);

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define RUN_TESTS(tests) run_all(tests, sizeof(tests) / sizeof((tests)[0]))

void expect_status(cl_int expected, cl_int given, const char *call, const char *file, int line);

#define gives(status, call) expect_status(status, call, #call, __FILE__, __LINE__)
#define ok(call) gives(CL_SUCCESS, call)

/* For the calls that return an object, with all but their last argument. */
#define attempt(call, ...)                     \
	({                                     \
		cl_int attempted;              \
		call(__VA_ARGS__, &attempted); \
		attempted;                     \
	})
#define make(call, ...)                                   \
	({                                                \
		cl_int outcome;                           \
		void *made = call(__VA_ARGS__, &outcome); \
		ok(outcome);                              \
		made;                                     \
	})

#define set_arg(kernel, index, value) \
	ok(clSetKernelArg(kernel, index, sizeof(__typeof__(value)[1]), (const void *)&(value)))
#define assert_has(text, words)                                   \
	do {                                                      \
		if (!strstr(text, words))                         \
			fail_msg("'%s' lacks '%s'", text, words); \
	} while (0)

cl_mem new_buffer(size_t size, const void *data);
cl_command_queue new_queue(unsigned int board, cl_command_queue_properties flags);
cl_kernel new_built_in(unsigned int board, const char *name);
cl_kernel new_delay(uint32_t microseconds, uint32_t value, cl_mem out);
cl_int status_of(cl_event event);
uint32_t read_word(cl_command_queue queue, cl_mem buffer, size_t offset);
void assert_holds(cl_command_queue queue, cl_mem buffer, const void *data, size_t size);
void write_as_root(unsigned int board, const char *file, const char *text);

#endif
