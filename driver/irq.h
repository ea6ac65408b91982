/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IRQ_H_
#define _MFPGA_IRQ_H_

#include <linux/types.h>

struct mfpga_device;

int mfpga_irq_init(struct mfpga_device *mdev, unsigned int wanted);
int mfpga_irq_vector(const struct mfpga_device *mdev, u16 irq);

/* Under the scheduler's lock. */
void mfpga_irq_listen(struct mfpga_device *mdev, u16 irq, bool on);
void mfpga_irq_rearm(struct mfpga_device *mdev, int vector);

#endif
