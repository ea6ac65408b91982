// SPDX-License-Identifier: MIT
/* How much of the link scattered pages get, with and without the unproven sequences. */
#include <string.h>

#include "modes.h"

#define SIZE (64 * MIB)
#define RUNS 9

struct trial {
	const char *refused;
	const struct mode *mode;
};

static void judge(const struct trial *trial, const struct pass *pass)
{
	const char *way = pass->from_board ? "from" : "to";
	double shares[RUNS], busy = 0;
	struct lab_counters used;
	size_t count = 0;

	for (int run = 0; run < 3 * RUNS && count < RUNS; run++) {
		struct lab_counters before = lab_counters(0);
		int64_t idle = idle_ns(), start = now_ns();
		double taken;

		if (trial->mode->move_one)
			trial->mode->move_one(pass, 0);
		else
			trial->mode->move_all(pass);
		taken = (double)(now_ns() - start);
		idle = idle_ns() - idle;
		used = lab_counters_since(0, &before);
		if ((double)used.late_ns > MAX_LATENESS * taken)
			continue;
		shares[count++] = 100 * paced_link_ns(SIZE) / taken;
		busy += 100 * (1 - (double)idle / taken);
	}

	if (count < RUNS)
		verdict(NOT_RUN, "paced 64 MiB %s the board: the emulator fell behind", way);
	else if (used.descriptors < SIZE / 4096 * 99 / 100)
		verdict(NOT_RUN, "paced 64 MiB %s the board: the pages were not apart", way);
	else
		verdict(met_if(percentile(shares, count, 0.5) >= 90),
			"paced 64 MiB of pages %s the board (%s; %s refused): %.1f%% of the link, target 90%% (slowest %.1f%%, CPU %.0f%%, %ju reads, %ju writes, %ju interrupts)",
			way, trial->mode->name, trial->refused, percentile(shares, count, 0.5),
			percentile(shares, count, 0), MAX(busy, 0) / RUNS, (uintmax_t)used.reads,
			(uintmax_t)used.writes, (uintmax_t)used.interrupts);
}

static void run(void *arg)
{
	const struct trial *trial = arg;
	char *areas[2] = { scattered_pages(SIZE), scattered_pages(SIZE) };
	static struct pass pass = { .size = SIZE, .count = 1 };
	uint64_t seed = 1;

	random_fill(&seed, areas[0], SIZE);
	pass.host = areas[0];
	library_blocking.begin(&pass);
	library_blocking.move_one(&pass, 0);
	random_fill(&seed, areas[0], SIZE);

	lab_set(0, "pace=16");
	for (int from_board = 0; from_board < 2; from_board++) {
		pass.from_board = from_board;
		pass.host = areas[from_board];
		trial->mode->begin(&pass);
		judge(trial, &pass);
		if (trial->mode->end)
			trial->mode->end();
	}
	lab_set(0, "pace=0");
	if (memcmp(areas[0], areas[1], SIZE) != 0)
		errx(1, "paced transfers came back wrong");
}

void bench_paced(void)
{
	static const char *const settings[] = { "refuse=all", "refuse=none" };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const char *refused = strchr(settings[i], '=') + 1;

		lab_set(0, settings[i]);
		load_driver(MFPGA);
		run_as_user(run, &(struct trial){ refused, &library_blocking });
		run_as_user(run, &(struct trial){ refused, &library_registered });
	}
}
