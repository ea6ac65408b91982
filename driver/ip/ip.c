// SPDX-License-Identifier: GPL-2.0-only
/* Finds the code for each kind of block, and holds what the blocks share. */
#include <linux/io.h>
#include <linux/iopoll.h>

#include "device.h"

#define AWAIT_STEP_US 200

/**
 * mfpga_await() - Sleep until some bits of a register have a value
 * @reg: The register, which never reads as all ones.
 * @mask: The bits.
 * @value: Their value.
 * @timeout_us: When to give up.
 *
 * Return: 0, -EIO after the time, or -ENODEV if the card does not answer.
 */
int mfpga_await(const void __iomem *reg, u32 mask, u32 value, u64 timeout_us)
{
	u32 word;
	int ret = readl_poll_timeout(reg, word, (word & mask) == value || word == U32_MAX,
				     AWAIT_STEP_US, timeout_us);

	if (word == U32_MAX)
		return -ENODEV;
	return ret ? -EIO : 0;
}

int mfpga_bridge_probe(struct mfpga_device *mdev)
{
	return mfpga_xdma_probe(mdev);
}

struct mfpga_channel *mfpga_channel_probe(struct mfpga_device *mdev, unsigned int direction,
					  const struct mfpga_channel_info *info)
{
	return mfpga_cdma_probe(mdev, info);
}
