// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Transfers
 *
 * A transfer copies between a board buffer and memory that was never registered.
 * A small one goes through a bounce buffer. A large one is pinned in chunks, the
 * next while the board moves the last. The pins end with the ioctl, and wait for
 * nothing but fences, so they need neither FOLL_LONGTERM nor the memlock limit.
 */
#include <linux/highmem.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include <drm/drm_file.h>

#include "bo.h"
#include "export.h"
#include "hostmem.h"
#include "ioctl.h"
#include "job.h"
#include "place.h"
#include "queue.h"

#define BOUNCE_SIZE SZ_16K

/* Chunks start small, so that the board starts early, and double up to the limit. */
#define FIRST_CHUNK SZ_1M
#define MAX_CHUNK SZ_8M
#define MAX_CHUNKS 3

struct chunk {
	struct mfpga_job *job;
	struct mfpga_hostmem *host;
	u64 size;
};

/**
 * struct transfer - One call
 * @file: The caller.
 * @args: The ioctl's argument.
 * @bo: The board buffer.
 * @queue: The queue that the chunks go to.
 * @from_board: The direction.
 */
struct transfer {
	struct mfpga_file *file;
	struct drm_mfpga_transfer *args;
	struct mfpga_bo *bo;
	struct mfpga_queue *queue;
	bool from_board;
};

/* Prefers an idle channel, so that threads spread over all of them. */
static struct mfpga_queue *choose_queue(struct mfpga_file *file, unsigned int type)
{
	struct mfpga_device *mdev = file->mdev;
	struct mfpga_queue *queue, *raced;
	unsigned int i = 0;

	/* A stale answer only makes a worse choice. */
	while (i < mdev->engine_count[type] && data_race(mdev->engines[type][i]->busy))
		i++;
	if (i == mdev->engine_count[type])
		i = task_pid_nr(current) % i;

	queue = READ_ONCE(file->transfer_queues[type][i]);
	if (queue)
		return queue;
	queue = mfpga_queue_create(mdev->engines[type][i], true);
	raced = queue ? cmpxchg(&file->transfer_queues[type][i], NULL, queue) : NULL;
	if (raced)
		mfpga_queue_put(queue);
	return raced ?: queue;
}

static int start_chunk(struct transfer *transfer, struct chunk *chunk, u64 at, bool may_block)
{
	struct mfpga_job *job = mfpga_job_create(transfer->queue, 1);
	struct mfpga_use *use;
	int ret;

	if (!job)
		return -ENOMEM;
	job->spans[job->op_count++] = (struct mfpga_span){
		.far = chunk->host,
		.card = transfer->args->offset + at,
		.size = chunk->size,
		.board_bo = transfer->bo,
	};

	use = mfpga_job_add_use(job, transfer->bo);
	ret = PTR_ERR_OR_ZERO(use);
	if (!ret) {
		drm_gem_object_get(&transfer->bo->ttm.base);
		use->banks = transfer->bo->banks;
		use->reads = transfer->from_board;
		use->writes = !transfer->from_board;
		ret = mfpga_place_and_push(job, may_block);
	}
	if (ret)
		mfpga_job_release(job);
	else
		chunk->job = job;
	return ret;
}

/*
 * An ordinary signal does not cut this short. The chunk is over soon, whereas
 * giving it up each time would let a fast timer keep a transfer from ever ending.
 */
static int finish_chunk(struct transfer *transfer, struct chunk *chunk)
{
	struct mfpga_sched *sched = &transfer->file->mdev->sched;
	struct mfpga_job *job = chunk->job;
	int ret;

	if (mfpga_queue_wait(job->queue, job->seqno, KTIME_MAX, TASK_KILLABLE)) {
		scoped_guard(spinlock_irqsave, &sched->lock)
			mfpga_job_fail(job, -ECANCELED);
		mfpga_queue_wait(job->queue, job->seqno, KTIME_MAX, TASK_UNINTERRUPTIBLE);
	}
	ret = job->error;
	mfpga_job_release(job);
	return ret;
}

