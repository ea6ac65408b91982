// SPDX-License-Identifier: MIT
/* Events: those of the host, waits, callbacks and timestamps. */
#include <pthread.h>
#include <semaphore.h>

#include "fixture.h"

static void a_host_event_holds_commands_back(void **state)
{
	struct mfpga_event *gate = new_host_event(), *written;
	struct mfpga_buffer *buffer = new_buffer(4);
	uint32_t word = 1;

	ok(mfpga_enqueue_write(queues[0], buffer, 0, &word, 4, AFTER(gate), &written));
	refused(EINPROGRESS, "not ended", mfpga_event_wait(written, 20 * NS_PER_MS));
	word = 2;
	ok(mfpga_event_signal(gate, 0));
	refused(EINVAL, "ended already", mfpga_event_signal(gate, 0));
	refused(EINVAL, "a command's", mfpga_event_signal(written, 0));
	assert_int_equal(read_word(queues[0], buffer, 0), 2);
}

static void *signal_later(void *event)
{
	usleep(30000);
	mfpga_event_signal(event, 0);
	return NULL;
}

static void another_thread_can_release_a_waiter(void **state)
{
	struct mfpga_event *gate = new_host_event();
	struct mfpga_buffer *out = new_buffer(4);
	pthread_t thread;

	ok(mfpga_enqueue_launch(queues[0], new_delay("delay", 5000, 9, out), AFTER(gate), NULL));
	pthread_create(&thread, NULL, signal_later, gate);
	ok(mfpga_queue_finish(queues[0]));
	pthread_join(thread, NULL);
	assert_int_equal(read_word(queues[0], out, 0), 9);
}

static void a_failed_or_abandoned_host_event_cancels_its_waiters(void **state)
{
	struct mfpga_event *failed = new_host_event(), *abandoned = new_host_event();
	struct mfpga_buffer *buffer = new_buffer(4);

	ok(mfpga_write(queues[0], buffer, 0, "kept", 4));
	ok(mfpga_enqueue_fill(queues[0], buffer, 0, 4, "x", 1, AFTER(failed), NULL));
	ok(mfpga_enqueue_fill(queues[1], buffer, 0, 4, "y", 1, AFTER(abandoned), NULL));
	ok(mfpga_event_signal(failed, -EPROTO));
	mfpga_event_free(abandoned);
	refused(EPROTO, "Protocol error", mfpga_event_wait(failed, 0));
	refused(ECANCELED, "a fill on board 0000:01:00.0", mfpga_queue_finish(queues[0]));
	refused(ECANCELED, "a fill on board 0000:02:00.0", mfpga_queue_finish(queues[1]));
	assert_holds(queues[0], buffer, 0, "kept", 4);
}

struct call {
	sem_t done;
	int error;
	int count;
};

static void record(struct mfpga_event *event, int error, void *data)
{
	struct call *call = data;

	call->error = error;
	call->count++;
	sem_post(&call->done);
}

static void callbacks_run_with_nobody_in_the_library(void **state)
{
	const size_t size = 2 * MIB;
	struct mfpga_buffer *buffer = new_buffer(size);
	struct mfpga_kernel *twice = new_vadd(buffer, buffer, buffer, 1);
	uint32_t *data = calloc(1, size), word = 0;
	struct mfpga_event *event;
	struct call call = {};

	/* A thread's transfer, two boards and a staged read all need the library on the way. */
	sem_init(&call.done, 0, 0);
	data[0] = 5;
	ok(mfpga_enqueue_write(queues[0], buffer, 0, data, size, NULL, NULL));
	ok(mfpga_enqueue_launch(queues[0], twice, NULL, &event));
	ok(mfpga_enqueue_launch(queues[2], twice, AFTER(event), NULL));
	ok(mfpga_enqueue_read(queues[2], buffer, 0, &word, 4, NULL, &event));
	ok(mfpga_event_on_end(event, record, &call));
	sem_wait(&call.done);
	assert_int_equal(word, 20);
	assert_int_equal(call.error, 0);

	ok(mfpga_event_on_end(event, record, &call));
	mfpga_event_free(event);
	sem_wait(&call.done);
	assert_int_equal(call.count, 2);
}

