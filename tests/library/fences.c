// SPDX-License-Identifier: MIT
/* Fenced queues: chains that the driver runs alone, sync files and implicit fences. */
#include <linux/sync_file.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "sharing.h"

#define PATTERN 0x01010101
#define VALUE 21

struct chain {
	const struct pair *pair;
	size_t size;
	/* The second launch fetches the bytes itself, with no copy before it. */
	bool fetches;
	int out, socket;
};

/* Returns 1 if it has signalled, 0 if not, or its negative errno. */
static int status_of(int sync_file)
{
	struct sync_file_info info = {};

	must(!ioctl(sync_file, SYNC_IOC_FILE_INFO, &info));
	return info.status;
}

static int await(int sync_file)
{
	must(poll(&(struct pollfd){ sync_file, POLLIN }, 1, -1) == 1);
	return status_of(sync_file);
}

static int sync_file_of(struct mfpga_event *event)
{
	int fd = mfpga_event_export(event);

	ok(fd < 0);
	return fd;
}

/* Keeps the board's delay kernel from all others, until open_gate(). */
static void close_gate(unsigned int board)
{
	uint64_t launches = lab_counters(board).launches;

	ok(mfpga_enqueue_launch(queues[board], new_delay("delay", FOREVER_US, 0, new_buffer(4)),
				NULL, NULL));
	mfpga_queue_flush(queues[board]);
	while (lab_counters(board).launches == launches)
		;
}

static void open_gate(unsigned int board)
{
	mfpga_queue_cancel(queues[board]);
	assert_int_equal(mfpga_queue_finish(queues[board]), -ECANCELED);
}

/* Launches on one board, copies to the other, and launches there. Returns the last event. */
static struct mfpga_event *enqueue_chain(const struct chain *chain, struct mfpga_queue *first,
					 uint32_t microseconds)
{
	struct mfpga_queue *second = new_queue(chain->pair->to, MFPGA_QUEUE_FENCED);
	struct mfpga_buffer *x = new_buffer(chain->size);
	struct mfpga_buffer *y = chain->fetches ? x : new_buffer(chain->size);
	struct mfpga_event *event;

	ok(mfpga_enqueue_fill(first, x, 0, MFPGA_TO_END, &(uint32_t){ PATTERN }, 4, NULL, NULL));
	ok(mfpga_enqueue_launch(first, new_delay("delay", microseconds, VALUE, x), NULL, &event));
	if (!chain->fetches)
		ok(mfpga_enqueue_copy(second, y, 0, x, 0, MFPGA_TO_END, AFTER(event), &event));
	ok(mfpga_enqueue_launch(second, new_vadd(y, y, import(chain->out), chain->size / 4),
				AFTER(event), &event));
	return event;
}

static void submit_and_stop(void *arg)
{
	const struct chain *chain = arg;
	struct mfpga_queue *first = new_queue(chain->pair->from, MFPGA_QUEUE_FENCED);

	send_fd(chain->socket, sync_file_of(enqueue_chain(chain, first, 0)));
	raise(SIGSTOP);
}

