// SPDX-License-Identifier: MIT
/* Commands in queues: their order, their routes and their number. */
#include <pthread.h>
#include <sys/resource.h>

#include "fixture.h"

static void plain_memory_needs_no_memlock(void **state)
{
	static const size_t sizes[] = { 1, 4096, 65536, 65537, 12 * MIB + 1 };
	struct mfpga_buffer *buffer = new_buffer(13 * MIB);
	struct rlimit old;

	getrlimit(RLIMIT_MEMLOCK, &old);
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, old.rlim_max });
	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		char *data = random_bytes(i, sizes[i]), *back = calloc(1, sizes[i]);

		ok(mfpga_enqueue_write(queues[0], buffer, i, data, sizes[i], NULL, NULL));
		ok(mfpga_enqueue_read(queues[0], buffer, i, back, sizes[i], NULL, NULL));
		ok(mfpga_queue_finish(queues[0]));
		assert_true(!memcmp(data, back, sizes[i]));
		free(data);
		free(back);
	}
	setrlimit(RLIMIT_MEMLOCK, &old);
}

static void registered_memory_is_used_in_place(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(MIB);
	char *data = random_bytes(1, MIB);
	struct mfpga_memory *memory;

	ok(mfpga_memory_register(context, data + 1, MIB - 2, 0, &memory));
	for (int i = 0; i < BOARDS; i++) {
		ok(mfpga_enqueue_write(queues[i], buffer, 0, data + 1 + i, 300000, NULL, NULL));
		ok(mfpga_read(queues[i], buffer, 0, data + 500000, 300000));
		assert_true(!memcmp(data + 1 + i, data + 500000, 300000));
	}
	/* These reach past the registered bytes. */
	ok(mfpga_write(queues[0], buffer, 0, data, MIB));
	ok(mfpga_enqueue_write(queues[0], buffer, 0, data + 1, 10, NULL, NULL));
	mfpga_memory_free(memory);
	assert_holds(queues[0], buffer, 0, data + 1, 10);
}

/* Each step reads into the memory that the next writes from. */
static void relay_through(uint32_t *word)
{
	struct mfpga_buffer *a = new_buffer(4), *b = new_buffer(4);
	struct mfpga_kernel *twice = new_vadd(a, a, b, 1);

	word[0] = 1;
	for (int i = 0; i < 10; i++) {
		ok(mfpga_enqueue_write(queues[0], a, 0, word, 4, NULL, NULL));
		ok(mfpga_enqueue_launch(queues[0], twice, NULL, NULL));
		ok(mfpga_enqueue_read(queues[0], b, 0, word, 4, NULL, NULL));
		ok(mfpga_enqueue_launch(queues[0], twice, NULL, NULL));
	}
	ok(mfpga_queue_finish(queues[0]));
	assert_int_equal(word[0], 1024);
}

static void order_holds_through_host_memory(void **state)
{
	static uint32_t plain, registered;
	struct mfpga_memory *memory;

	ok(mfpga_memory_register(context, &registered, 4, 0, &memory));
	relay_through(&plain);
	relay_through(&registered);
}

static void more_commands_than_any_ring_holds(void **state)
{
	const size_t count = 3000, size = 3000;
	char *data = random_bytes(2, count * size), *back = calloc(count, size);
	struct mfpga_buffer *buffers[] = { new_buffer(count * size), new_buffer(count * size) };

	/* Runs of one buffer are merged into a job, and each change of buffer starts one. */
	for (size_t run = 1; run <= 1000; run *= 1000) {
		memset(back, 0, count * size);
		for (size_t i = 0; i < count; i++)
			ok(mfpga_enqueue_write(queues[1], buffers[i / run % 2], i * size,
					       data + i * size, size, NULL, NULL));
		for (size_t i = 0; i < count; i++)
			ok(mfpga_enqueue_read(queues[1], buffers[i / run % 2], i * size,
					      back + i * size, size, NULL, NULL));
		ok(mfpga_queue_finish(queues[1]));
		assert_true(!memcmp(data, back, count * size));
		data[0]++;
	}
}

static void launches_keep_the_arguments_they_were_given(void **state)
{
	struct mfpga_buffer *out = new_buffer(100 * sizeof(uint32_t));
	struct mfpga_kernel *kernel = new_delay("delay", 0, 0, out);
	uint32_t expected[100];

	for (size_t i = 0; i < 100; i++) {
		expected[i] = 3 * i + 1;
		ok(mfpga_kernel_set_value_at(kernel, 1, &expected[i], 4));
		ok(mfpga_kernel_set_buffer_at(kernel, 2, out, 4 * i, 4));
		ok(mfpga_enqueue_launch(queues[0], kernel, NULL, NULL));
	}
	assert_holds(queues[0], out, 0, expected, sizeof(expected));
}

