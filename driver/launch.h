/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_LAUNCH_H_
#define _MFPGA_LAUNCH_H_

#include "description/description.h"

struct drm_mfpga_array;
struct mfpga_file;
struct mfpga_job;

/**
 * struct mfpga_launch - One operation of a compute job
 * @kernel: What it starts.
 * @words: An image of the kernel's registers, for the next start.
 * @groups: How many starts there are along each dimension.
 * @group_size: The work-items of each, likewise.
 * @group: Which comes next.
 */
struct mfpga_launch {
	struct mfpga_kernel *kernel;
	u32 *words;
	u32 groups[MFPGA_DIMENSIONS];
	u32 group_size[MFPGA_DIMENSIONS];
	u32 group[MFPGA_DIMENSIONS];
};

static inline void mfpga_words_add(u32 *words, bool wide, u64 change)
{
	u64 value = (words[0] | (wide ? (u64)words[1] << 32 : 0)) + change;

	words[0] = lower_32_bits(value);
	if (wide)
		words[1] = upper_32_bits(value);
}

int mfpga_launches_parse(struct mfpga_file *file, struct mfpga_job *job,
			 const struct drm_mfpga_array *array);
int mfpga_load_parse(struct mfpga_file *file, struct mfpga_job *job,
		     const struct drm_mfpga_array *array);
bool mfpga_launch_step(struct mfpga_launch *launch);

#endif
