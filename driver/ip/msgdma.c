// SPDX-License-Identifier: GPL-2.0-only
/* An mSGDMA's dispatcher, and feeding it by register writes, eight for each piece. */
#include <linux/bitfield.h>
#include <linux/io.h>

#include <drm/drm_managed.h>

#include "device.h"
#include "msgdma.h"

#define DESC_SOURCE 0x00
#define DESC_DESTINATION 0x04
#define DESC_LENGTH 0x08
#define DESC_BURSTS 0x0c
#define DESC_STRIDES 0x10
#define DESC_SOURCE_HIGH 0x14
#define DESC_DESTINATION_HIGH 0x18
#define DESC_CONTROL 0x1c

/* Reading this word takes the response out of its FIFO. */
#define RESPONSE_STATUS 0x04

/* Stopping waits for the current piece, and other work for all that is pending. */
#define MAX_PIECE SZ_1M
#define MAX_PENDING SZ_16M

/* How often a long batch interrupts, so that the next is issued in time. */
#define REPORT_PIECES 8

/* Each is several writes, with interrupts off. */
#define MAX_KICK 16U

#define RESET_TIMEOUT_US USEC_PER_SEC

u32 mfpga_msgdma_push(struct mfpga_channel *channel, u64 far, u64 card, u64 size)
{
	struct msgdma *dma = to_msgdma(channel);
	struct msgdma_piece *piece = &dma->pieces[dma->staged % MSGDMA_RING_SIZE];
	bool on_board = dma->direction == MFPGA_DESC_ON_BOARD;

	/* Reads run ahead of writes, and within DDR a piece may read what the last one wrote. */
	if (dma->staged - dma->done == (on_board ? 1 : MSGDMA_RING_SIZE - 1) ||
	    dma->pending_bytes >= MAX_PENDING)
		return 0;

	far += on_board ? 0 : dma->host_base;
	*piece = (struct msgdma_piece){ far, card, min_t(u64, size, dma->max_piece) };
	if (dma->direction == MFPGA_DESC_FROM_BOARD)
		swap(piece->source, piece->destination);
	dma->staged++;
	dma->pending_bytes += piece->length;
	return piece->length;
}

/* For a piece of a batch that stops short of piece @end. */
u32 mfpga_msgdma_control_word(u32 piece, u32 end)
{
	bool reports = piece + 1 == end || piece % REPORT_PIECES == 0;

	return MSGDMA_DESC_GO | MSGDMA_DESC_ERROR_IRQS | (reports ? MSGDMA_DESC_IRQ : 0);
}

int mfpga_msgdma_finish(struct msgdma *dma, u32 count)
{
	for (u32 i = 0; i < count; i++)
		dma->pending_bytes -= dma->pieces[dma->done++ % MSGDMA_RING_SIZE].length;
	return count;
}

int mfpga_msgdma_fail(struct msgdma *dma, u32 status)
{
	static const char *const directions[MFPGA_DIRECTIONS] = { "to", "from", "on" };

	dev_err_ratelimited(dma->dev, "DMA %s the board failed: status %#x\n",
			    directions[dma->direction], status);
	dma->base.ops->set_irq(&dma->base, false);
	return -EIO;
}

static bool msgdma_kick(struct mfpga_channel *channel)
{
	struct msgdma *dma = to_msgdma(channel);
	/* A write to a full FIFO would stall the bus. */
	u32 count = min3(dma->staged - dma->issued, channel->depth - (dma->issued - dma->done),
			 MAX_KICK);

	for (u32 end = dma->issued + count; dma->issued != end; dma->issued++) {
		const struct msgdma_piece *piece = &dma->pieces[dma->issued % MSGDMA_RING_SIZE];

		writel(lower_32_bits(piece->source), dma->feed + DESC_SOURCE);
		writel(lower_32_bits(piece->destination), dma->feed + DESC_DESTINATION);
		writel(piece->length, dma->feed + DESC_LENGTH);
		writel(0, dma->feed + DESC_BURSTS);
		writel(MSGDMA_SEQUENTIAL, dma->feed + DESC_STRIDES);
		writel(upper_32_bits(piece->source), dma->feed + DESC_SOURCE_HIGH);
		writel(upper_32_bits(piece->destination), dma->feed + DESC_DESTINATION_HIGH);
		writel(mfpga_msgdma_control_word(dma->issued, end), dma->feed + DESC_CONTROL);
	}
	return count;
}

