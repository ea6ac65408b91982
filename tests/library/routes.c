// SPDX-License-Identifier: MIT
/* The route that each copy takes, by the boards' counters, and how it fails. */
#include <stdio.h>
#include <sys/wait.h>

#include "sharing.h"

struct traffic {
	uint64_t host, peer;
};

static struct traffic traffic_so_far(void)
{
	struct traffic sum = {};

	for (int i = 0; i < BOARDS; i++) {
		struct lab_counters counters = lab_counters(i);

		sum.host += counters.h2c_bytes + counters.c2h_bytes;
		sum.peer += counters.peer_bytes;
	}
	return sum;
}

static void assert_took_route(const struct pair *pair, const struct traffic *before, uint64_t size)
{
	struct traffic now = traffic_so_far();

	assert_int_equal(now.host - before->host,
			 route_of(pair) == MFPGA_ROUTE_HOST ? 2 * size : 0);
	assert_int_equal(now.peer - before->peer, route_of(pair) == MFPGA_ROUTE_PEER ? size : 0);
}

static struct mfpga_buffer *buffer_on(unsigned int board, const void *data, size_t size)
{
	struct mfpga_buffer *buffer = new_buffer(size);

	ok(mfpga_write(queues[board], buffer, 0, data, size));
	return buffer;
}

static bool kernel_has_p2pdma(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool found = false;
	char line[256];

	must(symbols);
	while (!found && fgets(line, sizeof(line), symbols))
		found = strstr(line, " pci_p2pdma_distance_many\n");
	fclose(symbols);
	return found;
}

static void assert_route(unsigned int from, unsigned int to, int route, const char *words)
{
	const char *reason = "";

	assert_int_equal(mfpga_board_route(mfpga_context_board(context, from),
					   mfpga_context_board(context, to), &reason),
			 route);
	if (!strstr(reason, words))
		fail_msg("'%s' lacks '%s'", reason, words);
}

static void the_query_gives_route_and_reason(void **state)
{
	bool has_switch = strcmp(lab_slot(0), "0000:01:00.0") != 0;
	const char *obstacle = !kernel_has_p2pdma() ? "CONFIG_PCI_P2PDMA" :
			       !has_switch	    ? "bridges" :
						      NULL;
	int across = obstacle ? MFPGA_ROUTE_HOST : MFPGA_ROUTE_PEER;

	assert_route(SMALL_BAR, SMALL_BAR, MFPGA_ROUTE_ON_BOARD, "has an engine");
	assert_route(NO_BAR, NO_BAR, MFPGA_ROUTE_HOST, "has no engine");
	assert_route(NO_BAR, OTHER_NO_BAR, MFPGA_ROUTE_HOST, "neither board has a memory BAR");
	assert_route(SMALL_BAR, NO_BAR, across, obstacle ?: "destination reads");
	assert_route(NO_BAR, SMALL_BAR, across, obstacle ?: "source writes");
}

static FILE *start_topo(const char *option, pid_t *child)
{
	int ends[2];

	must(!pipe(ends));
	*child = fork();
	if (!*child)
		_exit(dup2(ends[1], STDOUT_FILENO) < 0 ||
		      execlp("mfpga", "mfpga", "topo", option, NULL));
	close(ends[1]);
	return fdopen(ends[0], "r");
}

static void check_topo(const char *option)
{
	static const char *const names[] = { "on-board", "peer-to-peer", "staged" };
	char line[256], start[80];
	pid_t child;
	FILE *out = start_topo(option, &child);
	int status;

	for (unsigned int i = 0; i < BOARDS * BOARDS; i++) {
		const struct pair pair = { i / BOARDS, i % BOARDS };
		int length = snprintf(start, sizeof(start), "%s -> ", lab_slot(pair.from));

		length += snprintf(start + length, sizeof(start) - length, "%s  %s ",
				   lab_slot(pair.to), names[route_of(&pair)]);
		must(fgets(line, sizeof(line), out));
		assert_memory_equal(line, start, length);
		assert_int_equal(!strstr(line, " MB/s "), !option);
	}
	assert_true(waitpid(child, &status, 0) == child && !status);
	fclose(out);
}

static void topo_shows_the_routes_and_claims_only_to_measure(void **state)
{
	struct mfpga_context *exclusive;

	check_topo("--measure");
	ok(mfpga_context_create(NULL, MFPGA_CONTEXT_EXCLUSIVE, &exclusive));
	check_topo(NULL);
	mfpga_context_free(exclusive);
}

