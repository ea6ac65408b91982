// SPDX-License-Identifier: GPL-2.0-only
/* The driver's own jobs, which move and clear buffers for TTM. */
#include <drm/ttm/ttm_placement.h>

#include "banks.h"
#include "bo.h"
#include "device.h"
#include "export.h"
#include "job.h"
#include "move.h"
#include "queue.h"
#include "region.h"

/* Queues a job and releases it. */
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
				       struct mfpga_span span)
{
	struct mfpga_job *job =
		mfpga_job_create(mfpga_bo_device(bo)->memory.move_queues[direction], 1);
	struct mfpga_use *use;

	if (!job)
		return ERR_PTR(-ENOMEM);
	job->is_move = true;
	span.size = bo->ttm.base.size;
	job->spans[job->op_count++] = span;

	use = mfpga_job_add_use(job, bo);
	if (IS_ERR(use))
		return start_move(job, PTR_ERR(use));
	use->writes = true;
	return start_move(job, mfpga_job_add_resv(job, bo, DMA_RESV_USAGE_BOOKKEEP));
}

/* Makes a job wait for a new one, which on a region's queue empties the region. */
static int follow_queue(struct mfpga_job *later, struct mfpga_queue *queue)
{
	struct mfpga_job *job = mfpga_job_create(queue, 0);
	int ret;

	if (!job)
		return -ENOMEM;
	job->op_count = queue->engine->type == DRM_MFPGA_ENGINE_REGION;
	ret = mfpga_queue_push(job) ?: mfpga_job_add_fence(later, job->fence, true);
	mfpga_job_release(job);
	return ret;
}

/* A move can outlive its buffer's owner, and a circuit can write DDR unasked. */
static int follow_all_writers(struct mfpga_device *mdev, struct mfpga_job *job)
{
	struct mfpga_queue *moves = mdev->memory.move_queues[DRM_MFPGA_ENGINE_ON_BOARD];
	int ret = moves ? follow_queue(job, moves) : 0;

	for (unsigned int i = 0; !ret && i < mdev->desc.region_count; i++)
		ret = follow_queue(job, mdev->regions[i]->own_queue);
	return ret;
}

/* Empties every region, and then clears every managed bank, whatever is in it. */
struct dma_fence *mfpga_move_clear_all(struct mfpga_device *mdev)
{
	struct mfpga_memory *memory = &mdev->memory;
	const struct mfpga_description *desc = &mdev->desc;
	struct mfpga_job *job;

	job = mfpga_job_create(memory->move_queues[DRM_MFPGA_ENGINE_TO_BOARD], desc->bank_count);
	if (!job)
		return ERR_PTR(-ENOMEM);
	for (unsigned int i = 0; i < desc->bank_count; i++)
		if (desc->managed_banks & BIT(i))
			job->spans[job->op_count++] = (struct mfpga_span){
				.far = memory->zeros,
				.card = desc->banks[i].address,
				.size = desc->banks[i].size,
			};
	return start_move(job, follow_all_writers(mdev, job));
}

/* TTM would keep its last eviction's fence, and so the module, until the board is unbound. */
void mfpga_move_forget_evictions(struct mfpga_device *mdev)
{
	struct ttm_resource_manager *manager = ttm_manager_type(&mdev->memory.ttm, TTM_PL_VRAM);
	struct dma_fence **fences = ttm_eviction_fences(manager);

	guard(spinlock)(&manager->eviction_lock);
	for (int i = 0; i < TTM_NUM_MOVE_FENCES; i++) {
		if (fences[i] && dma_fence_is_signaled(fences[i])) {
			dma_fence_put(fences[i]);
			fences[i] = NULL;
		}
	}
}

/* Returns NULL if the buffer must go by way of TTM_PL_TT. */
static struct dma_fence *start_copy(struct mfpga_bo *bo, const struct ttm_resource *to)
{
	const struct ttm_resource *from = bo->ttm.resource;
	struct mfpga_device *mdev = mfpga_bo_device(bo);
	struct mfpga_span span = {
		.card = mfpga_banks_card_address(mdev, to->mem_type == TTM_PL_VRAM ? to : from),
	};

	if (!mfpga_bo_has_contents(bo)) {
		span.far = mdev->memory.zeros;
		return move_contents(bo, DRM_MFPGA_ENGINE_TO_BOARD, span);
	}
	if (from->mem_type == TTM_PL_TT || to->mem_type == TTM_PL_TT) {
		span.far = mfpga_memory_host(bo);
		return move_contents(bo,
				     to->mem_type == TTM_PL_TT ? DRM_MFPGA_ENGINE_FROM_BOARD :
								 DRM_MFPGA_ENGINE_TO_BOARD,
				     span);
	}
	if (from->mem_type == to->mem_type && mdev->engine_count[DRM_MFPGA_ENGINE_ON_BOARD]) {
		span.far_offset = mfpga_banks_card_address(mdev, from);
		return move_contents(bo, DRM_MFPGA_ENGINE_ON_BOARD, span);
	}
	return NULL;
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

/* Nothing can be had from a board that has stopped, but an importer still needs pages. */
static bool abandon_contents(struct mfpga_bo *bo, struct ttm_resource *to)
{
	if (to->mem_type != TTM_PL_TT || !READ_ONCE(mfpga_bo_device(bo)->sched.error))
		return false;
	mfpga_bo_lose(bo, mfpga_clock_tick());
	ttm_bo_move_null(&bo->ttm, to);
	return true;
}

int mfpga_move(struct ttm_buffer_object *ttm_bo, bool evict, struct ttm_operation_ctx *ctx,
	       struct ttm_resource *to, struct ttm_place *hop)
{
	struct mfpga_bo *bo = container_of(ttm_bo, struct mfpga_bo, ttm);
	struct ttm_resource *from = ttm_bo->resource;
	struct dma_fence *fence;
	int ret;

	ret = mfpga_export_invalidate(bo, ctx->interruptible);
	if (ret)
		return ret;
	if (!from || (from->mem_type != TTM_PL_VRAM && to->mem_type != TTM_PL_VRAM))
		return move_within_host(ttm_bo, ctx, to);

	fence = start_copy(bo, to);
	if (!fence) {
		*hop = (struct ttm_place){ .mem_type = TTM_PL_TT, .flags = TTM_PL_FLAG_TEMPORARY };
		return -EMULTIHOP;
	}
	if (IS_ERR(fence))
		return abandon_contents(bo, to) ? 0 : PTR_ERR(fence);

	/* If this fails, TTM frees the destination, which the engine must have left by then. */
	ret = ttm_bo_move_accel_cleanup(ttm_bo, fence, evict, true, to);
	if (ret)
		dma_fence_wait(fence, false);
	dma_fence_put(fence);
	/* The job may have been released before TTM took its fence. */
	mfpga_move_forget_evictions(mfpga_bo_device(bo));
	return ret;
}
