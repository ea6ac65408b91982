// SPDX-License-Identifier: MIT
/* mfpga list */
#include <getopt.h>
#include <pwd.h>
#include <stdio.h>

#include "cli.h"

static const char help[] = "Usage: mfpga list [--json]\n"
			   "\n"
			   "Shows each board, its memory, its user, its kernels and its regions.\n"
			   "It claims none.\n";

static int64_t value_of(const struct mfpga_board *board, enum mfpga_board_value which)
{
	int64_t value;

	check(mfpga_board_value(board, which, &value));
	return value;
}

static const char *state_of(const struct mfpga_board *board)
{
	static const char *const names[] = {
		[MFPGA_BOARD_READY] = "ready",
		[MFPGA_BOARD_HUNG] = "hung",
		[MFPGA_BOARD_FAILED] = "failed",
	};

	return names[value_of(board, MFPGA_BOARD_STATE)];
}

static void print_owner(int64_t uid)
{
	const struct passwd *user = uid < 0 ? NULL : getpwuid(uid);

	if (user)
		printf(", in use by %s", user->pw_name);
	else if (uid >= 0)
		printf(", in use by user %jd", (intmax_t)uid);
}

static void print_regions(const struct mfpga_board *board)
{
	char image[MFPGA_NAME_SIZE];
	const char *name;

	for (unsigned int i = 0; (name = mfpga_board_region(board, i)); i++) {
		check(mfpga_board_region_state(board, i, image, NULL));
		printf("  %-10s%s: %s\n", i ? "" : "regions", name, *image ? image : "(empty)");
	}
}

static void print_board(const struct mfpga_board *board)
{
	const char *name;

	printf("%s  %s  %s  %s", mfpga_board_text(board, MFPGA_BOARD_SLOT),
	       mfpga_board_text(board, MFPGA_BOARD_NAME), mfpga_board_text(board, MFPGA_BOARD_NODE),
	       state_of(board));
	print_owner(value_of(board, MFPGA_BOARD_OWNER));
	printf("\n  memory    ");
	print_size(value_of(board, MFPGA_BOARD_MEMORY));
	printf(", ");
	print_size(value_of(board, MFPGA_BOARD_MEMORY_USED));
	printf(" used\n  channels  %jd to the board, %jd from it\n",
	       (intmax_t)value_of(board, MFPGA_BOARD_CHANNELS_TO),
	       (intmax_t)value_of(board, MFPGA_BOARD_CHANNELS_FROM));

	for (unsigned int i = 0; (name = mfpga_board_kernel(board, i)); i++) {
		printf("  %-10s%s(", i ? "" : "kernels", name);
		for (unsigned int arg = 0; (name = mfpga_board_kernel_arg(board, i, arg)); arg++)
			printf("%s%s", arg ? ", " : "", name);
		puts(")");
	}
	print_regions(board);
}

static struct json_object *kernels_to_json(const struct mfpga_board *board)
{
	struct json_object *kernels = json_object_new_array();
	const char *name;

	for (unsigned int i = 0; (name = mfpga_board_kernel(board, i)); i++) {
		struct json_object *kernel = json_object_new_object(),
				   *args = json_object_new_array();

		json_object_object_add(kernel, "name", json_object_new_string(name));
		for (unsigned int arg = 0; (name = mfpga_board_kernel_arg(board, i, arg)); arg++)
			json_object_array_add(args, json_object_new_string(name));
		json_object_object_add(kernel, "arguments", args);
		json_object_array_add(kernels, kernel);
	}
	return kernels;
}

static struct json_object *regions_to_json(const struct mfpga_board *board)
{
	struct json_object *regions = json_object_new_array();
	char image[MFPGA_NAME_SIZE];
	const char *name;
	uint64_t loads;

	for (unsigned int i = 0; (name = mfpga_board_region(board, i)); i++) {
		struct json_object *region = json_object_new_object();

		check(mfpga_board_region_state(board, i, image, &loads));
		json_object_object_add(region, "name", json_object_new_string(name));
		json_object_object_add(region, "image",
				       *image ? json_object_new_string(image) : NULL);
		json_object_object_add(region, "loads", json_object_new_uint64(loads));
		json_object_array_add(regions, region);
	}
	return regions;
}

static struct json_object *board_to_json(const struct mfpga_board *board)
{
	static const char *const texts[] = {
		[MFPGA_BOARD_NAME] = "name",
		[MFPGA_BOARD_SLOT] = "slot",
		[MFPGA_BOARD_NODE] = "node",
	};
	static const char *const values[] = {
		[MFPGA_BOARD_MEMORY] = "memory",
		[MFPGA_BOARD_MEMORY_USED] = "memory_used",
		[MFPGA_BOARD_BANKS] = "banks",
		[MFPGA_BOARD_CHANNELS_TO] = "channels_to",
		[MFPGA_BOARD_CHANNELS_FROM] = "channels_from",
		[MFPGA_BOARD_OWNER] = "owner",
	};
	struct json_object *object = json_object_new_object();

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		json_object_object_add(object, texts[i],
				       json_object_new_string(mfpga_board_text(board, i)));
	json_object_object_add(object, "state", json_object_new_string(state_of(board)));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		int64_t value = value_of(board, i);

		json_object_object_add(object, values[i],
				       value < 0 ? NULL : json_object_new_int64(value));
	}
	json_object_object_add(object, "kernels", kernels_to_json(board));
	json_object_object_add(object, "regions", regions_to_json(board));
	return object;
}

int list_main(int argc, char **argv)
{
	static const struct option options[] = { { "json", 0, 0, 'j' }, { "help", 0, 0, 'h' }, {} };
	struct json_object *array = NULL;
	struct mfpga_board **boards;
	int option, count;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'h')
			return fputs(help, stdout) < 0;
		if (option != 'j')
			usage_error("list", NULL);
		array = array ?: json_object_new_array();
	}
	if (optind < argc)
		usage_error("list", "list takes no arguments");

	count = check(mfpga_board_list(&boards));
	for (int i = 0; i < count; i++) {
		if (array)
			json_object_array_add(array, board_to_json(boards[i]));
		else
			print_board(boards[i]);
	}
	if (array)
		print_json(array);
	else if (!count)
		warnx("no board found; is the mfpga driver loaded, with a description?");
	mfpga_board_list_free(boards);
	return EXIT_SUCCESS;
}
