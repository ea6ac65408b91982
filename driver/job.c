// SPDX-License-Identifier: GPL-2.0-only
/* A job's life: what it holds, what it waits for, and what its end does to its buffers. */
#include <linux/dma-resv.h>

#include "bo.h"
#include "device.h"
#include "fence.h"
#include "hostmem.h"
#include "job.h"
#include "queue.h"

/* Everything is allocated up front, since nothing may be on the way to a fence. */
struct mfpga_job *mfpga_job_create(struct mfpga_queue *queue, unsigned int span_count)
{
	struct mfpga_job *job = kzalloc_obj(*job, GFP_KERNEL_ACCOUNT);

	if (!job)
		return NULL;
	kref_init(&job->ref);
	refcount_set(&job->users, 1);
	kref_get(&queue->ref);
	job->queue = queue;
	INIT_LIST_HEAD(&job->patterns);
	INIT_LIST_HEAD(&job->engine_node);

	if (span_count)
		job->spans = kvmalloc_objs(*job->spans, span_count, GFP_KERNEL_ACCOUNT);
	if (!queue->long_running)
		job->unarmed_fence = mfpga_fence_alloc();
	if ((span_count && !job->spans) || (!queue->long_running && !job->unarmed_fence)) {
		mfpga_job_release(job);
		return NULL;
	}
	return job;
}

static void job_free(struct kref *ref)
{
	kfree(container_of(ref, struct mfpga_job, ref));
}

/* Drops one of &mfpga_job.users. May sleep and take reservations. */
void mfpga_job_release(struct mfpga_job *job)
{
	if (!refcount_dec_and_test(&job->users))
		return;

	for (unsigned int i = 0; i < job->dep_count; i++) {
		dma_fence_put(job->deps[i].fence);
		if (job->deps[i].job)
			kref_put(&job->deps[i].job->ref, job_free);
	}
	for (unsigned int i = 0; i < job->use_count && !job->is_move; i++)
		mfpga_bo_put(job->uses[i].bo);
	mfpga_hostmem_free_list(&job->patterns);

	kfree(job->deps);
	kfree(job->uses);
	kvfree(job->spans);
	kvfree(job->words);
	kvfree(job->pointers);
	kfree(job->unarmed_fence);
	dma_fence_put(job->fence);
	mfpga_queue_put(job->queue);
	kref_put(&job->ref, job_free);
}

/* On success the job owns the caller's reference to @bo. */
struct mfpga_use *mfpga_job_add_use(struct mfpga_job *job, struct mfpga_bo *bo)
{
	const unsigned int step = 8;
	struct mfpga_use *uses = job->uses;

	if (job->use_count == DRM_MFPGA_MAX_BUFFERS)
		return ERR_PTR(-E2BIG);
	if (job->use_count % step == 0)
		uses = krealloc_array(uses, job->use_count + step, sizeof(*uses),
				      GFP_KERNEL_ACCOUNT);
	if (!uses)
		return ERR_PTR(-ENOMEM);

	job->uses = uses;
	uses[job->use_count] = (struct mfpga_use){ .bo = bo, .banks = bo->banks };
	return &uses[job->use_count++];
}

int mfpga_job_reserve_deps(struct mfpga_job *job, unsigned int count)
{
	unsigned int room = 2 * (job->dep_count + count);
	struct mfpga_dep *deps;

	if (job->dep_count + count <= job->dep_room)
		return 0;
	deps = krealloc_array(job->deps, room, sizeof(*deps), GFP_KERNEL_ACCOUNT);
	if (!deps)
		return -ENOMEM;
	memset(deps + job->dep_count, 0, (room - job->dep_count) * sizeof(*deps));
	job->deps = deps;
	job->dep_room = room;
	return 0;
}

int mfpga_job_add_fence(struct mfpga_job *job, struct dma_fence *fence)
{
	int ret;

	/* The queue's own order covers its own fences. */
	if (fence->context == job->queue->fence_context || dma_fence_is_signaled(fence))
		return 0;
	ret = mfpga_job_reserve_deps(job, 1);
	if (!ret)
		job->deps[job->dep_count++].fence = dma_fence_get(fence);
	return ret;
}

/* Waits for a locked buffer's moves and clears, or for all of its fences. */
int mfpga_job_add_resv(struct mfpga_job *job, struct mfpga_bo *bo, bool all_users)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;
	int ret;

	dma_resv_for_each_fence(&cursor, bo->ttm.base.resv,
				all_users ? DMA_RESV_USAGE_BOOKKEEP : DMA_RESV_USAGE_KERNEL,
				fence) {
		ret = mfpga_job_add_fence(job, fence);
		if (ret)
			return ret;
	}
	return 0;
}

static struct mfpga_sched *job_sched(const struct mfpga_job *job)
{
	return job->queue->engine->sched;
}

static void job_hold_buffers(struct mfpga_job *job, int change)
{
	for (unsigned int i = 0; i < job->use_count; i++)
		atomic_add(change, &job->uses[i].bo->holds);
}

