/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IRQ_H_
#define _MFPGA_IRQ_H_

struct mfpga_device;

int mfpga_irq_init(struct mfpga_device *mdev, unsigned int wanted);

#endif