/* The first round clears the windows, with zeros from the host. Each has buffers of its own. */
static void copy_by_each_route(size_t size)
{
	char *data = random_bytes(size, size + 1);

	for (const struct pair *pair = pairs; pair < pairs + PAIRS; pair++) {
		for (int round = 0; round < 2; round++) {
			struct mfpga_buffer *from = buffer_on(pair->from, data + round, size);
			struct mfpga_buffer *to = buffer_on(pair->to, data, size);
			struct traffic before = traffic_so_far();

			ok(mfpga_enqueue_copy(queues[pair->to], to, 3, from, 5, size - 5, NULL,
					      NULL));
			ok(mfpga_queue_finish(queues[pair->to]));
			if (round)
				assert_took_route(pair, &before, size - 5);
			assert_holds(queues[pair->to], to, 3, data + round + 5, size - 5);
			assert_holds(queues[pair->to], to, 0, data, 3);
			assert_holds(queues[pair->to], to, size - 2, data + size - 2, 2);
			mfpga_buffer_free(from);
			mfpga_buffer_free(to);
		}
	}
	free(data);
}

static void small_copies_take_their_route(void **state)
{
	copy_by_each_route(4 * KIB);
}

static void copies_larger_than_the_bar_take_their_route(void **state)
{
	copy_by_each_route(PAST_THE_BAR);
}

static void a_launch_fetches_its_bytes_by_the_same_route(void **state)
{
	const size_t size = MIB;
	uint32_t *words = random_bytes(1, size);

	for (const struct pair *pair = pairs; pair->from != pair->to; pair++) {
		struct mfpga_buffer *input = new_buffer(size), *sum = new_buffer(4);
		struct mfpga_kernel *kernel = new_vadd(input, input, sum, 1);

		ok(mfpga_kernel_set_buffer(kernel, "b", input, size - 4, 4));
		for (int round = 0; round < 2; round++) {
			struct traffic before;

			words[0]++;
			ok(mfpga_write(queues[pair->from], input, 0, words, size));
			before = traffic_so_far();
			ok(mfpga_enqueue_launch(queues[pair->to], kernel, NULL, NULL));
			ok(mfpga_queue_finish(queues[pair->to]));
			if (round)
				assert_took_route(pair, &before, size);
			assert_int_equal(read_word(queues[pair->to], sum, 0),
					 (uint32_t)(words[0] + words[size / 4 - 1]));
		}
	}
}

static void buffers_that_do_not_fit_together_can_be_copied(void **state)
{
	struct mfpga_buffer *from = new_buffer(33 * MIB), *to = new_buffer(33 * MIB);
	char *data = random_bytes(2, MIB);

	ok(mfpga_write(queues[NO_BAR], from, 32 * MIB, data, MIB));
	copy_all(queues[NO_BAR], to, from);
	assert_holds(queues[NO_BAR], to, 32 * MIB, data, MIB);
}

static void more_copies_than_relays_run_at_once(void **state)
{
	struct mfpga_queue *queue = new_queue(OTHER_NO_BAR, MFPGA_QUEUE_OUT_OF_ORDER);
	char *data = random_bytes(3, 8 * MIB);
	struct mfpga_buffer *from = buffer_on(NO_BAR, data, 8 * MIB), *to = new_buffer(8 * MIB);

	for (uint64_t at = 0; at < 8 * MIB; at += MIB / 2)
		ok(mfpga_enqueue_copy(queue, to, at, from, at, MIB / 2, NULL, NULL));
	ok(mfpga_enqueue_copy(queue, to, 1, from, 0, 0, NULL, NULL));
	ok(mfpga_queue_finish(queue));
	assert_holds(queue, to, 0, data, 8 * MIB);
}

static void more_chunks_than_a_lane_holds_go_to_and_fro(void **state)
{
	char *data = random_bytes(7, PAST_THE_BAR);
	struct mfpga_buffer *there = new_buffer(PAST_THE_BAR);
	struct mfpga_buffer *here = buffer_on(NO_BAR, data, PAST_THE_BAR);
	const size_t turns = 5;

	close(export(there, SMALL_BAR));
	for (size_t i = 0; i < turns; i++) {
		ok(mfpga_enqueue_copy(queues[NO_BAR], there, 0, here, 1, MFPGA_TO_END, NULL, NULL));
		ok(mfpga_enqueue_copy(queues[NO_BAR], here, 0, there, 1, MFPGA_TO_END, NULL, NULL));
	}
	assert_holds(queues[NO_BAR], here, 0, data + 2 * turns, PAST_THE_BAR - 2 * turns);
}

