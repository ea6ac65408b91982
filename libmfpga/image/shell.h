/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_SHELL_H
#define LIBMFPGA_IMAGE_SHELL_H

#include <mfpga_description.h>
#include <mfpga_image.h>

#include "util.h"

#define NAME_LIST_SIZE 400

/* The records are as the description has them, little-endian. */
struct mfpga_image_shell {
	struct mfpga_desc_board board;
	struct mfpga_desc_shell identity;
	struct mfpga_desc_bank banks[MFPGA_DESC_MAX_BANKS];
	struct mfpga_desc_region regions[MFPGA_DESC_MAX_REGIONS];
	unsigned int bank_count, region_count;
	enum mfpga_desc_loader_kind loader;
};

int shell_find_bank(const struct mfpga_image_shell *shell, const char *name);
void shell_list_banks(const struct mfpga_image_shell *shell, uint32_t mask,
		      char list[NAME_LIST_SIZE]);
int shell_describe(const struct mfpga_image_shell *shell, char **json);

#endif
