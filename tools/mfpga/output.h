/* SPDX-License-Identifier: MIT */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdint.h>
#include <stdio.h>

enum output_format { OUTPUT_TEXT, OUTPUT_NPY, OUTPUT_JSON, OUTPUT_BYTES };

/*
 * A column of results, or bytes that the caller writes itself. Failures end the program,
 * and leave an existing file as it was.
 */
struct output {
	FILE *file;
	const char *name;
	enum output_format format;
	uint64_t count;
	/* The file that the temporary one will replace, if there is one. */
	char *target;
};

void output_open(struct output *output, const char *path, enum output_format format);
void output_write(struct output *output, const float *values, size_t count);
void output_close(struct output *output);

#endif
