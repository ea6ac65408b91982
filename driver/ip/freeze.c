// SPDX-License-Identifier: GPL-2.0-only
/* Altera's PR region controller, which freezes a region's ports once the region agrees. */
#include <linux/io.h>

#include "ip.h"

#define FREEZE_STATUS 0x00
#define FREEZE_STATUS_FROZEN BIT(0)
#define FREEZE_STATUS_UNFROZEN BIT(1)
#define FREEZE_CONTROL 0x04
#define FREEZE_CONTROL_FREEZE BIT(0)
#define FREEZE_CONTROL_RESET BIT(1)
#define FREEZE_CONTROL_UNFREEZE BIT(2)

#define AGREE_TIMEOUT_US (10 * USEC_PER_MSEC)
#define TIMEOUT_US USEC_PER_SEC

static int request(void __iomem *regs, u32 control, u32 status, u64 timeout_us)
{
	writel(control, regs + FREEZE_CONTROL);
	return mfpga_await(regs + FREEZE_STATUS, status, status, timeout_us);
}

/* A hung kernel never agrees, until it is held in reset. Freezing twice is illegal. */
static int freeze(void __iomem *regs)
{
	int ret = 0;

	if (!(readl(regs + FREEZE_STATUS) & FREEZE_STATUS_FROZEN) &&
	    request(regs, FREEZE_CONTROL_FREEZE, FREEZE_STATUS_FROZEN, AGREE_TIMEOUT_US))
		ret = request(regs, FREEZE_CONTROL_FREEZE | FREEZE_CONTROL_RESET,
			      FREEZE_STATUS_FROZEN, TIMEOUT_US);
	writel(FREEZE_CONTROL_RESET, regs + FREEZE_CONTROL);
	return ret;
}

static int unfreeze(void __iomem *regs)
{
	int ret;

	writel(0, regs + FREEZE_CONTROL);
	ret = request(regs, FREEZE_CONTROL_UNFREEZE, FREEZE_STATUS_UNFROZEN, TIMEOUT_US);
	writel(0, regs + FREEZE_CONTROL);
	return ret;
}

const struct mfpga_isolator_ops mfpga_freeze_ops = { freeze, unfreeze };
