// SPDX-License-Identifier: MIT
/* Each failure has its errno and a message that names the cause, and work goes on after it. */
#include <stdio.h>
#include <sys/wait.h>

#include "fixture.h"

static void bad_arguments(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(100), *other;
	struct mfpga_memory *memory;
	struct mfpga_queue *queue;
	char data[200] = "";

	refused(EINVAL, "at least one byte", mfpga_buffer_create(context, 0, &other));
	refused(ENOSPC, "fits no board", mfpga_buffer_create(context, 17 * GIB, &other));
	refused(ENODEV, "has 4 boards", mfpga_queue_create(context, 4, 0, 0, &queue));
	refused(EINVAL, "flags", mfpga_queue_create(context, 0, 8, 0, &queue));
	refused(ERANGE, "51 bytes at offset 50", mfpga_write(queues[0], buffer, 50, data, 51));
	refused(ERANGE, "do not fit", mfpga_read(queues[0], buffer, UINT64_MAX, data, 2));
	refused(EINVAL, "NULL", mfpga_write(queues[0], buffer, 0, NULL, 1));
	refused(EINVAL, "NULL", mfpga_write(queues[0], NULL, 0, data, 1));
	refused(EFAULT, "not accessible", mfpga_read(queues[0], buffer, 0, (void *)"const", 4));
	refused(EINVAL, "not 3", mfpga_enqueue_fill(queues[0], buffer, 0, 9, "abc", 3, NULL, NULL));
	refused(EINVAL, "overlap",
		mfpga_enqueue_copy(queues[0], buffer, 9, buffer, 0, 10, NULL, NULL));
	refused(ENOMEM, "memlock",
		mfpga_memory_register(context, malloc(3 * MIB), 3 * MIB, 0, &memory));
	ok(mfpga_memory_register(context, data, 100, 0, &memory));
	refused(EEXIST, "already", mfpga_memory_register(context, data + 99, 2, 0, &memory));
	assert_holds(queues[0], buffer, 0, data, 100);
}

static void bad_kernel_arguments(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(4);
	struct mfpga_kernel *kernel;
	double wide = 0;

	refused(ENOENT, "named 'daxpy'", mfpga_kernel_create(context, "daxpy", &kernel));
	ok(mfpga_kernel_create(context, "saxpy", &kernel));
	refused(ENOENT, "named 'z'", mfpga_kernel_set_value(kernel, "z", &wide, 4));
	refused(ENOENT, "has 4 arguments", mfpga_kernel_set_value_at(kernel, 4, &wide, 4));
	refused(EINVAL, "has 4 bytes, not 8", mfpga_kernel_set_value(kernel, "a", &wide, 8));
	refused(EINVAL, "is a buffer", mfpga_kernel_set_value(kernel, "x", &wide, 8));
	refused(EINVAL, "is a scalar", mfpga_kernel_set_buffer(kernel, "a", buffer, 0, 4));
	refused(ERANGE, "do not fit", mfpga_kernel_set_buffer(kernel, "x", buffer, 1, 4));
	ok(mfpga_kernel_set_value(kernel, "a", &wide, 4));
	refused(EINVAL, "argument x of kernel saxpy is not set",
		mfpga_enqueue_launch(queues[0], kernel, NULL, NULL));
}

static void objects_of_another_context(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(4), *own;
	struct mfpga_context *other;
	struct mfpga_queue *queue;

	ok(mfpga_context_create(NULL, 0, &other));
	ok(mfpga_queue_create(other, 0, 0, 0, &queue));
	ok(mfpga_buffer_create(other, 4, &own));
	refused(EINVAL, "another context", mfpga_write(queue, buffer, 0, "word", 4));
	refused(EINVAL, "another context",
		mfpga_enqueue_launch(queue, new_delay("delay", 0, 0, buffer), NULL, NULL));
	refused(EINVAL, "another context",
		mfpga_enqueue_write(queue, own, 0, "word", 4, AFTER(new_host_event()), NULL));
	mfpga_context_free(other);
}

static void the_environment_chooses_boards(void **state)
{
	struct mfpga_board **boards;

	setenv("MFPGA_BOARDS", "3, 01:00.0 0000:02:00.0,0", 1);
	assert_int_equal(mfpga_board_list(&boards), 3);
	assert_string_equal(mfpga_board_text(boards[0], MFPGA_BOARD_SLOT), "0000:04:00.0");
	assert_string_equal(mfpga_board_text(boards[2], MFPGA_BOARD_SLOT), "0000:02:00.0");
	mfpga_board_list_free(boards);
	setenv("MFPGA_BOARDS", "0,4", 1);
	refused(ENODEV, "names '4'", mfpga_board_list(&boards));
	unsetenv("MFPGA_BOARDS");
}

static void a_busy_board_names_its_holder(void **state)
{
	struct mfpga_context *exclusive, *other;
	char expected[64];
	int status;

	ok(mfpga_context_create(NULL, MFPGA_CONTEXT_EXCLUSIVE, &exclusive));
	snprintf(expected, sizeof(expected), "reserved by process %d", getpid());
	if (!fork())
		_exit(mfpga_context_create(NULL, 0, &other) != -EBUSY ||
		      !strstr(mfpga_error(), expected));
	wait(&status);
	assert_int_equal(status, 0);
	mfpga_context_free(exclusive);
}

