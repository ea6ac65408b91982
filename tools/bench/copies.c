// SPDX-License-Identifier: MIT
/*
 * Copies between boards by each route, beside AMD's driver reading from one board and
 * then writing to the other. The drivers take turns, and the median run counts.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define LARGE (64 * MIB)
#define SMALL (4 * KIB)
#define SMALL_COPIES 1024
#define RUNS 3

/* The boards that tools/bench/run provides. */
enum { WHOLE_BAR, SMALL_BAR, OTHER_SMALL_BAR, NO_BAR, OTHER_NO_BAR, BOARDS };

static const struct trial {
	const char *name;
	enum driver driver;
	unsigned int from, to;
	unsigned int size;
	/* Of the link for a large copy, and of AMD's rate for a small one; or 0. */
	double target;
	/* Each run has buffers that no copy has used. */
	bool fresh;
} trials[] = {
	{ "peer, from the aperture", MFPGA, WHOLE_BAR, SMALL_BAR, LARGE, 90 },
	{ "peer, from the aperture, fresh", MFPGA, WHOLE_BAR, SMALL_BAR, LARGE, 90, true },
	{ "peer, through windows", MFPGA, SMALL_BAR, OTHER_SMALL_BAR, LARGE, 90 },
	{ "peer, through windows, fresh", MFPGA, SMALL_BAR, OTHER_SMALL_BAR, LARGE, 90, true },
	/* One bank of 19 GB/s takes each byte twice, which allows 79% of the link. */
	{ "peer, only the source has windows", MFPGA, SMALL_BAR, NO_BAR, LARGE },
	{ "peer, only the target has windows", MFPGA, NO_BAR, SMALL_BAR, LARGE },
	{ "staged", MFPGA, NO_BAR, OTHER_NO_BAR, LARGE, 85 },
	{ "staged, fresh", MFPGA, NO_BAR, OTHER_NO_BAR, LARGE, 85, true },
	/* Registers cost more on some kinds of board, so AMD's driver is timed on each pair. */
	{ "AMD interrupt, the aperture's boards", AMD_IRQ, WHOLE_BAR, SMALL_BAR, LARGE },
	{ "AMD polled, the aperture's boards", AMD_POLLED, WHOLE_BAR, SMALL_BAR, LARGE },
	{ "AMD interrupt, the windows' boards", AMD_IRQ, SMALL_BAR, OTHER_SMALL_BAR, LARGE },
	{ "AMD polled, the windows' boards", AMD_POLLED, SMALL_BAR, OTHER_SMALL_BAR, LARGE },
	{ "AMD interrupt, the staged boards", AMD_IRQ, NO_BAR, OTHER_NO_BAR, LARGE },
	{ "AMD polled, the staged boards", AMD_POLLED, NO_BAR, OTHER_NO_BAR, LARGE },
	{ "peer, from the aperture", MFPGA, WHOLE_BAR, SMALL_BAR, SMALL, 4 },
	{ "outside the aperture", MFPGA, SMALL_BAR, OTHER_SMALL_BAR, SMALL, 4 },
	{ "staged", MFPGA, NO_BAR, OTHER_NO_BAR, SMALL, 4 },
	{ "AMD interrupt, the aperture's boards", AMD_IRQ, WHOLE_BAR, SMALL_BAR, SMALL },
	{ "AMD polled, the aperture's boards", AMD_POLLED, WHOLE_BAR, SMALL_BAR, SMALL },
	{ "AMD interrupt, the windows' boards", AMD_IRQ, SMALL_BAR, OTHER_SMALL_BAR, SMALL },
	{ "AMD polled, the windows' boards", AMD_POLLED, SMALL_BAR, OTHER_SMALL_BAR, SMALL },
	{ "AMD interrupt, the staged boards", AMD_IRQ, NO_BAR, OTHER_NO_BAR, SMALL },
	{ "AMD polled, the staged boards", AMD_POLLED, NO_BAR, OTHER_NO_BAR, SMALL },
};

/* Times are in microseconds for one copy. The rest are sums over the runs that count. */
static struct result {
	size_t runs;
	double times[MAX_ROUNDS * RUNS], p99s[MAX_ROUNDS * RUNS];
	double copies, busy_ns, reads, writes, interrupts, host_bytes;
	double calls_each;
} *results;

/* Counting system calls slows them, so it has a round of its own, without timing. */
static int call_counter = -1;

enum { SOURCE, TARGET };

static struct {
	uint64_t seed;
	char *data, *found, *bounce;
	struct mfpga_context *context;
	struct mfpga_queue *queues[BOARDS];
	struct mfpga_buffer *buffers[2];
	/* AMD's, for each board: to it and from it. */
	int nodes[BOARDS][2];
} user;

