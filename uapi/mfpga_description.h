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
 * - Banks, kernels, arguments and regions are numbered from 0 in the order they
 *   appear.
 *
 * The driver takes the description that is installed for the card's slot. If
 * there is none and the card's subsystem ID is its vendor's with
 * %MFPGA_DESC_ROM_SUBSYSTEM, it reads one from the start of BAR 0.
 */

/**
 * DOC: Region images
 *
 * What one region can be loaded with: a description, and straight after it a
 * bitstream. Its first record is a &struct mfpga_desc_image, and the others are
 * kernels and their arguments. An image file holds any number of these.
 *
 * The bitstream is as the vendor's tools write it, without the header of a .bit
 * file, and padded with zeros to a multiple of 4 bytes.
 *
 * An installed one is at ``mfpga/images/NAME/SHELL-REGION.bin`` on the firmware
 * path, with the shell's UUID as 32 lower-case digits and the region's number.
 */

#define MFPGA_DESC_MAGIC 0x4446504d /* "MPFD" */
#define MFPGA_DESC_VERSION 1
#define MFPGA_DESC_ROM_SUBSYSTEM 0x4d46

#define MFPGA_DESC_MAX_SIZE (256 * 1024)
#define MFPGA_DESC_MAX_BANKS 32
#define MFPGA_DESC_MAX_KERNELS 48
#define MFPGA_DESC_MAX_REGIONS 16
#define MFPGA_DESC_MAX_ARGS 160
#define MFPGA_DESC_MAX_BITSTREAM (512 * 1024 * 1024)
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
 * @MFPGA_DESC_APERTURE: &struct mfpga_desc_aperture. At most one.
 * @MFPGA_DESC_CHANNEL: &struct mfpga_desc_channel.
 * @MFPGA_DESC_INTC: &struct mfpga_desc_intc. At most one, before its users.
 * @MFPGA_DESC_SHELL: &struct mfpga_desc_shell. One, if there are regions.
 * @MFPGA_DESC_LOADER: &struct mfpga_desc_loader. Likewise.
 * @MFPGA_DESC_REGION: &struct mfpga_desc_region.
 * @MFPGA_DESC_IMAGE: &struct mfpga_desc_image. Only in a region image.
 * @MFPGA_DESC_OPTIONAL: Set in the types that a reader may skip.
 * @MFPGA_DESC_NOTE: &struct mfpga_desc_note, on the kernel or argument before it.
 */
