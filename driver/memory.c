// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Memory
 *
 * A buffer starts in TTM_PL_SYSTEM without pages, which stands for zeros. Board
 * memory is TTM_PL_VRAM: one manager, in which each bank is a range of pages,
 * because TTM has fewer memory types than HBM has banks. TTM_PL_TT is host memory
 * that the board can reach, and every move to or from the board goes through it.
 */
#include <drm/drm_managed.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_range_manager.h>
#include <drm/ttm/ttm_tt.h>

#include "bo.h"
#include "device.h"
#include "hostmem.h"
#include "job.h"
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
	if (IS_ERR(host)) {
		ttm_pool_free(&ttm->pool, tt);
		return PTR_ERR(host);
	}
	to_mfpga_tt(tt)->host = host;
	return 0;
}

static void tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *tt)
{
	mfpga_hostmem_free(to_mfpga_tt(tt)->host);
	to_mfpga_tt(tt)->host = NULL;
	ttm_pool_free(&ttm->pool, tt);
}

static void tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt)
{
	ttm_tt_fini(tt);
	kfree(to_mfpga_tt(tt));
}

static bool is_managed(const struct mfpga_description *desc, unsigned int bank)
{
	return desc->managed_banks & BIT(bank);
}

static u64 card_address(struct mfpga_device *mdev, const struct ttm_resource *resource)
{
	const struct mfpga_description *desc = &mdev->desc;
	u64 offset = (u64)resource->start << PAGE_SHIFT;
	unsigned int i;

	for (i = 0; !is_managed(desc, i) || offset >= desc->banks[i].size; i++)
		if (is_managed(desc, i))
			offset -= desc->banks[i].size;
	return desc->banks[i].address + offset;
}

/* Fills one place for each run of @banks that is contiguous on the card too. */
static unsigned int banks_to_places(const struct mfpga_description *desc, u32 banks,
				    struct ttm_place *places)
{
	unsigned int count = 0;
	u64 page = 0, end = 0;

	for (unsigned int i = 0; i < desc->bank_count; i++) {
		const struct mfpga_bank *bank = &desc->banks[i];

		if (!is_managed(desc, i))
			continue;
		if (banks & BIT(i)) {
			if (!count || places[count - 1].lpfn != page || end != bank->address)
				places[count++] =
					(struct ttm_place){ .fpfn = page, .mem_type = TTM_PL_VRAM };
			places[count - 1].lpfn = page + (bank->size >> PAGE_SHIFT);
			end = bank->address + bank->size;
		}
		page += bank->size >> PAGE_SHIFT;
	}
	return count;
}

/* Returns the size of the largest buffer that @banks could hold. */
u64 mfpga_memory_largest(struct mfpga_device *mdev, u32 banks)
{
	struct ttm_place places[MFPGA_DESC_MAX_BANKS];
	unsigned int count = banks_to_places(&mdev->desc, banks, places);
	u64 pages = 0;

	while (count--)
		pages = max_t(u64, pages, places[count].lpfn - places[count].fpfn);
	return pages << PAGE_SHIFT;
}

static int validate(struct mfpga_bo *bo, const struct ttm_place *places, unsigned int count)
{
	struct ttm_operation_ctx ctx = { .interruptible = true, .gfp_retry_mayfail = true };
	struct ttm_placement placement = { count, places };

	return ttm_bo_validate(&bo->ttm, &placement, &ctx);
}

/* TTM has one errno for a full board and for a host too full to evict to. */
static int validate_in_ddr(struct mfpga_bo *bo, const struct ttm_place *places, unsigned int count)
{
	int ret = validate(bo, places, count);

	return ret == -ENOMEM ? -ENOSPC : ret;
}

int mfpga_memory_place_in_host(struct mfpga_bo *bo)
{
	if (mfpga_bo_is_in_ddr(bo) && atomic_read(&bo->holds))
		return -ENOSPC;
	return validate(bo, &host_place, 1);
}

/* Return: 0, -ENOSPC if there is no room for now, or another negative errno. */
int mfpga_memory_place_in_banks(struct mfpga_bo *bo, u32 banks)
{
	struct ttm_place places[MFPGA_DESC_MAX_BANKS];
	unsigned int count = banks_to_places(&ttm_to_mfpga(bo->ttm.bdev)->desc, banks, places);
	const struct ttm_resource *now = bo->ttm.resource;
	int ret;

	if (mfpga_bo_is_in_ddr(bo)) {
		for (unsigned int i = 0; i < count; i++)
			if (now->start >= places[i].fpfn &&
			    now->start + PFN_UP(now->size) <= places[i].lpfn)
				return 0;
		/* Leaving first makes room, where the old and new places overlap. */
		ret = mfpga_memory_place_in_host(bo);
		if (ret)
			return ret;
	}
	return validate_in_ddr(bo, places, count);
}

/* Finds the lowest place for a buffer from *@page on, and moves *@page past it. */
bool mfpga_memory_plan(struct mfpga_bo *bo, u32 banks, u64 *page)
{
	struct ttm_place places[MFPGA_DESC_MAX_BANKS];
	unsigned int count =
		banks_to_places(&to_mfpga_device(bo->ttm.base.dev)->desc, banks, places);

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

	return validate_in_ddr(bo, &place, 1);
}

u64 mfpga_memory_card_address(struct mfpga_bo *bo)
{
	dma_resv_assert_held(bo->ttm.base.resv);
	return card_address(ttm_to_mfpga(bo->ttm.bdev), bo->ttm.resource);
}