static int bounce_chunk(struct transfer *transfer, struct mfpga_hostmem *bounce)
{
	struct drm_mfpga_transfer *args = transfer->args;
	void __user *user = u64_to_user_ptr(args->pointer + args->done);
	struct chunk chunk = { .host = bounce, .size = min(args->size - args->done, bounce->size) };
	int ret;

	if (!transfer->from_board && copy_from_user(bounce->cpu, user, chunk.size))
		return -EFAULT;
	ret = start_chunk(transfer, &chunk, args->done, true) ?: finish_chunk(transfer, &chunk);
	if (ret)
		return ret;
	if (transfer->from_board && copy_to_user(user, bounce->cpu, chunk.size))
		return -EFAULT;
	args->done += chunk.size;
	return 0;
}

static int transfer_bounced(struct transfer *transfer, u64 end)
{
	struct mfpga_file *file = transfer->file;
	struct mfpga_hostmem *bounce = xchg(&file->bounce, NULL);
	int ret;

	if (!bounce)
		bounce = mfpga_hostmem_alloc(file->mdev, BOUNCE_SIZE, DMA_BIDIRECTIONAL);
	if (IS_ERR(bounce))
		return PTR_ERR(bounce);

	do {
		ret = bounce_chunk(transfer, bounce);
	} while (!ret && transfer->args->done < end && !signal_pending(current));

	mfpga_hostmem_put(xchg(&file->bounce, bounce));
	return ret;
}

static int pin_and_start(struct transfer *transfer, struct chunk *chunk, u64 at, u64 limit)
{
	u64 pointer = transfer->args->pointer + at;
	int ret;

	/* Chunks end on page boundaries, and a short tail is not worth one of its own. */
	chunk->size = transfer->args->size - at;
	if (chunk->size > limit + limit / 4)
		chunk->size = limit - offset_in_page(pointer);
	chunk->host = mfpga_hostmem_pin(transfer->file->mdev, pointer, chunk->size,
					transfer->from_board ? DMA_FROM_DEVICE : DMA_TO_DEVICE, 0);
	if (IS_ERR(chunk->host))
		return PTR_ERR(chunk->host);

	/* Room in DDR may be hours away, which is too long to keep pages pinned. */
	ret = start_chunk(transfer, chunk, at, false);
	if (ret)
		mfpga_hostmem_put(chunk->host);
	else
		mfpga_sched_flush(&transfer->file->mdev->sched);
	return ret;
}

/* Stops early, without an error, at a signal or at a chunk that cannot be started. */
static int transfer_pinned(struct transfer *transfer)
{
	struct drm_mfpga_transfer *args = transfer->args;
	unsigned int started = 0, finished = 0;
	u64 at = args->done, limit = FIRST_CHUNK;
	struct chunk chunks[MAX_CHUNKS];
	bool starting = true;
	int ret = 0;

	while (starting || finished < started) {
		struct chunk *chunk;
		int result;

		if (starting && started - finished < MAX_CHUNKS) {
			chunk = &chunks[started % MAX_CHUNKS];
			starting = !pin_and_start(transfer, chunk, at, limit);
			started += starting;
			at += chunk->size;
			limit = min(2 * limit, MAX_CHUNK);
		} else {
			chunk = &chunks[finished++ % MAX_CHUNKS];
			result = finish_chunk(transfer, chunk);
			mfpga_hostmem_put(chunk->host);
			ret = ret ?: result;
			args->done += ret ? 0 : chunk->size;
		}
		starting = starting && !ret && at < args->size && !signal_pending(current);
	}
	return ret;
}

static int copy_pages(struct transfer *transfer, struct page **pages)
{
	struct drm_mfpga_transfer *args = transfer->args;

	while (args->done < args->size && !signal_pending(current)) {
		void __user *user = u64_to_user_ptr(args->pointer + args->done);
		u64 offset = args->offset + args->done;
		size_t size =
			min_t(u64, args->size - args->done, PAGE_SIZE - offset_in_page(offset));
		void *page = kmap_local_page(pages[PFN_DOWN(offset)]);
		void *at = page + offset_in_page(offset);
		size_t left = transfer->from_board ? copy_to_user(user, at, size) :
						     copy_from_user(at, user, size);

		kunmap_local(page);
		if (left)
			return -EFAULT;
		args->done += size;
		cond_resched();
	}
	return 0;
}

