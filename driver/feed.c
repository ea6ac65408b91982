// SPDX-License-Identifier: GPL-2.0-only
/*
 * DMA to and from a configuration port. A fence waits for the load, which therefore
 * cannot allocate, so each direction has one job that is used again and again.
 */
#include <drm/drm_managed.h>

#include "device.h"
#include "feed.h"
#include "job.h"
#include "queue.h"

#define CHECK_MS 10

/* Returns why a load should be given up, or 0. It is a good moment to let others run. */
int mfpga_feed_check(const struct mfpga_job *load)
{
	cond_resched();
	return READ_ONCE(load->queue->engine->sched->error) ?: READ_ONCE(load->error);
}

static bool has_ended(const struct mfpga_job *job)
{
	return mfpga_queue_reached(job->queue, job->seqno);
}

/* A board that has stopped ends the job only after it has waited for the load. */
static int await_end(struct mfpga_job *job, const struct mfpga_job *load)
{
	struct mfpga_sched *sched = job->queue->engine->sched;

	while (!wait_event_timeout(job->queue->wait, has_ended(job), msecs_to_jiffies(CHECK_MS))) {
		guard(spinlock_irqsave)(&sched->lock);
		if (sched->error)
			return sched->error;
		if (load->error)
			mfpga_job_fail(job, load->error);
	}
	return job->error;
}

/* Moves part of @host to or from the data port, for a load, and waits. */
int mfpga_feed(const struct mfpga_job *load, unsigned int direction, struct mfpga_hostmem *host,
	       u64 offset, u64 size)
{
	struct mfpga_sched *sched = load->queue->engine->sched;
	const struct mfpga_loader_info *port = &sched->mdev->desc.loader;
	struct mfpga_job *job = sched->mdev->feed_jobs[direction];
	int ret;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		if (sched->error)
			return sched->error;
		mfpga_job_renew(job);
	}
	job->spans[0] = (struct mfpga_span){
		.far = host,
		.far_offset = offset,
		.card = port->data_address,
		.port_size = port->data_size,
		.size = size,
	};
	ret = mfpga_queue_push(job);
	if (ret)
		return ret;

	atomic_inc(&sched->watchers);
	mfpga_sched_expedite(sched);
	ret = await_end(job, load);
	atomic_dec(&sched->watchers);
	return ret;
}

static void free_job(struct drm_device *drm, void *job)
{
	mfpga_job_release(job);
}

static int add_job(struct mfpga_device *mdev, unsigned int direction)
{
	/* The port is slow, so this keeps off the last channel, which moves and clears. */
	unsigned int channel = max(mdev->engine_count[direction], 2U) - 2;
	struct mfpga_queue *queue = mfpga_queue_create(mdev->engines[direction][channel], true);
	struct mfpga_job *job;

	if (!queue)
		return -ENOMEM;
	job = mfpga_job_create(queue, 1);
	mfpga_queue_put(queue);
	if (!job)
		return -ENOMEM;
	job->is_feed = true;
	job->op_count = 1;
	mdev->feed_jobs[direction] = job;
	return drmm_add_action_or_reset(&mdev->drm, free_job, job);
}

int mfpga_feed_init(struct mfpga_device *mdev)
{
	if (!mdev->desc.loader.data_size)
		return 0;
	return add_job(mdev, MFPGA_DESC_TO_BOARD) ?: add_job(mdev, MFPGA_DESC_FROM_BOARD);
}
