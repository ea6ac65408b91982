// SPDX-License-Identifier: GPL-2.0-only
/* Queues: which job an engine gets next, and how jobs end in order. */
#include <linux/eventfd.h>
#include <linux/sched/signal.h>

#include "device.h"
#include "fence.h"
#include "job.h"
#include "queue.h"

struct mfpga_queue *mfpga_queue_create(struct mfpga_engine *engine, bool long_running)
{
	struct mfpga_queue *queue = kzalloc_obj(*queue, GFP_KERNEL_ACCOUNT);

	if (!queue)
		return NULL;
	kref_init(&queue->ref);
	queue->engine = engine;
	queue->long_running = long_running;
	queue->fence_context = dma_fence_context_alloc(1);
	init_waitqueue_head(&queue->wait);
	INIT_LIST_HEAD(&queue->node);
	INIT_LIST_HEAD(&queue->jobs);
	return queue;
}

static void queue_free(struct kref *ref)
{
	struct mfpga_queue *queue = container_of(ref, struct mfpga_queue, ref);

	if (queue->eventfd)
		eventfd_ctx_put(queue->eventfd);
	free_page((unsigned long)queue->status);
	kfree(queue);
}

void mfpga_queue_put(struct mfpga_queue *queue)
{
	kref_put(&queue->ref, queue_free);
}

/**
 * mfpga_queue_push() - Give a job its number and its fence, and queue it
 * @job: A job whose buffers are in place and locked.
 *
 * The job starts with the scheduler's next pass.
 *
 * Return: 0, -EBUSY if the queue is full, or why it takes no more jobs.
 */
int mfpga_queue_push(struct mfpga_job *job)
{
	struct mfpga_queue *queue = job->queue;
	struct mfpga_engine *engine = queue->engine;

	guard(spinlock_irqsave)(&engine->sched->lock);

	if (engine->sched->error)
		return engine->sched->error;
	if (!job->is_failure && mfpga_job_lacks_peer(job))
		return -ENOLINK;
	if (queue->closed)
		return -ENOENT;
	if (queue->status && queue->submitted - queue->completed == DRM_MFPGA_QUEUE_DEPTH)
		return -EBUSY;

	job->seqno = ++queue->submitted;
	if (queue->status)
		WRITE_ONCE(queue->status->submitted, job->seqno);
	mfpga_job_commit(job);

	if (list_empty(&queue->jobs))
		list_add_tail(&queue->node, &engine->queues);
	list_add_tail(&job->queue_node, &queue->jobs);
	queue->next = queue->next ?: job;
	mfpga_engine_activate(engine);
	return 0;
}

/* Makes @job wait for a job of @queue, and share its failure. It needs a free slot. */
int mfpga_queue_depend(struct mfpga_job *job, struct mfpga_queue *queue, u64 seqno)
{
	struct mfpga_job *other;

	guard(spinlock_irqsave)(&queue->engine->sched->lock);

	if (!seqno || seqno > queue->submitted)
		return -EINVAL;

	list_for_each_entry_reverse(other, &queue->jobs, queue_node) {
		if (other->seqno == seqno) {
			kref_get(&other->ref);
			job->deps[job->dep_count++].job = other;
			return 0;
		}
	}
	if (queue->submitted - seqno < DRM_MFPGA_QUEUE_DEPTH &&
	    queue->status->results[seqno % DRM_MFPGA_QUEUE_DEPTH].error)
		job->error = -ECANCELED;
	return 0;
}

static void publish_result(struct mfpga_queue *queue, const struct mfpga_job *job)
{
	struct drm_mfpga_queue_status *status = queue->status;

	status->results[job->seqno % DRM_MFPGA_QUEUE_DEPTH] = (struct drm_mfpga_job_result){
		.error = job->error,
		.start_ns = job->started_at,
		.end_ns = ktime_get(),
	};
	status->failures += !!job->error;
	/* User space loads this with acquire, and then reads the result. */
	smp_store_release(&status->completed, job->seqno);
}