struct mfpga_hostmem *mfpga_memory_host(struct mfpga_bo *bo)
{
	dma_resv_assert_held(bo->ttm.base.resv);
	return bo->registered ?: to_mfpga_tt(bo->ttm.ttm)->host;
}

/* Queues a job of the driver's own and releases it. */
static struct dma_fence *start_move(struct mfpga_job *job, int error)
{
	struct mfpga_sched *sched = job->queue->engine->sched;
	struct dma_fence *fence;

	error = error ?: mfpga_queue_push(job);
	fence = error ? ERR_PTR(error) : dma_fence_get(job->fence);
	mfpga_job_release(job);
	mfpga_sched_expedite(sched);
	return fence;
}

static struct dma_fence *move_contents(struct mfpga_bo *bo, unsigned int direction,
				       struct mfpga_hostmem *host, u64 card)
{
	struct mfpga_memory *memory = &ttm_to_mfpga(bo->ttm.bdev)->memory;
	struct mfpga_job *job = mfpga_job_create(memory->move_queues[direction], 1);
	struct mfpga_use *use;

	if (!job)
		return ERR_PTR(-ENOMEM);
	job->is_move = true;
	job->spans[job->op_count++] =
		(struct mfpga_span){ .host = host, .card = card, .size = bo->ttm.base.size };

	use = mfpga_job_add_use(job, bo);
	if (IS_ERR(use))
		return start_move(job, PTR_ERR(use));
	use->writes = true;
	return start_move(job, mfpga_job_add_resv(job, bo, true));
}

/* Clears every managed bank, whatever is in it. */
struct dma_fence *mfpga_memory_clear_all(struct mfpga_device *mdev)
{
	struct mfpga_memory *memory = &mdev->memory;
	const struct mfpga_description *desc = &mdev->desc;
	struct mfpga_job *job;

	job = mfpga_job_create(memory->move_queues[DRM_MFPGA_ENGINE_TO_BOARD], desc->bank_count);
	if (!job)
		return ERR_PTR(-ENOMEM);
	for (unsigned int i = 0; i < desc->bank_count; i++)
		if (is_managed(desc, i))
			job->spans[job->op_count++] = (struct mfpga_span){
				.host = memory->zeros,
				.card = desc->banks[i].address,
				.size = desc->banks[i].size,
			};
	return start_move(job, 0);
}

static bool has_contents(const struct ttm_buffer_object *bo)
{
	return bo->resource->mem_type != TTM_PL_SYSTEM ||
	       (bo->ttm &&
		(ttm_tt_is_populated(bo->ttm) || bo->ttm->page_flags & TTM_TT_FLAG_SWAPPED));
}

static int move_within_host(struct ttm_buffer_object *bo, struct ttm_operation_ctx *ctx,
			    struct ttm_resource *to)
{
	int ret = 0;

	if (bo->resource && to->mem_type == TTM_PL_SYSTEM)
		ret = ttm_bo_wait_ctx(bo, ctx);
	if (!ret)
		ttm_bo_move_null(bo, to);
	return ret;
}

static int bo_move(struct ttm_buffer_object *ttm_bo, bool evict, struct ttm_operation_ctx *ctx,
		   struct ttm_resource *to, struct ttm_place *hop)
{
	struct mfpga_device *mdev = ttm_to_mfpga(ttm_bo->bdev);
	struct mfpga_bo *bo = container_of(ttm_bo, struct mfpga_bo, ttm);
	struct ttm_resource *from = ttm_bo->resource;
	struct dma_fence *fence;
	int ret;

	if (!from || (from->mem_type != TTM_PL_VRAM && to->mem_type != TTM_PL_VRAM))
		return move_within_host(ttm_bo, ctx, to);

	if (!has_contents(ttm_bo)) {
		fence = move_contents(bo, DRM_MFPGA_ENGINE_TO_BOARD, mdev->memory.zeros,
				      card_address(mdev, to));
	} else if (from->mem_type == TTM_PL_TT) {
		fence = move_contents(bo, DRM_MFPGA_ENGINE_TO_BOARD, mfpga_memory_host(bo),
				      card_address(mdev, to));
	} else if (to->mem_type == TTM_PL_TT) {
		fence = move_contents(bo, DRM_MFPGA_ENGINE_FROM_BOARD, mfpga_memory_host(bo),
				      card_address(mdev, from));
	} else {
		*hop = (struct ttm_place){ .mem_type = TTM_PL_TT, .flags = TTM_PL_FLAG_TEMPORARY };
		return -EMULTIHOP;
	}
	if (IS_ERR(fence))
		return PTR_ERR(fence);

	/* If this fails, TTM frees the destination, which the engine must have left by then. */
	ret = ttm_bo_move_accel_cleanup(ttm_bo, fence, evict, true, to);
	if (ret)
		dma_fence_wait(fence, false);
	dma_fence_put(fence);
	return ret;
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
	.move = bo_move,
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
	mfpga_hostmem_free(memory->zeros);
}

int mfpga_memory_init(struct mfpga_device *mdev)
{
	struct mfpga_memory *memory = &mdev->memory;
	struct drm_device *drm = &mdev->drm;
	int ret;

	for (unsigned int i = 0; i < mdev->desc.bank_count; i++)
		if (is_managed(&mdev->desc, i))
			memory->size += mdev->desc.banks[i].size;
	init_rwsem(&memory->placing);
	INIT_LIST_HEAD(&memory->mapped);
	ret = drmm_mutex_init(drm, &memory->mapped_lock);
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
