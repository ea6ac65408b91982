// SPDX-License-Identifier: GPL-2.0-only
/* Locks a job's buffers, brings them to where it needs them, and queues it. */
#include <linux/sched/signal.h>
#include <linux/sort.h>

#include <drm/drm_exec.h>

#include "bo.h"
#include "hostmem.h"
#include "import.h"
#include "job.h"
#include "launch.h"
#include "place.h"
#include "queue.h"

static int lock_buffers(struct mfpga_job *job, struct drm_exec *exec)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		ret = drm_exec_lock_obj(exec, &job->uses[i].bo->ttm.base);
	return ret;
}

static int place_buffer(struct mfpga_use *use)
{
	struct mfpga_bo *bo = use->bo;
	int ret;

	if (use->banks)
		ret = mfpga_memory_place_in_banks(bo, use->banks, bo->aperture_only);
	else if (mfpga_bo_is_ttm(use->named))
		ret = mfpga_memory_place_in_host(bo, true);
	else
		ret = bo->kind == MFPGA_BO_REGISTERED ? 0 : mfpga_import_place(use->named);

	if (mfpga_bo_is_ttm(bo))
		ttm_bo_move_to_lru_tail_unlocked(&bo->ttm);
	return ret;
}

static int place_buffers(struct mfpga_job *job)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && !job->is_failure && i < job->use_count; i++)
		ret = place_buffer(&job->uses[i]);
	return ret;
}

/* First come those in the aperture, then those whose banks end, and then start, first. */
static int compare_uses(const void *left, const void *right)
{
	const struct mfpga_use *a = left, *b = right;

	if (a->bo->aperture_only != b->bo->aperture_only)
		return b->bo->aperture_only - a->bo->aperture_only;
	return fls(a->banks) - fls(b->banks) ?: ffs(a->banks) - ffs(b->banks);
}

/* Sorts the buffers, and returns whether they would fit an empty board end to end. */
static bool could_ever_fit(struct mfpga_job *job)
{
	u64 page = 0;

	sort(job->uses, job->use_count, sizeof(*job->uses), compare_uses, NULL);
	for (const struct mfpga_use *use = job->uses; use < job->uses + job->use_count; use++)
		if (use->banks && !mfpga_memory_plan(use->bo, use->banks, &page))
			return false;
	return true;
}

static bool is_packed(const struct mfpga_use *use)
{
	return use->banks && !use->bo->ttm.pin_count;
}

/* The job's own buffers may be what splits the free space, so this lays them end to end. */
static int pack_buffers(struct mfpga_job *job)
{
	u64 page = 0;
	int ret = 0;

	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		if (is_packed(&job->uses[i]) && mfpga_bo_is_in_ddr(job->uses[i].bo))
			ret = mfpga_memory_place_in_host(job->uses[i].bo, true);
	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		if (is_packed(&job->uses[i]) &&
		    mfpga_memory_plan(job->uses[i].bo, job->uses[i].banks, &page))
			ret = mfpga_memory_place_below(job->uses[i].bo, page);
	return ret ?: place_buffers(job);
}

/* Only moves wait for a job's fence, unless the buffer is shared. */
static enum dma_resv_usage usage_of(const struct mfpga_use *use)
{
	if (!use->bo->shared)
		return DMA_RESV_USAGE_BOOKKEEP;
	return use->writes ? DMA_RESV_USAGE_WRITE : DMA_RESV_USAGE_READ;
}

static int depend_on_buffers(struct mfpga_job *job)
{
	int ret = 0;

	for (struct mfpga_use *use = job->uses; !ret && use < job->uses + job->use_count; use++) {
		ret = mfpga_job_add_resv(job, use->bo,
					 use->bo->shared ? dma_resv_usage_rw(use->writes) :
							   DMA_RESV_USAGE_KERNEL);
		if (!ret && !job->queue->long_running)
			ret = dma_resv_reserve_fences(use->bo->ttm.base.resv, 1);
	}
	return ret;
}

/* Turns offsets into addresses with @sign 1, and back with -1. */
static void relocate(struct mfpga_job *job, s64 sign)
{
	for (unsigned int i = 0; job->spans && i < job->op_count; i++) {
		struct mfpga_span *span = &job->spans[i];

		if (job->queue->engine->type == DRM_MFPGA_ENGINE_ON_BOARD)
			span->far_offset += sign * mfpga_memory_card_address(span->far_bo);
		else if (span->far_bo)
			span->far = mfpga_memory_host(span->far_bo);
		span->card += sign * mfpga_memory_card_address(span->board_bo);
	}
	for (unsigned int i = 0; i < job->pointer_count; i++) {
		const struct mfpga_pointer *pointer = &job->pointers[i];

		if (pointer->bo)
			mfpga_words_add(pointer->words, pointer->wide,
					sign * mfpga_memory_card_address(pointer->bo));
	}
}