static void retire(struct mfpga_queue *queue, struct mfpga_job *job)
{
	struct mfpga_sched *sched = queue->engine->sched;

	list_del(&job->queue_node);
	mfpga_job_settle(job);
	if (queue->status)
		publish_result(queue, job);
	/* Pairs with mfpga_queue_reached(). */
	smp_store_release(&queue->completed, job->seqno);
	if (job->fence)
		mfpga_fence_signal(job->fence, job->error);

	if (job->seqno == queue->notify_at) {
		queue->notify_at = 0;
		atomic_dec(&sched->watchers);
		eventfd_signal(queue->eventfd);
	}
	if (list_empty(&queue->jobs))
		list_del_init(&queue->node);
	sched->again = true;
	if (wq_has_sleeper(&queue->wait))
		wake_up_all(&queue->wait);
	mfpga_endings_announce();
}

static void skip_to_next(struct mfpga_queue *queue)
{
	struct mfpga_job *job = queue->next;

	list_for_each_entry_from(job, &queue->jobs, queue_node) {
		if (job->state < MFPGA_JOB_STARTED) {
			queue->next = job;
			return;
		}
	}
	queue->next = NULL;
}

/* The hardware has let go of a job. It ends as soon as those before it have. */
void mfpga_engine_job_over(struct mfpga_job *job)
{
	struct mfpga_queue *queue = job->queue;
	struct mfpga_sched *sched = queue->engine->sched;
	struct llist_node *first = NULL, *last = NULL;

	lockdep_assert_held(&sched->lock);

	list_del_init(&job->engine_node);
	job->state = MFPGA_JOB_OVER;
	if (queue->next == job)
		skip_to_next(queue);

	while ((job = list_first_entry_or_null(&queue->jobs, struct mfpga_job, queue_node)) &&
	       job->state == MFPGA_JOB_OVER) {
		retire(queue, job);
		if (job->is_feed)
			continue;
		job->finished_node.next = first;
		first = &job->finished_node;
		last = last ?: first;
	}
	/* From here on the jobs may be released, and the queue with them. */
	if (first)
		llist_add_batch(first, last, &sched->finished);
}

/* The hardware has been given a job, or one more part of it. */
void mfpga_engine_job_started(struct mfpga_job *job, bool whole)
{
	struct mfpga_queue *queue = job->queue;
	struct mfpga_engine *engine = queue->engine;

	lockdep_assert_held(&engine->sched->lock);

	job->started_at = job->started_at ?: ktime_get();
	job->state = whole ? MFPGA_JOB_STARTED : MFPGA_JOB_PARTLY_STARTED;
	list_move_tail(&job->engine_node, &engine->running);
	list_move_tail(&queue->node, &engine->queues);
	if (whole)
		skip_to_next(queue);
}

static struct mfpga_job *first_ready_job(struct mfpga_engine *engine)
{
	struct mfpga_queue *queue;

	list_for_each_entry(queue, &engine->queues, node)
		if (queue->next && mfpga_job_is_ready(queue->next))
			return queue->next;
	return NULL;
}

static struct mfpga_job *first_void_job(struct mfpga_engine *engine)
{
	struct mfpga_queue *queue;

	list_for_each_entry(queue, &engine->queues, node) {
		struct mfpga_job *job = queue->next;

		if (job && job->state == MFPGA_JOB_WAITING && mfpga_job_is_ready(job) &&
		    (job->error || !job->op_count))
			return job;
	}
	return NULL;
}

/**
 * mfpga_engine_next_job() - Choose the job that an engine should work on
 * @engine: The engine. Its queues take turns.
 *
 * On the way this ends the jobs that need no hardware, so an engine calls it even
 * when it has no room.
 *
 * Return: A job that is ready or partly started, or NULL.
 */
struct mfpga_job *mfpga_engine_next_job(struct mfpga_engine *engine)
{
	struct mfpga_job *job;

	lockdep_assert_held(&engine->sched->lock);

	do {
		while ((job = first_void_job(engine)))
			mfpga_engine_job_over(job);
		job = first_ready_job(engine);
		/* A fence may have signalled in between, and made another job void. */
	} while (job && job->state == MFPGA_JOB_WAITING && (job->error || !job->op_count));
	return job;
}

/* The hardware has dropped its work, so every running job must start again. */
void mfpga_engine_rewind(struct mfpga_engine *engine)
{
	struct mfpga_job *job, *next;
	struct mfpga_queue *queue;

	lockdep_assert_held(&engine->sched->lock);

	list_for_each_entry_safe(job, next, &engine->running, engine_node) {
		list_del_init(&job->engine_node);
		job->state = MFPGA_JOB_WAITING;
		job->ready = job->error;
	}
	list_for_each_entry(queue, &engine->queues, node) {
		queue->next = list_first_entry(&queue->jobs, struct mfpga_job, queue_node);
		skip_to_next(queue);
	}
}

