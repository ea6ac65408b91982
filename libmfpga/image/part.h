/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_PART_H
#define LIBMFPGA_IMAGE_PART_H

#include "design.h"

#define MAX_PARTS 256
/* SHELL-REGION.bin */
#define PART_FILE_NAME_SIZE (UUID_TEXT_SIZE + 16)

/* A region image. */
struct part {
	struct span span;
	struct mfpga_desc_image image;
	struct design design;
};

int part_read(struct part *part, struct pool *pool, struct span span);
void part_file_name(const struct part *part, char name[PART_FILE_NAME_SIZE]);
int part_compare(const struct part *a, const struct part *b);

#endif