/* For a buffer that an importer has pinned in host memory. If none has by now, does nothing. */
static int transfer_by_cpu(struct transfer *transfer)
{
	struct mfpga_bo *bo = transfer->bo;
	struct dma_resv *resv = bo->ttm.base.resv;
	bool pinned;
	long ret;

	ret = dma_resv_lock_interruptible(resv, NULL);
	if (ret)
		return ret;
	pinned = bo->ttm.pin_count && !mfpga_bo_is_in_ddr(bo);
	if (pinned)
		ttm_bo_pin(&bo->ttm);
	dma_resv_unlock(resv);
	if (!pinned)
		return 0;

	ret = dma_resv_wait_timeout(resv, dma_resv_usage_rw(!transfer->from_board), true,
				    MAX_SCHEDULE_TIMEOUT);
	if (ret >= 0 && transfer->from_board && READ_ONCE(bo->lost))
		ret = -ENODATA;
	if (ret >= 0)
		ret = copy_pages(transfer, bo->ttm.ttm->pages);

	dma_resv_lock(resv, NULL);
	mfpga_export_unpin(bo);
	dma_resv_unlock(resv);
	return ret;
}

static int transfer_some(struct transfer *transfer)
{
	struct drm_mfpga_transfer *args = transfer->args;
	int ret;

	if (args->size - args->done > BOUNCE_SIZE) {
		ret = transfer_pinned(transfer);
		if (ret || args->done == args->size || signal_pending(current))
			return ret;
	}
	/* This also waits for room, passes what cannot be pinned, and finds the true error. */
	ret = transfer_bounced(transfer, min(args->size, args->done + FIRST_CHUNK));
	return ret == -EXDEV ? transfer_by_cpu(transfer) : ret;
}

static int transfer_all(struct transfer *transfer)
{
	struct drm_mfpga_transfer *args = transfer->args;
	bool restores = !transfer->from_board && args->size == transfer->bo->size;
	u64 clock = restores ? mfpga_clock_tick() : 0;
	int ret;

	do {
		ret = transfer_some(transfer);
	} while (!ret && args->done < args->size && !signal_pending(current));
	if (ret || args->done < args->size)
		return ret ?: -ERESTARTSYS;

	if (restores)
		mfpga_bo_restore(transfer->bo, clock);
	return 0;
}

int mfpga_ioctl_transfer(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_transfer *args = data;
	struct transfer transfer = {
		.file = drm_file->driver_priv,
		.args = args,
		.from_board = args->flags & DRM_MFPGA_TRANSFER_FROM_BOARD,
	};
	int ret;

	if (args->flags & ~DRM_MFPGA_TRANSFER_FROM_BOARD || args->done > args->size)
		return -EINVAL;
	transfer.bo = mfpga_bo_lookup(transfer.file, args->handle);
	if (!transfer.bo)
		return -ENOENT;
	transfer.queue = choose_queue(transfer.file, transfer.from_board ?
							     DRM_MFPGA_ENGINE_FROM_BOARD :
							     DRM_MFPGA_ENGINE_TO_BOARD);

	if (!mfpga_bo_is_board(transfer.bo))
		ret = -EINVAL;
	else if (!mfpga_bo_contains(transfer.bo, args->offset, args->size))
		ret = -ERANGE;
	else if (!access_ok(u64_to_user_ptr(args->pointer), args->size))
		ret = -EFAULT;
	else if (!transfer.queue)
		ret = -ENOMEM;
	else
		ret = args->done < args->size ? transfer_all(&transfer) : 0;
	mfpga_bo_put(transfer.bo);
	return ret;
}

void mfpga_transfer_close(struct mfpga_file *file)
{
	for (int type = 0; type < ARRAY_SIZE(file->transfer_queues); type++)
		for (int i = 0; i < MFPGA_MAX_CHANNELS; i++)
			if (file->transfer_queues[type][i])
				mfpga_queue_destroy(file->transfer_queues[type][i]);
	mfpga_hostmem_put(file->bounce);
}
