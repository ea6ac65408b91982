/* SPDX-License-Identifier: MIT */
#ifndef CLI_DECIMAL_H
#define CLI_DECIMAL_H

#include <stdbool.h>

#include "lines.h"

/* The longest that format_float() writes, with its NUL. */
#define FLOAT_TEXT_SIZE 24

/* What a file has shown so far of its decimal marks. */
struct marks {
	/* The file's separator is one that goes with decimal commas. */
	bool comma_expected;
	bool seen_comma;
	bool seen_point;
};

extern const char *const not_a_number;

const char *parse_float(struct text text, struct marks *marks, float *value);
int format_float(char *text, float value);

#endif
