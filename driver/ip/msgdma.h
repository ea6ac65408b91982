/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_MSGDMA_H_
#define _MFPGA_MSGDMA_H_

/* Altera's modular scatter-gather DMA, with extended descriptors. */

#include <linux/bits.h>

#include "ip.h"

/* The dispatcher's control port */
#define MSGDMA_STATUS 0x00
#define MSGDMA_STATUS_BUSY BIT(0)
#define MSGDMA_STATUS_RESETTING BIT(6)
#define MSGDMA_STATUS_STOPPED_ON_ERROR BIT(7)
#define MSGDMA_STATUS_IRQ BIT(9)
#define MSGDMA_CONTROL 0x04
#define MSGDMA_CONTROL_RESET BIT(1)
#define MSGDMA_CONTROL_STOP_ON_ERROR BIT(2)
#define MSGDMA_CONTROL_IRQ BIT(4)
#define MSGDMA_FILL 0x08
#define MSGDMA_FILL_WRITE GENMASK(31, 16)
#define MSGDMA_RESPONSE_FILL 0x0c

/* In descriptors of either kind */
#define MSGDMA_SEQUENTIAL 0x00010001
#define MSGDMA_DESC_IRQ BIT(14)
#define MSGDMA_DESC_ERROR_IRQS GENMASK(23, 16)
#define MSGDMA_DESC_GO BIT(31)
#define MSGDMA_ERRORS GENMASK(7, 0)

#define MSGDMA_RING_SIZE 2048U

struct msgdma_piece {
	u64 source;
	u64 destination;
	u32 length;
};

/**
 * struct msgdma - One block
 * @base: Base class.
 * @dev: For messages.
 * @control: The dispatcher's control port.
 * @feed: The descriptor port, or the prefetcher's registers.
 * @response: The response port, or NULL.
 * @direction: An &enum mfpga_desc_direction.
 * @host_base: Where it sees bus address 0.
 * @max_piece: In bytes.
 * @irq_on: Finished pieces interrupt.
 * @staged: Counts the pieces that it has taken.
 * @issued: Counts those that the hardware has been given.
 * @done: Counts those that it has finished.
 * @pending_bytes: In those from @done to @staged.
 * @ring: The prefetcher's descriptors, linked in a circle.
 * @ring_address: Where the prefetcher sees them.
 * @pieces: By their number, modulo %MSGDMA_RING_SIZE.
 */
struct msgdma {
	struct mfpga_channel base;
	struct device *dev;
	void __iomem *control;
	void __iomem *feed;
	void __iomem *response;
	unsigned int direction;
	u64 host_base;
	u32 max_piece;
	bool irq_on;
	u32 staged;
	u32 issued;
	u32 done;
	u32 pending_bytes;
	struct msgdma_desc *ring;
	u64 ring_address;
	struct msgdma_piece pieces[MSGDMA_RING_SIZE];
};

static inline struct msgdma *to_msgdma(struct mfpga_channel *channel)
{
	return container_of(channel, struct msgdma, base);
}

u32 mfpga_msgdma_push(struct mfpga_channel *channel, u64 far, u64 card, u64 size);
u32 mfpga_msgdma_control_word(u32 piece, u32 end);
int mfpga_msgdma_finish(struct msgdma *dma, u32 count);
int mfpga_msgdma_fail(struct msgdma *dma, u32 status);
int mfpga_msgdma_stop(struct mfpga_channel *channel);
void mfpga_msgdma_start(struct mfpga_channel *channel);
int mfpga_msgdma_prefetcher_init(struct msgdma *dma);

#endif
