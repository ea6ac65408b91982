// SPDX-License-Identifier: MIT
/* mfpga image install, list and remove */
#include <getopt.h>
#include <string.h>

#include "image.h"

#define FIRMWARE_HELP "  --firmware DIR  The folder on the firmware path; /lib/firmware.\n"

static const char install_help[] =
	"Usage: mfpga image install [--firmware DIR] [--name NAME] [--json] IMAGE\n"
	"\n"
	"Lets every user load IMAGE, and replaces an image of the same name. A bitstream can\n"
	"take over its card, so install only what you trust.\n"
	"\n"
	"  --name NAME     By default the file's, without its extension.\n" FIRMWARE_HELP;

static const char list_help[] = "Usage: mfpga image list [--firmware DIR] [--json]\n"
				"\n"
				"Checks and shows the installed images.\n"
				"\n" FIRMWARE_HELP;

static const char remove_help[] = "Usage: mfpga image remove [--firmware DIR] [--json] NAME\n"
				  "\n"
				  "Removes an installed image.\n"
				  "\n" FIRMWARE_HELP;

struct request {
	const char *firmware, *name;
	bool json;
};

/* Returns false after printing the help. */
static bool parse(int argc, char **argv, const char *command, const char *help,
		  struct request *request)
{
	static const struct option options[] = {
		{ "name", 1, 0, 'n' },
		{ "firmware", 1, 0, 'f' },
		{ "json", 0, 0, 'j' },
		{ "help", 0, 0, 'h' },
		{},
	};
	const struct option *accepted = help == install_help ? options : options + 1;
	int option;

	*request = (struct request){};
	while ((option = getopt_long(argc, argv, "h", accepted, NULL)) != -1) {
		switch (option) {
		case 'n':
			request->name = optarg;
			break;
		case 'f':
			request->firmware = optarg;
			break;
		case 'j':
			request->json = true;
			break;
		case 'h':
			fputs(help, stdout);
			return false;
		default:
			usage_error(command, NULL);
		}
	}
	return true;
}

static void report(const struct request *request, const char *action, const char *name)
{
	struct json_object *object;

	if (!request->json) {
		printf("%s %s\n", action, name);
		return;
	}
	object = json_object_new_object();
	json_object_object_add(object, action, json_object_new_string(name));
	print_json(object);
}

int image_install_main(int argc, char **argv)
{
	struct mfpga_image_file *file;
	struct request request;
	char *stem;

	if (!parse(argc, argv, "image install", install_help, &request))
		return EXIT_SUCCESS;
	if (argc - optind != 1)
		usage_error("image install", "install takes one image");
	if (!request.name && !strcmp(argv[optind], "-"))
		usage_error("image install", "an image on standard input needs --name");

	file = open_image_file(argv[optind]);
	stem = file_stem(argv[optind]);
	check_image(mfpga_image_store_install(request.firmware, request.name ?: stem, file));
	report(&request, "installed", request.name ?: stem);
	free(stem);
	mfpga_image_file_free(file);
	return EXIT_SUCCESS;
}

int image_remove_main(int argc, char **argv)
{
	struct request request;

	if (!parse(argc, argv, "image remove", remove_help, &request))
		return EXIT_SUCCESS;
	if (argc - optind != 1)
		usage_error("image remove", "remove takes one name");
	check_image(mfpga_image_store_remove(request.firmware, argv[optind]));
	report(&request, "removed", argv[optind]);
	return EXIT_SUCCESS;
}

static void print_image(struct json_object *image)
{
	struct json_object *part, *kernel;

	puts(member_text(image, "name"));
	for (size_t i = 0; (part = member_item(image, "parts", i)); i++) {
		printf("  shell %s, region %ju:", member_text(part, "shell"),
		       member_number(part, "region"));
		for (size_t j = 0; (kernel = member_item(part, "kernels", j)); j++)
			printf(" %s", member_text(kernel, "name"));
		putchar('\n');
	}
	if (member_text(image, "error"))
		printf("  %s\n", member_text(image, "error"));
}

int image_list_main(int argc, char **argv)
{
	struct json_object *images;
	struct request request;
	char *text;

	if (!parse(argc, argv, "image list", list_help, &request))
		return EXIT_SUCCESS;
	if (optind < argc)
		usage_error("image list", "list takes no arguments");

	check_image(mfpga_image_store_describe(request.firmware, &text));
	images = take_json(text);
	if (request.json) {
		print_json(images);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < json_object_array_length(images); i++)
		print_image(json_object_array_get_idx(images, i));
	if (!json_object_array_length(images))
		warnx("no image is installed");
	json_object_put(images);
	return EXIT_SUCCESS;
}
