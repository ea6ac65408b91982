// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Memory
 *
 * A buffer starts in TTM_PL_SYSTEM without pages, which stands for zeros. Board
 * memory is TTM_PL_VRAM. TTM_PL_TT is host memory that the board can reach, and
 * every move to or from the board goes through it.
 */
#include <drm/drm_managed.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_range_manager.h>
#include <drm/ttm/ttm_tt.h>

#include "banks.h"
#include "bo.h"
#include "hostmem.h"
#include "move.h"
#include "queue.h"

#define ZEROS_SIZE SZ_256K

struct mfpga_tt {
	struct ttm_tt base;
	struct mfpga_hostmem *host;
};

static const struct ttm_place system_place = { .mem_type = TTM_PL_SYSTEM };
static const struct ttm_place host_place = { .mem_type = TTM_PL_TT };

struct ttm_placement mfpga_unplaced = { 1, &system_place };

static struct mfpga_device *ttm_to_mfpga(struct ttm_device *ttm)
{
	return container_of(ttm, struct mfpga_device, memory.ttm);
}

static struct mfpga_tt *to_mfpga_tt(struct ttm_tt *tt)
{
	return container_of(tt, struct mfpga_tt, base);
}

static struct ttm_tt *tt_create(struct ttm_buffer_object *bo, u32 flags)
{
	struct mfpga_tt *tt = kzalloc_obj(*tt, GFP_KERNEL_ACCOUNT);

	/* An eviction can fail, and must not then expose what the pages held. */
	if (tt && !ttm_tt_init(&tt->base, bo, flags | TTM_TT_FLAG_ZERO_ALLOC, ttm_cached, 0))
		return &tt->base;
	kfree(tt);
	return NULL;
}

static int tt_populate(struct ttm_device *ttm, struct ttm_tt *tt, struct ttm_operation_ctx *ctx)
{
	struct mfpga_hostmem *host;
	int ret;

	ret = ttm_pool_alloc(&ttm->pool, tt, ctx);
	if (ret)
		return ret;
	host = mfpga_hostmem_map(ttm_to_mfpga(ttm), tt->pages, tt->num_pages);
	/* A board that has been removed needs no mapping, but an importer needs the pages. */
	if (host == ERR_PTR(-ENODEV))
		return 0;
	if (IS_ERR(host)) {
		ttm_pool_free(&ttm->pool, tt);
		return PTR_ERR(host);
	}
	to_mfpga_tt(tt)->host = host;
	return 0;
}

static void tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *tt)
{
	mfpga_hostmem_put(to_mfpga_tt(tt)->host);
	to_mfpga_tt(tt)->host = NULL;
	ttm_pool_free(&ttm->pool, tt);
}

static void tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt)
{
	ttm_tt_fini(tt);
	kfree(to_mfpga_tt(tt));
}

static bool is_within(const struct ttm_resource *now, const struct ttm_place *places,
		      unsigned int count)
{
	for (const struct ttm_place *place = places; place < places + count; place++)
		if (now->mem_type == place->mem_type &&
		    (!place->lpfn ||
		     (now->start >= place->fpfn && now->start + PFN_UP(now->size) <= place->lpfn)))
			return true;
	return false;
}

static int validate(struct mfpga_bo *bo, const struct ttm_place *places, unsigned int count,
		    bool interruptible)
{
	struct ttm_operation_ctx ctx = { .interruptible = interruptible,
					 .gfp_retry_mayfail = true };
	struct ttm_placement placement = { count, places };
	int ret;

	if (is_within(bo->ttm.resource, places, count))
		return 0;
	if (bo->ttm.pin_count)
		return -EXDEV;
	if (atomic_read(&bo->holds))
		return -ENOSPC;

	/* TTM has one errno for a full board and for a host too full to evict to. */
	ret = ttm_bo_validate(&bo->ttm, &placement, &ctx);
	return ret == -ENOMEM && places->mem_type == TTM_PL_VRAM ? -ENOSPC : ret;
}

/* Return: 0; -ENOSPC if it is held elsewhere; -EXDEV if it is pinned there; or another errno. */
int mfpga_memory_place_in_host(struct mfpga_bo *bo, bool interruptible)
{
	return validate(bo, &host_place, 1, interruptible);
}

static bool could_hold(const struct ttm_place *places, unsigned int count, u64 size)
{
	while (count--)
		if (places[count].lpfn - places[count].fpfn >= PFN_UP(size))
			return true;
	return false;
}

/* Return: As mfpga_memory_place_in_host(), with -ENOSPC also if there is no room for now. */
int mfpga_memory_place_in_banks(struct mfpga_bo *bo, u32 banks, bool aperture)
{
	struct ttm_place places[MFPGA_DESC_MAX_BANKS];
	unsigned int count = mfpga_banks_to_places(mfpga_bo_device(bo), banks, aperture, places);
	int ret;

	/* TTM would evict all that is there before it gave up. */
	if (!could_hold(places, count, bo->size))
		return -ENOSPC;
	ret = validate(bo, places, count, true);
	if (ret != -ENOSPC || !mfpga_bo_is_in_ddr(bo))
		return ret;

	/* Leaving first makes room, where the old and new places overlap. */
	return mfpga_memory_place_in_host(bo, true) ?: validate(bo, places, count, true);
}

/* Finds the lowest place for a buffer from *@page on, and moves *@page past it. */
bool mfpga_memory_plan(struct mfpga_bo *bo, u32 banks, u64 *page)
{
	struct ttm_place places[MFPGA_DESC_MAX_BANKS];
	unsigned int count =
		mfpga_banks_to_places(mfpga_bo_device(bo), banks, bo->aperture_only, places);

	for (unsigned int i = 0; i < count; i++) {
		u64 end = max_t(u64, places[i].fpfn, *page) + PFN_UP(bo->size);

		if (end <= places[i].lpfn) {
			*page = end;
			return true;
		}
	}
	return false;
}

