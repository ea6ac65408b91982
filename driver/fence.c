// SPDX-License-Identifier: GPL-2.0-only
/* The fences of jobs. They may outlive their job, file and board. */
#include <linux/dma-fence.h>
#include <linux/module.h>

#include <drm/drm_drv.h>

#include "device.h"
#include "fence.h"
#include "job.h"
#include "queue.h"

/**
 * struct mfpga_fence - A job's fence
 * @base: Base class. It comes first, since the core frees it.
 * @lock: The fence's lock, which nests inside the scheduler's.
 * @sched: Valid until the fence signals.
 * @engine_type: Names the timeline.
 * @watched: It is counted in &mfpga_sched.watchers. Covered by @lock.
 * @followed: A job waits for it, which makes it no more urgent than that job is.
 * @holds_module: Something outside the driver can get hold of it.
 */
struct mfpga_fence {
	struct dma_fence base;
	spinlock_t lock; /* see above */
	struct mfpga_sched *sched;
	u8 engine_type;
	bool watched;
	bool followed;
	bool holds_module;
};

static struct mfpga_fence *to_mfpga_fence(struct dma_fence *fence)
{
	return container_of(fence, struct mfpga_fence, base);
}

static const char *fence_driver_name(struct dma_fence *base)
{
	return KBUILD_MODNAME;
}

static const char *fence_timeline_name(struct dma_fence *base)
{
	static const char *const names[MFPGA_ENGINE_TYPES] = { "to-board", "from-board", "on-board",
							       "compute", "region" };

	return names[to_mfpga_fence(base)->engine_type];
}

static bool fence_enable_signaling(struct dma_fence *base)
{
	struct mfpga_fence *fence = to_mfpga_fence(base);

	if (READ_ONCE(fence->followed))
		return true;
	fence->watched = true;
	atomic_inc(&fence->sched->watchers);
	irq_work_queue(&fence->sched->nudge);
	return true;
}

static void fence_release(struct dma_fence *base)
{
	bool holds_module = to_mfpga_fence(base)->holds_module;

	dma_fence_free(base);
	if (holds_module)
		module_put(THIS_MODULE);
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_driver_name,
	.get_timeline_name = fence_timeline_name,
	.enable_signaling = fence_enable_signaling,
	.release = fence_release,
};

/* Newer kernels mark the pointer for RCU, but never clear it where there is a release. */
static bool is_ours(const struct dma_fence *fence)
{
	return (__force const void *)fence->ops == &fence_ops;
}

/* Until it is armed, the fence is freed with kfree(). */
struct mfpga_fence *mfpga_fence_alloc(void)
{
	struct mfpga_fence *fence = kzalloc_obj(*fence, GFP_KERNEL_ACCOUNT);

	return fence;
}

struct dma_fence *mfpga_fence_arm(struct mfpga_fence *fence, const struct mfpga_job *job)
{
	const struct mfpga_queue *queue = job->queue;

	spin_lock_init(&fence->lock);
	fence->sched = queue->engine->sched;
	fence->engine_type = queue->engine->type;
	fence->holds_module = queue->status || job->is_move;
	if (fence->holds_module)
		__module_get(THIS_MODULE);
	dma_fence_init(&fence->base, &fence_ops, &fence->lock, queue->fence_context, job->seqno);
	return &fence->base;
}

/* To be called before a job adds its callback to a fence, which may be any driver's. */
void mfpga_fence_follow(struct dma_fence *base)
{
	if (is_ours(base))
		WRITE_ONCE(to_mfpga_fence(base)->followed, true);
}

/* Returns a reference to the board, other than @sched's, that has yet to signal a fence. */
struct mfpga_device *mfpga_fence_get_peer(struct dma_fence *base, const struct mfpga_sched *sched)
{
	struct mfpga_fence *fence = to_mfpga_fence(base);

	if (!is_ours(base) || fence->sched == sched)
		return NULL;
	guard(spinlock_irqsave)(&fence->lock);
	if (test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &base->flags))
		return NULL;
	drm_dev_get(&fence->sched->mdev->drm);
	return fence->sched->mdev;
}

void mfpga_fence_signal(struct dma_fence *base, int error)
{
	struct mfpga_fence *fence = to_mfpga_fence(base);

	guard(spinlock_irqsave)(&fence->lock);
	if (error)
		dma_fence_set_error(base, error);
	if (fence->watched)
		atomic_dec(&fence->sched->watchers);
	dma_fence_signal_locked(base);
}
