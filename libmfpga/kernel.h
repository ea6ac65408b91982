/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_KERNEL_H
#define LIBMFPGA_KERNEL_H

#include "buffer.h"

struct arg_value {
	bool set;
	/* Of a buffer. */
	struct access access;
	/* Of a scalar, as whole registers. */
	uint32_t *words;
};

struct mfpga_kernel {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_kernel) link;
	/* The first instance. The others have its signature, but perhaps other registers. */
	const struct kernel_info *info;
	/* For each site, a mask of its kernels that are instances. */
	uint64_t instances[MAX_SITES];
	unsigned int buffer_count;
	unsigned int word_count;
	uint32_t *words;
	struct arg_value values[];
};

int kernel_choose_instance(const struct mfpga_kernel *kernel, const struct site *site,
			   unsigned int turn);
int kernel_snapshot(const struct mfpga_kernel *kernel, const struct kernel_info *instance,
		    struct drm_mfpga_write *writes, struct drm_mfpga_reloc *relocs,
		    struct access *accesses);

#endif
