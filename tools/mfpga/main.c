// SPDX-License-Identifier: MIT
/* mfpga: the command line. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

int check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", mfpga_error());
	return result;
}

void *must_calloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

/* The problem is NULL if getopt has named it. */
void usage_error(const char *command, const char *problem)
{
	if (problem)
		errx(EXIT_USAGE, "%s (see mfpga %s --help)", problem, command);
	exit(EXIT_USAGE);
}

bool parse_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

/* The board that --board names. */
struct mfpga_board *choose_board(const char *command, struct mfpga_board **boards, const char *text)
{
	uint64_t index, count = 0;

	if (!parse_number(text, &index))
		usage_error(command, "--board takes a number");
	while (boards[count])
		count++;
	if (index >= count)
		errx(EXIT_FAILURE, "no board %s: %ju found, numbered from 0", text,
		     (uintmax_t)count);
	return boards[index];
}

void print_json(struct json_object *object)
{
	puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_PRETTY |
							    JSON_C_TO_STRING_SPACED |
							    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

void print_size(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	double size = (double)bytes;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;
	printf("%.4g %s", size, units[unit]);
}

static void usage(FILE *out, const char *prefix, const struct command *commands)
{
	fprintf(out, "Usage: %s COMMAND [ARGUMENT]...\n\n", prefix);
	for (; commands->name; commands++)
		fprintf(out, "  %-9s%s\n", commands->name, commands->summary);
	fputs("\nEach command takes --help and --json. MFPGA_BOARDS=0,2 restricts the boards.\n",
	      out);
}

/* Runs the command that the first argument names. The table ends with an empty entry. */
int run_command(const char *prefix, const struct command *commands, int argc, char **argv)
{
	if (argc < 2) {
		usage(stderr, prefix, commands);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout, prefix, commands);
		return EXIT_SUCCESS;
	}

	for (; commands->name; commands++) {
		if (!strcmp(argv[1], commands->name)) {
			argv[1] = program_invocation_short_name;
			return commands->run(argc - 1, argv + 1);
		}
	}
	errx(EXIT_USAGE, "unknown command '%s' (see %s --help)", argv[1], prefix);
}

int main(int argc, char **argv)
{
	static const struct command commands[] = {
		{ "image", image_main, "read, build, pack and install images for regions" },
		{ "list", list_main, "show the boards, their kernels and their regions" },
		{ "load", load_main, "load an image into a region of each board" },
		{ "saxpy", saxpy_main, "compute a * x + y over a file's columns, on all boards" },
		{ "topo", topo_main, "show the route of copies between each two boards" },
		{},
	};
	int status = EXIT_SUCCESS;

	if (argc > 1 && !strcmp(argv[1], "--version"))
		puts("mfpga " VERSION);
	else
		status = run_command("mfpga", commands, argc, argv);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "standard output");
	return status;
}
