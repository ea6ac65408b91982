/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IRQ_H_
#define _MFPGA_IRQ_H_

#include <linux/bits.h>

#include "ip/ip.h"

struct mfpga_device;

static inline u32 mfpga_vector_bit(int vector)
{
	return vector == MFPGA_NO_VECTOR ? 0 : BIT(vector);
}

int mfpga_irq_init(struct mfpga_device *mdev, unsigned int wanted);
int mfpga_irq_vector(const struct mfpga_device *mdev, u16 irq);

/* Under the scheduler's lock. */
void mfpga_irq_listen(struct mfpga_device *mdev, u16 irq, bool on);
void mfpga_irq_start(struct mfpga_device *mdev);
bool mfpga_irq_settle(struct mfpga_device *mdev, u32 vectors);

#endif
