// SPDX-License-Identifier: MIT
/*
 * Transfers of every size, through each of our interfaces and each mode of AMD's
 * driver. The drivers take turns on the same board, and the median round counts.
 */
#include <string.h>
#include <unistd.h>

#include "modes.h"

#define HOST_AREA GIB
#define PASS_BYTES (256 * MIB)
#define MIN_TIME_NS (100 * NS_PER_MS)
#define MAX_SAMPLES 65536

static const size_t sizes[] = { 64,	 256,	   KIB,	     4 * KIB,	16 * KIB,
				40000,	 64 * KIB, 100000,   256 * KIB, MIB,
				3000000, 16 * MIB, 64 * MIB, 256 * MIB, GIB };

enum { BLOCKING, QUEUED, REGISTERED, IOCTL_BLOCKING, IOCTL_REGISTERED, FIRST_AMD };

static const struct contender {
	enum driver driver;
	const struct mode *mode;
} contenders[] = {
	[BLOCKING] = { MFPGA, &library_blocking },
	[QUEUED] = { MFPGA, &library_queued },
	[REGISTERED] = { MFPGA, &library_registered },
	[IOCTL_BLOCKING] = { MFPGA, &ioctl_blocking },
	[IOCTL_REGISTERED] = { MFPGA, &ioctl_registered },
	{ AMD_IRQ, &amd_blocking },
	{ AMD_IRQ, &amd_threads },
	{ AMD_IRQ, &amd_aio },
	{ AMD_POLLED, &amd_blocking },
	{ AMD_POLLED, &amd_threads },
	{ AMD_POLLED, &amd_aio },
};

/* Times are in microseconds for one transfer. The rest are sums over the rounds. */
struct result {
	double times[MAX_ROUNDS];
	double p99s[MAX_ROUNDS];
	double transfers, busy_ns, reads, writes, interrupts, host_bytes;
	double calls_each;
};

static struct result (*results)[ARRAY_SIZE(sizes)][2];
static unsigned int rounds, round_now;

/* Counting system calls slows them, so it has a round of its own, without timing. */
static int call_counter = -1;

/* Times a whole pass. A blocking mode also gives a sample for each transfer. */
static void move(const struct mode *mode, const struct pass *pass, double *samples, size_t *count)
{
	int64_t last = now_ns();

	for (size_t i = 0; i < (mode->move_one ? pass->count : 1); i++) {
		int64_t now;

		if (mode->move_one)
			mode->move_one(pass, i);
		else
			mode->move_all(pass);
		now = now_ns();
		if (*count < MAX_SAMPLES)
			samples[(*count)++] = (double)(now - last) / 1e3 /
					      (mode->move_one ? 1 : (double)pass->count);
		last = now;
	}
}

static void time_passes(const struct mode *mode, const struct pass *pass, struct result *result)
{
	static double samples[MAX_SAMPLES];
	struct lab_counters before = lab_counters(0), used;
	int64_t idle = idle_ns(), start = now_ns(), taken;
	size_t count = 0, transfers = 0;

	do {
		move(mode, pass, samples, &count);
		transfers += pass->count;
		taken = now_ns() - start;
	} while (taken < MIN_TIME_NS);
	result->busy_ns += (double)(taken - (idle_ns() - idle));
	used = lab_counters_since(0, &before);

	result->times[round_now] = (double)taken / 1e3 / (double)transfers;
	result->p99s[round_now] = percentile(samples, count, 0.99);
	result->transfers += (double)transfers;
	result->reads += (double)used.reads;
	result->writes += (double)used.writes;
	result->interrupts += (double)used.interrupts;
	result->host_bytes += (double)(used.h2c_bytes + used.c2h_bytes);
}

static void count_calls(const struct mode *mode, const struct pass *pass, struct result *result)
{
	double before = calls_so_far(call_counter);

	move(mode, pass, NULL, &(size_t){ MAX_SAMPLES });
	/* Reading the counter is a call too. */
	result->calls_each = (calls_so_far(call_counter) - before - 1) / (double)pass->count;
}

/* Makes each transfer and each page differ from what any earlier pass left behind. */
static void stamp(const struct pass *pass, uint64_t *seed)
{
	for (size_t at = 0; at + 8 <= pass->count * pass->size; at += MIN(pass->size, 4096))
		random_fill(seed, pass->host + at, 8);
}

/* The card's places are in random order, with a gap after each. */
static void plan(struct pass *pass, size_t size, uint64_t *seed)
{
	pass->size = size;
	pass->count = MIN(MAX(PASS_BYTES / size, 1), size > 64 * KIB ? 64 : MAX_PASS);
	for (size_t i = 0; i < pass->count; i++) {
		size_t other = random_below(seed, i + 1);

		pass->card[i] = pass->card[other];
		pass->card[other] = 2 * i * roundup(size, 4096);
	}
}

