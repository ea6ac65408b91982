/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_COMPUTE_H_
#define _MFPGA_COMPUTE_H_

struct mfpga_device;
struct mfpga_engine;
struct mfpga_region;

int mfpga_compute_init(struct mfpga_device *mdev);
int mfpga_compute_add_region(struct mfpga_device *mdev, struct mfpga_region *region);
struct mfpga_kernel *mfpga_compute_kernel(struct mfpga_engine *engine);

#endif
