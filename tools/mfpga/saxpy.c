// SPDX-License-Identifier: MIT
/*
 * mfpga saxpy. The file goes through a ring of slots, each with a queue of its
 * own, so that reading, both directions of DMA, the kernels and writing overlap,
 * and the memory that it takes does not depend on the file.
 */
#include <getopt.h>
#include <string.h>
#include <sys/param.h>

#include "cli.h"
#include "columns.h"
#include "decimal.h"
#include "npy.h"
#include "output.h"

#define SLOTS_PER_BOARD 3

/* Chunks start small, so that a short file reaches every board too. */
#define FIRST_CHUNK 256UL
#define MAX_CHUNK (1024UL * 1024)
#define MAX_TOTAL_BYTES (128UL * 1024 * 1024)

static const char help[] =
	"Usage: mfpga saxpy -a A FILE [-o OUT] [--json]\n"
	"\n"
	"Computes A * x + y in single precision, spread over all boards.\n"
	"\n"
	"  FILE              the columns x and y, as delimited text or .npy; - is standard input\n"
	"  -a A              the factor\n"
	"  -o, --output OUT  write to OUT: .npy if its name ends so, or else one value a line.\n"
	"                    If the run fails, OUT stays as it was\n"
	"      --json        print what each board did, and without -o the result, as JSON\n";

struct slot {
	unsigned int board;
	struct mfpga_queue *queue;
	struct mfpga_buffer *x_buffer, *y_buffer;
	float *x, *y;
	/* Rows that are on their way. */
	size_t count;
	uint64_t total;
};

struct saxpy {
	float a;
	const char *input_path;
	const char *output_path;
	bool json;

	struct mfpga_context *context;
	struct mfpga_kernel *kernel;
	size_t chunk;
	unsigned int board_count;
	unsigned int slot_count;
	struct slot *slots;
};

static float parse_factor(const char *text)
{
	const char *problem;
	float a;

	problem = parse_float((struct text){ text, text + strlen(text) }, &(struct marks){}, &a);
	if (problem)
		errx(EXIT_USAGE, "-a '%s' %s", text, problem);
	return a;
}

static void parse_options(struct saxpy *saxpy, int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, 0, 'o' },
		{ "json", no_argument, 0, 'j' },
		{ "help", no_argument, 0, 'h' },
		{},
	};
	bool has_factor = false;
	int option;

	while ((option = getopt_long(argc, argv, "a:o:h", options, NULL)) != -1) {
		switch (option) {
		case 'a':
			saxpy->a = parse_factor(optarg);
			has_factor = true;
			break;
		case 'o':
			saxpy->output_path = strcmp(optarg, "-") ? optarg : NULL;
			break;
		case 'j':
			saxpy->json = true;
			break;
		case 'h':
			exit(fputs(help, stdout) < 0);
		default:
			usage_error("saxpy", NULL);
		}
	}
	if (!has_factor)
		usage_error("saxpy", "the factor -a is missing");
	if (optind + 1 != argc)
		usage_error("saxpy", "expected one FILE");
	if (saxpy->output_path && !*saxpy->output_path)
		usage_error("saxpy", "the name after -o is empty");
	saxpy->input_path = argv[optind];
}

/* The contents tell the format, whatever the name says. */
static struct columns *open_input(const char *path)
{
	bool standard = !strcmp(path, "-");
	FILE *file = standard ? stdin : fopen(path, "re");
	const char *name = standard ? "standard input" : path;
	int first = file ? getc(file) : EOF;

	if (!file || ferror(file))
		err(EXIT_FAILURE, "%s", name);
	if (ungetc(first, file) == (unsigned char)NPY_MAGIC[0])
		return npy_columns_open(file, name);
	return text_columns_open(file, name);
}

static enum output_format output_format(const struct saxpy *saxpy)
{
	if (!saxpy->output_path)
		return saxpy->json ? OUTPUT_JSON : OUTPUT_TEXT;
	return strcasecmp(strrchr(saxpy->output_path, '.') ?: "", ".npy") ? OUTPUT_TEXT :
									    OUTPUT_NPY;
}

static bool has_saxpy(const struct mfpga_board *board)
{
	const char *name;

	for (unsigned int i = 0; (name = mfpga_board_kernel(board, i)); i++)
		if (!strcmp(name, "saxpy"))
			return true;
	return false;
}

/* Makes one slot on each board that has the kernel, and fits the chunk to the smallest. */
static void choose_boards(struct saxpy *saxpy)
{
	const struct mfpga_board *board;
	unsigned int count = 1;

	while (mfpga_context_board(saxpy->context, count))
		count++;
	saxpy->slots = must_calloc((size_t)count * SLOTS_PER_BOARD, sizeof(*saxpy->slots));
	saxpy->chunk = MAX_CHUNK;

	for (unsigned int i = 0; (board = mfpga_context_board(saxpy->context, i)); i++) {
		int64_t memory;

		if (!has_saxpy(board))
			continue;
		saxpy->slots[saxpy->board_count++].board = i;
		check(mfpga_board_value(board, MFPGA_BOARD_MEMORY, &memory));
		while (saxpy->chunk > FIRST_CHUNK &&
		       saxpy->chunk * 2 * sizeof(float) * SLOTS_PER_BOARD >
			       MIN((size_t)memory, MAX_TOTAL_BYTES / count))
			saxpy->chunk /= 2;
	}
	saxpy->slot_count = saxpy->board_count * SLOTS_PER_BOARD;
}