/* Places a buffer just below a page, as planned. */
int mfpga_memory_place_below(struct mfpga_bo *bo, u64 page)
{
	const struct ttm_place place = {
		.fpfn = page - PFN_UP(bo->size),
		.lpfn = page,
		.mem_type = TTM_PL_VRAM,
	};

	return validate(bo, &place, 1, true);
}

u64 mfpga_memory_card_address(struct mfpga_bo *bo)
{
	dma_resv_assert_held(bo->ttm.base.resv);
	return mfpga_banks_card_address(mfpga_bo_device(bo), bo->ttm.resource);
}

/* Returns what the board's DMA uses for a buffer that has been placed as a far end. */
struct mfpga_hostmem *mfpga_memory_host(struct mfpga_bo *bo)
{
	dma_resv_assert_held(bo->ttm.base.resv);
	return mfpga_bo_is_ttm(bo) ? to_mfpga_tt(bo->ttm.ttm)->host : bo->far;
}

static int bo_io_mem_reserve(struct ttm_device *ttm, struct ttm_resource *resource)
{
	if (resource->mem_type != TTM_PL_VRAM)
		return 0;
	resource->bus.offset = mfpga_banks_bar_address(ttm_to_mfpga(ttm), resource);
	resource->bus.is_iomem = true;
	resource->bus.caching = ttm_write_combined;
	return resource->bus.offset ? 0 : -EINVAL;
}

static bool bo_eviction_valuable(struct ttm_buffer_object *ttm_bo, const struct ttm_place *place)
{
	struct mfpga_bo *bo = mfpga_bo_from_ttm(ttm_bo);

	return !(bo && atomic_read(&bo->holds)) && ttm_bo_eviction_valuable(ttm_bo, place);
}

static void bo_evict_flags(struct ttm_buffer_object *bo, struct ttm_placement *placement)
{
	placement->placement = bo->resource->mem_type == TTM_PL_VRAM ? &host_place : &system_place;
	placement->num_placement = 1;
}

static const struct ttm_device_funcs ttm_funcs = {
	.ttm_tt_create = tt_create,
	.ttm_tt_populate = tt_populate,
	.ttm_tt_unpopulate = tt_unpopulate,
	.ttm_tt_destroy = tt_destroy,
	.eviction_valuable = bo_eviction_valuable,
	.evict_flags = bo_evict_flags,
	.move = mfpga_move,
	.io_mem_reserve = bo_io_mem_reserve,
};

u64 mfpga_memory_used(struct mfpga_device *mdev)
{
	return ttm_resource_manager_usage(ttm_manager_type(&mdev->memory.ttm, TTM_PL_VRAM));
}

static void memory_fini(struct drm_device *drm, void *data)
{
	struct mfpga_memory *memory = data;

	/* The last jobs and buffers are freed by workers. */
	flush_work(&to_mfpga_device(drm)->sched.release_work);
	drain_workqueue(memory->ttm.wq);
	ttm_range_man_fini(&memory->ttm, TTM_PL_VRAM);
	ttm_range_man_fini(&memory->ttm, TTM_PL_TT);
	ttm_device_fini(&memory->ttm);

	for (int i = 0; i < ARRAY_SIZE(memory->move_queues); i++)
		if (memory->move_queues[i])
			mfpga_queue_put(memory->move_queues[i]);
	mfpga_hostmem_put(memory->zeros);
}

int mfpga_memory_init(struct mfpga_device *mdev)
{
	struct mfpga_memory *memory = &mdev->memory;
	struct drm_device *drm = &mdev->drm;
	int ret;

	xa_init_flags(&memory->buffers, XA_FLAGS_ALLOC1);
	init_rwsem(&memory->placing);
	INIT_LIST_HEAD(&memory->mapped);
	ret = drmm_mutex_init(drm, &memory->mapped_lock);
	if (ret)
		return ret;
	ret = mfpga_banks_init(mdev);
	if (ret)
		return ret;

	ret = ttm_device_init(&memory->ttm, &ttm_funcs, drm->dev, drm->anon_inode->i_mapping,
			      drm->vma_offset_manager, 0);
	if (ret)
		return ret;
	ret = drmm_add_action_or_reset(drm, memory_fini, memory);
	if (ret)
		return ret;
	ret = ttm_range_man_init(&memory->ttm, TTM_PL_VRAM, false, memory->size >> PAGE_SHIFT);
	if (ret)
		return ret;
	/* The board reaches all of the host's memory, so this range is never the limit. */
	return ttm_range_man_init(&memory->ttm, TTM_PL_TT, true, LONG_MAX >> PAGE_SHIFT);
}

/* Completes the set-up, once the DMA engines exist. */
int mfpga_memory_start(struct mfpga_device *mdev)
{
	struct mfpga_memory *memory = &mdev->memory;
	struct mfpga_hostmem *zeros;

	for (int i = 0; i < ARRAY_SIZE(memory->move_queues); i++) {
		if (!mdev->engine_count[i])
			continue;
		memory->move_queues[i] =
			mfpga_queue_create(mdev->engines[i][mdev->engine_count[i] - 1], false);
		if (!memory->move_queues[i])
			return -ENOMEM;
	}
	zeros = mfpga_hostmem_alloc(mdev, ZEROS_SIZE, DMA_TO_DEVICE);
	if (IS_ERR(zeros))
		return PTR_ERR(zeros);
	memory->zeros = zeros;
	return 0;
}
