// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: XDMA channels
 *
 * The engine has no tail pointer, and it fetches ahead, so a running list cannot
 * be extended. In credit mode, though, it fetches only as many descriptors as it
 * has been given credits. A channel therefore runs for ever on a circle of
 * descriptors. A batch costs one register write, and progress comes back through
 * a word in host memory. That is what the dmaengine driver for this block cannot
 * do: it allocates, restarts the engine and takes an interrupt for each transfer.
 *
 * Scattered pages fill the link only if their descriptors are fetched in blocks.
 * No public driver combines blocks with credits, so probe tries it. Where it
 * fails, a long run of small pieces is started as a list that ends with Stop, in
 * the way of AMD's own driver, and everything else still uses credits.
 */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/iopoll.h>
#include <linux/pci.h>

#include "xdma.h"

/* Stopping waits for the current descriptor, and other work for all that is pending. */
#define MAX_PIECE SZ_1M
#define MAX_PENDING SZ_16M

/* How often the engine reports within a batch, so that the ring is refilled in time. */
#define REPORT_PIECES 256
#define REPORT_BYTES SZ_4M

/*
 * Blocks are reported to fail with descriptors longer than SMALL_PIECE. From
 * LARGE_PIECE on, the data hides a fetch of its own; pieces in between are split.
 */
#define SMALL_PIECE SZ_4K
#define LARGE_PIECE SZ_16K

/* Shorter lists are not worth a restart. Longer ones leave no room to stage the next. */
#define MIN_LIST 32U
#define MAX_LIST (XDMA_RING_SIZE / 2)

#define IDLE_TIMEOUT_US 1000
#define STOP_TIMEOUT_US USEC_PER_SEC

#define CONTROL \
	(XDMA_CONTROL_WRITE_BACK | XDMA_EVENT_COMPLETED | XDMA_EVENT_IDLE | XDMA_EVENT_ERRORS)

static struct xdma_channel *to_xdma_channel(struct mfpga_channel *channel)
{
	return container_of(channel, struct xdma_channel, base);
}

static struct xdma_desc *desc_at(const struct xdma_channel *chan, u32 n)
{
	return &chan->ring[n % XDMA_RING_SIZE];
}

static dma_addr_t desc_address(const struct xdma_channel *chan, u32 n)
{
	return chan->ring_dma + n % XDMA_RING_SIZE * sizeof(struct xdma_desc);
}

static u32 xdma_push(struct mfpga_channel *channel, u64 far, u64 card, u64 size)
{
	struct xdma_channel *chan = to_xdma_channel(channel);
	struct xdma_desc *desc = desc_at(chan, chan->staged);
	u32 length = min_t(u64, size, size < LARGE_PIECE ? SMALL_PIECE : MAX_PIECE);
	u32 control = XDMA_DESC_MAGIC;

	if (chan->staged - chan->done == XDMA_RING_SIZE || chan->pending_bytes >= MAX_PENDING)
		return 0;

	chan->staged++;
	chan->staged_bytes += length;
	chan->pending_bytes += length;
	chan->unreported_bytes += length;
	if (chan->staged % REPORT_PIECES == 0 || chan->unreported_bytes >= REPORT_BYTES) {
		control |= XDMA_DESC_COMPLETED;
		chan->unreported_bytes = 0;
	}

	desc->control = cpu_to_le32(control);
	desc->length = cpu_to_le32(length);
	desc->source = cpu_to_le64(chan->from_board ? card : far);
	desc->destination = cpu_to_le64(chan->from_board ? far : card);
	return length;
}

/*
 * Groups the next staged descriptors into blocks, which are aligned so that none
 * crosses 4 KiB. Returns how many descriptors follow the first in its block.
 */
static u32 xdma_issue(struct xdma_channel *chan, u32 count, bool blocks, u32 last_flags)
{
	u32 flags = last_flags, following = 0;
	bool next_can_join = false;

	for (u32 n = chan->issued + count; n-- != chan->issued; flags = 0) {
		struct xdma_desc *desc = desc_at(chan, n);
		u32 length = le32_to_cpu(desc->length);
		bool small = blocks && length <= SMALL_PIECE;

		desc->control |= cpu_to_le32(flags | FIELD_PREP(XDMA_DESC_ADJACENT, following));
		following = small && next_can_join ? following + 1 : 0;
		next_can_join = small && n & (chan->block_size - 1);
		chan->staged_bytes -= length;
	}
	chan->issued += count;
	return following;
}

/* Starts an idle engine at the oldest unfinished descriptor. */
static void xdma_run(struct xdma_channel *chan, bool listing, u32 adjacent)
{
	if (listing != chan->listing)
		writel(chan->common_bit,
		       chan->window + XDMA_CREDIT_MODE + (listing ? XDMA_CLEAR : XDMA_SET));
	chan->listing = listing;
	chan->run_start = chan->done;
	WRITE_ONCE(*chan->write_back, 0);
	lo_hi_writeq(desc_address(chan, chan->done), chan->regs + XDMA_FIRST_ADDRESS);
	writel(adjacent, chan->regs + XDMA_FIRST_ADJACENT);
	writel(CONTROL | XDMA_CONTROL_RUN, chan->regs + XDMA_CONTROL);
}

/* Ends the run of an engine that has finished its work. */
static bool xdma_end_run(struct xdma_channel *chan)
{
	u32 status;

	writel(XDMA_CONTROL_RUN, chan->regs + XDMA_CONTROL + XDMA_CLEAR);
	if (!chan->listing)
		chan->error = readl_poll_timeout_atomic(chan->regs + XDMA_STATUS, status,
							!(status & XDMA_STATUS_BUSY), 1,
							IDLE_TIMEOUT_US);
	return !chan->error;
}

