// SPDX-License-Identifier: MIT
/* A .npy array of shape (N, 2) or (2, N), or a structured one with the fields x and y. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli.h"
#include "columns.h"
#include "npy.h"

/* Small enough to stay in the cache between reading and converting. */
#define BLOCK_SIZE (256UL * 1024)

struct npy_columns {
	struct columns base;
	FILE *file;
	const char *name;
	struct npy_number numbers[2];
	uint64_t rows;
	uint64_t done;
	/* From one row to the next. */
	uint64_t stride;
	/* Where all of x lies before all of y, the first byte of x; otherwise 0. */
	off_t separate_at;
	char block[BLOCK_SIZE];
};

static float from_half(uint16_t bits)
{
	int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
	float size = exponent ? ldexpf((float)(fraction + 0x400), exponent - 25) :
				ldexpf((float)fraction, -24);

	if (exponent == 0x1f)
		size = fraction ? NAN : INFINITY;
	return bits & 0x8000 ? -size : size;
}

/* Returns the number's bits, in the low part. */
static uint64_t load(const char *at, const struct npy_number *number)
{
	const unsigned int unused = 64 - 8 * number->size;
	bool little = (BYTE_ORDER == LITTLE_ENDIAN) != number->swapped;
	uint64_t bits = 0;

	memcpy(&bits, at, number->size);
	return little ? le64toh(bits) : be64toh(bits) >> unused;
}

/* Returns false if the number is too large. */
static bool convert_one(const char *at, const struct npy_number *number, float *out)
{
	const unsigned int unused = 64 - 8 * number->size;
	uint64_t bits = load(at, number);
	uint32_t single = bits;
	double wide = 0;

	if (number->kind == 'u') {
		*out = (float)bits;
	} else if (number->kind == 'i') {
		*out = (float)((int64_t)(bits << unused) >> unused);
	} else if (number->size == sizeof(uint16_t)) {
		*out = from_half(bits);
	} else if (number->size == sizeof(single)) {
		memcpy(out, &single, sizeof(single));
	} else {
		memcpy(&wide, &bits, sizeof(wide));
		*out = (float)wide;
	}
	return !isinf(*out) || !isfinite(wide) || wide == 0;
}

static void convert(const struct npy_columns *npy, int column, float *out, size_t count)
{
	const struct npy_number *number = &npy->numbers[column];
	const char *at = npy->block + number->offset;
	const size_t stride = npy->stride;

	if (number->kind == 'f' && number->size == sizeof(*out) && !number->swapped) {
		for (size_t i = 0; i < count; i++)
			memcpy(&out[i], at + i * stride, sizeof(*out));
		return;
	}
	for (size_t i = 0; i < count; i++)
		if (!convert_one(at + i * stride, number, &out[i]))
			errx(EXIT_FAILURE, "%s: %c[%ju] is too large for single precision",
			     npy->name, "xy"[column], (uintmax_t)(npy->done + i));
}

static void read_block(struct npy_columns *npy, int column, size_t count)
{
	off_t at = npy->separate_at + (off_t)((column * npy->rows + npy->done) * npy->stride);

	if (npy->separate_at && fseeko(npy->file, at, SEEK_SET))
		err(EXIT_FAILURE, "%s", npy->name);
	if (fread(npy->block, npy->stride, count, npy->file) == count)
		return;
	if (ferror(npy->file))
		err(EXIT_FAILURE, "%s", npy->name);
	errx(EXIT_FAILURE, "%s: the file ends before its %ju rows do", npy->name,
	     (uintmax_t)npy->rows);
}

/* Saving twice to one open file makes two arrays, and the second must not go unnoticed. */
static void check_end(struct npy_columns *npy)
{
	if (getc(npy->file) != EOF)
		errx(EXIT_FAILURE, "%s: there is more in the file after the array", npy->name);
}

static size_t npy_read(struct columns *columns, float *x, float *y, size_t count)
{
	struct npy_columns *npy = (struct npy_columns *)columns;

	count = MIN(count, npy->rows - npy->done);
	for (size_t at = 0, part; at < count; at += part, npy->done += part) {
		part = MIN(count - at, BLOCK_SIZE / npy->stride);
		read_block(npy, 0, part);
		convert(npy, 0, x + at, part);
		if (npy->separate_at)
			read_block(npy, 1, part);
		convert(npy, 1, y + at, part);
	}
	if (npy->done == npy->rows)
		check_end(npy);
	return count;
}

static void lay_out_plain(struct npy_columns *npy, const struct npy_header *header)
{
	bool in_rows = header->shape[1] != 2;

	if (header->dimensions != 2 || (in_rows && header->shape[0] != 2))
		errx(EXIT_FAILURE,
		     "%s: the array needs the shape (N, 2) or (2, N), or fields x and y",
		     npy->name);
	npy->rows = header->shape[in_rows];
	npy->numbers[1] = npy->numbers[0];

	if (in_rows == header->fortran_order) {
		npy->numbers[1].offset = header->element_size;
		npy->stride *= 2;
		return;
	}
	npy->separate_at = ftello(npy->file);
	if (npy->separate_at < 0)
		errx(EXIT_FAILURE,
		     "%s: an array that has all of x before y cannot come from a pipe", npy->name);
}

static void npy_free(struct columns *columns)
{
	free(columns);
}

struct columns *npy_columns_open(FILE *file, const char *name)
{
	struct npy_columns *npy = must_calloc(1, sizeof(*npy));
	struct npy_header header = npy_read_header(file, name);

	npy->base = (struct columns){ npy_read, npy_free };
	npy->file = file;
	npy->name = name;
	memcpy(npy->numbers, header.numbers, sizeof(npy->numbers));
	npy->rows = header.shape[0];
	npy->stride = header.element_size;

	if (!header.structured)
		lay_out_plain(npy, &header);
	else if (header.dimensions != 1 || !npy->numbers[0].size || !npy->numbers[1].size)
		errx(EXIT_FAILURE, "%s: a structured array needs one dimension, and fields x and y",
		     name);
	if (!npy->numbers[0].kind || !npy->numbers[1].kind)
		errx(EXIT_FAILURE, "%s: x and y must be integers or real numbers of up to 64 bits",
		     name);
	if (npy->rows > INT64_MAX / 4 / npy->stride)
		errx(EXIT_FAILURE, "%s: the .npy header has an impossible shape", name);
	return &npy->base;
}
