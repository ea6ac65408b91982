/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_REGION_H_
#define _MFPGA_REGION_H_

#include <linux/types.h>

struct drm_mfpga_region_info;
struct mfpga_device;
struct mfpga_job;

/**
 * struct mfpga_region - A part of the FPGA that is loaded by itself
 * @info: Its description.
 * @engine: Runs its loads and launches, one at a time.
 * @own_queue: For the driver's own jobs.
 * @regs: Its kernels' registers.
 * @isolator_ops: Its kind of isolator.
 * @isolator: That block's registers.
 * @firewall: Its firewall's, or NULL.
 * @image: The last that it was loaded with, or NULL.
 * @ready: @image is in it, and it is coupled.
 * @loads: How often it has been loaded.
 *
 * The scheduler's lock covers the fields from @image on.
 */
struct mfpga_region {
	const struct mfpga_region_info *info;
	struct mfpga_engine *engine;
	struct mfpga_queue *own_queue;
	void __iomem *regs;
	const struct mfpga_isolator_ops *isolator_ops;
	void __iomem *isolator;
	void __iomem *firewall;
	struct mfpga_image *image;
	bool ready;
	u64 loads;
};

int mfpga_regions_init(struct mfpga_device *mdev);
void mfpga_region_describe(struct mfpga_region *region, struct drm_mfpga_region_info *info);

/* For the region's engine. These sleep, and only one runs at a time. */
int mfpga_region_isolate(struct mfpga_region *region);
int mfpga_region_load(struct mfpga_region *region, struct mfpga_job *job);
bool mfpga_region_has_tripped(struct mfpga_region *region);

#endif
