// SPDX-License-Identifier: GPL-2.0-only
/*
 * AMD's AXI CDMA (PG034) in simple mode: one piece at a time. Its descriptors would
 * have to be in DDR, where writing them costs more than these few registers.
 */
#include <linux/io.h>

#include <drm/drm_managed.h>

#include "device.h"

#define CDMA_CONTROL 0x00
#define CDMA_CONTROL_RESET BIT(2)
#define CDMA_STATUS 0x04
#define CDMA_STATUS_IDLE BIT(1)
#define CDMA_STATUS_ERRORS GENMASK(6, 4)
#define CDMA_SOURCE 0x18
#define CDMA_DESTINATION 0x20
#define CDMA_LENGTH 0x28

/* Events have the same bit in the control and status registers. */
#define CDMA_EVENT_DONE BIT(12)
#define CDMA_EVENT_ERROR BIT(14)

/* A cancelled job is not given up until its piece is over. */
#define MAX_PIECE SZ_4M
#define RESET_TIMEOUT_US USEC_PER_SEC

/**
 * struct cdma - One block
 * @base: Base class.
 * @dev: For messages.
 * @regs: Its registers.
 * @max_piece: In bytes.
 * @source: Of the piece.
 * @destination: Of the piece.
 * @length: Of the piece, or 0 if there is none.
 * @running: The piece has been started.
 * @irq_on: Its end interrupts.
 * @high_words: What the upper halves of the two addresses hold.
 */
struct cdma {
	struct mfpga_channel base;
	struct device *dev;
	void __iomem *regs;
	u32 max_piece;
	u64 source;
	u64 destination;
	u32 length;
	bool running;
	bool irq_on;
	u32 high_words[2];
};

static struct cdma *to_cdma(struct mfpga_channel *channel)
{
	return container_of(channel, struct cdma, base);
}

static u32 cdma_push(struct mfpga_channel *channel, u64 far, u64 card, u64 size)
{
	struct cdma *cdma = to_cdma(channel);

	if (cdma->length)
		return 0;
	cdma->source = far;
	cdma->destination = card;
	cdma->length = min_t(u64, size, cdma->max_piece);
	return cdma->length;
}

static void write_address(void __iomem *reg, u64 address, u32 *high_word)
{
	writel(lower_32_bits(address), reg);
	if (*high_word != upper_32_bits(address))
		writel(upper_32_bits(address), reg + sizeof(u32));
	*high_word = upper_32_bits(address);
}

static bool cdma_kick(struct mfpga_channel *channel)
{
	struct cdma *cdma = to_cdma(channel);

	if (!cdma->length || cdma->running)
		return false;
	write_address(cdma->regs + CDMA_SOURCE, cdma->source, &cdma->high_words[0]);
	write_address(cdma->regs + CDMA_DESTINATION, cdma->destination, &cdma->high_words[1]);
	writel(cdma->length, cdma->regs + CDMA_LENGTH);
	cdma->running = true;
	return true;
}

static int cdma_poll(struct mfpga_channel *channel, bool thorough)
{
	struct cdma *cdma = to_cdma(channel);
	u32 status;

	if (cdma->irq_on && !thorough)
		return 0;

	status = readl(cdma->regs + CDMA_STATUS);
	if (status & CDMA_STATUS_ERRORS) {
		writel(CDMA_EVENT_DONE | CDMA_EVENT_ERROR, cdma->regs + CDMA_STATUS);
		dev_err_ratelimited(cdma->dev, "DMA on the board failed: status %#x\n", status);
		return -EIO;
	}
	if (!(status & CDMA_STATUS_IDLE))
		return 0;

	if (cdma->irq_on)
		writel(CDMA_EVENT_DONE, cdma->regs + CDMA_STATUS);
	cdma->running = false;
	cdma->length = 0;
	return 1;
}

static void cdma_set_irq(struct mfpga_channel *channel, bool on)
{
	struct cdma *cdma = to_cdma(channel);

	/* Pieces that were polled have left the event set. */
	if (on)
		writel(CDMA_EVENT_DONE, cdma->regs + CDMA_STATUS);
	writel(CDMA_EVENT_ERROR | (on ? CDMA_EVENT_DONE : 0), cdma->regs + CDMA_CONTROL);
	cdma->irq_on = on;
}

/* The reset lets open transactions finish, and clears every register. */
static int cdma_stop(struct mfpga_channel *channel)
{
	struct cdma *cdma = to_cdma(channel);

	writel(CDMA_CONTROL_RESET, cdma->regs + CDMA_CONTROL);
	return mfpga_await(cdma->regs + CDMA_CONTROL, CDMA_CONTROL_RESET, 0, RESET_TIMEOUT_US);
}

static void cdma_start(struct mfpga_channel *channel)
{
	struct cdma *cdma = to_cdma(channel);

	cdma->length = 0;
	cdma->running = false;
	memset(cdma->high_words, 0, sizeof(cdma->high_words));
	cdma_set_irq(channel, false);
}

static const struct mfpga_channel_ops cdma_ops = {
	.push = cdma_push,
	.kick = cdma_kick,
	.poll = cdma_poll,
	.set_irq = cdma_set_irq,
	.stop = cdma_stop,
	.start = cdma_start,
};

struct mfpga_channel *mfpga_cdma_probe(struct mfpga_device *mdev,
				       const struct mfpga_channel_info *info)
{
	struct cdma *cdma = drmm_kzalloc(&mdev->drm, sizeof(*cdma), GFP_KERNEL);

	if (!cdma)
		return ERR_PTR(-ENOMEM);
	cdma->base.ops = &cdma_ops;
	cdma->base.depth = 1;
	cdma->dev = mdev->drm.dev;
	cdma->max_piece = rounddown_pow_of_two(min_t(u32, info->max_length, MAX_PIECE));
	cdma->regs = mfpga_device_map(mdev, &info->control);
	return IS_ERR(cdma->regs) ? ERR_CAST(cdma->regs) : &cdma->base;
}
