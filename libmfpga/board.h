/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_BOARD_H
#define LIBMFPGA_BOARD_H

#include <stdbool.h>
#include <xf86drm.h>

#include <mfpga.h>
#include <mfpga_accel.h>
#include <mfpga_description.h>

#include "design.h"
#include "error.h"

struct mfpga_board {
	int fd;
	char slot[32];
	char node[32];
	struct drm_mfpga_info info;
	struct design *design;
};

/* Is 0 or a negative errno, and sets no message. */
#define board_ioctl(board, name, args) \
	(drmIoctl((board)->fd, DRM_IOCTL_MFPGA_##name, args) ? -errno : 0)

int board_open(const char *slot, const char *node, struct mfpga_board **result);
void board_free(struct mfpga_board *board);
int board_query(const struct mfpga_board *board, uint32_t type, uint32_t index, void *answer,
		uint32_t *size);
int board_check_region(const struct mfpga_board *board, int64_t region);
int board_query_region(const struct mfpga_board *board, unsigned int region,
		       struct drm_mfpga_region_info *info);
int board_claim(struct mfpga_board *board, bool exclusive);
int board_fate(const struct mfpga_board *board);

#endif