/* The point of no return: the job has its number, and will end. */
void mfpga_job_commit(struct mfpga_job *job)
{
	struct mfpga_queue *queue = job->queue;

	lockdep_assert_held(&job_sched(job)->lock);

	job->clock = ++job_sched(job)->clock;
	refcount_inc(&job->users);
	if (job->unarmed_fence)
		job->fence = mfpga_fence_arm(job->unarmed_fence, queue, job->seqno);
	job->unarmed_fence = NULL;

	/* A kernel may outlast its fence, so no eviction may be lined up behind that. */
	job->holds = job->use_count &&
		     (queue->long_running || queue->engine->type == DRM_MFPGA_ENGINE_COMPUTE);
	if (job->holds) {
		job_hold_buffers(job, 1);
		job_sched(job)->holders++;
	}
}

/* Makes a job end as soon as the hardware lets go of it. */
void mfpga_job_fail(struct mfpga_job *job, int error)
{
	lockdep_assert_held(&job_sched(job)->lock);

	job->error = job->error ?: error;
	job->ready = true;
}

/* Runs under the fence's lock, which nests inside the scheduler's. */
static void job_fence_signalled(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	irq_work_queue(&job_sched(container_of(callback, struct mfpga_job, callback))->nudge);
}

static void job_remove_callback(struct mfpga_job *job)
{
	if (job->callback_fence)
		dma_fence_remove_callback(job->callback_fence, &job->callback);
	job->callback_fence = NULL;
}

static bool dep_is_met(struct mfpga_job *job, const struct mfpga_dep *dep)
{
	/* A queue runs in order, so a job can follow another into the hardware. */
	if (dep->job)
		return dep->job->state == MFPGA_JOB_ENDED || dep->job->queue == job->queue;

	if (dma_fence_is_signaled(dep->fence)) {
		job_remove_callback(job);
		return true;
	}
	if (!job->callback_fence &&
	    dma_fence_add_callback(dep->fence, &job->callback, job_fence_signalled))
		return true;
	job->callback_fence = dep->fence;
	return false;
}

static void job_inherit_failure(struct mfpga_job *job)
{
	for (unsigned int i = 0; i < job->dep_count; i++)
		if (job->deps[i].job && job->deps[i].job->error)
			mfpga_job_fail(job, -ECANCELED);
}

/* Returns whether the job can now run, or has an error and so never will. */
bool mfpga_job_is_ready(struct mfpga_job *job)
{
	lockdep_assert_held(&job_sched(job)->lock);

	if (job->ready)
		return true;
	for (; job->deps_met < job->dep_count; job->deps_met++)
		if (!dep_is_met(job, &job->deps[job->deps_met]))
			return false;

	/* An earlier launch of the queue may yet lose a buffer that this one reads. */
	if (job->queue->engine->type == DRM_MFPGA_ENGINE_COMPUTE &&
	    !list_is_first(&job->queue_node, &job->queue->jobs))
		return false;

	job_inherit_failure(job);
	for (unsigned int i = 0; i < job->use_count; i++)
		if (job->uses[i].reads && READ_ONCE(job->uses[i].bo->lost))
			mfpga_job_fail(job, -ENODATA);
	job->ready = true;
	return true;
}

/* Applies the job's outcome, before anyone is told of it. */
void mfpga_job_settle(struct mfpga_job *job)
{
	lockdep_assert_held(&job_sched(job)->lock);

	job_remove_callback(job);
	job_inherit_failure(job);
	job->state = MFPGA_JOB_ENDED;

	for (unsigned int i = 0; i < job->use_count; i++) {
		const struct mfpga_use *use = &job->uses[i];

		if (job->error && use->writes && mfpga_bo_is_board(use->bo)) {
			WRITE_ONCE(use->bo->lost, true);
			use->bo->lost_at = max(use->bo->lost_at, job->clock);
		} else if (!job->error && use->replaces) {
			mfpga_bo_restore(use->bo, job->clock);
		}
	}
	if (job->holds) {
		job_hold_buffers(job, -1);
		job_sched(job)->holders--;
	}
}

/* Keeps a launch's buffers where they are after it has ended: its kernel runs on. */
void mfpga_job_quarantine(struct mfpga_job *job)
{
	lockdep_assert_held(&job_sched(job)->lock);

	refcount_inc(&job->users);
	job_hold_buffers(job, 1);
	for (unsigned int i = 0; i < job->use_count; i++)
		job->uses[i].bo->quarantines += job->uses[i].writes;
}

void mfpga_job_end_quarantine(struct mfpga_job *job)
{
	struct mfpga_sched *sched = job_sched(job);

	lockdep_assert_held(&sched->lock);

	/* What was queued until now may have been overwritten by the kernel. */
	sched->clock++;
	for (unsigned int i = 0; i < job->use_count; i++) {
		if (job->uses[i].writes) {
			job->uses[i].bo->quarantines--;
			job->uses[i].bo->lost_at = sched->clock;
		}
	}
	job_hold_buffers(job, -1);
	wake_up_all(&sched->ended);

	if (refcount_dec_not_one(&job->users))
		return;
	/* The other users are gone, so the job is on no list. */
	llist_add(&job->finished_node, &sched->finished);
}
