// SPDX-License-Identifier: GPL-2.0-only
/* AMD's DFX Decoupler (PG375) and DFX AXI Shutdown Manager (PG377): one register each. */
#include <linux/io.h>

#include "ip.h"

#define ISOLATE BIT(0)
#define SHUTDOWN_COMPLETE BIT(1)

#define TIMEOUT_US USEC_PER_SEC
#define SHUTDOWN_TIMEOUT_US (20 * USEC_PER_MSEC)

static int decouple(void __iomem *regs)
{
	writel(ISOLATE, regs);
	return mfpga_await(regs, ISOLATE, ISOLATE, TIMEOUT_US);
}

/* No public driver waits for open transactions to end. Where that never shows, time must do. */
static int shut_down(void __iomem *regs)
{
	int ret = decouple(regs);

	if (!ret)
		mfpga_await(regs, SHUTDOWN_COMPLETE, SHUTDOWN_COMPLETE, SHUTDOWN_TIMEOUT_US);
	return ret;
}

static int couple(void __iomem *regs)
{
	writel(0, regs);
	return mfpga_await(regs, ISOLATE | SHUTDOWN_COMPLETE, 0, TIMEOUT_US);
}

const struct mfpga_isolator_ops mfpga_decoupler_ops = { decouple, couple };
const struct mfpga_isolator_ops mfpga_shutdown_manager_ops = { shut_down, couple };
