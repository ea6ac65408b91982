/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_MFPGA_DESCRIPTION_H_
#define _UAPI_MFPGA_DESCRIPTION_H_

#include <linux/types.h>

/**
 * DOC: Board descriptions
 *
 * A design built from stock blocks cannot say where those blocks are, and
 * reading an address to find out may hang the bus. A description says it
 * instead: a &struct mfpga_desc_header, then records, all little-endian.
 *
 * - A record starts with a &struct mfpga_desc_record, and its size is a
 *   multiple of 8.
 * - Records grow at their end. A reader ignores bytes that it does not know, so
 *   whatever must not be ignored needs a new flag or a new type.
 * - A reader refuses unknown flags and enumerators, and unknown types unless
 *   they include %MFPGA_DESC_OPTIONAL.
 * - Names are printable ASCII without spaces, and end with a NUL.
 * - Banks, kernels and arguments are numbered from 0 in the order they appear.
 */

#define MFPGA_DESC_MAGIC 0x4446504d /* "MPFD" */
#define MFPGA_DESC_VERSION 1

#define MFPGA_DESC_MAX_SIZE (256 * 1024)
#define MFPGA_DESC_MAX_BANKS 32
#define MFPGA_DESC_MAX_KERNELS 48
#define MFPGA_DESC_MAX_ARGS 128
/* Arguments lie within this many bytes of a kernel's first register. */
#define MFPGA_DESC_MAX_ARG_END 4096
#define MFPGA_DESC_NAME_SIZE 64

/**
 * struct mfpga_desc_header - Start of a description
 * @magic: %MFPGA_DESC_MAGIC.
 * @version: %MFPGA_DESC_VERSION.
 * @size: Bytes in the description, this header included.
 * @crc: CRC-32, as in gzip, of the bytes after this header.
 */
struct mfpga_desc_header {
	__le32 magic;
	__le32 version;
	__le32 size;
	__le32 crc;
};

/**
 * enum mfpga_desc_type - Kinds of record
 * @MFPGA_DESC_BOARD: &struct mfpga_desc_board. Exactly one.
 * @MFPGA_DESC_DMA: &struct mfpga_desc_dma. Exactly one.
 * @MFPGA_DESC_BANK: &struct mfpga_desc_bank.
 * @MFPGA_DESC_KERNEL: &struct mfpga_desc_kernel.
 * @MFPGA_DESC_ARG: &struct mfpga_desc_arg, of the latest kernel.
 * @MFPGA_DESC_OPTIONAL: Set in the types that a reader may skip.
 */
enum mfpga_desc_type {
	MFPGA_DESC_BOARD = 1,
	MFPGA_DESC_DMA = 2,
	MFPGA_DESC_BANK = 3,
	MFPGA_DESC_KERNEL = 4,
	MFPGA_DESC_ARG = 5,
	MFPGA_DESC_OPTIONAL = 0x8000,
};

/**
 * struct mfpga_desc_record - Start of every record
 * @type: An &enum mfpga_desc_type.
 * @size: Bytes in the record, this structure included.
 * @flags: Defined by the type.
 */
struct mfpga_desc_record {
	__le16 type;
	__le16 size;
	__le32 flags;
};

/**
 * struct mfpga_desc_board - The card that the description is for
 * @record: No flags.
 * @vendor: PCI vendor ID. The driver refuses a card with another.
 * @device: PCI device ID, likewise.
 * @pad: Zero.
 * @name: The design's name.
 */
struct mfpga_desc_board {
	struct mfpga_desc_record record;
	__le16 vendor;
	__le16 device;
	__le32 pad;
	char name[MFPGA_DESC_NAME_SIZE];
};

/**
 * struct mfpga_desc_window - Where a block's registers are
 * @offset: From the start of the BAR, a multiple of 4.
 * @size: In bytes.
 * @bar: 0 to 5.
 */
struct mfpga_desc_window {
	__le64 offset;
	__le32 size;
	__le32 bar;
};

/**
 * enum mfpga_desc_dma_kind - DMA engines
 * @MFPGA_DESC_DMA_XDMA: AMD's DMA/Bridge Subsystem for PCI Express (PG195),
 *	memory-mapped. It reports its own channels.
 */
enum mfpga_desc_dma_kind {
	MFPGA_DESC_DMA_XDMA = 1,
};

/**
 * struct mfpga_desc_dma - The engine between host and board memory
 * @record: No flags.
 * @window: Its registers.
 * @kind: An &enum mfpga_desc_dma_kind.
 * @pad: Zero.
 */
struct mfpga_desc_dma {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	__le32 kind;
	__le32 pad;
};

/* The driver may allocate and clear the bank. It never touches any other. */
#define MFPGA_DESC_BANK_MANAGED (1 << 0)

/**
 * struct mfpga_desc_bank - A range of board memory
 * @record: Flags are %MFPGA_DESC_BANK_MANAGED or none.
 * @address: As the DMA engine and the kernels see it. Banks do not overlap.
 * @size: In bytes.
 * @name: The bank's name.
 */
struct mfpga_desc_bank {
	struct mfpga_desc_record record;
	__le64 address;
	__le64 size;
	char name[MFPGA_DESC_NAME_SIZE];
};

/**
 * enum mfpga_desc_protocol - How a kernel is started
 * @MFPGA_DESC_HLS_HS: Vitis HLS, ap_ctrl_hs.
 * @MFPGA_DESC_HLS_CHAIN: Vitis HLS, ap_ctrl_chain.
 */
enum mfpga_desc_protocol {
	MFPGA_DESC_HLS_HS = 1,
	MFPGA_DESC_HLS_CHAIN = 2,
};

/**
 * enum mfpga_desc_reset - How a running kernel is stopped
 * @MFPGA_DESC_RESET_NONE: It cannot be.
 * @MFPGA_DESC_RESET_SOFT: By the soft-reset bit of its control register.
 */
enum mfpga_desc_reset {
	MFPGA_DESC_RESET_NONE = 0,
	MFPGA_DESC_RESET_SOFT = 1,
};

#define MFPGA_DESC_NO_IRQ 0xffff

/**
 * struct mfpga_desc_kernel - One instance of a kernel
 * @record: No flags.
 * @window: Its registers.
 * @protocol: An &enum mfpga_desc_protocol.
 * @reset: An &enum mfpga_desc_reset.
 * @irq: The DMA engine's user interrupt line, which kernels may share, or
 *	%MFPGA_DESC_NO_IRQ.
 * @pad: Zero.
 * @name: The function's name. Instances of one function share it.
 */
struct mfpga_desc_kernel {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	__le16 protocol;
	__le16 reset;
	__le16 irq;
	__le16 pad;
	char name[MFPGA_DESC_NAME_SIZE];
};

/* An argument with either flag is a buffer; with neither, a scalar. */
#define MFPGA_DESC_ARG_READ (1 << 0)
#define MFPGA_DESC_ARG_WRITE (1 << 1)

/**
 * struct mfpga_desc_arg - One argument of a kernel
 * @record: Flags say how the kernel uses the buffer.
 * @offset: Of its first register in the kernel's window, a multiple of 4.
 * @size: In bytes. A buffer's address takes 4 or 8.
 * @banks: For a buffer, a mask of the banks that its port reaches. They come
 *	earlier in the description and are managed, so that no user's data outlives
 *	the claim.
 * @name: The argument's name.
 */
struct mfpga_desc_arg {
	struct mfpga_desc_record record;
	__le16 offset;
	__le16 size;
	__le32 banks;
	char name[MFPGA_DESC_NAME_SIZE];
};

#endif /* _UAPI_MFPGA_DESCRIPTION_H_ */
