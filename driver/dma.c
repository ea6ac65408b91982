// SPDX-License-Identifier: GPL-2.0-only
/* Runs copies and fills: cuts jobs into pieces for a DMA channel, and recovers it. */
#include <drm/drm_managed.h>

#include "device.h"
#include "dma.h"
#include "hostmem.h"
#include "irq.h"
#include "job.h"
#include "queue.h"

/* A queue's turn ends after this much, so that no job keeps the others waiting. */
#define TURN_BYTES SZ_4M

/* How long a channel may show no progress; less if a job on it has failed anyway. */
#define STALL_MS 2000
#define FAILED_STALL_MS 100

/* An interrupt is reported to come, at times, before the progress that it announces. */
#define EARLY_IRQ_NS (50 * NSEC_PER_USEC)

/**
 * struct mfpga_dma - A DMA engine
 * @engine: Base class.
 * @channel: The hardware.
 * @pushed: Counts the pieces that it has been given.
 * @finished: Counts those that it has finished.
 * @error: Why it has stopped, or 0.
 * @solo_jobs: How many more jobs must each have the channel to themselves.
 */
struct mfpga_dma {
	struct mfpga_engine engine;
	struct mfpga_channel *channel;
	u32 pushed;
	u32 finished;
	int error;
	unsigned int solo_jobs;
};

static struct mfpga_dma *to_dma(struct mfpga_engine *engine)
{
	return container_of(engine, struct mfpga_dma, engine);
}

static void sync_for_cpu(const struct mfpga_job *job)
{
	for (unsigned int i = 0; i < job->op_count; i++)
		mfpga_hostmem_sync(job->spans[i].far, job->spans[i].far_offset, job->spans[i].size,
				   true);
}

static void end_finished_jobs(struct mfpga_dma *dma)
{
	struct mfpga_job *job, *next;

	list_for_each_entry_safe(job, next, &dma->engine.running, engine_node) {
		if ((s32)(dma->finished - job->end) < 0)
			break;
		if (job->state != MFPGA_JOB_STARTED && !job->error)
			continue;
		if (dma->engine.type == DRM_MFPGA_ENGINE_FROM_BOARD && !job->error)
			sync_for_cpu(job);
		if (dma->solo_jobs)
			dma->solo_jobs--;
		mfpga_engine_job_over(job);
	}
}

/* Returns false if the channel is full. */
static bool push_span(struct mfpga_dma *dma, struct mfpga_job *job, s64 *budget)
{
	const struct mfpga_span *span = &job->spans[job->next_op];
	struct mfpga_channel *channel = dma->channel;
	u64 offset = span->far_offset + job->op_done;
	unsigned int extent = 0;

	while (job->op_done < span->size && *budget > 0) {
		u64 at = span->port_size ? job->op_done & (span->port_size - 1) : job->op_done;
		u64 size = span->size - job->op_done;
		u64 far = span->far ? mfpga_hostmem_lookup(span->far, &offset, &size, &extent) :
				      offset;

		if (span->port_size)
			size = min(size, span->port_size - at);
		size = channel->ops->push(channel, far, span->card + at, size);
		if (!size)
			return false;
		/* A pattern that repeats needs it only the first time round. */
		if (span->far && job->op_done < span->far->size)
			mfpga_hostmem_sync(span->far, offset, size, false);
		dma->pushed++;
		job->op_done += size;
		offset += size;
		*budget -= size;
	}
	if (job->op_done == span->size) {
		job->next_op++;
		job->op_done = 0;
	}
	return true;
}

/* Gives a job its turn. Returns false if the channel is full. */
static bool push_job(struct mfpga_dma *dma, struct mfpga_job *job)
{
	const u32 before = dma->pushed;
	s64 budget = TURN_BYTES;
	bool room = true;

	if (job->state == MFPGA_JOB_WAITING) {
		job->next_op = 0;
		job->op_done = 0;
	}
	while (room && budget > 0 && job->next_op < job->op_count && !job->error)
		room = push_span(dma, job, &budget);

	if (room || dma->pushed != before) {
		job->end = dma->pushed;
		mfpga_engine_job_started(job, job->next_op == job->op_count || job->error);
	}
	return room;
}

static struct mfpga_job *next_job(struct mfpga_dma *dma)
{
	struct mfpga_job *job = mfpga_engine_next_job(&dma->engine);
	bool solo = dma->solo_jobs || dma->engine.type == DRM_MFPGA_ENGINE_ON_BOARD;

	if (!solo || list_empty(&dma->engine.running))
		return job;
	job = list_first_entry(&dma->engine.running, struct mfpga_job, engine_node);
	return job->state == MFPGA_JOB_PARTLY_STARTED ? job : NULL;
}

static void dma_kick(struct mfpga_dma *dma)
{
	if (dma->channel->ops->kick(dma->channel))
		dma->engine.started_at = dma->engine.sched->now;
}

static void dma_advance(struct mfpga_engine *engine, bool thorough)
{
	struct mfpga_dma *dma = to_dma(engine);
	struct mfpga_job *job;
	int count = 0;

	if (engine->busy)
		count = dma->channel->ops->poll(dma->channel, thorough);
	if (count < 0) {
		dma->error = count;
		engine->stopped = true;
		mfpga_sched_supervise_now(engine->sched);
		return;
	}
	if (count || !engine->busy)
		engine->progress_at = engine->sched->now;
	if (thorough)
		engine->recheck_at = engine->sched->now + EARLY_IRQ_NS;
	dma->finished += count;

	/* Whatever is staged already should not wait for the bookkeeping. */
	if (count)
		dma_kick(dma);
	end_finished_jobs(dma);
	while ((job = next_job(dma)) && push_job(dma, job))
		;
	dma_kick(dma);

	engine->busy = dma->pushed != dma->finished;
	engine->backlog = job || dma->pushed - dma->finished > dma->channel->depth;
	/* A job may have been left with nothing in the channel to wait for. */
	if (!engine->busy && !list_empty(&engine->running))
		engine->sched->again = true;
}