static void measure(size_t who, size_t size_index, char *areas[2], uint64_t *seed)
{
	const struct mode *mode = contenders[who].mode;
	static struct pass pass;

	plan(&pass, sizes[size_index], seed);
	for (int from_board = 0; from_board < 2; from_board++) {
		pass.from_board = from_board;
		pass.host = areas[from_board];
		mode->begin(&pass);
		/* Warms the DDR and the code. */
		move(mode, &pass, NULL, &(size_t){ MAX_SAMPLES });
		stamp(&pass, seed);
		if (call_counter < 0)
			time_passes(mode, &pass, &results[who][size_index][from_board]);
		else
			count_calls(mode, &pass, &results[who][size_index][from_board]);
		if (mode->end)
			mode->end();
	}
	if (mode->check ? !mode->check(&pass, areas[0]) :
			  memcmp(areas[0], areas[1], pass.count * pass.size) != 0)
		errx(1, "%s: transfers of %zu bytes came back wrong", mode->name, pass.size);
}

static void run_round(void *driver)
{
	char *areas[2] = { malloc(HOST_AREA), malloc(HOST_AREA) };
	uint64_t seed = round_now * DRIVERS + *(enum driver *)driver;

	must(areas[0] && areas[1]);
	random_fill(&seed, areas[0], HOST_AREA);
	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++)
		for (size_t who = 0; who < ARRAY_SIZE(contenders); who++)
			if (contenders[who].driver == *(enum driver *)driver)
				measure(who, size, areas, &seed);
}

static double time_of(size_t who, size_t size, int from_board)
{
	return percentile(results[who][size][from_board].times, rounds, 0.5);
}

static const char *name_of(size_t who)
{
	static const char *const drivers[] = { "", "AMD interrupt, ", "AMD polled, " };
	static char name[64];

	snprintf(name, sizeof(name), "%s%s", drivers[contenders[who].driver],
		 contenders[who].mode->name);
	return name;
}

static void print_table(void)
{
	printf("\nFor each transfer. In modes that are not blocking, p99 is that of a batch's mean.\n");
	printf("%10s %-4s %-28s %10s %10s %10s %7s %7s %7s %7s %11s\n", "bytes", "way", "mode",
	       "median us", "p99 us", "CPU us", "reads", "writes", "irqs", "calls", "host bytes");
	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
		for (size_t row = 0; row < 2 * ARRAY_SIZE(contenders); row++) {
			size_t who = row % ARRAY_SIZE(contenders);
			int from_board = row >= ARRAY_SIZE(contenders);
			struct result *r = &results[who][size][from_board];

			if (r->transfers == 0)
				continue;
			printf("%10zu %-4s %-28s %10.1f %10.1f %10.1f %7.2f %7.2f %7.2f %7.2f %11.0f\n",
			       sizes[size], from_board ? "from" : "to", name_of(who),
			       time_of(who, size, from_board), percentile(r->p99s, rounds, 0.5),
			       MAX(r->busy_ns, 0) / 1e3 / r->transfers, r->reads / r->transfers,
			       r->writes / r->transfers, r->interrupts / r->transfers,
			       r->calls_each, r->host_bytes / r->transfers);
		}
	}
	putchar('\n');
}

static size_t best_of_amd(size_t size, int from_board)
{
	size_t best = FIRST_AMD;

	for (size_t who = FIRST_AMD; who < ARRAY_SIZE(contenders); who++)
		if (time_of(who, size, from_board) < time_of(best, size, from_board))
			best = who;
	return best;
}

static double ratio_of(size_t who, size_t size, int from_board)
{
	return time_of(best_of_amd(size, from_board), size, from_board) /
	       time_of(who, size, from_board);
}

/* Judges one size, or with 0 the worst of all. */
static void judge(const char *work, size_t who, size_t bytes, double target)
{
	for (int from_board = 0; from_board < 2; from_board++) {
		const char *way = from_board ? "from" : "to";
		size_t worst = SIZE_MAX, peer;

		if (!peer_module) {
			verdict(NOT_RUN, "%s %s the board: needs PEER_KO", work, way);
			continue;
		}
		for (size_t size = 0; size < ARRAY_SIZE(sizes); size++)
			if ((!bytes || sizes[size] == bytes) &&
			    (worst == SIZE_MAX ||
			     ratio_of(who, size, from_board) < ratio_of(who, worst, from_board)))
				worst = size;
		peer = best_of_amd(worst, from_board);
		verdict(met_if(ratio_of(who, worst, from_board) >= target),
			"%s %s the board: %.2fx, target %gx (%zu bytes in %.1f us; %s: %.1f us)",
			work, way, ratio_of(who, worst, from_board), target, sizes[worst],
			time_of(who, worst, from_board), name_of(peer),
			time_of(peer, worst, from_board));
	}
}

void bench_transfers(void)
{
	results = shared_memory(ARRAY_SIZE(contenders) * sizeof(*results));
	rounds = rounds_wanted();
	for (round_now = 0; round_now <= rounds; round_now++) {
		fprintf(stderr, "transfers: round %u of %u\n", round_now + 1, rounds + 1);
		if (round_now == rounds)
			call_counter = open_call_counter();
		run_with_each_driver(run_round);
	}
	close(call_counter);

	print_table();
	judge("blocking 4 KiB, malloc,", BLOCKING, 4 * KIB, 2);
	judge("queued 4 KiB, malloc,", QUEUED, 4 * KIB, 20);
	judge("queued 4 KiB, registered,", REGISTERED, 4 * KIB, 20);
	judge("64 MiB, registered,", REGISTERED, 64 * MIB, 2);
	judge("worst size, blocking, malloc,", BLOCKING, 0, 0.95);
	judge("worst size, queued, malloc,", QUEUED, 0, 0.95);
}
