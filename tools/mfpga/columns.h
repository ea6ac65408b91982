/* SPDX-License-Identifier: MIT */
#ifndef CLI_COLUMNS_H
#define CLI_COLUMNS_H

#include <stdio.h>

/* The columns x and y of a file, read from start to end. Bad input ends the program. */
struct columns {
	/* Returns how many rows it has stored, which is less than count only at the end. */
	size_t (*read)(struct columns *columns, float *x, float *y, size_t count);
	void (*free)(struct columns *columns);
};

struct columns *text_columns_open(FILE *file, const char *name);
struct columns *npy_columns_open(FILE *file, const char *name);

#endif