static void set_up(struct saxpy *saxpy)
{
	check(mfpga_context_create(NULL, 0, &saxpy->context));
	check(mfpga_kernel_create(saxpy->context, "saxpy", &saxpy->kernel));
	check(mfpga_kernel_set_value(saxpy->kernel, "a", &saxpy->a, sizeof(saxpy->a)));
	choose_boards(saxpy);

	for (unsigned int i = 0; i < saxpy->slot_count; i++) {
		struct slot *slot = &saxpy->slots[i];
		size_t bytes = saxpy->chunk * sizeof(float);

		slot->board = saxpy->slots[i % saxpy->board_count].board;
		slot->x = must_calloc(2, bytes);
		slot->y = slot->x + saxpy->chunk;
		check(mfpga_queue_create(saxpy->context, slot->board, 0, 0, &slot->queue));
		check(mfpga_buffer_create(saxpy->context, bytes, &slot->x_buffer));
		check(mfpga_buffer_create(saxpy->context, bytes, &slot->y_buffer));
	}
}

static void start_slot(struct saxpy *saxpy, struct slot *slot)
{
	const size_t bytes = slot->count * sizeof(float);
	const uint32_t n = slot->count;

	check(mfpga_kernel_set_buffer(saxpy->kernel, "x", slot->x_buffer, 0, bytes));
	check(mfpga_kernel_set_buffer(saxpy->kernel, "y", slot->y_buffer, 0, bytes));
	check(mfpga_kernel_set_value(saxpy->kernel, "n", &n, sizeof(n)));
	check(mfpga_enqueue_write(slot->queue, slot->x_buffer, 0, slot->x, bytes, NULL, NULL));
	check(mfpga_enqueue_write(slot->queue, slot->y_buffer, 0, slot->y, bytes, NULL, NULL));
	check(mfpga_enqueue_launch(slot->queue, saxpy->kernel, NULL, NULL));
	check(mfpga_enqueue_read(slot->queue, slot->y_buffer, 0, slot->y, bytes, NULL, NULL));
	mfpga_queue_flush(slot->queue);
}

static void stream(struct saxpy *saxpy, struct columns *input, struct output *output)
{
	unsigned int slots_to_drain = saxpy->slot_count;
	size_t chunk = FIRST_CHUNK;
	bool more = true;

	for (uint64_t turn = 1; more || slots_to_drain--; turn++) {
		struct slot *slot = &saxpy->slots[(turn - 1) % saxpy->slot_count];

		check(mfpga_queue_finish(slot->queue));
		output_write(output, slot->y, slot->count);
		slot->total += slot->count;

		slot->count = more ? input->read(input, slot->x, slot->y, chunk) : 0;
		more = slot->count == chunk;
		if (slot->count)
			start_slot(saxpy, slot);
		if (turn % saxpy->board_count == 0)
			chunk = MIN(2 * chunk, saxpy->chunk);
	}
}

static struct json_object *shares_to_json(const struct saxpy *saxpy)
{
	struct json_object *shares = json_object_new_array();

	for (unsigned int i = 0; i < saxpy->board_count; i++) {
		const struct mfpga_board *board =
			mfpga_context_board(saxpy->context, saxpy->slots[i].board);
		struct json_object *share = json_object_new_object();
		uint64_t rows = 0;

		for (unsigned int s = i; s < saxpy->slot_count; s += saxpy->board_count)
			rows += saxpy->slots[s].total;
		json_object_object_add(
			share, "slot",
			json_object_new_string(mfpga_board_text(board, MFPGA_BOARD_SLOT)));
		json_object_object_add(share, "rows", json_object_new_uint64(rows));
		json_object_array_add(shares, share);
	}
	return shares;
}

/* The result may be far too long to build in memory, so the object is printed around it. */
static void print_summary(const struct saxpy *saxpy, const struct output *output)
{
	struct json_object *shares = shares_to_json(saxpy);

	printf("%s\"rows\": %ju, \"boards\": %s }\n", output->format == OUTPUT_JSON ? "], " : "{ ",
	       (uintmax_t)output->count, json_object_to_json_string(shares));
	json_object_put(shares);
}

int saxpy_main(int argc, char **argv)
{
	struct saxpy saxpy = {};
	struct columns *input;
	struct output output;

	parse_options(&saxpy, argc, argv);
	input = open_input(saxpy.input_path);
	output_open(&output, saxpy.output_path, output_format(&saxpy));
	set_up(&saxpy);

	if (output.format == OUTPUT_JSON)
		printf("{ \"result\": [");
	stream(&saxpy, input, &output);
	output_close(&output);
	if (saxpy.json)
		print_summary(&saxpy, &output);

	mfpga_context_free(saxpy.context);
	for (unsigned int i = 0; i < saxpy.slot_count; i++)
		free(saxpy.slots[i].x);
	free(saxpy.slots);
	input->free(input);
	return EXIT_SUCCESS;
}
