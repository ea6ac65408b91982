/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_BO_H_
#define _MFPGA_BO_H_

#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_placement.h>

struct mfpga_file;

/**
 * struct mfpga_bo - A buffer
 * @ttm: Base class. Registered memory uses only the GEM object in it.
 * @size: As user space asked for it, not rounded up to pages.
 * @banks: Where a board buffer may be; 0 for a host buffer.
 * @holds: Jobs that keep it from moving. It rises only under the reservation.
 * @lost: Its contents are undefined. Written under the scheduler's lock.
 * @lost_at: The &mfpga_sched.clock of its latest loss. Under the scheduler's lock.
 * @quarantines: Hung kernels that may still write it. Under the scheduler's lock.
 * @registered: The memory of a buffer that user space registered.
 * @charged_mm: The process that is charged for pinning it.
 */
struct mfpga_bo {
	struct ttm_buffer_object ttm;
	u64 size;
	u32 banks;
	atomic_t holds;
	bool lost;
	u64 lost_at;
	unsigned int quarantines;
	struct mfpga_hostmem *registered;
	struct mm_struct *charged_mm;
};

static inline struct mfpga_bo *to_mfpga_bo(struct drm_gem_object *object)
{
	return container_of(object, struct mfpga_bo, ttm.base);
}

static inline bool mfpga_bo_is_board(const struct mfpga_bo *bo)
{
	return bo->banks;
}

/* The caller holds the reservation. */
static inline bool mfpga_bo_is_in_ddr(const struct mfpga_bo *bo)
{
	return mfpga_bo_is_board(bo) && bo->ttm.resource->mem_type == TTM_PL_VRAM;
}

static inline bool mfpga_bo_contains(const struct mfpga_bo *bo, u64 offset, u64 size)
{
	return offset <= bo->size && size <= bo->size - offset;
}

/*
 * Work that was queued at @clock has written all of the buffer. That does not make
 * up for a later failure, which a cancelled job can report first. The caller holds
 * the scheduler's lock.
 */
static inline void mfpga_bo_restore(struct mfpga_bo *bo, u64 clock)
{
	if (!bo->quarantines && clock >= bo->lost_at)
		WRITE_ONCE(bo->lost, false);
}

static inline void mfpga_bo_put(struct mfpga_bo *bo)
{
	drm_gem_object_put(&bo->ttm.base);
}

struct mfpga_bo *mfpga_bo_lookup(struct mfpga_file *file, u32 handle);
struct mfpga_bo *mfpga_bo_from_ttm(struct ttm_buffer_object *ttm_bo);
struct dma_buf *mfpga_bo_export(struct drm_gem_object *object, int flags);
int mfpga_bo_create(struct mfpga_file *file, u64 size, u32 banks, u32 *handle);
int mfpga_bo_register(struct mfpga_file *file, u64 pointer, u64 size, bool read_only, u32 *handle);

#endif