static void dma_set_irq(struct mfpga_engine *engine, bool on)
{
	struct mfpga_channel *channel = to_dma(engine)->channel;

	channel->ops->set_irq(channel, on);
}

static bool needs_recovery(struct mfpga_dma *dma)
{
	struct mfpga_engine *engine = &dma->engine;
	s64 stalled = ktime_ms_delta(engine->sched->now, engine->progress_at);
	struct mfpga_job *job;

	if (engine->stopped || !engine->busy)
		return engine->stopped;
	if (stalled >= STALL_MS) {
		dev_err_ratelimited(engine->sched->mdev->drm.dev, "DMA made no progress in %d ms\n",
				    STALL_MS);
		dma->error = -ETIMEDOUT;
		return true;
	}
	list_for_each_entry(job, &engine->running, engine_node)
		if (job->error && stalled >= FAILED_STALL_MS)
			return true;
	return false;
}

/*
 * The hardware does not say reliably which piece failed. So a job is blamed only
 * if it was alone in the channel. Otherwise they all run again, one at a time,
 * which does no harm to a copy across the bus. One within DDR may have overwritten
 * its own source by then, so those always run alone.
 */
static void blame_and_rewind(struct mfpga_dma *dma)
{
	struct list_head *running = &dma->engine.running;
	struct mfpga_job *job;

	/* A port cannot take the same bytes twice. */
	list_for_each_entry(job, running, engine_node)
		if (job->is_feed)
			mfpga_job_fail(job, dma->error ?: -EIO);
	if (dma->error && list_is_singular(running))
		mfpga_job_fail(list_first_entry(running, struct mfpga_job, engine_node),
			       dma->error);
	else if (dma->error)
		dma->solo_jobs = list_count_nodes(running);
	mfpga_engine_rewind(&dma->engine);
}

static void restart_channel(struct mfpga_dma *dma)
{
	dma->channel->ops->start(dma->channel);
	dma->finished = dma->pushed;
	dma->error = 0;
}

static void dma_supervise(struct mfpga_engine *engine)
{
	struct mfpga_dma *dma = to_dma(engine);
	struct mfpga_sched *sched = engine->sched;
	int ret;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		if (!needs_recovery(dma))
			return;
		engine->stopped = true;
	}

	ret = dma->channel->ops->stop(dma->channel);

	guard(spinlock_irqsave)(&sched->lock);
	if (ret) {
		drm_err(&sched->mdev->drm,
			"a DMA channel does not stop; the board needs a reset\n");
		mfpga_sched_fail(sched, ret);
		return;
	}
	blame_and_rewind(dma);
	restart_channel(dma);
	engine->busy = false;
	engine->armed = false;
	engine->stopped = false;
}

static void dma_halt(struct mfpga_engine *engine)
{
	struct mfpga_channel *channel = to_dma(engine)->channel;

	channel->ops->stop(channel);
}

static int dma_start(struct mfpga_engine *engine)
{
	struct mfpga_dma *dma = to_dma(engine);

	if (dma->channel->ops->stop(dma->channel)) {
		drm_err(&engine->sched->mdev->drm, "a DMA channel is stuck; reset the card\n");
		return -EIO;
	}
	dma->solo_jobs = 0;
	restart_channel(dma);
	return 0;
}

static const struct mfpga_engine_ops dma_ops = {
	.advance = dma_advance,
	.set_irq = dma_set_irq,
	.supervise = dma_supervise,
	.halt = dma_halt,
	.start = dma_start,
};

static int add_engine(struct mfpga_device *mdev, unsigned int type, struct mfpga_channel *channel,
		      bool can_interrupt)
{
	struct mfpga_dma *dma = drmm_kzalloc(&mdev->drm, sizeof(*dma), GFP_KERNEL);

	if (!dma)
		return -ENOMEM;
	if (mdev->engine_count[type] == MFPGA_MAX_CHANNELS)
		return dev_err_probe(mdev->drm.dev, -EINVAL, "too many DMA channels\n");
	dma->channel = channel;
	dma->engine.vector = channel->vector;
	dma->engine.can_interrupt = can_interrupt;
	mfpga_sched_add_engine(mdev, &dma->engine, type, &dma_ops);
	return 0;
}

static int add_described_engine(struct mfpga_device *mdev, unsigned int type,
				const struct mfpga_channel_info *info)
{
	struct mfpga_channel *channel = mfpga_channel_probe(mdev, type, info);

	if (IS_ERR(channel))
		return PTR_ERR(channel);
	channel->vector = mfpga_irq_vector(mdev, info->irq);
	scoped_guard(spinlock_irqsave, &mdev->sched.lock)
		mfpga_irq_listen(mdev, info->irq, true);
	return add_engine(mdev, type, channel, channel->vector != MFPGA_NO_VECTOR);
}

int mfpga_dma_init(struct mfpga_device *mdev)
{
	const struct mfpga_bridge *bridge = &mdev->bridge;
	int ret = 0;

	for (unsigned int type = 0; type < MFPGA_DIRECTIONS; type++) {
		for (unsigned int i = 0; !ret && i < bridge->channel_count[type]; i++)
			ret = add_engine(mdev, type, bridge->channels[type][i], !bridge->polled);
		for (unsigned int i = 0; !ret && i < mdev->desc.channel_count[type]; i++)
			ret = add_described_engine(mdev, type, &mdev->desc.channels[type][i]);
	}
	return ret;
}
