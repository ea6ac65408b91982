/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_QUEUE_H_
#define _MFPGA_QUEUE_H_

#include <linux/kref.h>
#include <linux/ktime.h>
#include <linux/wait.h>

struct mfpga_engine;
struct mfpga_job;

/**
 * struct mfpga_queue - Jobs that run in order on one engine
 * @ref: Held by its owner and by each job.
 * @engine: The engine.
 * @long_running: Its jobs have no fence, and hold their buffers instead.
 * @timeout: How long a job may run, or 0.
 * @fence_context: Of its jobs' fences.
 * @status: The page that user space sees. The driver's own queues have none, and
 *	no limit to their depth.
 * @eventfd: Signalled at @notify_at.
 * @wait: Woken when a job ends.
 * @node: In &mfpga_engine.queues while @jobs is not empty.
 * @jobs: The unfinished ones, oldest first.
 * @next: The first of them that the engine has not been given whole.
 * @submitted: The latest job's number.
 * @completed: The latest finished job's number. It may be read without the lock.
 * @notify_at: The number of the job that @eventfd waits for, or 0.
 * @closed: It takes no more jobs.
 *
 * The scheduler's lock covers the fields from @node on.
 */
struct mfpga_queue {
	struct kref ref;
	struct mfpga_engine *engine;
	bool long_running;
	ktime_t timeout;
	u64 fence_context;
	struct drm_mfpga_queue_status *status;
	struct eventfd_ctx *eventfd;
	wait_queue_head_t wait;

	struct list_head node;
	struct list_head jobs;
	struct mfpga_job *next;
	u64 submitted;
	u64 completed;
	u64 notify_at;
	bool closed;
};

static inline bool mfpga_queue_reached(const struct mfpga_queue *queue, u64 seqno)
{
	/* Pairs with the release in retire(), so that the job's effects are seen. */
	return smp_load_acquire(&queue->completed) >= seqno;
}

struct mfpga_queue *mfpga_queue_create(struct mfpga_engine *engine, bool long_running);
void mfpga_queue_put(struct mfpga_queue *queue);
void mfpga_queue_destroy(struct mfpga_queue *queue);
void mfpga_queue_cancel(struct mfpga_queue *queue);
int mfpga_queue_push(struct mfpga_job *job);
int mfpga_queue_depend(struct mfpga_job *job, struct mfpga_queue *queue, u64 seqno);
int mfpga_queue_wait(struct mfpga_queue *queue, u64 seqno, ktime_t deadline, int state);
void mfpga_queue_notify(struct mfpga_queue *queue, u64 seqno);

/* For engines, under the scheduler's lock. */
struct mfpga_job *mfpga_engine_next_job(struct mfpga_engine *engine);
void mfpga_engine_job_started(struct mfpga_job *job, bool whole);
void mfpga_engine_job_over(struct mfpga_job *job);
void mfpga_engine_rewind(struct mfpga_engine *engine);
void mfpga_engine_end_jobs(struct mfpga_engine *engine, int error);
void mfpga_queue_fail_jobs(struct mfpga_queue *queue, int error);

#endif
