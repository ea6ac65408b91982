/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_GRID_H
#define LIBMFPGA_GRID_H

#include "board.h"

/* The work-items of a launch. Unused dimensions have one. */
struct grid {
	unsigned int dimensions;
	uint64_t offset[DIMENSIONS];
	uint64_t size[DIMENSIONS];
	/* Zeros until it is chosen. */
	uint64_t group[DIMENSIONS];
};

/* None of these needs a lock. */
int grid_init(struct grid *grid, unsigned int dimensions, const uint64_t *offset,
	      const uint64_t *size, const uint64_t *group_size);
int grid_fit(struct grid *grid, const struct kernel_info *kernel, struct drm_mfpga_launch *launch);
uint32_t grid_largest_group(const struct kernel_info *kernel);
uint64_t grid_value(const struct grid *grid, const struct kernel_arg *arg);

#endif