/* The hardware has stopped for good. */
void mfpga_engine_end_jobs(struct mfpga_engine *engine, int error)
{
	struct mfpga_queue *queue;

	mfpga_engine_rewind(engine);
	list_for_each_entry(queue, &engine->queues, node)
		mfpga_queue_fail_jobs(queue, error);
	mfpga_engine_next_job(engine);
}

void mfpga_queue_fail_jobs(struct mfpga_queue *queue, int error)
{
	struct mfpga_job *job;

	lockdep_assert_held(&queue->engine->sched->lock);

	list_for_each_entry(job, &queue->jobs, queue_node)
		mfpga_job_fail(job, error);
}

void mfpga_queue_cancel(struct mfpga_queue *queue)
{
	struct mfpga_sched *sched = queue->engine->sched;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		if (list_empty(&queue->jobs))
			return;
		mfpga_queue_fail_jobs(queue, -ECANCELED);
		mfpga_sched_supervise_now(sched);
	}
	mfpga_sched_expedite(sched);
}

/* Cancels the queue's jobs, waits until they have ended, and drops the owner's reference. */
void mfpga_queue_destroy(struct mfpga_queue *queue)
{
	scoped_guard(spinlock_irqsave, &queue->engine->sched->lock)
		queue->closed = true;
	mfpga_queue_cancel(queue);
	mfpga_queue_wait(queue, queue->submitted, KTIME_MAX, TASK_UNINTERRUPTIBLE);
	mfpga_queue_put(queue);
}

/* Sleeps until the job has ended, or perhaps only an earlier one. */
static int queue_sleep(struct mfpga_queue *queue, u64 seqno, ktime_t deadline, int state)
{
	struct mfpga_sched *sched = queue->engine->sched;
	DEFINE_WAIT(wait);
	int ret = 0;

	atomic_inc(&sched->watchers);
	mfpga_sched_expedite(sched);

	prepare_to_wait(&queue->wait, &wait, state);
	if (signal_pending_state(state, current))
		ret = -ERESTARTSYS;
	else if (!mfpga_queue_reached(queue, seqno) &&
		 !schedule_hrtimeout(deadline == KTIME_MAX ? NULL : &deadline, HRTIMER_MODE_ABS))
		ret = -ETIME;
	finish_wait(&queue->wait, &wait);

	atomic_dec(&sched->watchers);
	return ret;
}

/**
 * mfpga_queue_wait() - Wait until a job has ended
 * @queue: Its queue.
 * @seqno: Its number.
 * @deadline: On CLOCK_MONOTONIC, or KTIME_MAX.
 * @state: The task state to sleep in.
 *
 * Return: 0, -ETIME or -ERESTARTSYS.
 */
int mfpga_queue_wait(struct mfpga_queue *queue, u64 seqno, ktime_t deadline, int state)
{
	struct mfpga_sched *sched = queue->engine->sched;
	bool poll = true;
	int ret = 0;

	while (!ret && !mfpga_queue_reached(queue, seqno)) {
		if (deadline != KTIME_MAX && deadline <= ktime_get()) {
			mfpga_sched_flush(sched);
			ret = -ETIME;
			break;
		}
		if (poll)
			mfpga_sched_poll(sched, queue, seqno, deadline);
		if (!mfpga_queue_reached(queue, seqno))
			ret = queue_sleep(queue, seqno, deadline, state);
		/* Short launches follow each other much faster when they are polled. */
		poll = mfpga_engine_computes(queue->engine);
	}
	return mfpga_queue_reached(queue, seqno) ? 0 : ret;
}

/* Signals the queue's eventfd once a job that has been submitted has ended. */
void mfpga_queue_notify(struct mfpga_queue *queue, u64 seqno)
{
	struct mfpga_sched *sched = queue->engine->sched;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		if (queue->completed >= seqno) {
			eventfd_signal(queue->eventfd);
			return;
		}
		if (!queue->notify_at)
			atomic_inc(&sched->watchers);
		queue->notify_at = min_not_zero(queue->notify_at, seqno);
	}
	mfpga_sched_expedite(sched);
}
