/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_MEMORY_H_
#define _MFPGA_MEMORY_H_

#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/xarray.h>

#include <drm/ttm/ttm_device.h>

#include "ip/ip.h"

struct mfpga_bo;
struct mfpga_device;

/**
 * struct mfpga_aperture - The part of DDR that a memory BAR shows
 * @size: In bytes, or 0 if there is none.
 * @first_page: Where it starts in TTM_PL_VRAM.
 * @end_page: Where it ends.
 * @start: Its physical address.
 * @first_word: Reading this flushes what other devices have written.
 */
struct mfpga_aperture {
	u64 size;
	u32 first_page;
	u32 end_page;
	phys_addr_t start;
	void __iomem *first_word;
};

/**
 * struct mfpga_memory - Where a board's buffers are
 * @ttm: The TTM device. TTM_PL_VRAM is all managed banks, one after another.
 * @size: Bytes in those banks.
 * @aperture: Those that other devices can reach.
 * @pinned: Bytes of the aperture that other drivers have pinned.
 * @buffers: Those that must hear of a reset or removal.
 * @move_queues: Run moves and clears, by direction. Every eviction is on the
 *	second, and so in one fence context, which TTM needs to pipeline them.
 * @zeros: The source of clears.
 * @holders: The holds that unfinished jobs, of any board, have on its buffers.
 * @placing: Read-held while a job's buffers are placed. A job that found no room
 *	tries again with it write-held, so that no other job's locks are in its way.
 * @visitors: Jobs of other boards that have its buffers locked, which take no
 *	@placing lest two boards wait for each other.
 * @visits: Counts those.
 * @mapped_lock: Covers @mapped.
 * @mapped: Every &struct mfpga_hostmem that has a DMA mapping.
 */
struct mfpga_memory {
	struct ttm_device ttm;
	u64 size;
	struct mfpga_aperture aperture;
	atomic64_t pinned;
	struct xarray buffers;
	struct mfpga_queue *move_queues[MFPGA_DIRECTIONS];
	struct mfpga_hostmem *zeros;
	atomic_t holders;
	struct rw_semaphore placing;
	atomic_t visitors;
	atomic_t visits;
	struct mutex mapped_lock; /* see above */
	struct list_head mapped;
};

extern struct ttm_placement mfpga_unplaced;

int mfpga_memory_init(struct mfpga_device *mdev);
int mfpga_memory_start(struct mfpga_device *mdev);
u64 mfpga_memory_used(struct mfpga_device *mdev);
bool mfpga_memory_plan(struct mfpga_bo *bo, u32 banks, u64 *page);

/* These need the buffer's reservation. */
int mfpga_memory_place_in_host(struct mfpga_bo *bo, bool interruptible);
int mfpga_memory_place_in_banks(struct mfpga_bo *bo, u32 banks, bool aperture);
int mfpga_memory_place_below(struct mfpga_bo *bo, u64 page);
u64 mfpga_memory_card_address(struct mfpga_bo *bo);
struct mfpga_hostmem *mfpga_memory_host(struct mfpga_bo *bo);

#endif
