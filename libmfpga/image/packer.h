/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_PACKER_H
#define LIBMFPGA_IMAGE_PACKER_H

#include "compose.h"
#include "part.h"

struct mfpga_image_packer {
	struct pool pool;
	char name[MFPGA_DESC_NAME_SIZE];
	struct connection *connections;
	/* In the order they were added. The packer owns their bytes. */
	struct part parts[MAX_PARTS];
	unsigned int part_count;
};

void packer_truncate(struct mfpga_image_packer *packer, unsigned int part_count);

#endif
