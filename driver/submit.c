// SPDX-License-Identifier: GPL-2.0-only
/* The submit ioctl, and the waits and signals of its jobs. */
#include <linux/dma-fence-chain.h>
#include <linux/sched/signal.h>

#include <drm/drm_file.h>
#include <drm/drm_syncobj.h>

#include "device.h"
#include "ioctl.h"
#include "job.h"
#include "ops.h"
#include "place.h"
#include "queue.h"

/* A signal is prepared before the job is queued, since nothing may fail afterwards. */
struct mfpga_signal {
	struct list_head node;
	struct drm_syncobj *syncobj;
	struct dma_fence_chain *chain;
	u64 point;
};

static int add_job_wait(struct mfpga_file *file, struct mfpga_job *job,
			const struct drm_mfpga_sync *sync)
{
	struct mfpga_queue *queue = mfpga_user_queue_lookup(file, sync->handle);
	int ret;

	if (!queue)
		return -ENOENT;
	if (queue->long_running && !job->queue->long_running)
		ret = -EINVAL;
	else
		ret = mfpga_job_reserve_deps(job, 1) ?: mfpga_queue_depend(job, queue, sync->point);
	mfpga_queue_put(queue);
	return ret;
}

static int add_syncobj_wait(struct mfpga_file *file, struct mfpga_job *job,
			    const struct drm_mfpga_sync *sync)
{
	struct dma_fence *fence;
	int ret;

	ret = drm_syncobj_find_fence(file->drm, sync->handle, sync->point, 0, &fence);
	if (ret)
		return ret;
	ret = mfpga_job_add_fence(job, fence, true);
	dma_fence_put(fence);
	return ret;
}

static int add_signal(struct mfpga_file *file, struct list_head *signals,
		      const struct drm_mfpga_sync *sync)
{
	struct mfpga_signal *signal = kzalloc_obj(*signal, GFP_KERNEL_ACCOUNT);

	if (!signal)
		return -ENOMEM;
	list_add_tail(&signal->node, signals);
	signal->point = sync->point;
	signal->syncobj = drm_syncobj_find(file->drm, sync->handle);
	if (!signal->syncobj)
		return -ENOENT;
	if (sync->point)
		signal->chain = dma_fence_chain_alloc();
	return sync->point && !signal->chain ? -ENOMEM : 0;
}

/* Publishes @fence, unless it is NULL, and frees the list. */
static void finish_signals(struct list_head *signals, struct dma_fence *fence)
{
	struct mfpga_signal *signal, *next;

	list_for_each_entry_safe(signal, next, signals, node) {
		if (!fence)
			dma_fence_chain_free(signal->chain);
		else if (signal->chain)
			drm_syncobj_add_point(signal->syncobj, signal->chain, fence, signal->point);
		else
			drm_syncobj_replace_fence(signal->syncobj, fence);
		if (signal->syncobj)
			drm_syncobj_put(signal->syncobj);
		kfree(signal);
	}
}

static int parse_syncs(struct mfpga_file *file, struct mfpga_job *job,
		       const struct drm_mfpga_array *array, struct list_head *signals)
{
	struct drm_mfpga_sync sync;
	int ret = 0;

	if (array->count > DRM_MFPGA_MAX_SYNCS)
		return -E2BIG;

	for (u32 i = 0; !ret && i < array->count; i++) {
		ret = mfpga_array_read(array, i, &sync, sizeof(sync));
		if (ret)
			break;
		if (sync.type == DRM_MFPGA_SYNC_WAIT_JOB)
			ret = add_job_wait(file, job, &sync);
		else if (sync.type == DRM_MFPGA_SYNC_WAIT_SYNCOBJ)
			ret = add_syncobj_wait(file, job, &sync);
		else if (sync.type == DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ && !job->queue->long_running)
			ret = add_signal(file, signals, &sync);
		else
			ret = -EINVAL;
	}
	return ret;
}

static int submit_job(struct mfpga_file *file, const struct drm_mfpga_job *args, bool may_block)
{
	struct mfpga_queue *queue = mfpga_user_queue_lookup(file, args->queue);
	struct mfpga_job *job;
	LIST_HEAD(signals);
	int ret;

	if (!queue)
		return -ENOENT;
	job = mfpga_ops_parse(file, queue, args);
	mfpga_queue_put(queue);
	if (IS_ERR(job))
		return PTR_ERR(job);

	ret = parse_syncs(file, job, &args->syncs, &signals);
	if (!ret)
		ret = mfpga_place_and_push(job, may_block);
	finish_signals(&signals, job->fence);
	mfpga_job_release(job);
	return ret;
}

int mfpga_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct mfpga_file *file = drm_file->driver_priv;
	struct drm_mfpga_submit *args = data;
	struct drm_mfpga_job job;
	int ret = 0;

	if (args->flags & ~DRM_MFPGA_SUBMIT_NONBLOCK || args->done > args->jobs.count)
		return -EINVAL;

	while (!ret && args->done < args->jobs.count) {
		ret = mfpga_array_read(&args->jobs, args->done, &job, sizeof(job));
		if (!ret)
			ret = submit_job(file, &job, !(args->flags & DRM_MFPGA_SUBMIT_NONBLOCK));
		if (!ret)
			args->done++;
		if (fatal_signal_pending(current))
			ret = -EINTR;
		cond_resched();
	}

	/* One pass for the whole batch makes one doorbell for each engine. */
	mfpga_sched_flush(&file->mdev->sched);
	return ret;
}