static int take_responses(struct msgdma *dma)
{
	u32 count = readl(dma->control + MSGDMA_RESPONSE_FILL);

	if (count > dma->issued - dma->done)
		return mfpga_msgdma_fail(dma, count);
	for (u32 i = 0; i < count; i++) {
		u32 status = readl(dma->response + RESPONSE_STATUS);

		if (status & MSGDMA_ERRORS)
			return mfpga_msgdma_fail(dma, status);
	}
	return mfpga_msgdma_finish(dma, count);
}

/* What has left the FIFO is finished, but for one piece if the engine is busy. */
static int count_by_fill_level(struct msgdma *dma)
{
	u32 waiting = FIELD_GET(MSGDMA_FILL_WRITE, readl(dma->control + MSGDMA_FILL));
	u32 status = readl(dma->control + MSGDMA_STATUS), in_flight = dma->issued - dma->done;

	if (status & MSGDMA_STATUS_STOPPED_ON_ERROR)
		return mfpga_msgdma_fail(dma, status);
	if (status & MSGDMA_STATUS_BUSY)
		in_flight -= min(in_flight, waiting + 1);
	return mfpga_msgdma_finish(dma, in_flight);
}

static int msgdma_poll(struct mfpga_channel *channel, bool thorough)
{
	struct msgdma *dma = to_msgdma(channel);

	if (dma->irq_on && !thorough)
		return 0;
	/* Acknowledge first, so that later progress interrupts again. */
	if (dma->irq_on)
		writel(MSGDMA_STATUS_IRQ, dma->control + MSGDMA_STATUS);
	return dma->response ? take_responses(dma) : count_by_fill_level(dma);
}

static void msgdma_set_irq(struct mfpga_channel *channel, bool on)
{
	struct msgdma *dma = to_msgdma(channel);

	writel(MSGDMA_CONTROL_STOP_ON_ERROR | (on ? MSGDMA_CONTROL_IRQ : 0),
	       dma->control + MSGDMA_CONTROL);
	if (!on)
		writel(MSGDMA_STATUS_IRQ, dma->control + MSGDMA_STATUS);
	dma->irq_on = on;
}

int mfpga_msgdma_stop(struct mfpga_channel *channel)
{
	struct msgdma *dma = to_msgdma(channel);

	writel(MSGDMA_CONTROL_RESET, dma->control + MSGDMA_CONTROL);
	return mfpga_await(dma->control + MSGDMA_STATUS, MSGDMA_STATUS_RESETTING, 0,
			   RESET_TIMEOUT_US);
}

void mfpga_msgdma_start(struct mfpga_channel *channel)
{
	struct msgdma *dma = to_msgdma(channel);

	dma->staged = 0;
	dma->issued = 0;
	dma->done = 0;
	dma->pending_bytes = 0;
	msgdma_set_irq(channel, false);
}

static const struct mfpga_channel_ops msgdma_ops = {
	.push = mfpga_msgdma_push,
	.kick = msgdma_kick,
	.poll = msgdma_poll,
	.set_irq = msgdma_set_irq,
	.stop = mfpga_msgdma_stop,
	.start = mfpga_msgdma_start,
};

struct mfpga_channel *mfpga_msgdma_probe(struct mfpga_device *mdev, unsigned int direction,
					 const struct mfpga_channel_info *info)
{
	struct msgdma *dma = drmm_kzalloc(&mdev->drm, sizeof(*dma), GFP_KERNEL);
	int ret;

	if (!dma)
		return ERR_PTR(-ENOMEM);
	dma->base.ops = &msgdma_ops;
	dma->base.depth = info->depth;
	dma->dev = mdev->drm.dev;
	dma->direction = direction;
	dma->host_base = mdev->desc.dma.host_base;
	dma->max_piece = rounddown_pow_of_two(min_t(u32, info->max_length, MAX_PIECE));

	dma->control = mfpga_device_map(mdev, &info->control);
	dma->feed = mfpga_device_map(mdev, &info->feed);
	dma->response = mfpga_device_map(mdev, &info->response);
	if (IS_ERR(dma->control) || IS_ERR(dma->feed) || IS_ERR(dma->response))
		return ERR_PTR(-EBUSY);

	ret = info->kind == MFPGA_DESC_MSGDMA_PREFETCHER ? mfpga_msgdma_prefetcher_init(dma) : 0;
	return ret ? ERR_PTR(ret) : &dma->base;
}