static void an_out_of_order_queue_lets_commands_past(void **state)
{
	struct mfpga_queue *queue = new_queue(0, MFPGA_QUEUE_OUT_OF_ORDER);
	struct mfpga_buffer *slow = new_buffer(4), *quick = new_buffer(4);
	struct mfpga_event *endless, *behind, *written, *read;
	uint32_t unread = 0, word = 5, back = 0;

	ok(mfpga_enqueue_launch(queue, new_delay("delay", FOREVER_US, 0, slow), NULL, &endless));
	ok(mfpga_enqueue_read(queue, slow, 0, &unread, 4, AFTER(endless), &behind));
	ok(mfpga_enqueue_write(queue, quick, 0, &word, 4, NULL, &written));
	ok(mfpga_enqueue_read(queue, quick, 0, &back, 4, AFTER(written), &read));
	ok(mfpga_event_wait(read, MFPGA_FOREVER));
	assert_int_equal(back, 5);
	assert_int_equal(mfpga_event_wait(behind, 0), -EINPROGRESS);
}

static void a_command_may_wait_for_many(void **state)
{
	struct mfpga_queue *queue = new_queue(0, MFPGA_QUEUE_OUT_OF_ORDER);
	struct mfpga_event *events[601] = {}, *read;
	struct mfpga_buffer *buffer = new_buffer(600);
	char *data = random_bytes(3, 600), back[600];

	for (int i = 0; i < 600; i++)
		ok(mfpga_enqueue_write(queue, buffer, i, data + i, 1, NULL, &events[i]));
	ok(mfpga_enqueue_read(queues[0], buffer, 0, back, 600, events, &read));
	ok(mfpga_event_wait(read, MFPGA_FOREVER));
	assert_memory_equal(back, data, 600);
}

static void empty_commands_succeed(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(4);

	ok(mfpga_enqueue_write(queues[0], buffer, 4, NULL, 0, NULL, NULL));
	ok(mfpga_enqueue_fill(queues[0], buffer, 4, 0, "x", 1, NULL, NULL));
	ok(mfpga_enqueue_copy(queues[0], buffer, 0, buffer, 0, 0, NULL, NULL));
	ok(mfpga_read(queues[0], buffer, 0, NULL, 0));
	assert_int_equal(read_word(queues[0], buffer, 0), 0);
}

/* Two threads share each queue. cmocka's checks work only in the main thread. */
static void *double_and_check(void *arg)
{
	uint64_t seed = *(uint64_t *)arg;
	struct mfpga_queue *queue = queues[seed % 3];
	const size_t size = 200000;
	uint32_t *data = malloc(size), *back = malloc(size);
	struct mfpga_buffer *buffer;
	struct mfpga_kernel *kernel;

	must(!mfpga_buffer_create(context, size, &buffer));
	must(!mfpga_kernel_create(context, "vadd", &kernel));
	for (int arg_index = 0; arg_index < 3; arg_index++)
		must(!mfpga_kernel_set_buffer_at(kernel, arg_index, buffer, 0, MFPGA_TO_END));

	for (int round = 0; round < 20; round++) {
		uint32_t count = 1 + random_below(&seed, size / 4 >> round % 8);

		random_fill(&seed, data, count * sizeof(*data));
		must(!mfpga_kernel_set_value(kernel, "n", &count, sizeof(count)));
		must(!mfpga_enqueue_write(queue, buffer, 0, data, count * sizeof(*data), NULL,
					  NULL));
		must(!mfpga_enqueue_launch(queue, kernel, NULL, NULL));
		must(!mfpga_read(queue, buffer, 0, back, count * sizeof(*data)));
		while (count--)
			*(uint64_t *)arg += (back[count] != 2 * data[count]) * 100UL;
	}
	free(data);
	free(back);
	return NULL;
}

static void threads_share_a_context_and_its_queues(void **state)
{
	pthread_t threads[6];
	uint64_t tallies[6];

	for (int i = 0; i < 6; i++) {
		tallies[i] = i;
		assert_int_equal(pthread_create(&threads[i], NULL, double_and_check, &tallies[i]),
				 0);
	}
	for (int i = 0; i < 6; i++) {
		pthread_join(threads[i], NULL);
		assert_int_equal(tallies[i], i);
	}
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(plain_memory_needs_no_memlock),
		TEST(registered_memory_is_used_in_place),
		TEST(order_holds_through_host_memory),
		TEST(more_commands_than_any_ring_holds),
		TEST(launches_keep_the_arguments_they_were_given),
		TEST(an_out_of_order_queue_lets_commands_past),
		TEST(a_command_may_wait_for_many),
		TEST(empty_commands_succeed),
		TEST(threads_share_a_context_and_its_queues),
	};

	return RUN_TESTS(tests);
}
