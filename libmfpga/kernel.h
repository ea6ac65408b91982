/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_KERNEL_H
#define LIBMFPGA_KERNEL_H

#include "buffer.h"
#include "grid.h"
#include "part.h"

struct arg_value {
	struct mfpga_arg_info about;
	bool set;
	/* Of a buffer. It has none if the pointer is null. */
	struct access access;
	/* Of a scalar, as whole registers. */
	uint32_t *words;
	/* Of local memory. */
	uint64_t size;
};

struct mfpga_kernel {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_kernel) link;
	/* NULL for a board's fixed kernel. */
	struct mfpga_image *image;
	/* The first instance. The others have its signature, but perhaps other registers. */
	const struct kernel_info *info;
	struct mfpga_kernel_info about;
	/* The names of the instances that it may use, each between commas; or NULL for any. */
	char *chosen;
	/* For each site, a mask of its fixed kernels that are instances. */
	uint64_t instances[MAX_SITES];
	/* For each site, a mask of the regions for which the image's part has no instance. */
	uint32_t lacking[MAX_SITES];
	/* The instance in each part that has been looked at, plus one. */
	uint8_t numbers[MAX_SITES][MFPGA_DESC_MAX_REGIONS];
	unsigned int buffer_count;
	uint32_t *words;
	struct arg_value values[];
};

struct instance {
	const struct kernel_info *info;
	/* Among the kernels of its part, or of the board if that is NULL. */
	unsigned int number;
	struct part *part;
};

int kernel_choose_instance(struct mfpga_kernel *kernel, struct site *site, unsigned int turn,
			   struct instance *instance);
int kernel_snapshot(const struct mfpga_kernel *kernel, const struct kernel_info *instance,
		    const struct grid *grid, struct drm_mfpga_write *writes,
		    struct drm_mfpga_reloc *relocs, struct access *accesses);

#endif