static bool xdma_kick(struct mfpga_channel *channel)
{
	struct xdma_channel *chan = to_xdma_channel(channel);
	u32 count = chan->staged - chan->issued, in_flight = chan->issued - chan->done;
	bool list = !chan->credit_blocks && count >= MIN_LIST &&
		    chan->staged_bytes < count * 2 * SMALL_PIECE;

	if (!count || chan->error)
		return false;
	if ((list || chan->listing) && (in_flight || !xdma_end_run(chan)))
		return false;

	if (list) {
		xdma_run(chan, true,
			 xdma_issue(chan, min(count, MAX_LIST), true,
				    XDMA_DESC_COMPLETED | XDMA_DESC_STOP));
		return true;
	}

	if (chan->listing)
		xdma_run(chan, false, 0);
	count = min(count, XDMA_MAX_CREDITS - in_flight);
	if (!count)
		return false;
	xdma_issue(chan, count, chan->credit_blocks, XDMA_DESC_COMPLETED);
	writel(count, chan->regs + XDMA_CREDITS);
	return true;
}

static int xdma_fail(struct xdma_channel *chan, const char *what, u32 value)
{
	dev_err_ratelimited(chan->dev, "DMA %s the board failed: %s %#x\n",
			    chan->from_board ? "from" : "to", what, value);
	return -EIO;
}

static int xdma_poll(struct mfpga_channel *channel, bool thorough)
{
	struct xdma_channel *chan = to_xdma_channel(channel);
	u32 word, count;

	if (chan->error)
		return chan->error;

	/* Acknowledge first, so that later progress interrupts again. */
	if (thorough) {
		word = readl(chan->regs + XDMA_STATUS_AND_CLEAR);
		if (word & XDMA_EVENT_ERRORS)
			return xdma_fail(chan, "status", word);
	}

	word = le32_to_cpu(READ_ONCE(*chan->write_back));
	count = (word - (chan->done - chan->run_start)) & XDMA_WRITE_BACK_COUNT;
	if (word & XDMA_WRITE_BACK_ERROR || count > chan->issued - chan->done)
		return xdma_fail(chan, "write-back", word);

	/* The data must not be read before the word that announces it. */
	dma_rmb();
	for (u32 i = 0; i < count; i++)
		chan->pending_bytes -= le32_to_cpu(desc_at(chan, chan->done++)->length);
	return count;
}

static void xdma_set_irq(struct mfpga_channel *channel, bool on)
{
	struct xdma_channel *chan = to_xdma_channel(channel);

	writel(XDMA_EVENT_ERRORS | (on ? XDMA_EVENT_COMPLETED : 0), chan->regs + XDMA_IRQ_MASK);
}

static int xdma_stop(struct mfpga_channel *channel)
{
	struct xdma_channel *chan = to_xdma_channel(channel);

	writel(XDMA_CONTROL_RUN, chan->regs + XDMA_CONTROL + XDMA_CLEAR);
	return mfpga_await(chan->regs + XDMA_STATUS, XDMA_STATUS_BUSY, 0, STOP_TIMEOUT_US);
}

static void xdma_start(struct mfpga_channel *channel)
{
	struct xdma_channel *chan = to_xdma_channel(channel);

	chan->staged = 0;
	chan->issued = 0;
	chan->done = 0;
	chan->staged_bytes = 0;
	chan->pending_bytes = 0;
	chan->error = 0;
	/* Whatever mode the engine was in, this has xdma_run() switch credits on. */
	chan->listing = true;

	xdma_set_irq(channel, false);
	lo_hi_writeq(chan->write_back_dma, chan->regs + XDMA_WRITE_BACK_ADDRESS);
	writel(chan->common_bit, chan->window + XDMA_HALT + XDMA_CLEAR);
	xdma_run(chan, false, 0);
}

static const struct mfpga_channel_ops xdma_channel_ops = {
	.push = xdma_push,
	.kick = xdma_kick,
	.poll = xdma_poll,
	.set_irq = xdma_set_irq,
	.stop = xdma_stop,
	.start = xdma_start,
};

/* Gives a channel its ring, and stops whatever the last driver left running. */
int mfpga_xdma_channel_init(struct xdma_channel *chan)
{
	chan->base.ops = &xdma_channel_ops;
	chan->base.depth = XDMA_MAX_CREDITS;
	/* A block is reported to need to fit in one read request. */
	chan->block_size = min(pcie_get_readrq(to_pci_dev(chan->dev)) / sizeof(struct xdma_desc),
			       FIELD_MAX(XDMA_DESC_ADJACENT) + 1);

	chan->ring = dmam_alloc_coherent(chan->dev, XDMA_RING_SIZE * sizeof(struct xdma_desc),
					 &chan->ring_dma, GFP_KERNEL);
	chan->write_back = dmam_alloc_coherent(chan->dev, sizeof(*chan->write_back),
					       &chan->write_back_dma, GFP_KERNEL);
	if (!chan->ring || !chan->write_back)
		return -ENOMEM;
	for (u32 n = 0; n < XDMA_RING_SIZE; n++)
		chan->ring[n].next = cpu_to_le64(desc_address(chan, n + 1));

	if (xdma_stop(&chan->base))
		return dev_err_probe(chan->dev, -EIO, "a DMA channel is stuck; reset the card\n");
	return 0;
}
