// SPDX-License-Identifier: GPL-2.0-only
/* A job's life: what it holds, what it waits for, and what its end does to its buffers. */
#include <linux/dma-fence-array.h>
#include <linux/dma-fence-chain.h>

#include "bo.h"
#include "fence.h"
#include "hostmem.h"
#include "image.h"
#include "import.h"
#include "job.h"
#include "move.h"
#include "queue.h"

struct mfpga_endings mfpga_endings = { .wait = __WAIT_QUEUE_HEAD_INITIALIZER(mfpga_endings.wait) };

void mfpga_endings_announce(void)
{
	atomic_inc(&mfpga_endings.count);
	if (wq_has_sleeper(&mfpga_endings.wait))
		wake_up_all(&mfpga_endings.wait);
}

static struct mfpga_sched *job_sched(const struct mfpga_job *job)
{
	return job->queue->engine->sched;
}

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
	for (unsigned int i = 0; i < job->use_count && !job->is_move; i++) {
		mfpga_hostmem_put(job->uses[i].mapping);
		mfpga_bo_put(job->uses[i].named);
	}
	if (job->is_move)
		mfpga_move_forget_evictions(job_sched(job)->mdev);
	mfpga_hostmem_put_list(&job->patterns);
	mfpga_image_put(job->image);
	mfpga_image_put(job->replaced_image);

	kfree(job->deps);
	kvfree(job->launches);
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
	uses[job->use_count] = (struct mfpga_use){ .named = bo, .bo = mfpga_import_origin(bo) };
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

int mfpga_job_add_fence(struct mfpga_job *job, struct dma_fence *fence, bool fallible)
{
	int ret;

	/* The queue's own order covers its own fences. */
	if (!fallible &&
	    (fence->context == job->queue->fence_context || dma_fence_is_signaled(fence)))
		return 0;
	ret = mfpga_job_reserve_deps(job, 1);
	if (!ret)
		job->deps[job->dep_count++] =
			(struct mfpga_dep){ .fence = dma_fence_get(fence), .fallible = fallible };
	return ret;
}

/* Waits for a locked buffer's fences. If their work fails, the buffer says so itself. */
int mfpga_job_add_resv(struct mfpga_job *job, struct mfpga_bo *bo, enum dma_resv_usage usage)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;
	int ret;

	dma_resv_for_each_fence(&cursor, bo->ttm.base.resv, usage, fence) {
		ret = mfpga_job_add_fence(job, fence, false);
		if (ret)
			return ret;
	}
	return 0;
}

static void job_hold_buffers(struct mfpga_job *job, int change)
{
	for (unsigned int i = 0; i < job->use_count; i++)
		atomic_add(change, &job->uses[i].bo->holds);
}

static void job_count_holders(struct mfpga_job *job, int change)
{
	for (unsigned int i = 0; i < job->use_count; i++)
		atomic_add(change, &mfpga_bo_device(job->uses[i].bo)->memory.holders);
}

/* A board that stops sets its error, and then looks for such jobs under this lock. */
bool mfpga_job_lacks_peer(const struct mfpga_job *job)
{
	lockdep_assert_held(&job_sched(job)->lock);

	for (const struct mfpga_use *use = job->uses; use < job->uses + job->use_count; use++)
		if (use->bo != use->named && READ_ONCE(mfpga_bo_device(use->bo)->sched.error))
			return true;
	return false;
}

/* Lets a feed that has ended be queued again. */
void mfpga_job_renew(struct mfpga_job *job)
{
	lockdep_assert_held(&job_sched(job)->lock);

	job->state = MFPGA_JOB_WAITING;
	job->error = 0;
	job->ready = false;
	job->started_at = 0;
}

