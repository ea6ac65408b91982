// SPDX-License-Identifier: MIT
/* Buffers on several boards, and which bytes move between them. */
#include "fixture.h"

static int64_t used_memory(unsigned int board)
{
	int64_t used;

	ok(mfpga_board_value(mfpga_context_board(context, board), MFPGA_BOARD_MEMORY_USED, &used));
	return used;
}

static void any_board_reads_what_any_wrote(void **state)
{
	const size_t part = 100001;
	struct mfpga_buffer *buffer = new_buffer((BOARDS + 1) * part);
	char *data = random_bytes(1, (BOARDS + 1) * part);

	memset(data + BOARDS * part, 0, part);
	for (int i = 0; i < BOARDS; i++)
		ok(mfpga_write(queues[i], buffer, i * part, data + i * part, part));
	for (int i = 0; i < BOARDS; i++) {
		assert_holds(queues[i], buffer, 0, data, (BOARDS + 1) * part);
		assert_holds(queues[i], buffer, part - 10, data + part - 10, 20);
	}
}

static void only_missing_bytes_move_and_only_once(void **state)
{
	struct mfpga_buffer *input = new_buffer(MIB), *sum = new_buffer(4);
	struct mfpga_kernel *kernel = new_vadd(input, input, sum, 1);
	struct lab_counters before;
	const uint32_t word = 21;

	ok(mfpga_write(queues[1], input, 5000, &word, 4));
	ok(mfpga_enqueue_fill(queues[1], input, 8192, MFPGA_TO_END, "x", 1, NULL, NULL));
	ok(mfpga_queue_finish(queues[1]));
	ok(mfpga_kernel_set_buffer(kernel, "a", input, 5000, 1000));
	ok(mfpga_kernel_set_buffer(kernel, "b", input, 5000, 4));

	before = lab_counters(1);
	for (int again = 0; again < 2; again++) {
		ok(mfpga_enqueue_launch(queues[0], kernel, NULL, NULL));
		assert_int_equal(read_word(queues[0], sum, 0), 42);
		assert_int_equal(lab_counters_since(1, &before).c2h_bytes, 4);
	}
}

static void a_write_makes_other_copies_stale(void **state)
{
	struct mfpga_buffer *word = new_buffer(4);
	struct mfpga_kernel *twice = new_vadd(word, word, word, 1);
	struct mfpga_event *previous;

	ok(mfpga_enqueue_fill(queues[0], word, 0, 1, "\1", 1, NULL, &previous));
	for (int i = 0; i < 3 * BOARDS; i++)
		ok(mfpga_enqueue_launch(queues[i % BOARDS], twice, AFTER(previous), &previous));
	ok(mfpga_event_wait(previous, MFPGA_FOREVER));
	assert_int_equal(read_word(queues[0], word, 0), 1 << 3 * BOARDS);
}

static void boards_write_parts_of_one_buffer_at_once(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(BOARDS * sizeof(uint32_t));
	const uint32_t expected[BOARDS] = { 10, 11, 12, 13 };

	for (size_t i = 0; i < BOARDS; i++) {
		struct mfpga_kernel *kernel = new_delay("delay", 20000, expected[i], buffer);

		ok(mfpga_kernel_set_buffer(kernel, "out", buffer, 4 * i, 4));
		ok(mfpga_enqueue_launch(queues[i], kernel, NULL, NULL));
	}
	for (int i = 0; i < BOARDS; i++)
		ok(mfpga_queue_finish(queues[i]));
	assert_holds(queues[2], buffer, 0, expected, sizeof(expected));
}

static void copies_go_within_and_between_boards(void **state)
{
	const size_t size = 17 * MIB + 3;
	struct mfpga_buffer *from = new_buffer(2 * size), *to = new_buffer(size + 1);
	char *data = random_bytes(2, size);

	ok(mfpga_enqueue_write(queues[0], from, 0, data, size, NULL, NULL));
	ok(mfpga_enqueue_copy(queues[0], from, size, from, 0, size, NULL, NULL));
	ok(mfpga_queue_finish(queues[0]));
	ok(mfpga_enqueue_copy(queues[1], to, 1, from, size, MFPGA_TO_END, NULL, NULL));
	assert_holds(queues[1], to, 1, data, size);
}

static void a_freed_buffer_lasts_as_long_as_its_commands(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(MIB);
	struct mfpga_kernel *kernel = new_delay("delay", 10000, 7, buffer);
	uint32_t word = 0;

	ok(mfpga_enqueue_launch(queues[0], kernel, NULL, NULL));
	ok(mfpga_enqueue_read(queues[0], buffer, 0, &word, 4, NULL, NULL));
	mfpga_kernel_free(kernel);
	mfpga_buffer_free(buffer);
	ok(mfpga_queue_finish(queues[0]));
	assert_int_equal(word, 7);
	while (used_memory(0))
		usleep(1000);
}

static void queued_work_may_need_more_than_the_board_has(void **state)
{
	struct mfpga_buffer *buffers[6];

	for (int round = 0; round < 2; round++) {
		for (uint32_t i = 0; i < 6; i++) {
			buffers[i] = round ? buffers[i] : new_buffer(25 * MIB);
			ok(mfpga_enqueue_launch(queues[2],
						new_delay("delay", 3000, round + i, buffers[i]),
						NULL, NULL));
		}
	}
	ok(mfpga_queue_finish(queues[2]));
	for (uint32_t i = 0; i < 6; i++)
		assert_int_equal(read_word(queues[2], buffers[i], 0), 1 + i);
}

static void a_command_that_waits_for_room_holds_up_no_other_queue(void **state)
{
	struct mfpga_queue *waiting = new_queue(2, 0), *other = new_queue(2, 0);
	struct mfpga_buffer *large = new_buffer(40 * MIB), *small = new_buffer(4);
	struct mfpga_kernel *endless = new_delay("delay", FOREVER_US, 0, new_buffer(40 * MIB));
	struct mfpga_event *read;
	uint32_t word = 0;

	ok(mfpga_enqueue_launch(queues[2], endless, NULL, NULL));
	ok(mfpga_enqueue_fill(waiting, large, 0, 1, "\7", 1, NULL, NULL));
	ok(mfpga_enqueue_read(waiting, large, 0, &word, 4, NULL, &read));
	ok(mfpga_enqueue_fill(other, small, 0, 1, "\5", 1, NULL, NULL));
	assert_int_equal(read_word(other, small, 0), 5);
	assert_int_equal(mfpga_event_wait(read, 0), -EINPROGRESS);

	mfpga_queue_cancel(queues[2]);
	ok(mfpga_queue_finish(waiting));
	assert_int_equal(word, 7);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(any_board_reads_what_any_wrote),
		TEST(only_missing_bytes_move_and_only_once),
		TEST(a_write_makes_other_copies_stale),
		TEST(boards_write_parts_of_one_buffer_at_once),
		TEST(copies_go_within_and_between_boards),
		TEST(a_freed_buffer_lasts_as_long_as_its_commands),
		TEST(queued_work_may_need_more_than_the_board_has),
		TEST(a_command_that_waits_for_room_holds_up_no_other_queue),
	};

	return RUN_TESTS(tests);
}