static void a_failure_cancels_the_queue_until_it_is_reported(void **state)
{
	struct mfpga_buffer *lost = new_buffer(8), *other = new_buffer(4);
	struct mfpga_event *failed, *next;
	uint32_t word;

	ok(mfpga_write(queues[0], lost, 0, "contents", 8));
	lab_set(0, "h2c-fault=card-error");
	ok(mfpga_enqueue_write(queues[0], lost, 0, "word", 4, NULL, &failed));
	refused(EIO, "a write on board 0000:01:00.0", mfpga_event_wait(failed, MFPGA_FOREVER));
	ok(mfpga_enqueue_write(queues[0], other, 0, "word", 4, NULL, &next));
	refused(ECANCELED, "waited for failed", mfpga_event_wait(next, MFPGA_FOREVER));
	refused(EIO, "reported an error", mfpga_queue_finish(queues[0]));
	ok(mfpga_queue_finish(queues[0]));
	assert_int_equal(read_word(queues[0], other, 0), 0);

	refused(ENODATA, "lost", mfpga_read(queues[0], lost, 4, &word, 4));
	refused(ENODATA, "lost", mfpga_read(queues[1], lost, 4, &word, 4));
	ok(mfpga_enqueue_launch(queues[1], new_vadd(lost, lost, other, 1), NULL, NULL));
	refused(ENODATA, "a launch of vadd", mfpga_queue_finish(queues[1]));

	/* Written whole on one board, it can be used again on the other. */
	ok(mfpga_write(queues[1], lost, 0, "\3\0\0\0new", 8));
	ok(mfpga_enqueue_launch(queues[0], new_vadd(lost, lost, other, 1), NULL, NULL));
	assert_int_equal(read_word(queues[0], other, 0), 6);
}

static void a_launch_times_out_and_is_named_as_the_cause(void **state)
{
	struct mfpga_buffer *out = new_buffer(4);
	struct mfpga_queue *queue;
	uint32_t word;

	ok(mfpga_queue_create(context, 0, 0, 50, &queue));
	ok(mfpga_enqueue_launch(queue, new_delay("delay", FOREVER_US, 0, out), NULL, NULL));
	refused(ETIMEDOUT, "a launch of delay", mfpga_read(queue, out, 0, &word, 4));
	ok(mfpga_write(queue, out, 0, "word", 4));
	ok(mfpga_enqueue_launch(queue, new_delay("delay", 0, 8, out), NULL, NULL));
	assert_int_equal(read_word(queue, out, 0), 8);
}

static void cancelling_ends_running_and_held_commands(void **state)
{
	struct mfpga_buffer *out = new_buffer(MIB), *other = new_buffer(4);
	struct mfpga_event *running, *held, *elsewhere;

	ok(mfpga_enqueue_launch(queues[0], new_delay("delay", FOREVER_US, 0, out), NULL, &running));
	ok(mfpga_enqueue_read(queues[0], out, 0, malloc(MIB), MIB, NULL, &held));
	ok(mfpga_enqueue_fill(queues[1], other, 0, 4, "x", 1, AFTER(held), &elsewhere));
	assert_int_equal(mfpga_event_wait(running, 10 * NS_PER_MS), -EINPROGRESS);
	mfpga_queue_cancel(queues[0]);
	assert_int_equal(mfpga_event_wait(running, MFPGA_FOREVER), -ECANCELED);
	assert_int_equal(mfpga_event_wait(elsewhere, MFPGA_FOREVER), -ECANCELED);
	assert_int_equal(mfpga_queue_finish(queues[0]), -ECANCELED);
	assert_int_equal(read_word(queues[0], other, 0), 0);
}

static void a_launch_that_cannot_fit_loses_nothing(void **state)
{
	struct mfpga_buffer *a = new_buffer(40 * MIB), *b = new_buffer(40 * MIB);
	struct mfpga_queue *bystander = new_queue(2, 0);
	struct mfpga_buffer *small = new_buffer(4);
	uint32_t word = 0;

	ok(mfpga_write(queues[2], b, 0, "kept", 4));
	ok(mfpga_enqueue_launch(queues[2], new_vadd(a, b, b, 1), NULL, NULL));
	ok(mfpga_enqueue_read(queues[2], b, 0, &word, 4, NULL, NULL));
	ok(mfpga_enqueue_write(bystander, small, 0, "fine", 4, NULL, NULL));
	refused(ENOSPC, "do not fit", mfpga_queue_finish(queues[2]));
	assert_int_equal(word, 0);
	assert_holds(bystander, small, 0, "fine", 4);
	assert_holds(queues[2], b, 0, "kept", 4);
}

static void a_removed_board_fails_only_its_own_commands(void **state)
{
	struct mfpga_buffer *out = new_buffer(4), *other = new_buffer(4);
	uint32_t word;

	ok(mfpga_enqueue_launch(queues[3], new_delay("delay", FOREVER_US, 0, out), NULL, NULL));
	ok(mfpga_enqueue_read(queues[3], out, 0, &word, 4, NULL, NULL));
	mfpga_queue_flush(queues[3]);
	assert_int_equal(seteuid(0), 0);
	lab_unbind(3);
	assert_true(lab_bind(3));
	assert_int_equal(seteuid(LAB_UID), 0);

	refused(ENODEV, "was removed", mfpga_queue_finish(queues[3]));
	for (int again = 0; again < 2; again++) {
		ok(mfpga_enqueue_read(queues[3], out, 0, &word, 4, NULL, NULL));
		refused(ENODEV, "was removed", mfpga_queue_finish(queues[3]));
	}
	ok(mfpga_write(queues[0], other, 0, "word", 4));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(bad_arguments),
		TEST(bad_kernel_arguments),
		TEST(objects_of_another_context),
		TEST(the_environment_chooses_boards),
		TEST(a_busy_board_names_its_holder),
		TEST(a_failure_cancels_the_queue_until_it_is_reported),
		TEST(a_launch_times_out_and_is_named_as_the_cause),
		TEST(cancelling_ends_running_and_held_commands),
		TEST(a_launch_that_cannot_fit_loses_nothing),
		TEST(a_removed_board_fails_only_its_own_commands),
	};

	return RUN_TESTS(tests);
}
