// SPDX-License-Identifier: GPL-2.0-only
/* Altera's Avalon-MM hard IP for PCI Express. Its CRA block joins 16 lines into one MSI. */
#include <linux/dma-mapping.h>
#include <linux/io.h>

#include <drm/drm_managed.h>

#include "device.h"
#include "irq.h"

#define CRA_IRQ_LEVELS 0x40
#define CRA_IRQ_ENABLE 0x50

static void cra_enable(struct mfpga_combiner *combiner)
{
	writel(combiner->inputs, combiner->regs + CRA_IRQ_ENABLE);
}

/* No source shows that unmasking a high line sends a message, so this only looks. */
static bool cra_settle(struct mfpga_combiner *combiner)
{
	return readl(combiner->regs + CRA_IRQ_LEVELS) & combiner->inputs;
}

static int avmm_start(struct mfpga_device *mdev)
{
	if (readl(mdev->bridge.regs + CRA_IRQ_LEVELS) == U32_MAX) {
		drm_err(&mdev->drm, "the bridge does not answer\n");
		return -EIO;
	}
	writel(0, mdev->bridge.regs + CRA_IRQ_ENABLE);
	return 0;
}

int mfpga_avmm_probe(struct mfpga_device *mdev)
{
	struct mfpga_bridge *bridge = &mdev->bridge;
	struct mfpga_combiner *combiner;
	int ret;

	combiner = drmm_kzalloc(&mdev->drm, sizeof(*combiner), GFP_KERNEL);
	if (!combiner)
		return -ENOMEM;
	bridge->regs = mfpga_device_map(mdev, &mdev->desc.dma.window);
	if (IS_ERR(bridge->regs))
		return PTR_ERR(bridge->regs);
	*combiner = (struct mfpga_combiner){ cra_enable, cra_settle, bridge->regs };
	bridge->combiner = combiner;
	bridge->start = avmm_start;

	ret = avmm_start(mdev);
	if (!ret)
		ret = dma_set_mask_and_coherent(mdev->drm.dev,
						DMA_BIT_MASK(mdev->desc.dma.host_bits));
	if (ret)
		return ret;
	bridge->vectors = mfpga_irq_init(mdev, 1);
	if (bridge->vectors < 0)
		return bridge->vectors;

	bridge->polled = !bridge->vectors;
	for (unsigned int i = 0; i < MFPGA_USER_IRQS; i++)
		bridge->user_vectors[i] = bridge->polled ? MFPGA_NO_VECTOR : 0;
	return 0;
}