static void a_failed_copy_loses_its_target_until_it_is_repeated(void **state)
{
	char *data = random_bytes(4, PAST_THE_BAR), byte;

	for (const struct pair *pair = pairs; pair < pairs + PAIRS; pair++) {
		struct mfpga_buffer *from = buffer_on(pair->from, data, PAST_THE_BAR);
		struct mfpga_buffer *to = new_buffer(PAST_THE_BAR);
		struct mfpga_queue *queue = queues[pair->to];
		bool pushed = pair->from == NO_BAR;

		close(export(to, pair->to));
		copy_all(queue, to, from);
		if (route_of(pair) == MFPGA_ROUTE_ON_BOARD)
			lab_set(pair->to, "copy-fault=card-error");
		else if (pushed)
			lab_set(pair->from, "c2h-fault=card-error");
		else
			lab_set(pair->to, "h2c-fault=card-error");
		/* The driver would try again if the engine had more than one job. */
		ok(mfpga_enqueue_copy(queue, to, 0, from, 0, 100, NULL, NULL));
		refused(EIO, lab_slot(pushed ? pair->from : pair->to), mfpga_queue_finish(queue));
		refused(ENODATA, "lost", mfpga_read(queue, to, 0, &byte, 1));

		copy_all(queue, to, from);
		assert_holds(queue, to, 0, data, PAST_THE_BAR);
		mfpga_buffer_free(from);
		mfpga_buffer_free(to);
	}
}

/* Leaves the boards with seconds of copying to do, and returns once that has begun. */
static void start_slow_copies(const struct pair *pair, struct mfpga_buffer *to,
			      struct mfpga_buffer *from)
{
	struct traffic before, now;

	copy_all(queues[pair->to], to, from);
	lab_set(pair->from, "pace=1024");
	lab_set(pair->to, "pace=1024");
	before = traffic_so_far();
	for (int i = 0; i < 30; i++)
		ok(mfpga_enqueue_copy(queues[pair->to], to, 0, from, 0, MFPGA_TO_END, NULL, NULL));
	do
		now = traffic_so_far();
	while (now.host == before.host && now.peer == before.peer);
}

static void reset_board(unsigned int board)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/reset", lab_slot(board));
	assert_true(lab_write_file(path, "1"));
}

static void interrupt_copy(const struct pair *pair, unsigned int victim, bool removed)
{
	unsigned int survivor = pair->from + pair->to - victim;
	char *data = random_bytes(5, PAST_THE_BAR), words[80], byte;
	struct mfpga_buffer *from = buffer_on(pair->from, data, PAST_THE_BAR);
	struct mfpga_buffer *kept = buffer_on(survivor, data, 4),
			    *lost = buffer_on(victim, data, 4);
	struct mfpga_buffer *to = new_buffer(PAST_THE_BAR);

	start_slow_copies(pair, to, from);
	become_root(true);
	(removed ? lab_unbind : reset_board)(victim);
	lab_set(pair->from, "pace=0");
	lab_set(pair->to, "pace=0");
	assert_true(!removed || lab_bind(victim));
	become_root(false);

	snprintf(words, sizeof(words), "%s%s: the board was %s", lab_slot(victim),
		 victim == pair->to ? " failed" : "", removed ? "removed" : "reset");
	refused((removed ? ENODEV : ECONNRESET), words, mfpga_queue_finish(queues[pair->to]));
	assert_holds(queues[survivor], kept, 0, data, 4);
	ok(mfpga_write(queues[survivor], kept, 0, "word", 4));
	if (!removed) {
		refused(ENODATA, "lost", mfpga_read(queues[victim], lost, 0, &byte, 1));
		ok(mfpga_write(queues[pair->from], from, 0, data, PAST_THE_BAR));
		copy_all(queues[pair->to], to, from);
		assert_holds(queues[pair->to], to, 0, data, PAST_THE_BAR);
	}
	free(data);
}

static void interrupt_each_end(bool removed)
{
	for (const struct pair *pair = pairs; pair->from != pair->to; pair++) {
		for (int end = 0; end < 2; end++) {
			interrupt_copy(pair, end ? pair->to : pair->from, removed);
			tear_down(NULL);
			set_up(NULL);
		}
	}
}

static void a_reset_fails_the_copy_and_the_board_returns(void **state)
{
	interrupt_each_end(false);
}

static void a_removal_fails_the_copy_and_the_other_board_carries_on(void **state)
{
	interrupt_each_end(true);
}

static void remove_board(unsigned int board)
{
	become_root(true);
	lab_unbind(board);
	assert_true(lab_bind(board));
	become_root(false);
}

static void a_refused_copy_does_not_leave_its_target_as_zeros(void **state)
{
	char *data = random_bytes(8, MIB), byte;
	struct mfpga_buffer *from = buffer_on(SMALL_BAR, data, MIB),
			    *to = buffer_on(NO_BAR, data, MIB);

	remove_board(SMALL_BAR);
	ok(mfpga_enqueue_copy(queues[OTHER_NO_BAR], to, 0, from, 0, MIB, NULL, NULL));
	refused(ENODEV, lab_slot(SMALL_BAR), mfpga_queue_finish(queues[OTHER_NO_BAR]));
	refused(ENODATA, "lost", mfpga_read(queues[NO_BAR], to, 0, &byte, 1));
	ok(mfpga_write(queues[NO_BAR], to, 0, data, MIB));
	assert_holds(queues[LARGE_BAR], to, 0, data, MIB);
}

