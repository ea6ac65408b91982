// SPDX-License-Identifier: MIT
/* What batches, launches and waits cost in register accesses, system calls and CPU. */
#include <string.h>
#include <unistd.h>

#include "modes.h"

#define BATCHES 201
#define BATCH_SIZE 64
#define LAUNCHES 10000
#define WAITS 200

static void polled_batches(void *unused)
{
	static struct pass pass = { .size = 4 * KIB, .count = BATCH_SIZE };
	char *areas[2] = { random_bytes(1, BATCH_SIZE * pass.size), calloc(BATCH_SIZE, pass.size) };

	for (size_t i = 0; i < pass.count; i++)
		pass.card[i] = i * 37 % BATCH_SIZE * 2 * pass.size;
	for (int from_board = 0; from_board < 2; from_board++) {
		double reads[BATCHES], writes[BATCHES];
		int exact = 0;

		pass.from_board = from_board;
		pass.host = areas[from_board];
		library_queued.begin(&pass);
		library_queued.move_all(&pass);
		for (int i = 0; i < BATCHES; i++) {
			struct lab_counters before = lab_counters(0), used;

			library_queued.move_all(&pass);
			used = lab_counters_since(0, &before);
			reads[i] = (double)used.reads;
			writes[i] = (double)used.writes;
			exact += !used.reads && used.writes == 1;
		}
		verdict(met_if(exact > BATCHES / 2),
			"a polled batch of %d %s the board: median %g writes and %g reads, target 1 and 0 (%d of %d batches; the others outlasted the polling)",
			BATCH_SIZE, from_board ? "from" : "to", percentile(writes, BATCHES, 0.5),
			percentile(reads, BATCHES, 0.5), exact, BATCHES);
	}
	must(!memcmp(areas[0], areas[1], BATCH_SIZE * pass.size));
}

static void launch_many(struct mfpga_queue *queue, struct mfpga_kernel *kernel, int count)
{
	while (count--)
		ok(mfpga_enqueue_launch(queue, kernel, NULL, NULL));
	ok(mfpga_queue_finish(queue));
}

static void empty_launches(void *counter)
{
	struct mfpga_context *context = open_first_board();
	double calls, taken, accesses;
	struct lab_counters before, used;
	struct mfpga_kernel *kernel;
	struct mfpga_queue *queue;
	int64_t start;

	ok(mfpga_queue_create(context, 0, 0, 0, &queue));
	ok(mfpga_kernel_create(context, "empty", &kernel));
	launch_many(queue, kernel, 100);

	before = lab_counters(0);
	calls = calls_so_far(*(int *)counter);
	start = now_ns();
	launch_many(queue, kernel, LAUNCHES);
	taken = (double)(now_ns() - start) / 1e3 / LAUNCHES;
	calls = (calls_so_far(*(int *)counter) - calls) / LAUNCHES;
	used = lab_counters_since(0, &before);

	must(used.launches == LAUNCHES);
	accesses = (double)(used.reads + used.writes) / LAUNCHES;
	verdict(met_if(accesses <= 3 && calls < 0.05),
		"an empty launch in a batch: %.3f register accesses and %.3f system calls, target 3 and none of its own (%.2f reads, %.2f interrupts, %.1f us)",
		accesses, calls, (double)used.reads / LAUNCHES, (double)used.interrupts / LAUNCHES,
		taken);
}

static void long_launches(void *unused)
{
	struct mfpga_context *context = open_first_board();
	const uint32_t microseconds = 10000;
	double times[WAITS], busy = 0, taken = 0, accesses;
	struct lab_counters before, used;
	struct mfpga_kernel *kernel;
	struct mfpga_queue *queue;
	struct mfpga_buffer *out;
	uint32_t value;

	ok(mfpga_queue_create(context, 0, 0, 0, &queue));
	ok(mfpga_buffer_create(context, sizeof(value), &out));
	ok(mfpga_kernel_create(context, "delay", &kernel));
	ok(mfpga_kernel_set_value(kernel, "microseconds", &microseconds, sizeof(microseconds)));
	ok(mfpga_kernel_set_buffer(kernel, "out", out, 0, sizeof(value)));
	ok(mfpga_read(queue, out, 0, &value, sizeof(value)));

	before = lab_counters(0);
	busy = (double)idle_ns();
	for (value = 0; value < WAITS; value++) {
		int64_t start = now_ns();

		ok(mfpga_kernel_set_value(kernel, "value", &value, sizeof(value)));
		launch_many(queue, kernel, 1);
		times[value] = (double)(now_ns() - start);
		taken += times[value];
	}
	busy = 100 * (1 - ((double)idle_ns() - busy) / taken);
	used = lab_counters_since(0, &before);
	ok(mfpga_read(queue, out, 0, &value, sizeof(value)));
	must(value == WAITS - 1);

	accesses = (double)(used.reads + used.writes) / WAITS;
	verdict(met_if(accesses <= 10 && busy < 10),
		"waiting for a 10 ms kernel: %.1f register accesses and %.1f%% of a CPU, target 10 and 10%% (median %.2f ms, p99 %.2f ms)",
		accesses, busy, percentile(times, WAITS, 0.5) / 1e6,
		percentile(times, WAITS, 0.99) / 1e6);
}

void bench_counts(void)
{
	int counter;

	load_driver(MFPGA);
	run_as_user(polled_batches, NULL);
	run_as_user(long_launches, NULL);
	counter = open_call_counter();
	run_as_user(empty_launches, &counter);
	close(counter);
}
