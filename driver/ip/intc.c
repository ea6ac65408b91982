// SPDX-License-Identifier: GPL-2.0-only
/* AMD's AXI Interrupt Controller (PG099), which puts up to 32 lines on one. */
#include <linux/io.h>

#include <drm/drm_managed.h>

#include "device.h"

#define INTC_ENABLE 0x08
#define INTC_ACKNOWLEDGE 0x0c
#define INTC_MASTER 0x1c
#define INTC_MASTER_OUTPUT BIT(0)
#define INTC_MASTER_INPUTS BIT(1)

static void intc_enable(struct mfpga_combiner *combiner)
{
	writel(combiner->inputs, combiner->regs + INTC_ENABLE);
}

/* The output falls, and rises anew for an input that is still high and so latches again. */
static bool intc_settle(struct mfpga_combiner *combiner)
{
	writel(INTC_MASTER_INPUTS, combiner->regs + INTC_MASTER);
	writel(U32_MAX, combiner->regs + INTC_ACKNOWLEDGE);
	writel(INTC_MASTER_INPUTS | INTC_MASTER_OUTPUT, combiner->regs + INTC_MASTER);
	return false;
}

struct mfpga_combiner *mfpga_intc_probe(struct mfpga_device *mdev)
{
	struct mfpga_combiner *combiner = drmm_kzalloc(&mdev->drm, sizeof(*combiner), GFP_KERNEL);

	if (!combiner)
		return ERR_PTR(-ENOMEM);
	combiner->enable = intc_enable;
	combiner->settle = intc_settle;
	combiner->regs = mfpga_device_map(mdev, &mdev->desc.intc);
	return IS_ERR(combiner->regs) ? ERR_CAST(combiner->regs) : combiner;
}