static void an_overwrite_that_never_happens_restores_nothing(void **state)
{
	struct mfpga_buffer *buffer = buffer_on(NO_BAR, "word", 4);
	char found[4];

	ok(mfpga_write(queues[SMALL_BAR], new_buffer(4), 0, "lane", 4));
	lab_set(NO_BAR, "h2c-fault=card-error");
	refused(EIO, "error", mfpga_write(queues[NO_BAR], buffer, 0, "lost", 4));
	remove_board(SMALL_BAR);
	refused(ENODEV, "removed", mfpga_write(queues[SMALL_BAR], buffer, 0, "anew", 4));
	refused(ENODATA, "lost", mfpga_read(queues[NO_BAR], buffer, 0, found, 4));
}

/* The first copy has half of its source, and the second starts by clearing its target. */
static void a_copy_from_a_removed_board_leaves_a_shared_target_lost(void **state)
{
	char *data = random_bytes(9, MIB), byte;
	struct mfpga_buffer *from = buffer_on(LARGE_BAR, data, MIB),
			    *to = buffer_on(NO_BAR, data, MIB);

	close(export(to, NO_BAR));
	ok(mfpga_write(queues[SMALL_BAR], from, MIB / 2, data, MIB / 2));
	copy_all(queues[NO_BAR], to, from);
	remove_board(SMALL_BAR);
	for (int attempt = 0; attempt < 2; attempt++) {
		ok(mfpga_enqueue_copy(queues[NO_BAR], to, 0, from, 0, MIB, NULL, NULL));
		refused(ENODEV, lab_slot(SMALL_BAR), mfpga_queue_finish(queues[NO_BAR]));
		refused(ENODATA, "lost", mfpga_read(queues[NO_BAR], to, 0, &byte, 1));
	}
}

static void a_finished_read_keeps_its_bytes_when_the_board_goes(void **state)
{
	struct mfpga_buffer *buffer = buffer_on(NO_BAR, "word", 5);
	struct traffic before = traffic_so_far();
	char found[5] = "";
	int ret;

	ok(mfpga_enqueue_read(queues[NO_BAR], buffer, 0, found, 5, NULL, NULL));
	mfpga_queue_flush(queues[NO_BAR]);
	while (traffic_so_far().host == before.host)
		;
	remove_board(NO_BAR);
	ret = mfpga_queue_finish(queues[NO_BAR]);
	assert_true(ret == -ENODEV || (!ret && !strcmp(found, "word")));
}

static void a_failed_fetch_loses_nothing(void **state)
{
	uint32_t *words = random_bytes(6, 4 * KIB);
	struct mfpga_buffer *input = buffer_on(SMALL_BAR, words, 4 * KIB), *sum = new_buffer(4);
	struct mfpga_kernel *kernel = new_vadd(input, input, sum, 1);

	/* The fault is to meet the fetch, not the clearing of the buffer. */
	ok(mfpga_write(queues[NO_BAR], input, 8, words + 2, 4));
	ok(mfpga_write(queues[SMALL_BAR], input, 8, words + 2, 4));
	lab_set(NO_BAR, "h2c-fault=card-error");
	ok(mfpga_enqueue_launch(queues[NO_BAR], kernel, NULL, NULL));
	refused(EIO, "a launch of vadd", mfpga_queue_finish(queues[NO_BAR]));

	ok(mfpga_enqueue_launch(queues[NO_BAR], kernel, NULL, NULL));
	assert_int_equal(read_word(queues[NO_BAR], sum, 0), (uint32_t)(2 * words[0]));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(the_query_gives_route_and_reason),
		TEST(topo_shows_the_routes_and_claims_only_to_measure),
		TEST(small_copies_take_their_route),
		TEST(copies_larger_than_the_bar_take_their_route),
		TEST(a_launch_fetches_its_bytes_by_the_same_route),
		TEST(buffers_that_do_not_fit_together_can_be_copied),
		TEST(more_copies_than_relays_run_at_once),
		TEST(more_chunks_than_a_lane_holds_go_to_and_fro),
		TEST(a_failed_copy_loses_its_target_until_it_is_repeated),
		TEST(a_failed_fetch_loses_nothing),
		TEST(a_refused_copy_does_not_leave_its_target_as_zeros),
		TEST(a_copy_from_a_removed_board_leaves_a_shared_target_lost),
		TEST(an_overwrite_that_never_happens_restores_nothing),
		TEST(a_finished_read_keeps_its_bytes_when_the_board_goes),
		TEST(a_reset_fails_the_copy_and_the_board_returns),
		TEST(a_removal_fails_the_copy_and_the_other_board_carries_on),
	};

	return RUN_TESTS(tests);
}
