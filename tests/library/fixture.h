/* SPDX-License-Identifier: MIT */
/* A context of the four boards that tests/run provides, with an in-order queue on each. */
#ifndef LIBRARY_FIXTURE_H
#define LIBRARY_FIXTURE_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <mfpga.h>

#include "lab.h"

#define BOARDS 4
#define FOREVER_US UINT32_MAX

extern struct mfpga_context *context;
extern struct mfpga_queue *queues[BOARDS];

int set_up(void **state);
int tear_down(void **state);
int run_all(const struct CMUnitTest *tests, size_t count);

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define RUN_TESTS(tests) run_all(tests, sizeof(tests) / sizeof((tests)[0]))
#define AFTER(...) ((struct mfpga_event *[]){ __VA_ARGS__, NULL })

#define ok(call)                                                  \
	do {                                                      \
		if (call)                                         \
			fail_msg("%s: %s", #call, mfpga_error()); \
	} while (0)

/* The call fails with this errno, and the message has these words. */
#define refused(error, words, call)                                               \
	do {                                                                      \
		int result = (call);                                              \
		if (result != -(error))                                           \
			fail_msg("%s gave %d: %s", #call, result, mfpga_error()); \
		if (!strstr(mfpga_error(), words))                                \
			fail_msg("'%s' lacks '%s'", mfpga_error(), words);        \
	} while (0)

struct mfpga_buffer *new_buffer(uint64_t size);
struct mfpga_queue *new_queue(unsigned int board, unsigned int flags);
struct mfpga_event *new_host_event(void);
struct mfpga_kernel *new_delay(const char *name, uint32_t microseconds, uint32_t value,
			       struct mfpga_buffer *out);
struct mfpga_kernel *new_vadd(struct mfpga_buffer *a, struct mfpga_buffer *b,
			      struct mfpga_buffer *sum, uint32_t count);
uint32_t read_word(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset);
void assert_holds(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		  const void *data, size_t size);

#endif
