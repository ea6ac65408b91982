/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_DESCRIPTION_H_
#define _MFPGA_DESCRIPTION_H_

#include <linux/bitmap.h>
#include <linux/types.h>

#include <mfpga_description.h>

#define MFPGA_ARG_WORDS (MFPGA_DESC_MAX_ARG_END / sizeof(u32))

struct mfpga_device;

struct mfpga_window {
	u64 offset;
	u32 size;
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
 * struct mfpga_kernel_info - One instance of a kernel
 * @name: Points into the description's bytes.
 * @window: Its registers.
 * @protocol: An &enum mfpga_desc_protocol.
 * @reset: An &enum mfpga_desc_reset.
 * @irq: Its user interrupt line, or %MFPGA_DESC_NO_IRQ.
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
	u16 arg_count;
	unsigned int word_count;
	DECLARE_BITMAP(arg_words, MFPGA_ARG_WORDS);
	DECLARE_BITMAP(scalar_words, MFPGA_ARG_WORDS);
	unsigned int port_count;
	struct mfpga_port ports[MFPGA_DESC_MAX_ARGS];
};

/**
 * struct mfpga_description - A board's description, checked and decoded
 * @bytes: As it was read, for user space.
 * @size: Of @bytes.
 * @name: The design's.
 * @dma: The DMA engine's registers.
 * @bank_count: Entries of @banks.
 * @managed_banks: Mask of those that the driver may use.
 * @banks: Ranges of board memory.
 * @kernel_count: Entries of @kernels.
 * @kernels: The built-in image.
 */
struct mfpga_description {
	void *bytes;
	size_t size;
	const char *name;
	struct mfpga_window dma;
	unsigned int bank_count;
	u32 managed_banks;
	struct mfpga_bank banks[MFPGA_DESC_MAX_BANKS];
	unsigned int kernel_count;
	struct mfpga_kernel_info *kernels[MFPGA_DESC_MAX_KERNELS];
};

int mfpga_description_load(struct mfpga_device *mdev);

#endif
