/* SPDX-License-Identifier: MIT */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <err.h>
#include <json.h>
#include <stdbool.h>
#include <stdlib.h>

#include <mfpga.h>

#define EXIT_USAGE 2

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

int run_command(const char *prefix, const struct command *commands, int argc, char **argv);
int image_main(int argc, char **argv);
int list_main(int argc, char **argv);
int load_main(int argc, char **argv);
int saxpy_main(int argc, char **argv);
int topo_main(int argc, char **argv);

/* Any failure ends the program, with one line that names the cause. */
int check(int result);
void *must_calloc(size_t count, size_t size);
_Noreturn void usage_error(const char *command, const char *problem);
bool parse_number(const char *text, uint64_t *number);
struct mfpga_board *choose_board(const char *command, struct mfpga_board **boards,
				 const char *text);
void print_json(struct json_object *object);
void print_size(uint64_t bytes);

#endif
