// SPDX-License-Identifier: MIT
/* mfpga image: its subcommands, and what they share. */
#include <string.h>

#include "image.h"

int image_main(int argc, char **argv)
{
	static const struct command commands[] = {
		{ "info", image_info_main, "show what an image or a vendor's file holds" },
		{ "build", image_build_main, "compile OpenCL C or HLS C/C++ into an image" },
		{ "pack", image_pack_main, "join bitstreams, metadata and images into an image" },
		{ "install", image_install_main, "let every user load an image" },
		{ "list", image_list_main, "show the installed images" },
		{ "remove", image_remove_main, "remove installed images" },
		{},
	};

	return run_command("mfpga image", commands, argc, argv);
}

int check_image(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", mfpga_image_error());
	return result;
}

struct mfpga_image_file *open_image_file(const char *path)
{
	struct mfpga_image_file *file;

	check_image(mfpga_image_file_open(strcmp(path, "-") ? path : "/dev/stdin", &file));
	return file;
}

struct json_object *describe_image_file(const char *path)
{
	struct mfpga_image_file *file = open_image_file(path);
	char *text;

	check_image(mfpga_image_file_describe(file, &text));
	mfpga_image_file_free(file);
	return take_json(text);
}

/* Returns a file's name without its folder, ".gz" and its extension, for free(). */
char *file_stem(const char *path)
{
	const char *name = basename(path);
	char *stem = memcpy(must_calloc(strlen(name) + 1, 1), name, strlen(name) + 1);
	char *dot = strrchr(stem, '.');

	if (dot && !strcasecmp(dot, ".gz")) {
		*dot = 0;
		dot = strrchr(stem, '.');
	}
	if (dot && dot != stem)
		*dot = 0;
	return stem;
}

/* Frees the text. */
struct json_object *take_json(char *text)
{
	struct json_object *object = json_tokener_parse(text);

	if (!object)
		errx(EXIT_FAILURE, "out of memory");
	free(text);
	return object;
}

const char *member_text(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

uintmax_t member_number(struct json_object *object, const char *key)
{
	return json_object_get_uint64(json_object_object_get(object, key));
}

struct json_object *member_item(struct json_object *object, const char *key, size_t index)
{
	struct json_object *array = json_object_object_get(object, key);

	return array ? json_object_array_get_idx(array, index) : NULL;
}
