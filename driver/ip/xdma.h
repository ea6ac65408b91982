/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_XDMA_H_
#define _MFPGA_XDMA_H_

/* AMD's DMA/Bridge Subsystem for PCI Express (PG195), memory-mapped. */

#include <linux/bits.h>
#include <linux/sizes.h>

#include "ip.h"

/* Each block starts with an identifier. */
#define XDMA_BLOCK(target, channel) ((target) << 12 | (channel) << 8)
#define XDMA_TARGET_H2C 0
#define XDMA_TARGET_IRQ 2
#define XDMA_TARGET_CONFIG 3
#define XDMA_TARGET_SGDMA 4
#define XDMA_TARGET_COMMON 6
#define XDMA_ID_CORE GENMASK(31, 20)
#define XDMA_ID_TARGET GENMASK(19, 16)
#define XDMA_ID_STREAM BIT(15)
#define XDMA_ID_CHANNEL GENMASK(11, 8)
#define XDMA_CORE 0x1fc

/* Added to the offset of a register that has these two aliases. */
#define XDMA_SET 4
#define XDMA_CLEAR 8

/* From a channel's block */
#define XDMA_CONTROL 0x04
#define XDMA_CONTROL_RUN BIT(0)
#define XDMA_CONTROL_WRITE_BACK BIT(26)
#define XDMA_STATUS 0x40
#define XDMA_STATUS_AND_CLEAR 0x44
#define XDMA_STATUS_BUSY BIT(0)
#define XDMA_ALIGNMENTS 0x4c
#define XDMA_ALIGNMENTS_ADDRESS GENMASK(23, 16)
#define XDMA_ALIGNMENTS_LENGTH GENMASK(15, 8)
#define XDMA_WRITE_BACK_ADDRESS 0x88
#define XDMA_IRQ_MASK 0x90
#define XDMA_FIRST_ADDRESS (XDMA_BLOCK(XDMA_TARGET_SGDMA, 0) + 0x80)
#define XDMA_FIRST_ADJACENT (XDMA_BLOCK(XDMA_TARGET_SGDMA, 0) + 0x88)
#define XDMA_CREDITS (XDMA_BLOCK(XDMA_TARGET_SGDMA, 0) + 0x8c)
#define XDMA_MAX_CREDITS 1023U

/* Events have the same bit in the control, status and mask registers. */
#define XDMA_EVENT_COMPLETED BIT(2)
#define XDMA_EVENT_IDLE BIT(6)
#define XDMA_EVENT_ERRORS (GENMASK(5, 3) | GENMASK(23, 9))

/* From the start of the window */
#define XDMA_USER_IRQ_ENABLE 0x2004
#define XDMA_CHANNEL_IRQ_ENABLE 0x2010
#define XDMA_USER_VECTORS 0x2080
#define XDMA_CHANNEL_VECTORS 0x20a0
#define XDMA_HALT 0x6010
#define XDMA_CREDIT_MODE 0x6020
#define XDMA_COMMON_BIT(direction, channel) BIT((direction) * 16 + (channel))

#define XDMA_WRITE_BACK_ERROR BIT(31)
#define XDMA_WRITE_BACK_COUNT GENMASK(23, 0)

struct xdma_desc {
	__le32 control;
	__le32 length;
	__le64 source;
	__le64 destination;
	__le64 next;
};

#define XDMA_DESC_MAGIC 0xad4b0000
#define XDMA_DESC_ADJACENT GENMASK(13, 8)
#define XDMA_DESC_COMPLETED BIT(1)
#define XDMA_DESC_STOP BIT(0)

#define XDMA_RING_SIZE 4096U

/**
 * struct xdma_channel - One channel
 * @base: Base class.
 * @dev: For messages.
 * @window: All of the block's registers.
 * @regs: The channel's.
 * @common_bit: Its bit in the registers that all channels share.
 * @from_board: It is a C2H channel.
 * @ring: %XDMA_RING_SIZE descriptors, linked in a circle.
 * @ring_dma: Their bus address.
 * @write_back: Where the engine reports its progress.
 * @write_back_dma: Its bus address.
 * @block_size: The most descriptors that are fetched at once.
 * @credit_blocks: Blocks of several descriptors work in credit mode.
 * @listing: The engine is on a list that ends with Stop, not in credit mode.
 * @staged: Counts descriptors that have been written.
 * @issued: Counts those that the engine has been given.
 * @done: Counts those that it has finished.
 * @run_start: What @done was when Run last rose.
 * @staged_bytes: In the descriptors from @issued to @staged.
 * @pending_bytes: In those from @done to @staged.
 * @unreported_bytes: Staged since the last descriptor that asks for a report.
 * @error: Why a restart failed.
 */
struct xdma_channel {
	struct mfpga_channel base;
	struct device *dev;
	void __iomem *window;
	void __iomem *regs;
	u32 common_bit;
	bool from_board;

	struct xdma_desc *ring;
	dma_addr_t ring_dma;
	__le32 *write_back;
	dma_addr_t write_back_dma;
	unsigned int block_size;
	bool credit_blocks;

	bool listing;
	u32 staged;
	u32 issued;
	u32 done;
	u32 run_start;
	u32 staged_bytes;
	u32 pending_bytes;
	u32 unreported_bytes;
	int error;
};

int mfpga_xdma_channel_init(struct xdma_channel *channel);

#endif
