// SPDX-License-Identifier: MIT
/* mfpga load */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "image.h"

static const char help[] =
	"Usage: mfpga load [OPTION]... FILE|NAME\n"
	"\n"
	"Loads an image file, or the installed image NAME, on each board that it fits.\n"
	"A resident image is not loaded again.\n"
	"\n"
	"  --board N    Only this board, by its position in mfpga list, from 0.\n"
	"  --region R   This region, by name or number. By default it is the one that holds\n"
	"               the image, else an empty one, else the least recently used.\n"
	"  --json       Prints the same as JSON.\n";

struct request {
	const char *board, *region;
	struct json_object *json;
	struct mfpga_context *context;
	struct mfpga_image *image;
	/* Why the first board was passed over. */
	char *misfit;
};

/* A claim empties the last user's regions, so only a board that is loaded gets one. */
static struct mfpga_context *open_context(const char *board)
{
	struct mfpga_context *context;
	struct mfpga_board **boards;

	if (!board) {
		check(mfpga_context_create(NULL, MFPGA_CONTEXT_CLAIM_LATE, &context));
		return context;
	}
	check(mfpga_board_list(&boards));
	check(mfpga_context_create((struct mfpga_board *[]){ choose_board("load", boards, board),
							     NULL },
				   MFPGA_CONTEXT_CLAIM_LATE, &context));
	mfpga_board_list_free(boards);
	return context;
}

static struct mfpga_image *open_image(struct mfpga_context *context, const char *word)
{
	struct mfpga_image *image;
	struct stat status;
	int error;

	if (strchr(word, '/') || (!stat(word, &status) && !S_ISDIR(status.st_mode))) {
		check_image(mfpga_image_open(context, word, &image));
		return image;
	}
	error = mfpga_image_find(context, word, &image);
	if (error)
		errx(EXIT_FAILURE, "%s is not a file, and %s", word, mfpga_error());
	return image;
}

/* Returns an index, or -ENODEV. */
static int find_region(const struct mfpga_board *board, const char *word)
{
	const char *name;
	uint64_t number;

	for (int i = 0; (name = mfpga_board_region(board, i)); i++)
		if (!strcmp(name, word) || (parse_number(word, &number) && number == (uint64_t)i))
			return i;
	return -ENODEV;
}

static uint64_t count_loads(const struct mfpga_board *board)
{
	uint64_t total = 0, loads;

	for (unsigned int i = 0; mfpga_board_region(board, i); i++) {
		check(mfpga_board_region_state(board, i, NULL, &loads));
		total += loads;
	}
	return total;
}

static void report(const struct request *request, const struct mfpga_board *board, int region,
		   bool loaded)
{
	const char *slot = mfpga_board_text(board, MFPGA_BOARD_SLOT);
	const char *name = mfpga_board_region(board, region);
	char image[MFPGA_NAME_SIZE];
	struct json_object *object;

	check(mfpga_board_region_state(board, region, image, NULL));
	if (!request->json) {
		printf("%s  %s  %s %s\n", slot, name, image, loaded ? "loaded" : "was resident");
		return;
	}
	object = json_object_new_object();
	json_object_object_add(object, "slot", json_object_new_string(slot));
	json_object_object_add(object, "region", json_object_new_string(name));
	json_object_object_add(object, "image", json_object_new_string(image));
	json_object_object_add(object, "loaded", json_object_new_boolean(loaded));
	json_object_array_add(request->json, object);
}

/* Returns false if the image or the region is not for this board. */
static bool load_on(struct request *request, unsigned int index)
{
	const struct mfpga_board *board = mfpga_context_board(request->context, index);
	int region = request->region ? find_region(board, request->region) : MFPGA_ANY_REGION;
	uint64_t before = count_loads(board);
	struct mfpga_queue *queue;

	if (region == -ENODEV)
		return false;
	check(mfpga_queue_create(request->context, index, 0, 0, &queue));
	region = mfpga_enqueue_load(queue, request->image, region, NULL, NULL);
	if (region == -ENOEXEC || region == -ENOENT) {
		request->misfit = request->misfit ?: strdup(mfpga_error());
		return false;
	}
	check(region);
	check(mfpga_queue_finish(queue));
	report(request, board, region, count_loads(board) != before);
	return true;
}

int load_main(int argc, char **argv)
{
	static const struct option options[] = { { "board", 1, 0, 'b' },
						 { "region", 1, 0, 'r' },
						 { "json", 0, 0, 'j' },
						 { "help", 0, 0, 'h' },
						 {} };
	struct request request = {};
	bool any = false;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'h')
			return fputs(help, stdout) < 0;
		if (option == 'b')
			request.board = optarg;
		else if (option == 'r')
			request.region = optarg;
		else if (option == 'j')
			request.json = request.json ?: json_object_new_array();
		else
			usage_error("load", NULL);
	}
	if (optind + 1 != argc)
		usage_error("load", "load takes one file or name");

	request.context = open_context(request.board);
	request.image = open_image(request.context, argv[optind]);
	for (unsigned int i = 0; mfpga_context_board(request.context, i); i++)
		any |= load_on(&request, i);
	if (!any && request.misfit)
		errx(EXIT_FAILURE, "%s", request.misfit);
	if (!any)
		errx(EXIT_FAILURE, "no region '%s' (see mfpga list)", request.region);

	if (request.json)
		print_json(request.json);
	free(request.misfit);
	mfpga_context_free(request.context);
	return EXIT_SUCCESS;
}