struct countdown {
	struct mfpga_kernel *kernel;
	struct call call;
	int left;
};

static void launch_again(struct mfpga_event *event, int error, void *data)
{
	struct countdown *countdown = data;

	mfpga_event_free(event);
	if (error || !countdown->left--)
		record(NULL, error, &countdown->call);
	else
		must(!mfpga_enqueue_launch(queues[1], countdown->kernel, NULL, &event) &&
		     !mfpga_event_on_end(event, launch_again, countdown));
}

static void a_callback_may_queue_more(void **state)
{
	struct mfpga_buffer *word = new_buffer(4);
	struct countdown countdown = { new_vadd(word, word, word, 1), .left = 10 };

	sem_init(&countdown.call.done, 0, 0);
	ok(mfpga_write(queues[1], word, 0, "\1", 1));
	launch_again(NULL, 0, &countdown);
	sem_wait(&countdown.call.done);
	assert_int_equal(read_word(queues[1], word, 0), 1024);
}

static void freeing_the_context_cancels_and_calls_back(void **state)
{
	struct mfpga_buffer *out = new_buffer(4);
	struct mfpga_event *running, *held;
	struct call call = {};

	sem_init(&call.done, 0, 0);
	ok(mfpga_enqueue_launch(queues[0], new_delay("delay", FOREVER_US, 0, out), NULL, &running));
	ok(mfpga_enqueue_fill(queues[1], out, 0, 4, "x", 1, AFTER(new_host_event()), &held));
	ok(mfpga_event_on_end(running, record, &call));
	ok(mfpga_event_on_end(held, record, &call));
	mfpga_context_free(context);
	context = NULL;
	assert_int_equal(call.count, 2);
	assert_int_equal(call.error, -ECANCELED);
}

static void an_event_does_not_wait_for_the_launch_after_it(void **state)
{
	struct mfpga_buffer *out = new_buffer(4);
	struct mfpga_event *first;

	ok(mfpga_enqueue_launch(queues[0], new_delay("delay", 0, 0, out), NULL, &first));
	ok(mfpga_enqueue_launch(queues[0], new_delay("delay", FOREVER_US, 0, out), NULL, NULL));
	ok(mfpga_event_wait(first, MFPGA_FOREVER));
}

static void timestamps_follow_the_commands(void **state)
{
	struct mfpga_queue *queue = new_queue(0, MFPGA_QUEUE_PROFILE);
	struct mfpga_buffer *buffer = new_buffer(MIB);
	uint64_t start = now_ns(), previous = start;
	char *data = calloc(1, MIB);
	struct mfpga_event *events[3];

	ok(mfpga_enqueue_write(queue, buffer, 0, data, 4, NULL, &events[0]));
	ok(mfpga_enqueue_launch(queue, new_delay("delay", 20000, 0, buffer), NULL, &events[1]));
	assert_int_equal(mfpga_event_time(events[1], MFPGA_TIME_ENDED), 0);
	ok(mfpga_enqueue_read(queue, buffer, 0, data, MIB, NULL, &events[2]));
	mfpga_queue_free(queue);

	for (int i = 0; i < 3; i++) {
		uint64_t started = mfpga_event_time(events[i], MFPGA_TIME_STARTED);
		uint64_t ended = mfpga_event_time(events[i], MFPGA_TIME_ENDED);

		assert_in_range(mfpga_event_time(events[i], MFPGA_TIME_QUEUED), start, started);
		assert_in_range(started, previous, ended - (i == 1 ? 19 * NS_PER_MS : 0));
		previous = ended;
	}
	assert_in_range(previous, start, now_ns());
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(a_host_event_holds_commands_back),
		TEST(another_thread_can_release_a_waiter),
		TEST(a_failed_or_abandoned_host_event_cancels_its_waiters),
		TEST(callbacks_run_with_nobody_in_the_library),
		TEST(a_callback_may_queue_more),
		TEST(freeing_the_context_cancels_and_calls_back),
		TEST(an_event_does_not_wait_for_the_launch_after_it),
		TEST(timestamps_follow_the_commands),
	};

	return RUN_TESTS(tests);
}