static int push_placed(struct mfpga_job *job)
{
	int ret;

	ret = depend_on_buffers(job);
	if (ret)
		return ret;

	relocate(job, 1);
	ret = mfpga_queue_push(job);
	if (ret) {
		relocate(job, -1);
		return ret;
	}

	for (struct mfpga_use *use = job->uses; use < job->uses + job->use_count; use++) {
		if (job->fence)
			dma_resv_add_fence(use->bo->ttm.base.resv, job->fence, usage_of(use));
		/* Only a new fault would notice that the job has lost it. */
		if (!use->banks && use->writes && mfpga_bo_is_board(use->bo))
			ttm_bo_unmap_virtual(&use->bo->ttm);
		if (use->bo != use->named && !job->is_failure) {
			use->mapping = use->named->far;
			kref_get(&use->mapping->ref);
		}
	}
	return 0;
}

static void count_visits(const struct mfpga_job *job, int change)
{
	for (const struct mfpga_use *use = job->uses; use < job->uses + job->use_count; use++) {
		struct mfpga_memory *memory = &mfpga_bo_device(use->bo)->memory;

		if (use->bo != use->named) {
			atomic_add(change, &memory->visitors);
			atomic_inc(&memory->visits);
		}
	}
}

static int try_push(struct mfpga_job *job, int (*place)(struct mfpga_job *job))
{
	struct drm_exec exec;
	int ret = 0;

	count_visits(job, 1);
	drm_exec_init(&exec, DRM_EXEC_INTERRUPTIBLE_WAIT | DRM_EXEC_IGNORE_DUPLICATES,
		      job->use_count);
	drm_exec_until_all_locked(&exec) {
		ret = lock_buffers(job, &exec);
		drm_exec_retry_on_contention(&exec);
		/* Eviction takes more locks with the same ticket, so it belongs in here. */
		ret = ret ?: place(job);
		if (ret)
			break;
	}
	ret = ret ?: push_placed(job);
	drm_exec_fini(&exec);
	count_visits(job, -1);
	return ret;
}

static bool has_holders(const struct mfpga_job *job)
{
	for (unsigned int i = 0; i < job->use_count; i++)
		if (atomic_read(&mfpga_bo_device(job->uses[i].bo)->memory.holders))
			return true;
	return false;
}

/* Nothing but holds, pins and the jobs of other boards is in the way now. */
static int push_alone(struct mfpga_job *job, struct mfpga_memory *memory)
{
	const int visits = atomic_read(&memory->visits);
	bool visited = atomic_read(&memory->visitors), crowded = has_holders(job);
	int ret;

	ret = try_push(job, place_buffers);
	if (ret == -ENOSPC && !crowded)
		ret = try_push(job, pack_buffers);
	if (ret != -ENOSPC)
		return ret;

	if (crowded || has_holders(job))
		return -EBUSY;
	return visited || visits != atomic_read(&memory->visits) ? -EAGAIN : -ENOSPC;
}

/* Return: 0; -EBUSY if the end of some other job may make room; -EAGAIN; or another errno. */
static int push_or_busy(struct mfpga_job *job)
{
	struct mfpga_memory *memory = &job->queue->engine->sched->mdev->memory;
	int ret;

	if (!job->use_count)
		return mfpga_queue_push(job);

	if (down_read_killable(&memory->placing))
		return -EINTR;
	ret = try_push(job, place_buffers);
	up_read(&memory->placing);
	if (ret != -ENOSPC || !could_ever_fit(job))
		return ret;

	if (down_write_killable(&memory->placing))
		return -EINTR;
	ret = push_alone(job, memory);
	up_write(&memory->placing);
	return ret;
}

/**
 * mfpga_place_and_push() - Queue a job of user space
 * @job: The job, of which the caller stays a user.
 * @may_block: Wait for room in the queue or in DDR, instead of failing with -EBUSY.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_place_and_push(struct mfpga_job *job, bool may_block)
{
	struct mfpga_sched *sched = job->queue->engine->sched;
	int ret;

	for (;;) {
		int endings = atomic_read(&mfpga_endings.count);

		ret = push_or_busy(job);
		if (ret == -EAGAIN && !signal_pending(current))
			continue;
		if (ret == -EAGAIN)
			return -ERESTARTSYS;
		if (ret != -EBUSY || !may_block)
			return ret;

		atomic_inc(&sched->watchers);
		mfpga_sched_expedite(sched);
		ret = wait_event_interruptible(mfpga_endings.wait,
					       atomic_read(&mfpga_endings.count) != endings);
		atomic_dec(&sched->watchers);
		if (ret)
			return ret;
	}
}
