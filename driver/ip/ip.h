/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IP_H_
#define _MFPGA_IP_H_

/*
 * What the driver asks of a hardware block. Operations are called under the
 * scheduler's lock, except those that may sleep, during which no other is.
 */

#include <linux/time64.h>
#include <linux/types.h>

#define MFPGA_DIRECTIONS 3
#define MFPGA_MAX_CHANNELS 4
#define MFPGA_USER_IRQS 16
#define MFPGA_INTC_IRQS 32
#define MFPGA_NO_VECTOR (-1)

/* Bytes of registers that the code for each block uses. */
#define MFPGA_AVMM_SIZE 0x54
#define MFPGA_CDMA_SIZE 0x2c
#define MFPGA_FIREWALL_SIZE 0x0c
#define MFPGA_FREEZE_SIZE 0x10
#define MFPGA_ICAP_SIZE 0x11c
#define MFPGA_INTC_SIZE 0x20
#define MFPGA_MSGDMA_SIZE 0x14
#define MFPGA_MSGDMA_DESCRIPTOR_SIZE 0x20
#define MFPGA_PR_SIZE 0x10
#define MFPGA_XDMA_SIZE 0x7000

struct mfpga_channel;
struct mfpga_channel_info;
struct mfpga_device;
struct mfpga_job;
struct mfpga_kernel;
struct mfpga_kernel_info;
struct mfpga_loader;
struct pci_dev;

/**
 * struct mfpga_channel_ops - One direction of DMA, as a FIFO of pieces
 * @push: Stages one piece that starts a contiguous copy. Returns how many of the
 *	bytes it took, or 0 if the channel is full. @far is a bus address; on the
 *	board, it is the source's card address.
 * @kick: Starts what is staged, as far as it can. Returns whether it did.
 * @poll: Returns how many pieces have finished since the last call, or a negative
 *	errno if the channel has stopped on an error. If it can, it reads no register
 *	unless @thorough, which also acknowledges the interrupt.
 * @set_irq: Makes finished pieces interrupt, or not. Errors may do so anyway.
 * @stop: Drops all pieces, and sleeps until no DMA is under way. If that does
 *	not happen, returns a negative errno.
 * @start: Readies a stopped channel.
 */
