// SPDX-License-Identifier: MIT
/* How much of the link large transfers get. */
#include <string.h>
#include <sys/mman.h>

#include "modes.h"

#define SIZE (64 * MIB)
#define HUGE_PAGE (2 * MIB)
#define RUNS 9

struct trial {
	const char *board;
	const struct mode *mode;
	bool huge_pages;
	/* It has no target. */
	bool figure;
};

static void *allocate(const struct trial *trial)
{
	void *memory;

	if (!trial->huge_pages)
		return scattered_pages(SIZE);
	memory = aligned_alloc(HUGE_PAGE, SIZE);
	must(memory && !madvise(memory, SIZE, MADV_HUGEPAGE));
	return memset(memory, 1, SIZE);
}

static void judge(const struct trial *trial, const struct pass *pass)
{
	const char *way = pass->from_board ? "from" : "to";
	double shares[RUNS], median, busy = 0;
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

	if (count < RUNS) {
		verdict(NOT_RUN, "paced 64 MiB %s the board: the emulator fell behind", way);
		return;
	}
	if (!trial->huge_pages && used.descriptors < SIZE / 4096 * 99 / 100) {
		verdict(NOT_RUN, "paced 64 MiB %s the board: the pages were not apart", way);
		return;
	}
	median = percentile(shares, count, 0.5);
	verdict(trial->figure ? FIGURE : met_if(median >= 90),
		"paced 64 MiB of %spages %s the board (%s; %s): %.1f%% of the link%s (slowest %.1f%%, CPU %.0f%%, %ju reads, %ju writes, %ju interrupts)",
		trial->huge_pages ? "huge " : "", way, trial->mode->name, trial->board, median,
		trial->figure ? "" : ", target 90%", percentile(shares, count, 0),
		MAX(busy, 0) / RUNS, (uintmax_t)used.reads, (uintmax_t)used.writes,
		(uintmax_t)used.interrupts);
}

static void run(void *arg)
{
	const struct trial *trial = arg;
	char *areas[2] = { allocate(trial), allocate(trial) };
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

/* With and without the unproven sequences. */
void bench_paced(void)
{
	static const char *const settings[] = { "refuse=all", "refuse=none" };
	static const char *const names[] = { "all refused", "none refused" };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		lab_set(0, settings[i]);
		load_driver(MFPGA);
		run_as_user(run, &(struct trial){ names[i], &library_blocking });
		run_as_user(run, &(struct trial){ names[i], &library_registered });
	}
}

/* The prefetcher fetches one descriptor a microsecond, which is a third of the link in pages. */
void bench_altera_link(void)
{
	run_as_user(run, &(struct trial){ "altera", &library_blocking, .huge_pages = true });
	run_as_user(run, &(struct trial){ "altera", &library_registered, .huge_pages = true });
	run_as_user(run, &(struct trial){ "altera", &library_registered, .figure = true });
}