static void transfer(const struct trial *trial, int end, bool from_board, char *data)
{
	const unsigned int board = end == SOURCE ? trial->from : trial->to;
	struct mfpga_queue *queue = user.queues[board];

	if (trial->driver != MFPGA && from_board)
		must(pread(user.nodes[board][1], data, LARGE, 0) == LARGE);
	else if (trial->driver != MFPGA)
		must(pwrite(user.nodes[board][0], data, LARGE, 0) == LARGE);
	else if (from_board)
		ok(mfpga_read(queue, user.buffers[end], 0, data, LARGE));
	else
		ok(mfpga_write(queue, user.buffers[end], 0, data, LARGE));
}

static void copy(const struct trial *trial, size_t at)
{
	const ssize_t size = (ssize_t)trial->size;

	if (trial->driver == MFPGA) {
		ok(mfpga_enqueue_copy(user.queues[trial->to], user.buffers[TARGET], at,
				      user.buffers[SOURCE], at, size, NULL, NULL));
		ok(mfpga_queue_finish(user.queues[trial->to]));
	} else {
		must(pread(user.nodes[trial->from][1], user.bounce, size, (off_t)at) == size);
		must(pwrite(user.nodes[trial->to][0], user.bounce, size, (off_t)at) == size);
	}
}

/* Warms both ends' DDR, and makes each page of the source differ from the target's. */
static void prepare(const struct trial *trial, bool fresh)
{
	for (int end = SOURCE; fresh && trial->driver == MFPGA && end <= TARGET; end++) {
		mfpga_buffer_free(user.buffers[end]);
		ok(mfpga_buffer_create(user.context, LARGE, &user.buffers[end]));
	}
	if (fresh)
		transfer(trial, TARGET, false, user.data);
	for (size_t at = 0; at < LARGE; at += SMALL)
		random_fill(&user.seed, user.data + at, 8);
	transfer(trial, SOURCE, false, user.data);
}

static size_t copies_in_run(const struct trial *trial)
{
	return trial->size == SMALL ? SMALL_COPIES : 1;
}

/* Small copies jump about, and none touches another. */
static size_t offset_of(size_t index)
{
	return index * 389 % SMALL_COPIES * (LARGE / SMALL_COPIES);
}

static void set_pace(const struct trial *trial, const char *pace)
{
	lab_set(trial->from, pace);
	lab_set(trial->to, pace);
}

static void time_run(const struct trial *trial, struct result *result)
{
	const struct lab_counters before[] = { lab_counters(trial->from), lab_counters(trial->to) };
	const size_t count = copies_in_run(trial);
	int64_t idle = idle_ns(), start = now_ns(), last = start;
	struct lab_counters used[2];
	double samples[SMALL_COPIES];

	for (size_t i = 0; i < count; i++) {
		int64_t now;

		copy(trial, offset_of(i));
		now = now_ns();
		samples[i] = (double)(now - last) / 1e3;
		last = now;
	}
	idle = idle_ns() - idle;
	for (int end = SOURCE; end <= TARGET; end++) {
		used[end] =
			lab_counters_since(end == SOURCE ? trial->from : trial->to, &before[end]);
		if ((double)used[end].late_ns > MAX_LATENESS * (double)(last - start))
			return;
	}

	result->times[result->runs] = (double)(last - start) / 1e3 / (double)count;
	result->p99s[result->runs++] = percentile(samples, count, 0.99);
	result->copies += (double)count;
	result->busy_ns += (double)(last - start - idle);
	for (int end = SOURCE; end <= TARGET; end++) {
		result->reads += (double)used[end].reads;
		result->writes += (double)used[end].writes;
		result->interrupts += (double)used[end].interrupts;
		result->host_bytes += (double)(used[end].h2c_bytes + used[end].c2h_bytes);
	}
}

static void count_calls(const struct trial *trial, struct result *result)
{
	double before = calls_so_far(call_counter);

	for (size_t i = 0; i < copies_in_run(trial); i++)
		copy(trial, offset_of(i));
	/* Reading the counter is a call too. */
	result->calls_each =
		(calls_so_far(call_counter) - before - 1) / (double)copies_in_run(trial);
}

static void check_bytes(const struct trial *trial)
{
	transfer(trial, TARGET, true, user.found);
	for (size_t i = 0; i < copies_in_run(trial); i++)
		if (memcmp(user.found + offset_of(i), user.data + offset_of(i), trial->size) != 0)
			errx(1, "%s: a copy of %u bytes came out wrong", trial->name, trial->size);
}

static void measure(const struct trial *trial, struct result *result)
{
	/* This warms the code, and has the library make its windows or host buffers. */
	prepare(trial, true);
	copy(trial, 0);

	for (int run = 0; run < (call_counter < 0 ? RUNS : 1); run++) {
		prepare(trial, trial->fresh);
		set_pace(trial, trial->size == LARGE ? "pace=16" : "pace=0");
		if (call_counter < 0)
			time_run(trial, result);
		else
			count_calls(trial, result);
		set_pace(trial, "pace=0");
		check_bytes(trial);
	}
}

