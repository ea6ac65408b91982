/* SPDX-License-Identifier: MIT */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"
#define NPY_MAX_DIMENSIONS 2

/* One number within an element of an array. */
struct npy_number {
	/* 'f', 'i' or 'u'; 0 if there is no such number. */
	char kind;
	bool swapped;
	unsigned int size;
	uint64_t offset;
};

struct npy_header {
	/* A plain array's elements are numbers[0]. A structured one's have the fields x and y. */
	bool structured;
	struct npy_number numbers[2];
	uint64_t element_size;
	bool fortran_order;
	unsigned int dimensions;
	uint64_t shape[NPY_MAX_DIMENSIONS];
};

/* Bad input ends the program. */
struct npy_header npy_read_header(FILE *file, const char *name);
void npy_write_header(FILE *file, uint64_t count);

#endif
