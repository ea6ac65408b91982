/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_MEMORY_H_
#define _MFPGA_MEMORY_H_

#include <linux/mutex.h>
#include <linux/rwsem.h>

#include <drm/ttm/ttm_device.h>

struct mfpga_bo;
struct mfpga_device;

/**
 * struct mfpga_memory - Where a board's buffers are
 * @ttm: The TTM device. TTM_PL_VRAM is all managed banks, one after another.
 * @size: Bytes in those banks.
 * @move_queues: Run moves and clears, by direction. Every eviction is on the
 *	second, and so in one fence context, which TTM needs to pipeline them.
 * @zeros: The source of clears.
 * @placing: Read-held while a job's buffers are placed. A job that found no room
 *	tries again with it write-held, so that no other job's locks are in its way.
 * @mapped_lock: Covers @mapped.
 * @mapped: Every &struct mfpga_hostmem that has a DMA mapping.
 */
struct mfpga_memory {
	struct ttm_device ttm;
	u64 size;
	struct mfpga_queue *move_queues[2];
	struct mfpga_hostmem *zeros;
	struct rw_semaphore placing;
	struct mutex mapped_lock; /* see above */
	struct list_head mapped;
};

extern struct ttm_placement mfpga_unplaced;

int mfpga_memory_init(struct mfpga_device *mdev);
int mfpga_memory_start(struct mfpga_device *mdev);
u64 mfpga_memory_used(struct mfpga_device *mdev);
u64 mfpga_memory_largest(struct mfpga_device *mdev, u32 banks);
bool mfpga_memory_plan(struct mfpga_bo *bo, u32 banks, u64 *page);
struct dma_fence *mfpga_memory_clear_all(struct mfpga_device *mdev);

/* These need the buffer's reservation. */
int mfpga_memory_place_in_host(struct mfpga_bo *bo);
int mfpga_memory_place_in_banks(struct mfpga_bo *bo, u32 banks);
int mfpga_memory_place_below(struct mfpga_bo *bo, u64 page);
u64 mfpga_memory_card_address(struct mfpga_bo *bo);
struct mfpga_hostmem *mfpga_memory_host(struct mfpga_bo *bo);

#endif