static void open_boards(enum driver driver)
{
	char path[32];

	if (driver == MFPGA)
		ok(mfpga_context_create(NULL, 0, &user.context));
	for (unsigned int i = 0; driver == MFPGA && i < BOARDS; i++)
		ok(mfpga_queue_create(user.context, i, 0, 0, &user.queues[i]));
	for (int i = 0; driver != MFPGA && i < 2 * BOARDS; i++) {
		snprintf(path, sizeof(path), "/dev/xdma%d_%s_0", i / 2, i % 2 ? "c2h" : "h2c");
		user.nodes[i / 2][i % 2] = open(path, (i % 2 ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
		must(user.nodes[i / 2][i % 2] >= 0);
	}
}

static void run_round(void *driver)
{
	user.seed = now_ns();
	user.data = random_bytes(user.seed, LARGE);
	user.found = malloc(LARGE);
	user.bounce = malloc(LARGE);
	must(user.found && user.bounce);
	open_boards(*(enum driver *)driver);
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		if (trials[i].driver == *(enum driver *)driver)
			measure(&trials[i], &results[i]);
}

static double time_of(size_t i)
{
	return percentile(results[i].times, results[i].runs, 0.5);
}

static void print_table(void)
{
	printf("\nFor each copy, over both boards. Those of 64 MiB are paced.\n");
	printf("%10s %-36s %10s %10s %10s %7s %7s %7s %7s %11s\n", "bytes", "route", "median us",
	       "p99 us", "CPU us", "reads", "writes", "irqs", "calls", "host bytes");
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		struct result *r = &results[i];

		if (!r->runs)
			continue;
		printf("%10u %-36s %10.1f %10.1f %10.1f %7.2f %7.2f %7.2f %7.2f %11.0f\n",
		       trials[i].size, trials[i].name, time_of(i),
		       percentile(r->p99s, r->runs, trials[i].size == LARGE ? 0.99 : 0.5),
		       MAX(r->busy_ns, 0) / 1e3 / r->copies, r->reads / r->copies,
		       r->writes / r->copies, r->interrupts / r->copies, r->calls_each,
		       r->host_bytes / r->copies);
	}
	putchar('\n');
}

/* Returns the time of AMD's faster mode on the same boards, or 0. */
static double best_of_amd(const struct trial *trial)
{
	double best = 0;

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		if (trials[i].driver != MFPGA && trials[i].size == trial->size &&
		    trials[i].from == trial->from && results[i].runs)
			best = best > 0 ? MIN(best, time_of(i)) : time_of(i);
	return best;
}

static void judge_large(size_t i, unsigned int rounds)
{
	const struct trial *trial = &trials[i];
	double peer = best_of_amd(trial), link_us = paced_link_ns(LARGE) / 1e3, share;
	char beside[64] = "AMD's driver was not timed";

	if (2 * results[i].runs <= (size_t)rounds * RUNS) {
		verdict(NOT_RUN, "paced 64 MiB, %s: the emulator fell behind", trial->name);
		return;
	}
	if (peer > 0)
		snprintf(beside, sizeof(beside), "AMD's read then write: %.1f%%",
			 100 * link_us / peer);
	share = 100 * link_us / time_of(i);
	verdict(met_if(share >= trial->target &&
		       (trial->to == OTHER_NO_BAR || results[i].host_bytes == 0)),
		"paced 64 MiB, %s: %.1f%% of the link, target %g%% (%.0f bytes to or from the host; %s)",
		trial->name, share, trial->target, results[i].host_bytes / results[i].copies,
		beside);
}

static void judge_small(size_t i)
{
	double peer = best_of_amd(&trials[i]);

	if (peer > 0)
		verdict(met_if(peer / time_of(i) >= trials[i].target),
			"blocking 4 KiB, %s: %.2fx, target %gx (%.1f us; AMD's read then write: %.1f us)",
			trials[i].name, peer / time_of(i), trials[i].target, time_of(i), peer);
	else
		verdict(NOT_RUN, "blocking 4 KiB, %s: needs PEER_KO", trials[i].name);
}

void bench_copies(void)
{
	const unsigned int rounds = rounds_wanted();

	results = shared_memory(ARRAY_SIZE(trials) * sizeof(*results));
	for (unsigned int round = 0; round <= rounds; round++) {
		fprintf(stderr, "copies: round %u of %u\n", round + 1, rounds + 1);
		if (round == rounds)
			call_counter = open_call_counter();
		run_with_each_driver(run_round);
	}
	close(call_counter);

	print_table();
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		if (trials[i].target > 0 && trials[i].size == LARGE)
			judge_large(i, rounds);
		else if (trials[i].target > 0)
			judge_small(i);
	}
}