static void run_while_stopped(struct chain chain, unsigned int home)
{
	struct mfpga_buffer *out = new_buffer(chain.size);
	uint32_t *expected = malloc(chain.size);
	int sockets[2], status, sync_file;
	pid_t child;

	must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	chain.out = export(out, home);
	chain.socket = sockets[0];
	close_gate(chain.pair->from);
	child = start_process(submit_and_stop, &chain);
	assert_true(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	sync_file = receive_fd(sockets[1]);
	assert_int_equal(status_of(sync_file), 0);

	open_gate(chain.pair->from);
	assert_int_equal(await(sync_file), 1);
	memset(expected, 2, chain.size);
	expected[0] = 2 * VALUE;
	assert_holds(queues[0], out, 0, expected, chain.size);

	must(!kill(child, SIGCONT) && waitpid(child, &status, 0) == child);
	assert_int_equal(status, 0);
	must(!close(sync_file) && !close(chain.out) && !close(sockets[0]) && !close(sockets[1]));
	mfpga_buffer_free(out);
	free(expected);
}

static void a_chain_runs_while_its_process_is_stopped(void **state)
{
	for (const struct pair *pair = pairs; pair < pairs + PAIRS; pair++) {
		run_while_stopped((struct chain){ pair, 4 * KIB }, pair->to);
		run_while_stopped((struct chain){ pair, PAST_THE_BAR }, pair->to);
	}
}

static void so_does_one_that_fetches_and_writes_back(void **state)
{
	for (const struct pair *pair = pairs; pair < pairs + PAIRS; pair++)
		run_while_stopped((struct chain){ pair, MIB, .fetches = true }, OTHER_NO_BAR);
}

static void a_failure_fails_the_rest_of_the_chain(void **state)
{
	for (const struct pair *pair = pairs; pair < pairs + PAIRS; pair++) {
		struct mfpga_buffer *out = new_buffer(MIB);
		struct chain chain = { pair, MIB, .out = export(out, pair->to) };
		struct mfpga_queue *first;
		struct mfpga_event *last;
		uint32_t word;
		int sync_file;

		ok(mfpga_queue_create(context, pair->from, MFPGA_QUEUE_FENCED, 10, &first));
		close_gate(pair->from);
		last = enqueue_chain(&chain, first, FOREVER_US);
		sync_file = sync_file_of(last);
		open_gate(pair->from);

		assert_int_equal(await(sync_file), -ECANCELED);
		refused(ECANCELED, "a launch of vadd", mfpga_event_wait(last, MFPGA_FOREVER));
		refused(ETIMEDOUT, "a launch of delay", mfpga_queue_finish(first));
		refused(ENODATA, "lost", mfpga_read(queues[0], out, 0, &word, 4));

		ok(mfpga_enqueue_wait(queues[1], sync_file, NULL, NULL));
		refused(ECANCELED, "a wait", mfpga_queue_finish(queues[1]));
		must(!close(sync_file) && !close(chain.out));
	}
}

static void a_queue_waits_for_a_sync_file(void **state)
{
	struct mfpga_queue *fenced = new_queue(0, MFPGA_QUEUE_FENCED);
	struct mfpga_event *launched, *waited, *filled;
	int sync_file;

	close_gate(0);
	ok(mfpga_enqueue_launch(fenced, new_delay("delay", 0, 0, new_buffer(4)), NULL, &launched));
	sync_file = sync_file_of(launched);
	ok(mfpga_enqueue_wait(queues[2], sync_file, NULL, &waited));
	close(sync_file);
	ok(mfpga_enqueue_fill(queues[2], new_buffer(4), 0, 4, "x", 1, NULL, &filled));
	assert_int_equal(mfpga_event_wait(filled, 20 * NS_PER_MS), -EINPROGRESS);
	assert_int_equal(mfpga_event_wait(waited, 0), -EINPROGRESS);
	open_gate(0);
	ok(mfpga_event_wait(filled, MFPGA_FOREVER));

	sync_file = sync_file_of(filled);
	assert_int_equal(status_of(sync_file), 1);
	close(sync_file);
}

static void others_wait_for_a_shared_buffers_fences(void **state)
{
	for (unsigned int home = 0; home <= NO_BAR; home += NO_BAR) {
		struct mfpga_queue *fenced = new_queue(0, MFPGA_QUEUE_FENCED);
		struct mfpga_buffer *out = new_buffer(4);
		struct pollfd readable = { export(out, home), POLLIN };
		struct mfpga_event *read;
		uint32_t word = 0;

		close_gate(0);
		ok(mfpga_enqueue_launch(fenced, new_delay("delay", 0, VALUE, out), NULL, NULL));
		mfpga_queue_flush(fenced);
		assert_int_equal(poll(&readable, 1, 0), 0);
		ok(mfpga_enqueue_read(queues[1], out, 0, &word, 4, NULL, &read));
		assert_int_equal(mfpga_event_wait(read, 20 * NS_PER_MS), -EINPROGRESS);

		open_gate(0);
		ok(mfpga_queue_finish(queues[1]));
		assert_int_equal(word, VALUE);
		assert_int_equal(poll(&readable, 1, -1), 1);
		close(readable.fd);
	}
}

static void bad_requests(void **state)
{
	struct mfpga_queue *fenced = new_queue(0, MFPGA_QUEUE_FENCED), *other;
	struct mfpga_event *gate = new_host_event(), *event;
	struct mfpga_buffer *buffer = new_buffer(4);

	refused(EINVAL, "10000 ms",
		mfpga_queue_create(context, 0, MFPGA_QUEUE_FENCED, 10001, &other));
	refused(EBADF, "not a sync file", mfpga_enqueue_wait(fenced, STDOUT_FILENO, NULL, NULL));
	refused(EINVAL, "fenced queue", mfpga_event_export(gate));
	ok(mfpga_enqueue_fill(queues[0], buffer, 0, 4, "x", 1, AFTER(gate), &event));
	refused(EINVAL, "fenced queue", mfpga_event_export(event));
	ok(mfpga_enqueue_fill(fenced, buffer, 0, 4, "x", 1, AFTER(event), &event));
	refused(EAGAIN, "no fence yet", mfpga_event_export(event));
	ok(mfpga_event_signal(gate, -EIO));
	refused(ECANCELED, "a fill", mfpga_event_export(event));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(a_chain_runs_while_its_process_is_stopped),
		TEST(so_does_one_that_fetches_and_writes_back),
		TEST(a_failure_fails_the_rest_of_the_chain),
		TEST(a_queue_waits_for_a_sync_file),
		TEST(others_wait_for_a_shared_buffers_fences),
		TEST(bad_requests),
	};

	return RUN_TESTS(tests);
}
