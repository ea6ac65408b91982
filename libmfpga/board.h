/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_BOARD_H
#define LIBMFPGA_BOARD_H

#include <stdbool.h>
#include <xf86drm.h>

#include <mfpga.h>
#include <mfpga_accel.h>
#include <mfpga_description.h>

#include "error.h"

struct kernel_arg {
	const char *name;
	uint32_t reg;
	uint32_t size;
	/* MFPGA_DESC_ARG_* flags; a scalar has none. */
	uint32_t access;
};

struct kernel_info {
	const char *name;
	unsigned int arg_count;
	struct kernel_arg *args;
};

struct mfpga_board {
	int fd;
	char slot[32];
	char node[32];
	struct drm_mfpga_info info;

	/* The names below point into this. */
	void *description;
	size_t description_size;
	const char *name;
	unsigned int bank_count;
	unsigned int kernel_count;
	struct kernel_info kernels[MFPGA_DESC_MAX_KERNELS];
	struct kernel_arg *args;
};

/* Is 0 or a negative errno, and sets no message. */
#define board_ioctl(board, name, args) \
	(drmIoctl((board)->fd, DRM_IOCTL_MFPGA_##name, args) ? -errno : 0)

int board_open(const char *slot, const char *node, struct mfpga_board **result);
void board_free(struct mfpga_board *board);
int board_claim(struct mfpga_board *board, bool exclusive);
int board_fate(const struct mfpga_board *board);

#endif
