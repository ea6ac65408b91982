// SPDX-License-Identifier: MIT
#include "fixture.h"

/* Ends a test that hangs. */
#define TIMEOUT_S 600

struct mfpga_context *context;
struct mfpga_queue *queues[BOARDS];

int set_up(void **state)
{
	alarm(TIMEOUT_S);
	ok(mfpga_context_create(NULL, 0, &context));
	for (int i = 0; i < BOARDS; i++)
		queues[i] = new_queue(i, 0);
	return 0;
}

int tear_down(void **state)
{
	mfpga_context_free(context);
	return 0;
}

int run_all(const struct CMUnitTest *tests, size_t count)
{
	/* An ordinary user, who can become root again to unbind a board. */
	must(!setegid(LAB_UID) && !seteuid(LAB_UID));
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return _cmocka_run_group_tests(program_invocation_short_name, tests, count, NULL, NULL);
}

struct mfpga_buffer *new_buffer(uint64_t size)
{
	struct mfpga_buffer *buffer;

	ok(mfpga_buffer_create(context, size, &buffer));
	return buffer;
}

struct mfpga_queue *new_queue(unsigned int board, unsigned int flags)
{
	struct mfpga_queue *queue;

	ok(mfpga_queue_create(context, board, flags, 0, &queue));
	return queue;
}

struct mfpga_event *new_host_event(void)
{
	struct mfpga_event *event;

	ok(mfpga_event_create(context, &event));
	return event;
}

struct mfpga_kernel *new_delay(const char *name, uint32_t microseconds, uint32_t value,
			       struct mfpga_buffer *out)
{
	struct mfpga_kernel *kernel;

	ok(mfpga_kernel_create(context, name, &kernel));
	ok(mfpga_kernel_set_value(kernel, "microseconds", &microseconds, sizeof(microseconds)));
	ok(mfpga_kernel_set_value(kernel, "value", &value, sizeof(value)));
	ok(mfpga_kernel_set_buffer(kernel, "out", out, 0, sizeof(value)));
	return kernel;
}

struct mfpga_kernel *new_vadd(struct mfpga_buffer *a, struct mfpga_buffer *b,
			      struct mfpga_buffer *sum, uint32_t count)
{
	struct mfpga_kernel *kernel;

	ok(mfpga_kernel_create(context, "vadd", &kernel));
	ok(mfpga_kernel_set_buffer_at(kernel, 0, a, 0, MFPGA_TO_END));
	ok(mfpga_kernel_set_buffer_at(kernel, 1, b, 0, MFPGA_TO_END));
	ok(mfpga_kernel_set_buffer_at(kernel, 2, sum, 0, MFPGA_TO_END));
	ok(mfpga_kernel_set_value_at(kernel, 3, &count, sizeof(count)));
	return kernel;
}

uint32_t read_word(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset)
{
	uint32_t word;

	ok(mfpga_read(queue, buffer, offset, &word, sizeof(word)));
	return word;
}

void assert_holds(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		  const void *data, size_t size)
{
	void *found = malloc(size);

	ok(mfpga_read(queue, buffer, offset, found, size));
	assert_true(!memcmp(found, data, size));
	free(found);
}
