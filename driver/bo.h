/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_BO_H_
#define _MFPGA_BO_H_

#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_tt.h>

#include "contents.h"
#include "device.h"

/**
 * enum mfpga_bo_kind - Whose memory a buffer is
 * @MFPGA_BO_BOARD: TTM's, in DDR when a job needs it.
 * @MFPGA_BO_HOST: TTM's, always in host memory.
 * @MFPGA_BO_REGISTERED: User space's. This and the following use no TTM.
 * @MFPGA_BO_PEER: Another board's.
 * @MFPGA_BO_FOREIGN: Another driver's.
 */
enum mfpga_bo_kind {
	MFPGA_BO_BOARD,
	MFPGA_BO_HOST,
	MFPGA_BO_REGISTERED,
	MFPGA_BO_PEER,
	MFPGA_BO_FOREIGN,
};

/**
 * struct mfpga_bo - A buffer
 * @ttm: Base class.
 * @kind: Whose memory it is.
 * @id: In &mfpga_memory.buffers, or 0.
 * @size: As user space asked for it, not rounded up to pages.
 * @banks: Where a board buffer may be.
 * @aperture_only: And there, only in the aperture.
 * @holds: Jobs that keep it from moving. It rises only under the reservation.
 * @loss_lock: Covers the next three. It nests inside a scheduler's lock.
 * @lost: Its contents are undefined. It may be read without the lock.
 * @lost_at: The clock of its latest loss.
 * @quarantines: Hung kernels that may still write it.
 * @shared: It has been exported or imported. Set under the reservation.
 * @dmabuf: Its export, while that exists. Under the reservation.
 * @imports: Its peers on other boards. See import.c for the lock.
 * @far: What its board's DMA uses, unless TTM has the memory.
 * @charged_mm: The process that is charged for pinning registered memory.
 */
struct mfpga_bo {
	struct ttm_buffer_object ttm;
	enum mfpga_bo_kind kind;
	u32 id;
	u64 size;
	u32 banks;
	bool aperture_only;
	atomic_t holds;
	spinlock_t loss_lock; /* see above */
	bool lost;
	u64 lost_at;
	unsigned int quarantines;
	bool shared;
	struct dma_buf *dmabuf;
	struct list_head imports;
	struct mfpga_hostmem *far;
	struct mm_struct *charged_mm;
};

static inline struct mfpga_bo *to_mfpga_bo(struct drm_gem_object *object)
{
	return container_of(object, struct mfpga_bo, ttm.base);
}

static inline struct mfpga_device *mfpga_bo_device(const struct mfpga_bo *bo)
{
	return to_mfpga_device(bo->ttm.base.dev);
}

static inline bool mfpga_bo_is_board(const struct mfpga_bo *bo)
{
	return bo->kind == MFPGA_BO_BOARD;
}

static inline bool mfpga_bo_is_ttm(const struct mfpga_bo *bo)
{
	return bo->kind <= MFPGA_BO_HOST;
}

/* The caller holds the reservation. */
static inline bool mfpga_bo_is_in_ddr(const struct mfpga_bo *bo)
{
	return mfpga_bo_is_board(bo) && bo->ttm.resource->mem_type == TTM_PL_VRAM;
}

/* Likewise. Without any, it reads as zeros. */
static inline bool mfpga_bo_has_contents(const struct mfpga_bo *bo)
{
	struct ttm_tt *tt = bo->ttm.ttm;

	return bo->ttm.resource->mem_type != TTM_PL_SYSTEM ||
	       (tt && (ttm_tt_is_populated(tt) || tt->page_flags & TTM_TT_FLAG_SWAPPED));
}

static inline bool mfpga_bo_contains(const struct mfpga_bo *bo, u64 offset, u64 size)
{
	return offset <= bo->size && size <= bo->size - offset;
}

static inline void mfpga_bo_put(struct mfpga_bo *bo)
{
	drm_gem_object_put(&bo->ttm.base);
}

void mfpga_bo_init(struct mfpga_bo *bo, struct mfpga_device *mdev, enum mfpga_bo_kind kind,
		   const struct drm_gem_object_funcs *funcs, u64 size);
int mfpga_bo_track(struct mfpga_bo *bo);
void mfpga_bo_untrack(struct mfpga_bo *bo);
void mfpga_bo_for_each(struct mfpga_device *mdev, void (*visit)(struct mfpga_bo *bo));
struct mfpga_bo *mfpga_bo_lookup(struct mfpga_file *file, u32 handle);
struct mfpga_bo *mfpga_bo_from_ttm(struct ttm_buffer_object *ttm_bo);
int mfpga_bo_create(struct mfpga_file *file, struct drm_mfpga_bo_create *args);
int mfpga_bo_register(struct mfpga_file *file, u64 pointer, u64 size, bool read_only, u32 *handle);
int mfpga_bo_describe(struct mfpga_bo *bo, struct drm_mfpga_bo_info *info);

#endif
