// SPDX-License-Identifier: MIT
/* mfpga image info */
#include <getopt.h>

#include "image.h"

static const char help[] =
	"Usage: mfpga image info [--json] FILE\n"
	"\n"
	"Checks FILE and shows its device, kernels, arguments and banks. It is an mfpga image,\n"
	"an .xclbin, .bit, .bin, .rbf or .hwh, or kernel XML, and may be gzipped.\n";

static void print_bitstream(struct json_object *object)
{
	if (member_number(object, "idcode"))
		printf("idcode     0x%08jx\n", member_number(object, "idcode"));
	if (!member_number(object, "bitstream_size"))
		return;
	printf("bitstream  %ju bytes", member_number(object, "bitstream_size"));
	if (member_text(object, "partial"))
		printf(member_number(object, "partial") ? ", partial" : ", full");
	putchar('\n');
}

static void print_ranges(struct json_object *file, const char *key, const char *label)
{
	struct json_object *range;

	for (size_t i = 0; (range = member_item(file, key, i)); i++) {
		printf("%-11s%s: ", label, member_text(range, "name") ?: "unnamed");
		print_size(member_number(range, "size"));
		if (member_text(range, "type"))
			printf(" of %s", member_text(range, "type"));
		printf(" at 0x%jx", member_number(range, "address"));
		puts(member_text(range, "used") && !member_number(range, "used") ? ", unused" : "");
	}
}

static void print_argument(struct json_object *arg)
{
	static const char *const details[] = { "type", "access" };

	printf("  %-9s%s", member_text(arg, "id") ?: "hidden", member_text(arg, "name"));
	if (member_text(arg, "dimension"))
		printf("[%ju]", member_number(arg, "dimension"));
	printf(": %s", member_text(arg, "kind"));
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (member_text(arg, details[i]))
			printf(", %s", member_text(arg, details[i]));
	printf(", %ju bytes at 0x%jx", member_number(arg, "size"), member_number(arg, "offset"));
	if (member_text(arg, "banks"))
		printf(", banks %s", member_text(arg, "banks"));
	putchar('\n');
}

static void print_instance(struct json_object *file, struct json_object *instance)
{
	struct json_object *wire;

	printf("  instance %s at 0x%jx", member_text(instance, "name") ?: "unnamed",
	       member_number(instance, "address"));
	for (size_t i = 0; (wire = member_item(instance, "connections", i)); i++) {
		struct json_object *bank = member_item(file, "banks", member_number(wire, "bank"));

		printf("%s %ju to %s", i ? "," : "; wires argument",
		       member_number(wire, "argument"), member_text(bank, "name") ?: "unnamed");
	}
	putchar('\n');
}

static void print_kernel(struct json_object *file, struct json_object *kernel)
{
	struct json_object *item;

	printf("kernel     %s: %s%s%s%s", member_text(kernel, "name") ?: "unnamed",
	       member_text(kernel, "protocol"),
	       member_number(kernel, "interrupt") ? ", interrupt" : "",
	       member_number(kernel, "soft_reset") ? ", soft reset" : "",
	       member_number(kernel, "one_group") ? ", one work-group a start" : "");
	for (size_t i = 0; json_object_get_uint64(item = member_item(kernel, "group_size", i)); i++)
		printf("%s%s", i ? "x" : ", groups of ", json_object_get_string(item));
	putchar('\n');
	for (size_t i = 0; (item = member_item(kernel, "arguments", i)); i++)
		print_argument(item);
	for (size_t i = 0; (item = member_item(kernel, "instances", i)); i++)
		print_instance(file, item);
}

/* Of a file, or of a part. */
static void print_contents(struct json_object *object)
{
	static const char *const texts[] = {
		"name",	    "shell",  "region", "version", "uuid",
		"platform", "design", "date",	"device",  "aws_image"
	};
	struct json_object *kernel;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (member_text(object, texts[i]))
			printf("%-11s%s\n", texts[i], member_text(object, texts[i]));
	print_bitstream(object);
	print_ranges(object, "banks", "bank");
	print_ranges(object, "blocks", "block");
	for (size_t i = 0; (kernel = member_item(object, "kernels", i)); i++)
		print_kernel(object, kernel);
}

static void print_file(struct json_object *file)
{
	struct json_object *part;

	printf("format     %s%s\n", member_text(file, "format"),
	       member_number(file, "gzipped") ? ", gzipped" : "");
	print_contents(file);
	for (size_t i = 0; (part = member_item(file, "parts", i)); i++) {
		printf("\npart       %zu\n", i);
		print_contents(part);
	}
	json_object_put(file);
}

int image_info_main(int argc, char **argv)
{
	static const struct option options[] = { { "json", 0, 0, 'j' }, { "help", 0, 0, 'h' }, {} };
	void (*print)(struct json_object *file) = print_file;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'h')
			return fputs(help, stdout) < 0;
		if (option != 'j')
			usage_error("image info", NULL);
		print = print_json;
	}
	if (argc - optind != 1)
		usage_error("image info", "info takes one file");
	print(describe_image_file(argv[optind]));
	return EXIT_SUCCESS;
}
