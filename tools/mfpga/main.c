// SPDX-License-Identifier: MIT
/* mfpga: the command line. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "list", list_main, "show the boards and their kernels" },
	{ "saxpy", saxpy_main, "compute a * x + y over a file's columns, on all boards" },
};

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

void print_json(struct json_object *object)
{
	puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_PRETTY |
							    JSON_C_TO_STRING_SPACED |
							    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

static void usage(FILE *out)
{
	fputs("Usage: mfpga COMMAND [ARGUMENT]...\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
	fputs("\nEach command takes --help and --json. MFPGA_BOARDS=0,2 restricts the boards.\n",
	      out);
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("mfpga " VERSION);
		return EXIT_SUCCESS;
	}

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i].name)) {
			argv[1] = program_invocation_short_name;
			return commands[i].run(argc - 1, argv + 1);
		}
	}
	errx(EXIT_USAGE, "unknown command '%s' (see mfpga --help)", argv[1]);
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "standard output");
	return status;
}
