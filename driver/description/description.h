/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_DESCRIPTION_H_
#define _MFPGA_DESCRIPTION_H_

#include <linux/bitmap.h>
#include <linux/types.h>

#include <mfpga_description.h>

#include "ip/ip.h"

#define MFPGA_ARG_WORDS (MFPGA_DESC_MAX_ARG_END / sizeof(u32))
#define MFPGA_DIMENSIONS 3
#define MFPGA_PROBLEM_SIZE 192

struct mfpga_device;

struct mfpga_window {
	u64 offset;
	u64 size;
	u32 bar;
};

struct mfpga_bank {
	u64 address;
	u64 size;
};

/**
 * struct mfpga_port - A buffer argument
 * @reg: Offset of its address's first register.
 * @wide: The address has 64 bits.
 * @access: MFPGA_DESC_ARG_* flags.
 * @banks: Mask of the banks that it reaches.
 */
struct mfpga_port {
	u16 reg;
	bool wide;
	u8 access;
	u32 banks;
};

/**
 * struct mfpga_counter - An argument that changes from one work-group to the next
 * @reg: Offset of its first register, or 0 if the kernel has no such argument.
 * @wide: It has 64 bits.
 */
struct mfpga_counter {
	u16 reg;
	bool wide;
};

/**
 * struct mfpga_kernel_info - One instance of a kernel
 * @name: Points into the description's bytes.
 * @window: Its registers.
 * @protocol: An &enum mfpga_desc_protocol.
 * @reset: An &enum mfpga_desc_reset.
 * @irq: As in &struct mfpga_desc_kernel.
 * @one_group: A start runs one work-group.
 * @null_is_ones: Its null pointer is all ones.
 * @group_id: Where it is told which, by dimension.
 * @global_id: Where it is told the group's first work-item.
 * @arg_count: Arguments of both kinds.
 * @word_count: Registers from the first up to the end of the last argument.
 * @arg_words: Which of them belong to an argument.
 * @scalar_words: Which of them belong to a scalar.
 * @port_count: Entries of @ports.
 * @ports: The buffer arguments.
 */
struct mfpga_kernel_info {
	const char *name;
	struct mfpga_window window;
	u16 protocol;
	u16 reset;
	u16 irq;
	bool one_group;
	bool null_is_ones;
	struct mfpga_counter group_id[MFPGA_DIMENSIONS];
	struct mfpga_counter global_id[MFPGA_DIMENSIONS];
	u16 arg_count;
	unsigned int word_count;
	DECLARE_BITMAP(arg_words, MFPGA_ARG_WORDS);
	DECLARE_BITMAP(scalar_words, MFPGA_ARG_WORDS);
	unsigned int port_count;
	struct mfpga_port ports[MFPGA_DESC_MAX_ARGS];
};

/**
 * struct mfpga_records - What the description of a board or an image has in common
 * @bytes: As they were read, for user space.
 * @size: Of @bytes.
 * @name: The design's or the image's.
 * @kernel_count: Entries of @kernels.
 * @kernels: Its kernels.
 */
struct mfpga_records {
	void *bytes;
	size_t size;
	const char *name;
	unsigned int kernel_count;
	struct mfpga_kernel_info *kernels[MFPGA_DESC_MAX_KERNELS];
};

/* These decode the records of the same names. */
struct mfpga_dma_info {
	struct mfpga_window window;
	u32 kind;
	u32 host_bits;
	u64 host_base;
};

struct mfpga_channel_info {
	struct mfpga_window control, feed, response;
	u16 kind;
	u16 irq;
	u16 depth;
	u32 max_length;
};

struct mfpga_loader_info {
	struct mfpga_window window;
	u64 data_address;
	u32 data_size;
	u32 kind;
};

struct mfpga_region_info {
	const char *name;
	struct mfpga_window window, isolator, firewall;
	u16 isolator_kind;
	u16 irq;
	u32 banks;
};

/**
 * struct mfpga_description - A board's description, checked and decoded
 * @records: Its bytes, and the built-in image.
 * @dma: The bridge.
 * @channel_count: Entries of @channels.
 * @channels: The DMA blocks that the bridge does not report, by direction.
 * @user_irqs: Mask of the bridge's user lines that something drives.
 * @intc: The interrupt controller's registers, if there is one.
 * @intc_irq: The user line that it drives.
 * @bank_count: Entries of @banks.
 * @managed_banks: Mask of those that the driver may use.
 * @banks: Ranges of board memory.
 * @aperture: The part of the memory BAR that the host has assigned, if any.
 * @aperture_address: The card address of its start.
 * @shell: Points into the bytes, if the board has regions.
 * @loader: Their configuration port.
 * @region_count: Entries of @regions.
 * @regions: The regions.
 */
struct mfpga_description {
	struct mfpga_records records;
	struct mfpga_dma_info dma;
	unsigned int channel_count[MFPGA_DIRECTIONS];
	struct mfpga_channel_info channels[MFPGA_DIRECTIONS][MFPGA_MAX_CHANNELS];
	u32 user_irqs;
	struct mfpga_window intc;
	u16 intc_irq;
	unsigned int bank_count;
	u32 managed_banks;
	struct mfpga_bank banks[MFPGA_DESC_MAX_BANKS];
	struct mfpga_window aperture;
	u64 aperture_address;
	const struct mfpga_desc_shell *shell;
	struct mfpga_loader_info loader;
	unsigned int region_count;
	struct mfpga_region_info regions[MFPGA_DESC_MAX_REGIONS];
};

int mfpga_description_load(struct mfpga_device *mdev);
int mfpga_description_parse_image(struct mfpga_device *mdev, struct mfpga_records *records,
				  const struct mfpga_desc_image **image, char *problem);
void mfpga_records_free(struct mfpga_records *records);

#endif