struct mfpga_channel_ops {
	u32 (*push)(struct mfpga_channel *channel, u64 far, u64 card, u64 size);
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
 * struct mfpga_combiner - A block that puts many interrupt lines on one
 * @enable: Lets just @inputs through.
 * @settle: The sources have been served. Returns true if one is still high and will
 *	not interrupt again.
 * @regs: Its registers.
 * @inputs: Mask of those that have @listeners.
 * @listeners: How many engines want to hear each input.
 */
struct mfpga_combiner {
	void (*enable)(struct mfpga_combiner *combiner);
	bool (*settle)(struct mfpga_combiner *combiner);
	void __iomem *regs;
	u32 inputs;
	u8 listeners[MFPGA_INTC_IRQS];
};

/**
 * struct mfpga_bridge - The block that connects a board to the host
 * @start: Sets it up again after a reset. May sleep.
 * @regs: Its registers.
 * @vectors: How many interrupt vectors it has been given.
 * @combiner: Joins its user lines, if they cannot interrupt by themselves.
 * @channel_count: Entries of @channels.
 * @channels: Those that are part of it, by direction.
 * @user_vectors: Where each user interrupt line arrives, or %MFPGA_NO_VECTOR.
 * @polled: Finished pieces cannot interrupt.
 * @restarts: Long lists of small pieces need the engine restarted.
 */
struct mfpga_bridge {
	int (*start)(struct mfpga_device *mdev);
	void __iomem *regs;
	int vectors;
	struct mfpga_combiner *combiner;
	unsigned int channel_count[MFPGA_DIRECTIONS];
	struct mfpga_channel *channels[MFPGA_DIRECTIONS][MFPGA_MAX_CHANNELS];
	int user_vectors[MFPGA_USER_IRQS];
	bool polled;
	bool restarts;
};

/**
 * struct mfpga_kernel_ops - The control interface of a kernel
 * @size: Of the structure that starts with a &struct mfpga_kernel.
 * @init: Sleeps until a kernel in any state is idle, with its interrupt off. Returns
 *	-EBUSY if it runs and cannot be stopped, or -EIO if it does not answer.
 * @start: Starts an idle kernel. @words is an image of its registers.
 * @poll: Returns 1 once the run is over, with its interrupt acknowledged; 0 until
 *	then; -EIO if it is idle without having finished, with its interrupt off; or
 *	-ENODEV.
 * @set_irq: Makes the end of a run interrupt, or not. A run that ends while this
 *	is being switched on may not; and it is switched off only between runs.
 *	Without this operation, the end of a run always raises the line.
 * @reset: Sleeps until the kernel has been stopped, and leaves its interrupt off.
 *	Returns a negative errno if it is still running.
 */
struct mfpga_kernel_ops {
	size_t size;
	int (*init)(struct mfpga_kernel *kernel);
	void (*start)(struct mfpga_kernel *kernel, const u32 *words);
	int (*poll)(struct mfpga_kernel *kernel);
	void (*set_irq)(struct mfpga_kernel *kernel, bool on);
	int (*reset)(struct mfpga_kernel *kernel);
};

/**
 * struct mfpga_kernel - A kernel's control block
 * @ops: Its operations.
 * @info: From the description.
 * @regs: Its registers.
 * @words_known: @words is valid.
 * @words: What the argument registers hold, so that only changes are written.
 */
struct mfpga_kernel {
	const struct mfpga_kernel_ops *ops;
	const struct mfpga_kernel_info *info;
	void __iomem *regs;
	bool words_known;
	u32 *words;
};

/**
 * struct mfpga_bitstream - A partial bitstream
 * @words: Its words.
 * @count: How many there are.
 * @host: The same, if the loader is fed by DMA.
 */
struct mfpga_bitstream {
	__le32 *words;
	size_t count;
	struct mfpga_hostmem *host;
};

/**
 * struct mfpga_loader_ops - A configuration port
 * @prepare: Puts a file's words into the form that the port takes, without touching
 *	it. If they are not for this design, returns -ENOEXEC and fills @problem.
 * @load: Sleeps until they have been loaded, or @job has failed. Returns -EBADMSG if
 *	the device refused them. The next load starts afresh, however this one ended.
 */
struct mfpga_loader_ops {
	int (*prepare)(struct mfpga_loader *loader, struct mfpga_bitstream *stream, char *problem);
	int (*load)(struct mfpga_loader *loader, const struct mfpga_bitstream *stream,
		    const struct mfpga_job *job);
};

/**
 * struct mfpga_loader - A configuration port
 * @ops: Its operations.
 * @unchecked: It has turned out not to tell whether a load succeeded.
 */
struct mfpga_loader {
	const struct mfpga_loader_ops *ops;
	bool unchecked;
};

/**
 * struct mfpga_isolator_ops - What stands between a region and the rest; both sleep
 * @isolate: Cuts a region off, whatever state it is in.
 * @couple: Connects one that has been loaded.
 */
struct mfpga_isolator_ops {
	int (*isolate)(void __iomem *regs);
	int (*couple)(void __iomem *regs);
};

int mfpga_rom_read(struct pci_dev *pdev, void **bytes, size_t *size);
int mfpga_bridge_probe(struct mfpga_device *mdev);
struct mfpga_combiner *mfpga_intc_probe(struct mfpga_device *mdev);
struct mfpga_channel *mfpga_channel_probe(struct mfpga_device *mdev, unsigned int direction,
					  const struct mfpga_channel_info *info);
struct mfpga_kernel *mfpga_kernel_create(const struct mfpga_kernel_info *info, void __iomem *regs);
struct mfpga_loader *mfpga_loader_probe(struct mfpga_device *mdev);
const struct mfpga_isolator_ops *mfpga_isolator_ops(unsigned int kind);
u32 mfpga_firewall_faults(void __iomem *regs);
int mfpga_firewall_unblock(void __iomem *regs);

/* Within this folder. */
int mfpga_await(const void __iomem *reg, u32 mask, u32 value, u64 timeout_us);
void mfpga_kernel_write_args(struct mfpga_kernel *kernel, const u32 *words);
int mfpga_xdma_probe(struct mfpga_device *mdev);
int mfpga_avmm_probe(struct mfpga_device *mdev);
struct mfpga_channel *mfpga_cdma_probe(struct mfpga_device *mdev,
				       const struct mfpga_channel_info *info);
struct mfpga_channel *mfpga_msgdma_probe(struct mfpga_device *mdev, unsigned int direction,
					 const struct mfpga_channel_info *info);
struct mfpga_loader *mfpga_icap_probe(struct mfpga_device *mdev);
struct mfpga_loader *mfpga_pr_probe(struct mfpga_device *mdev);

extern const struct mfpga_kernel_ops mfpga_hls_ops, mfpga_csr_ops;
extern const struct mfpga_isolator_ops mfpga_decoupler_ops, mfpga_shutdown_manager_ops;
extern const struct mfpga_isolator_ops mfpga_freeze_ops;

#endif
