/* SPDX-License-Identifier: MIT */
#ifndef CLI_LINES_H
#define CLI_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_LINE (1024UL * 1024)

struct text {
	const char *start;
	const char *end;
};

/* Reads a text file whose lines end with LF, CR LF or CR. Bad input ends the program. */
struct lines {
	FILE *file;
	const char *name;
	/* The current line, without its end, and its number. */
	struct text line;
	uintmax_t number;

	uintmax_t next_number;
	char *buffer;
	char *next;
	char *end;
	bool exhausted;
};

void lines_open(struct lines *lines, FILE *file, const char *name);
void lines_close(struct lines *lines);
bool lines_next(struct lines *lines);
bool lines_extend(struct lines *lines);
_Noreturn void lines_fail(const struct lines *lines, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
