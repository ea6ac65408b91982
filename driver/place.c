// SPDX-License-Identifier: GPL-2.0-only
/* Locks a job's buffers, brings them to where it needs them, and queues it. */
#include <linux/sort.h>

#include <drm/drm_exec.h>

#include "bo.h"
#include "device.h"
#include "job.h"
#include "place.h"
#include "queue.h"

static int lock_buffers(struct mfpga_job *job, struct drm_exec *exec)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		ret = drm_exec_lock_obj(exec, &job->uses[i].bo->ttm.base);
	return ret;
}

static int place_buffer(const struct mfpga_use *use)
{
	struct mfpga_bo *bo = use->bo;
	int ret;

	if (bo->registered)
		return 0;
	if (mfpga_bo_is_board(bo))
		ret = mfpga_memory_place_in_banks(bo, use->banks);
	else
		ret = mfpga_memory_place_in_host(bo);
	ttm_bo_move_to_lru_tail_unlocked(&bo->ttm);
	return ret;
}

static int place_buffers(struct mfpga_job *job)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		ret = place_buffer(&job->uses[i]);
	return ret;
}

/* Those whose banks end first come first, and of them those whose banks start first. */
static int compare_uses(const void *left, const void *right)
{
	const struct mfpga_use *a = left, *b = right;

	return fls(a->banks) - fls(b->banks) ?: ffs(a->banks) - ffs(b->banks);
}

/* Sorts the buffers, and returns whether they would fit an empty board end to end. */
static bool could_ever_fit(struct mfpga_job *job)
{
	u64 page = 0;

	sort(job->uses, job->use_count, sizeof(*job->uses), compare_uses, NULL);
	for (const struct mfpga_use *use = job->uses; use < job->uses + job->use_count; use++)
		if (mfpga_bo_is_board(use->bo) && !mfpga_memory_plan(use->bo, use->banks, &page))
			return false;
	return true;
}

/* The job's own buffers may be what splits the free space, so this lays them end to end. */
static int pack_buffers(struct mfpga_job *job)
{
	u64 page = 0;
	int ret = 0;

	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		if (mfpga_bo_is_in_ddr(job->uses[i].bo))
			ret = mfpga_memory_place_in_host(job->uses[i].bo);
	for (unsigned int i = 0; !ret && i < job->use_count; i++)
		if (mfpga_memory_plan(job->uses[i].bo, job->uses[i].banks, &page))
			ret = mfpga_memory_place_below(job->uses[i].bo, page);
	return ret ?: place_buffers(job);
}

static int depend_on_moves(struct mfpga_job *job)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && i < job->use_count; i++) {
		ret = mfpga_job_add_resv(job, job->uses[i].bo, false);
		if (!ret && !job->queue->long_running)
			ret = dma_resv_reserve_fences(job->uses[i].bo->ttm.base.resv, 1);
	}
	return ret;
}

/* Turns offsets into addresses with @sign 1, and back with -1. */
static void relocate(struct mfpga_job *job, s64 sign)
{
	for (unsigned int i = 0; job->spans && i < job->op_count; i++) {
		struct mfpga_span *span = &job->spans[i];

		if (span->host_bo)
			span->host = mfpga_memory_host(span->host_bo);
		span->card += sign * mfpga_memory_card_address(span->board_bo);
	}
	for (unsigned int i = 0; i < job->pointer_count; i++) {
		const struct mfpga_pointer *pointer = &job->pointers[i];
		u64 value = pointer->words[0] | (pointer->wide ? (u64)pointer->words[1] << 32 : 0);

		value += sign * mfpga_memory_card_address(pointer->bo);
		pointer->words[0] = lower_32_bits(value);
		if (pointer->wide)
			pointer->words[1] = upper_32_bits(value);
	}
}

static int push_placed(struct mfpga_job *job)
{
	int ret;

	ret = depend_on_moves(job);
	if (ret)
		return ret;

	relocate(job, 1);
	ret = mfpga_queue_push(job);
	if (ret) {
		relocate(job, -1);
		return ret;
	}

	/* Only moves wait for these: buffers that are not shared have no implicit order. */
	for (unsigned int i = 0; job->fence && i < job->use_count; i++)
		dma_resv_add_fence(job->uses[i].bo->ttm.base.resv, job->fence,
				   DMA_RESV_USAGE_BOOKKEEP);
	return 0;
}

static int try_push(struct mfpga_job *job, int (*place)(struct mfpga_job *job))
{
	struct drm_exec exec;
	int ret = 0;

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
	return ret;
}

static bool has_holders(struct mfpga_sched *sched)
{
	guard(spinlock_irqsave)(&sched->lock);
	return sched->holders;
}

/* Return: 0, -EBUSY if the end of some other job may make room, or another errno. */
static int push_or_busy(struct mfpga_job *job)
{
	struct mfpga_sched *sched = job->queue->engine->sched;
	struct mfpga_memory *memory = &sched->mdev->memory;
	bool crowded;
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
	crowded = has_holders(sched);
	ret = try_push(job, place_buffers);
	if (ret == -ENOSPC)
		ret = crowded ? -EBUSY : try_push(job, pack_buffers);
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
		unsigned int endings = READ_ONCE(sched->endings);

		ret = push_or_busy(job);
		if (ret != -EBUSY || !may_block)
			return ret;

		atomic_inc(&sched->watchers);
		mfpga_sched_expedite(sched);
		ret = wait_event_interruptible(sched->ended, READ_ONCE(sched->endings) != endings);
		atomic_dec(&sched->watchers);
		if (ret)
			return ret;
	}
}
