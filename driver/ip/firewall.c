// SPDX-License-Identifier: GPL-2.0-only
/* AMD's AXI Firewall (PG293), which answers for a region that has stopped doing so. */
#include <linux/io.h>

#include "ip.h"

#define FIREWALL_STATUS 0x00
#define FIREWALL_STATUS_BUSY (BIT(0) | BIT(16))
#define FIREWALL_STATUS_FAULTS (GENMASK(15, 1) | GENMASK(31, 17))
#define FIREWALL_UNBLOCK 0x08

#define TIMEOUT_US USEC_PER_SEC

/* Returns the faults that have tripped it, or 0. */
u32 mfpga_firewall_faults(void __iomem *regs)
{
	return readl(regs + FIREWALL_STATUS) & FIREWALL_STATUS_FAULTS;
}

/* The logic behind it has been reset. */
int mfpga_firewall_unblock(void __iomem *regs)
{
	int ret;

	if (!mfpga_firewall_faults(regs))
		return 0;
	ret = mfpga_await(regs + FIREWALL_STATUS, FIREWALL_STATUS_BUSY, 0, TIMEOUT_US);
	if (ret)
		return ret;
	writel(1, regs + FIREWALL_UNBLOCK);
	return mfpga_await(regs + FIREWALL_STATUS, FIREWALL_STATUS_FAULTS, 0, TIMEOUT_US);
}
