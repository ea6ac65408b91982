/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_DMA_H_
#define _MFPGA_DMA_H_

struct mfpga_device;

int mfpga_dma_init(struct mfpga_device *mdev);

#endif
