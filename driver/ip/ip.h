/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IP_H_
#define _MFPGA_IP_H_

/*
 * What the driver asks of a hardware block. Operations are called under the
 * scheduler's lock, except those that may sleep, during which no other is.
 */

#include <linux/types.h>

#define MFPGA_MAX_CHANNELS 4
#define MFPGA_USER_IRQS 16
#define MFPGA_NO_VECTOR (-1)

struct mfpga_channel;
struct mfpga_device;
struct mfpga_kernel;
struct mfpga_kernel_info;

/**
 * struct mfpga_channel_ops - One direction of DMA, as a FIFO of pieces
 * @push: Stages one piece that starts a contiguous copy. Returns how many of the
 *	bytes it took, or 0 if the channel is full.
 * @kick: Starts what is staged, as far as it can. Returns whether it did.
 * @poll: Returns how many pieces have finished since the last call, or a negative
 *	errno if the channel has stopped on an error. It reads no register unless
 *	@thorough, which also acknowledges the interrupt.
 * @set_irq: Makes finished pieces interrupt, or not. Errors always do.
 * @stop: Drops all pieces, and sleeps until no DMA is under way. If that does
 *	not happen, returns a negative errno.
 * @start: Readies a stopped channel.
 */
struct mfpga_channel_ops {
	u32 (*push)(struct mfpga_channel *channel, dma_addr_t host, u64 card, u64 size);
	bool (*kick)(struct mfpga_channel *channel);
	int (*poll)(struct mfpga_channel *channel, bool thorough);
	void (*set_irq)(struct mfpga_channel *channel, bool on);
	int (*stop)(struct mfpga_channel *channel);
	void (*start)(struct mfpga_channel *channel);
};

/**
 * struct mfpga_channel - A DMA channel
 * @ops: Its operations.
 * @vector: Where its interrupts arrive, or %MFPGA_NO_VECTOR.
 * @depth: How many pieces one kick can start.
 */
struct mfpga_channel {
	const struct mfpga_channel_ops *ops;
	int vector;
	unsigned int depth;
};

/**
 * struct mfpga_bridge - The block that connects a board to the host
 * @channel_count: Entries of @channels.
 * @channels: To the board, then from it.
 * @user_vectors: Where each user interrupt line arrives, or %MFPGA_NO_VECTOR.
 * @polled: Finished pieces cannot interrupt.
 * @restarts: Long lists of small pieces need the engine restarted.
 */
struct mfpga_bridge {
	unsigned int channel_count[2];
	struct mfpga_channel *channels[2][MFPGA_MAX_CHANNELS];
	int user_vectors[MFPGA_USER_IRQS];
	bool polled;
	bool restarts;
};

/**
 * struct mfpga_kernel_ops - The control interface of a kernel
 * @start: Starts an idle kernel. @words is an image of its registers.
 * @poll: Returns 1 once the run is over, with its interrupt acknowledged; 0 until
 *	then; -EIO if it is idle without having finished, with its interrupt off; or
 *	-ENODEV.
 * @set_irq: Makes the end of a run interrupt, or not. A run that ends while this
 *	is being switched on may not; and it is switched off only between runs.
 * @reset: Sleeps until the kernel has been stopped, and leaves its interrupt off.
 *	Returns a negative errno if it is still running.
 */
struct mfpga_kernel_ops {
	void (*start)(struct mfpga_kernel *kernel, const u32 *words);
	int (*poll)(struct mfpga_kernel *kernel);
	void (*set_irq)(struct mfpga_kernel *kernel, bool on);
	int (*reset)(struct mfpga_kernel *kernel);
};

/**
 * struct mfpga_kernel - A kernel's control block
 * @ops: Its operations.
 * @found_running: It was running at probe, and could not be stopped.
 */
struct mfpga_kernel {
	const struct mfpga_kernel_ops *ops;
	bool found_running;
};

int mfpga_xdma_probe(struct mfpga_device *mdev);
struct mfpga_kernel *mfpga_hls_probe(struct mfpga_device *mdev,
				     const struct mfpga_kernel_info *info);

#endif
