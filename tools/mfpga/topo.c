// SPDX-License-Identifier: MIT
/* mfpga topo */
#include <getopt.h>
#include <stdio.h>
#include <sys/param.h>
#include <time.h>

#include "cli.h"

#define MEASURED_BYTES (INT64_C(64) * 1024 * 1024)
#define RUNS 3

static const char help[] =
	"Usage: mfpga topo [--measure] [--json]\n"
	"\n"
	"Shows the route that copies take from each board to each, and why. It claims no board.\n"
	"\n"
	"  --measure  claim the boards, and give each route's rate: the best of three copies\n"
	"             of 64 MiB, or of a quarter of the smaller board's memory\n";

struct pair {
	struct mfpga_board *from, *to;
	const char *route, *reason;
	/* In bytes a second, or 0 if it was not measured. */
	double rate;
};

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int64_t memory_of(const struct mfpga_board *board)
{
	int64_t memory;

	check(mfpga_board_value(board, MFPGA_BOARD_MEMORY, &memory));
	return memory;
}

static struct mfpga_buffer *filled_buffer(struct mfpga_context *context, struct mfpga_queue *queue,
					  uint64_t size)
{
	struct mfpga_buffer *buffer;

	check(mfpga_buffer_create(context, size, &buffer));
	check(mfpga_enqueue_fill(queue, buffer, 0, size, "topo", 4, NULL, NULL));
	check(mfpga_queue_finish(queue));
	return buffer;
}

static double measure(const struct pair *pair)
{
	struct mfpga_board *boards[] = { pair->from, pair->to == pair->from ? NULL : pair->to,
					 NULL };
	int64_t room = MIN(memory_of(pair->from), memory_of(pair->to));
	uint64_t size = MIN(MEASURED_BYTES, room / 4);
	struct mfpga_queue *source, *target;
	struct mfpga_context *context;
	struct mfpga_buffer *from, *to;
	double best = 0;

	check(mfpga_context_create(boards, 0, &context));
	check(mfpga_queue_create(context, 0, 0, 0, &source));
	check(mfpga_queue_create(context, boards[1] ? 1 : 0, 0, 0, &target));
	from = filled_buffer(context, source, size);
	to = filled_buffer(context, target, size);
	for (int run = 0; run < RUNS; run++) {
		double start = seconds(), rate;

		check(mfpga_enqueue_copy(target, to, 0, from, 0, size, NULL, NULL));
		check(mfpga_queue_finish(target));
		rate = (double)size / (seconds() - start);
		best = MAX(best, rate);
	}
	mfpga_context_free(context);
	return best;
}

static struct pair examine(struct mfpga_board *from, struct mfpga_board *to, bool measures)
{
	static const char *const routes[] = {
		[MFPGA_ROUTE_ON_BOARD] = "on-board",
		[MFPGA_ROUTE_PEER] = "peer-to-peer",
		[MFPGA_ROUTE_HOST] = "staged",
	};
	struct pair pair = { from, to };

	pair.route = routes[check(mfpga_board_route(from, to, &pair.reason))];
	if (measures)
		pair.rate = measure(&pair);
	return pair;
}

static const char *slot_of(const struct mfpga_board *board)
{
	return mfpga_board_text(board, MFPGA_BOARD_SLOT);
}

static void print_pair(const struct pair *pair)
{
	printf("%s -> %s  %-12s  ", slot_of(pair->from), slot_of(pair->to), pair->route);
	if (pair->rate > 0)
		printf("%6.0f MB/s  ", pair->rate / 1e6);
	puts(pair->reason);
}

static struct json_object *pair_to_json(const struct pair *pair)
{
	struct json_object *object = json_object_new_object();

	json_object_object_add(object, "from", json_object_new_string(slot_of(pair->from)));
	json_object_object_add(object, "to", json_object_new_string(slot_of(pair->to)));
	json_object_object_add(object, "route", json_object_new_string(pair->route));
	json_object_object_add(object, "reason", json_object_new_string(pair->reason));
	if (pair->rate > 0)
		json_object_object_add(object, "bytes_per_second",
				       json_object_new_int64((int64_t)pair->rate));
	return object;
}

int topo_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "measure", 0, 0, 'm' }, { "json", 0, 0, 'j' }, { "help", 0, 0, 'h' }, {}
	};
	struct json_object *array = NULL;
	struct mfpga_board **boards;
	bool measures = false;
	int option, count;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'h')
			return fputs(help, stdout) < 0;
		if (option == 'm')
			measures = true;
		else if (option == 'j')
			array = array ?: json_object_new_array();
		else
			usage_error("topo", NULL);
	}
	if (optind < argc)
		usage_error("topo", "topo takes no arguments");

	count = check(mfpga_board_list(&boards));
	for (int i = 0; i < count * count; i++) {
		struct pair pair = examine(boards[i / count], boards[i % count], measures);

		if (array)
			json_object_array_add(array, pair_to_json(&pair));
		else
			print_pair(&pair);
	}
	if (array)
		print_json(array);
	else if (!count)
		warnx("no board found; is the mfpga driver loaded, with a description?");
	mfpga_board_list_free(boards);
	return EXIT_SUCCESS;
}
