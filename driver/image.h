/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IMAGE_H_
#define _MFPGA_IMAGE_H_

#include <linux/kref.h>

#include "description/description.h"

struct mfpga_file;

/**
 * struct mfpga_image - What one region can be loaded with
 * @ref: Held by handles, by jobs, and by the region that it is in.
 * @mdev: The board.
 * @node: In &mfpga_device.images.
 * @id: Tells it from all other images that there have been.
 * @records: Its description.
 * @region: The region's number.
 * @bitstream: In the form that the loader takes.
 * @kernels: The control blocks of @records' kernels, once it is loaded.
 */
struct mfpga_image {
	struct kref ref;
	struct mfpga_device *mdev;
	struct list_head node;
	u64 id;
	struct mfpga_records records;
	unsigned int region;
	struct mfpga_bitstream bitstream;
	struct mfpga_kernel *kernels[MFPGA_DESC_MAX_KERNELS];
};

extern const struct attribute_group *mfpga_image_groups[];

struct mfpga_image *mfpga_image_lookup(struct mfpga_file *file, u32 handle);
void mfpga_image_put(struct mfpga_image *image);
void mfpga_image_close_all(struct mfpga_file *file);

#endif
