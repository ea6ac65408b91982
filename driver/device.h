/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_DEVICE_H_
#define _MFPGA_DEVICE_H_

#include <linux/xarray.h>

#include <drm/drm_device.h>
#include <drm/drm_print.h>

#include <mfpga_accel.h>

#include "claim.h"
#include "compat.h"
#include "description/description.h"
#include "ip/ip.h"
#include "memory.h"
#include "sched.h"

#define MFPGA_ENGINE_TYPES (DRM_MFPGA_ENGINE_REGION + 1)

/**
 * struct mfpga_device - One board
 * @drm: Base class. Everything here lives as long as it does.
 * @desc: What the board is made of.
 * @bridge: Its connection to the host.
 * @intc: Its interrupt controller, or NULL.
 * @interrupts: Counts interrupts, so that probe can tell whether they arrive.
 * @sched: Its jobs.
 * @memory: Its buffers.
 * @claim: Its user.
 * @regions: By number.
 * @loader: Their configuration port.
 * @load_wq: Runs their loads.
 * @feed_jobs: Carry bitstreams to a loader that is fed by DMA, and its answers back.
 * @images_lock: Covers @images.
 * @images: All that are in use.
 * @allow_raw_images: Any user may load any bytes.
 * @resets: How often it has been reset.
 * @peer_node: In the list of all boards.
 * @engine_count: Entries of @engines.
 * @engines: By &enum drm_mfpga_engine_type and index.
 */
struct mfpga_device {
	struct drm_device drm;
	struct mfpga_description desc;
	struct mfpga_bridge bridge;
	struct mfpga_combiner *intc;
	atomic_t interrupts;
	struct mfpga_sched sched;
	struct mfpga_memory memory;
	struct mfpga_claim claim;
	struct mfpga_region *regions[MFPGA_DESC_MAX_REGIONS];
	struct mfpga_loader *loader;
	struct workqueue_struct *load_wq;
	struct mfpga_job *feed_jobs[2];
	struct mutex images_lock; /* see above */
	struct list_head images;
	bool allow_raw_images;
	u32 resets;
	struct list_head peer_node;
	unsigned int engine_count[MFPGA_ENGINE_TYPES];
	struct mfpga_engine *engines[MFPGA_ENGINE_TYPES][MFPGA_DESC_MAX_KERNELS];
};

/**
 * struct mfpga_file - One open file
 * @mdev: The board.
 * @drm: The core's part.
 * @claimed: It holds a reference to the claim. Set under the claim's lock.
 * @exclusive: It keeps other processes out. Likewise.
 * @claim_node: In &mfpga_claim.files, if @claimed.
 * @process: The process that opened it.
 * @queues: The queues that user space made, by id.
 * @images: Its images, by handle.
 * @transfer_queues: For DRM_IOCTL_MFPGA_TRANSFER, by direction and channel.
 * @bounce: A spare bounce buffer for the same. It is taken with xchg().
 */
struct mfpga_file {
	struct mfpga_device *mdev;
	struct drm_file *drm;
	bool claimed;
	bool exclusive;
	struct list_head claim_node;
	struct pid *process;
	struct xarray queues;
	struct xarray images;
	struct mfpga_queue *transfer_queues[2][MFPGA_MAX_CHANNELS];
	struct mfpga_hostmem *bounce;
};

static inline struct mfpga_device *to_mfpga_device(struct drm_device *drm)
{
	return container_of(drm, struct mfpga_device, drm);
}

extern const struct drm_driver mfpga_drm_driver;

void __iomem *mfpga_device_map(struct mfpga_device *mdev, const struct mfpga_window *window);

#endif
