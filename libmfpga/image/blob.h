/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_BLOB_H
#define LIBMFPGA_IMAGE_BLOB_H

#include "util.h"

/* Twice the largest bitstream that the driver takes. */
#define MAX_FILE_SIZE ((size_t)1 << 30)

/* The contents of a file. */
struct blob {
	struct span span;
	enum { BLOB_BORROWED, BLOB_MAPPED, BLOB_ALLOCATED } storage;
};

int blob_load(struct blob *blob, const char *path);
bool blob_is_gzip(const struct blob *blob);
int blob_gunzip(struct blob *blob);
void blob_free(struct blob *blob);

#endif
