// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: The mSGDMA's prefetcher
 *
 * It follows descriptors in host memory until it meets one that it does not own,
 * and gives each back when that is finished. It could wait there by polling, but
 * would then read host memory for ever. Nor does it say where it stopped. So a
 * running list is never extended: the next starts once this one has been fetched,
 * which is up to a FIFO's worth of pieces before the engine runs dry.
 */
#include <linux/dma-mapping.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/sizes.h>

#include "msgdma.h"

#define PREFETCHER_CONTROL 0x00
#define PREFETCHER_CONTROL_RUN BIT(0)
#define PREFETCHER_CONTROL_RESET BIT(2)
#define PREFETCHER_CONTROL_IRQ BIT(3)
#define PREFETCHER_NEXT 0x04
#define PREFETCHER_STATUS 0x10
#define PREFETCHER_STATUS_IRQ BIT(0)

#define DESC_OWNED BIT(30)

#define RESET_TIMEOUT_US USEC_PER_SEC

struct msgdma_desc {
	__le32 source;
	__le32 destination;
	__le32 length;
	__le32 next;
	__le32 bytes_done;
	__le32 status;
	__le32 reserved0;
	__le32 bursts;
	__le32 strides;
	__le32 source_high;
	__le32 destination_high;
	__le32 next_high;
	__le32 reserved1[3];
	__le32 control;
};

static struct msgdma_desc *desc_at(const struct msgdma *dma, u32 n)
{
	return &dma->ring[n % MSGDMA_RING_SIZE];
}

static u64 desc_address(const struct msgdma *dma, u32 n)
{
	return dma->ring_address + n % MSGDMA_RING_SIZE * sizeof(struct msgdma_desc);
}

static void write_control(struct msgdma *dma, u32 bits)
{
	writel(bits | (dma->irq_on ? PREFETCHER_CONTROL_IRQ : 0), dma->feed + PREFETCHER_CONTROL);
}

static void describe_piece(struct msgdma *dma, u32 n)
{
	const struct msgdma_piece *piece = &dma->pieces[n % MSGDMA_RING_SIZE];

	*desc_at(dma, n) = (struct msgdma_desc){
		.source = cpu_to_le32(lower_32_bits(piece->source)),
		.source_high = cpu_to_le32(upper_32_bits(piece->source)),
		.destination = cpu_to_le32(lower_32_bits(piece->destination)),
		.destination_high = cpu_to_le32(upper_32_bits(piece->destination)),
		.length = cpu_to_le32(piece->length),
		.next = cpu_to_le32(lower_32_bits(desc_address(dma, n + 1))),
		.next_high = cpu_to_le32(upper_32_bits(desc_address(dma, n + 1))),
		.strides = cpu_to_le32(MSGDMA_SEQUENTIAL),
		.control = cpu_to_le32(mfpga_msgdma_control_word(n, dma->staged) | DESC_OWNED),
	};
}

static bool prefetcher_kick(struct mfpga_channel *channel)
{
	struct msgdma *dma = to_msgdma(channel);

	/* Setting Run while it is still set would be lost. */
	if (dma->issued == dma->staged ||
	    readl(dma->feed + PREFETCHER_CONTROL) & PREFETCHER_CONTROL_RUN)
		return false;

	lo_hi_writeq(desc_address(dma, dma->issued), dma->feed + PREFETCHER_NEXT);
	for (; dma->issued != dma->staged; dma->issued++)
		describe_piece(dma, dma->issued);
	desc_at(dma, dma->issued)->control = 0;
	write_control(dma, PREFETCHER_CONTROL_RUN);
	return true;
}

static int prefetcher_poll(struct mfpga_channel *channel, bool thorough)
{
	struct msgdma *dma = to_msgdma(channel);
	u32 count = 0, status;

	/* Acknowledge first, and read so that it has arrived before the descriptors are read. */
	if (thorough) {
		writel(PREFETCHER_STATUS_IRQ, dma->feed + PREFETCHER_STATUS);
		status = readl(dma->control + MSGDMA_STATUS);
		if (status & MSGDMA_STATUS_STOPPED_ON_ERROR)
			return mfpga_msgdma_fail(dma, status);
	}

	for (; dma->done + count != dma->issued; count++) {
		const struct msgdma_desc *desc = desc_at(dma, dma->done + count);

		if (le32_to_cpu(READ_ONCE(desc->control)) & DESC_OWNED)
			break;
		/* Neither the status nor the data may be read before the word that announces it. */
		dma_rmb();
		status = le32_to_cpu(desc->status);
		if (status & MSGDMA_ERRORS)
			return mfpga_msgdma_fail(dma, status);
	}
	return mfpga_msgdma_finish(dma, count);
}

/* Writing 0 to Run has no effect. */
static void prefetcher_set_irq(struct mfpga_channel *channel, bool on)
{
	struct msgdma *dma = to_msgdma(channel);

	dma->irq_on = on;
	write_control(dma, 0);
	if (!on)
		writel(PREFETCHER_STATUS_IRQ, dma->feed + PREFETCHER_STATUS);
}

static int prefetcher_stop(struct mfpga_channel *channel)
{
	struct msgdma *dma = to_msgdma(channel);
	int ret;

	writel(PREFETCHER_CONTROL_RESET, dma->feed + PREFETCHER_CONTROL);
	ret = mfpga_await(dma->feed + PREFETCHER_CONTROL, PREFETCHER_CONTROL_RESET, 0,
			  RESET_TIMEOUT_US);
	if (ret)
		return ret;
	return mfpga_msgdma_stop(channel);
}

static void prefetcher_start(struct mfpga_channel *channel)
{
	mfpga_msgdma_start(channel);
	prefetcher_set_irq(channel, false);
}

static const struct mfpga_channel_ops prefetcher_ops = {
	.push = mfpga_msgdma_push,
	.kick = prefetcher_kick,
	.poll = prefetcher_poll,
	.set_irq = prefetcher_set_irq,
	.stop = prefetcher_stop,
	.start = prefetcher_start,
};

int mfpga_msgdma_prefetcher_init(struct msgdma *dma)
{
	dma_addr_t address;

	dma->base.ops = &prefetcher_ops;
	dma->ring = dmam_alloc_coherent(dma->dev, MSGDMA_RING_SIZE * sizeof(*dma->ring), &address,
					GFP_KERNEL);
	if (!dma->ring)
		return -ENOMEM;
	dma->ring_address = dma->host_base + address;
	return 0;
}
