/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_COMPUTE_H_
#define _MFPGA_COMPUTE_H_

struct mfpga_device;

int mfpga_compute_init(struct mfpga_device *mdev);

#endif