/* The point of no return: the job has its number, and will end. */
void mfpga_job_commit(struct mfpga_job *job)
{
	struct mfpga_queue *queue = job->queue;

	lockdep_assert_held(&job_sched(job)->lock);

	job->clock = mfpga_clock_tick();
	if (!job->is_feed)
		refcount_inc(&job->users);
	if (job->unarmed_fence)
		job->fence = mfpga_fence_arm(job->unarmed_fence, job);
	job->unarmed_fence = NULL;

	/* No move may be lined up behind a fence that its kernel can outlast. */
	job->holds = queue->long_running || queue->engine->unstoppable;
	if (job->holds) {
		job_count_holders(job, 1);
		job_hold_buffers(job, 1);
	}
}

/* Makes a job end as soon as the hardware lets go of it. */
void mfpga_job_fail(struct mfpga_job *job, int error)
{
	lockdep_assert_held(&job_sched(job)->lock);

	WRITE_ONCE(job->error, job->error ?: error);
	job->ready = true;
}

/* Runs under the fence's lock, which nests inside the scheduler's. */
static void job_fence_signalled(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	struct mfpga_sched *sched = job_sched(container_of(callback, struct mfpga_job, callback));

	/* Pairs with stop_spinning(): a thread that polls sees the fence by itself. */
	smp_mb();
	if (!READ_ONCE(sched->spinners))
		irq_work_queue(&sched->nudge);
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
	if (dep->fence->context == job->queue->fence_context)
		return true;

	if (dma_fence_is_signaled(dep->fence)) {
		job_remove_callback(job);
		return true;
	}
	if (job->callback_fence)
		return false;
	mfpga_fence_follow(dep->fence);
	if (dma_fence_add_callback(dep->fence, &job->callback, job_fence_signalled))
		return true;
	job->callback_fence = dep->fence;
	return false;
}

static bool dep_has_failed(const struct mfpga_dep *dep)
{
	struct dma_fence *fence, *part;
	unsigned int i;

	if (!dep->fallible)
		return dep->job && dep->job->error;

	fence = dma_fence_chain_contained(dep->fence);
	dma_fence_array_for_each(part, i, fence)
		if (dma_fence_get_status(part) < 0)
			return true;
	return false;
}

static void job_inherit_failure(struct mfpga_job *job)
{
	for (unsigned int i = 0; i < job->dep_count; i++)
		if (dep_has_failed(&job->deps[i]))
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

	/* Where jobs both read and write DDR, an earlier one may yet lose this one's input. */
	if (job->queue->engine->type >= DRM_MFPGA_ENGINE_ON_BOARD &&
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
	if (mfpga_job_lacks_peer(job))
		mfpga_job_fail(job, -ENOLINK);
	job->state = MFPGA_JOB_ENDED;

	for (const struct mfpga_use *use = job->uses; use < job->uses + job->use_count; use++) {
		if (job->error && use->writes && mfpga_bo_is_board(use->bo))
			mfpga_bo_lose(use->bo, job->clock);
		else if (!job->error && use->replaces)
			mfpga_bo_restore(use->bo, job->clock);
	}
	if (job->holds) {
		job_hold_buffers(job, -1);
		job_count_holders(job, -1);
	}
}

static void job_set_quarantine(struct mfpga_job *job, bool begin)
{
	lockdep_assert_held(&job_sched(job)->lock);

	for (unsigned int i = 0; i < job->use_count; i++)
		if (job->uses[i].writes)
			mfpga_bo_quarantine(job->uses[i].bo, begin);
	job_hold_buffers(job, begin ? 1 : -1);
}

/* Keeps a launch's buffers where they are after it has ended: its kernel runs on. */
void mfpga_job_quarantine(struct mfpga_job *job)
{
	refcount_inc(&job->users);
	job_set_quarantine(job, true);
}

void mfpga_job_end_quarantine(struct mfpga_job *job)
{
	job_set_quarantine(job, false);
	mfpga_endings_announce();

	if (refcount_dec_not_one(&job->users))
		return;
	/* The other users are gone, so the job is on no list. */
	llist_add(&job->finished_node, &job_sched(job)->finished);
}
