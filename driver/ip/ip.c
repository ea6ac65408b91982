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
	if (mdev->desc.dma.kind == MFPGA_DESC_DMA_XDMA)
		return mfpga_xdma_probe(mdev);
	return mfpga_avmm_probe(mdev);
}

struct mfpga_channel *mfpga_channel_probe(struct mfpga_device *mdev, unsigned int direction,
					  const struct mfpga_channel_info *info)
{
	if (info->kind == MFPGA_DESC_CDMA)
		return mfpga_cdma_probe(mdev, info);
	return mfpga_msgdma_probe(mdev, direction, info);
}

struct mfpga_loader *mfpga_loader_probe(struct mfpga_device *mdev)
{
	if (mdev->desc.loader.kind <= MFPGA_DESC_HBICAP)
		return mfpga_icap_probe(mdev);
	return mfpga_pr_probe(mdev);
}

const struct mfpga_isolator_ops *mfpga_isolator_ops(unsigned int kind)
{
	static const struct mfpga_isolator_ops *const kinds[] = {
		[MFPGA_DESC_DECOUPLER] = &mfpga_decoupler_ops,
		[MFPGA_DESC_SHUTDOWN_MANAGER] = &mfpga_shutdown_manager_ops,
		[MFPGA_DESC_FREEZE_CONTROLLER] = &mfpga_freeze_ops,
	};

	return kinds[kind];
}

/* Touches no register. The caller frees the result with kfree(). */
struct mfpga_kernel *mfpga_kernel_create(const struct mfpga_kernel_info *info, void __iomem *regs)
{
	const struct mfpga_kernel_ops *ops =
		info->protocol <= MFPGA_DESC_HLS_CHAIN ? &mfpga_hls_ops : &mfpga_csr_ops;
	struct mfpga_kernel *kernel =
		kzalloc(ops->size + info->word_count * sizeof(u32), GFP_KERNEL_ACCOUNT);

	if (kernel)
		*kernel = (struct mfpga_kernel){ ops, info, regs,
						 .words = (void *)kernel + ops->size };
	return kernel;
}

void mfpga_kernel_write_args(struct mfpga_kernel *kernel, const u32 *words)
{
	unsigned int i;

	for_each_set_bit(i, kernel->info->arg_words, kernel->info->word_count) {
		if (kernel->words_known && kernel->words[i] == words[i])
			continue;
		kernel->words[i] = words[i];
		writel(words[i], kernel->regs + i * sizeof(u32));
	}
	kernel->words_known = true;
}