enum mfpga_desc_type {
	MFPGA_DESC_BOARD = 1,
	MFPGA_DESC_DMA = 2,
	MFPGA_DESC_BANK = 3,
	MFPGA_DESC_KERNEL = 4,
	MFPGA_DESC_ARG = 5,
	MFPGA_DESC_APERTURE = 6,
	MFPGA_DESC_CHANNEL = 7,
	MFPGA_DESC_INTC = 8,
	MFPGA_DESC_SHELL = 9,
	MFPGA_DESC_LOADER = 10,
	MFPGA_DESC_REGION = 11,
	MFPGA_DESC_IMAGE = 12,
	MFPGA_DESC_OPTIONAL = 0x8000,
	MFPGA_DESC_NOTE = MFPGA_DESC_OPTIONAL | 1,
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
 * @size: In bytes. Where a block is optional, a window of zeros means none.
 * @bar: 0 to 5.
 *
 * In a region image @offset is from the start of the region's window, and @bar is 0.
 */
struct mfpga_desc_window {
	__le64 offset;
	__le32 size;
	__le32 bar;
};

/* An interrupt is one of the bridge's 16 user lines, an input of the INTC, or none. */
#define MFPGA_DESC_INTC_IRQ(input) (0x100 + (input))
#define MFPGA_DESC_NO_IRQ 0xffff

/**
 * enum mfpga_desc_dma_kind - Bridges to the host
 * @MFPGA_DESC_DMA_XDMA: AMD's DMA/Bridge Subsystem for PCI Express (PG195),
 *	memory-mapped. It reports its own channels.
 * @MFPGA_DESC_DMA_AVMM: Altera's Avalon-MM hard IP for PCI Express, with 64-bit
 *	addresses. The window is its CRA block. Its channels have records.
 */
enum mfpga_desc_dma_kind {
	MFPGA_DESC_DMA_XDMA = 1,
	MFPGA_DESC_DMA_AVMM = 2,
};

/**
 * struct mfpga_desc_dma - The block that DMA reaches the host through
 * @record: No flags.
 * @window: Its registers.
 * @kind: An &enum mfpga_desc_dma_kind.
 * @host_bits: For AVMM, the width of the TXS port's addresses, 32 to 63. Else 0.
 * @host_base: For AVMM, where the channels see bus address 0. Else 0.
 */
struct mfpga_desc_dma {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	__le32 kind;
	__le32 host_bits;
	__le64 host_base;
};

/**
 * enum mfpga_desc_channel_kind - DMA blocks. All must allow unaligned addresses.
 * @MFPGA_DESC_CDMA: AMD's AXI CDMA (PG034) in simple mode, on the board only.
 * @MFPGA_DESC_MSGDMA: Altera's mSGDMA with extended descriptors.
 * @MFPGA_DESC_MSGDMA_PREFETCHER: The same, with its descriptor prefetcher, which
 *	reads host memory.
 */
enum mfpga_desc_channel_kind {
	MFPGA_DESC_CDMA = 1,
	MFPGA_DESC_MSGDMA = 2,
	MFPGA_DESC_MSGDMA_PREFETCHER = 3,
};

/**
 * enum mfpga_desc_direction - What a channel is used for
 * @MFPGA_DESC_TO_BOARD: From the bus to any managed bank.
 * @MFPGA_DESC_FROM_BOARD: From any managed bank to the bus.
 * @MFPGA_DESC_ON_BOARD: From any managed bank to any.
 */
enum mfpga_desc_direction {
	MFPGA_DESC_TO_BOARD = 0,
	MFPGA_DESC_FROM_BOARD = 1,
	MFPGA_DESC_ON_BOARD = 2,
};

/**
 * struct mfpga_desc_channel - A DMA block that the bridge does not report
 * @record: No flags.
 * @control: Its registers; an mSGDMA's control port.
 * @feed: An mSGDMA's descriptor port, or its prefetcher's registers.
 * @response: An mSGDMA's response port, if it has one.
 * @kind: An &enum mfpga_desc_channel_kind.
 * @direction: An &enum mfpga_desc_direction. Up to 4 channels have each.
 * @irq: Its interrupt, which nothing else uses.
 * @depth: Descriptors that an mSGDMA's FIFO holds. Else 0.
 * @max_length: The most bytes that it moves in one go, at least 1024.
 * @pad: Zero.
 */
struct mfpga_desc_channel {
	struct mfpga_desc_record record;
	struct mfpga_desc_window control;
	struct mfpga_desc_window feed;
	struct mfpga_desc_window response;
	__le16 kind;
	__le16 direction;
	__le16 irq;
	__le16 depth;
	__le32 max_length;
	__le32 pad;
};

/**
 * struct mfpga_desc_intc - AMD's AXI Interrupt Controller (PG099), with level inputs
 * @record: No flags.
 * @window: Its registers.
 * @irq: The bridge's user line that it drives, and that nothing else uses.
 * @pad: Zero.
 */
struct mfpga_desc_intc {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	__le16 irq;
	__le16 pad[3];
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
 * struct mfpga_desc_aperture - A memory BAR, through which other devices reach DDR
 * @record: No flags.
 * @address: The card address that it starts at, within an earlier, managed bank.
 * @offset: Where that is in the BAR.
 * @size: In bytes. The driver uses as much of it as the host has assigned.
 * @bar: 0 to 5.
 * @pad: Zero.
 *
 * @address, @offset and @size are whole pages.
 */
struct mfpga_desc_aperture {
	struct mfpga_desc_record record;
	__le64 address;
	__le64 offset;
	__le64 size;
	__le32 bar;
	__le32 pad;
};

/**
 * enum mfpga_desc_protocol - How a kernel is started
 * @MFPGA_DESC_HLS_HS: Vitis HLS, ap_ctrl_hs.
 * @MFPGA_DESC_HLS_CHAIN: Vitis HLS, ap_ctrl_chain.
 * @MFPGA_DESC_CSR_V4: The kernel CSR of Intel's OpenCL compiler, version 4.
 * @MFPGA_DESC_CSR_V5: Version 5, which oneAPI has too. In both, the registers
 *	that give the range are described as arguments with roles.
 */
enum mfpga_desc_protocol {
	MFPGA_DESC_HLS_HS = 1,
	MFPGA_DESC_HLS_CHAIN = 2,
	MFPGA_DESC_CSR_V4 = 3,
	MFPGA_DESC_CSR_V5 = 4,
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

/* One start runs one work-group, so a range takes a start for each. */
#define MFPGA_DESC_KERNEL_ONE_GROUP (1 << 0)
/* Its null pointer is all ones, so that a buffer at card address 0 is not taken for one. */
#define MFPGA_DESC_KERNEL_NULL_IS_ONES (1 << 1)
#define MFPGA_DESC_KERNEL_FLAGS (MFPGA_DESC_KERNEL_ONE_GROUP | MFPGA_DESC_KERNEL_NULL_IS_ONES)

/**
 * struct mfpga_desc_kernel - One instance of a kernel
 * @record: Flags are among %MFPGA_DESC_KERNEL_FLAGS.
 * @window: Its registers.
 * @protocol: An &enum mfpga_desc_protocol.
 * @reset: An &enum mfpga_desc_reset.
 * @irq: Its interrupt, which kernels may share. In a region image, 0 if it drives
 *	the region's, or %MFPGA_DESC_NO_IRQ.
 * @pad: Zero.
 * @group_size: The work-group that it was built for, or zeros for any.
 * @max_group_size: The most work-items in a group, or 0 if that is not known.
 * @name: The function's name. Instances of one function share it.
 */
struct mfpga_desc_kernel {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	__le16 protocol;
	__le16 reset;
	__le16 irq;
	__le16 pad;
	__le32 group_size[3];
	__le32 max_group_size;
	char name[MFPGA_DESC_NAME_SIZE];
};

/**
 * enum mfpga_desc_role - What an argument is for
 * @MFPGA_DESC_ROLE_USER: The program sets it to a value or a buffer.
 * @MFPGA_DESC_ROLE_LOCAL_MEMORY: The program sets it to a size of local memory.
 * @MFPGA_DESC_ROLE_WORK_DIM: The number of dimensions. The runtime sets this one and
 *	those that follow. They take 4 or 8 bytes, and have no number.
 * @MFPGA_DESC_ROLE_GROUP_ITEMS: Work-items in a group.
 * @MFPGA_DESC_ROLE_GLOBAL_SIZE: As OpenCL's get_global_size().
 * @MFPGA_DESC_ROLE_GLOBAL_OFFSET: As get_global_offset().
 * @MFPGA_DESC_ROLE_LOCAL_SIZE: As get_local_size().
 * @MFPGA_DESC_ROLE_NUM_GROUPS: As get_num_groups().
 * @MFPGA_DESC_ROLE_GROUP_ID: As get_group_id().
 * @MFPGA_DESC_ROLE_GLOBAL_ID: get_global_id() of the group's first work-item.
 * @MFPGA_DESC_ROLE_ZERO: Always 0.
 */
enum mfpga_desc_role {
	MFPGA_DESC_ROLE_USER = 0,
	MFPGA_DESC_ROLE_LOCAL_MEMORY = 1,
	MFPGA_DESC_ROLE_WORK_DIM = 2,
	MFPGA_DESC_ROLE_GROUP_ITEMS = 3,
	MFPGA_DESC_ROLE_GLOBAL_SIZE = 4,
	MFPGA_DESC_ROLE_GLOBAL_OFFSET = 5,
	MFPGA_DESC_ROLE_LOCAL_SIZE = 6,
	MFPGA_DESC_ROLE_NUM_GROUPS = 7,
	MFPGA_DESC_ROLE_GROUP_ID = 8,
	MFPGA_DESC_ROLE_GLOBAL_ID = 9,
	MFPGA_DESC_ROLE_ZERO = 10,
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
 *	earlier in the board's description and are managed, so that no user's data
 *	outlives the claim. In a region image they are among the region's.
 * @role: An &enum mfpga_desc_role. A buffer's is %MFPGA_DESC_ROLE_USER.
 * @dimension: 0 to 2, for the roles that have one. Else 0.
 * @pad: Zero.
 * @name: The argument's name.
 */
struct mfpga_desc_arg {
	struct mfpga_desc_record record;
	__le16 offset;
	__le16 size;
	__le32 banks;
	__le16 role;
	__le16 dimension;
	__le32 pad;
	char name[MFPGA_DESC_NAME_SIZE];
};

/**
 * enum mfpga_desc_topic - What a note tells
 * @MFPGA_DESC_FULL_NAME: A name that is too long for its record, which has the start.
 * @MFPGA_DESC_INSTANCE: A kernel instance's own name. Without it, the Nth instance of
 *	a function is NAME_N, from 1.
 * @MFPGA_DESC_ATTRIBUTES: A kernel's, as OpenCL reports them.
 * @MFPGA_DESC_LOCAL_BYTES: The local memory that a kernel declares, in decimal.
 * @MFPGA_DESC_TYPE: An argument's, as the source spells it.
 * @MFPGA_DESC_CONSTANT: A buffer is in OpenCL's constant address space. No text.
 */
enum mfpga_desc_topic {
	MFPGA_DESC_FULL_NAME = 1,
	MFPGA_DESC_INSTANCE = 2,
	MFPGA_DESC_ATTRIBUTES = 3,
	MFPGA_DESC_LOCAL_BYTES = 4,
	MFPGA_DESC_TYPE = 5,
	MFPGA_DESC_CONSTANT = 6,
};

/**
 * struct mfpga_desc_note - What only user space needs to know of a kernel or an argument
 * @record: No flags.
 * @topic: An &enum mfpga_desc_topic. A reader skips those that it does not know.
 * @text: NULs fill the rest of the record, and there is at least one.
 */
struct mfpga_desc_note {
	struct mfpga_desc_record record;
	__le32 topic;
	char text[];
};

/* The name of a last argument that points to a &struct mfpga_printf, or is null. */
#define MFPGA_PRINTF_ARG "__printf"

/**
 * struct mfpga_printf - Where a kernel's printf() writes
 * @room: Bytes for @text. The host sets it.
 * @used: Those that the kernel has filled. What does not fit is dropped.
 * @text: The output, formatted.
 */
struct mfpga_printf {
	__le32 room;
	__le32 used;
	char text[];
};

/**
 * struct mfpga_desc_shell - The static design that regions are part of
 * @record: No flags.
 * @uuid: Changes whenever the static design is built again. Images must match.
 * @idcode: The FPGA's JTAG IDCODE. Images must match in its low 28 bits.
 * @pad: Zero.
 * @part: The FPGA, as its vendor's tools name it.
 * @toolchain: Names the program that builds images, ``mfpga-toolchain-NAME``.
 */
struct mfpga_desc_shell {
	struct mfpga_desc_record record;
	__u8 uuid[16];
	__le32 idcode;
	__le32 pad;
	char part[MFPGA_DESC_NAME_SIZE];
	char toolchain[MFPGA_DESC_NAME_SIZE];
};

/**
 * enum mfpga_desc_loader_kind - Configuration ports
 * @MFPGA_DESC_HWICAP: AMD's AXI HWICAP (PG134).
 * @MFPGA_DESC_HBICAP: AMD's AXI HBICAP (PG349), fed by DMA.
 * @MFPGA_DESC_PR_ARRIA10: Altera's PR controller, as on Arria 10 and Cyclone 10 GX.
 * @MFPGA_DESC_PR_STRATIX10: The same with Stratix 10's status field.
 */
enum mfpga_desc_loader_kind {
	MFPGA_DESC_HWICAP = 1,
	MFPGA_DESC_HBICAP = 2,
	MFPGA_DESC_PR_ARRIA10 = 3,
	MFPGA_DESC_PR_STRATIX10 = 4,
};

/**
 * struct mfpga_desc_loader - The port that regions are loaded through
 * @record: No flags.
 * @window: Its registers.
 * @data_address: For HBICAP, the card address of its data port. Else 0.
 * @data_size: Bytes there, a power of two from 4096 on. Else 0.
 * @kind: An &enum mfpga_desc_loader_kind.
 */
struct mfpga_desc_loader {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	__le64 data_address;
	__le32 data_size;
	__le32 kind;
};

/**
 * enum mfpga_desc_isolator_kind - What cuts a region off while it is loaded
 * @MFPGA_DESC_DECOUPLER: AMD's DFX Decoupler (PG375).
 * @MFPGA_DESC_SHUTDOWN_MANAGER: AMD's DFX AXI Shutdown Manager (PG377).
 * @MFPGA_DESC_FREEZE_CONTROLLER: Altera's PR region controller.
 */
enum mfpga_desc_isolator_kind {
	MFPGA_DESC_DECOUPLER = 1,
	MFPGA_DESC_SHUTDOWN_MANAGER = 2,
	MFPGA_DESC_FREEZE_CONTROLLER = 3,
};

/**
 * struct mfpga_desc_region - A part of the FPGA that can be loaded while the rest runs
 * @record: No flags.
 * @window: Where its kernels' registers are.
 * @isolator: Its isolator's registers. It covers all of the region's ports.
 * @firewall: Those of an AXI Firewall (PG293) in front of @window, if it has one.
 * @isolator_kind: An &enum mfpga_desc_isolator_kind.
 * @irq: The interrupt that its kernels drive, and that nothing else uses.
 * @banks: Mask of the banks that it is wired to, which are earlier and managed.
 * @name: The region's name.
 */
struct mfpga_desc_region {
	struct mfpga_desc_record record;
	struct mfpga_desc_window window;
	struct mfpga_desc_window isolator;
	struct mfpga_desc_window firewall;
	__le16 isolator_kind;
	__le16 irq;
	__le32 banks;
	char name[MFPGA_DESC_NAME_SIZE];
};

/**
 * struct mfpga_desc_image - What a region image was built for
 * @record: No flags.
 * @shell: The &mfpga_desc_shell.uuid.
 * @idcode: The FPGA's, from the bitstream where that has one.
 * @region: The region's number.
 * @bitstream_size: Bytes after the description.
 * @bitstream_crc: Their CRC-32, which the driver checks if the image is installed.
 * @name: The image's name.
 */
struct mfpga_desc_image {
	struct mfpga_desc_record record;
	__u8 shell[16];
	__le32 idcode;
	__le32 region;
	__le32 bitstream_size;
	__le32 bitstream_crc;
	char name[MFPGA_DESC_NAME_SIZE];
};

#endif /* _UAPI_MFPGA_DESCRIPTION_H_ */
