// SPDX-License-Identifier: GPL-2.0-only
/* Queues as user space sees them: their ids, status pages and ioctls. */
#include <linux/eventfd.h>
#include <linux/mm.h>
#include <linux/nospec.h>

#include <drm/drm_file.h>

#include "device.h"
#include "ioctl.h"
#include "queue.h"

static_assert(sizeof(struct drm_mfpga_queue_status) <= SZ_4K);

struct mfpga_queue *mfpga_user_queue_lookup(struct mfpga_file *file, u32 id)
{
	struct mfpga_queue *queue;

	xa_lock(&file->queues);
	queue = xa_load(&file->queues, id);
	if (queue)
		kref_get(&queue->ref);
	xa_unlock(&file->queues);
	return queue;
}

static int open_queue(struct mfpga_file *file, struct mfpga_queue *queue,
		      struct drm_mfpga_queue_create *args)
{
	struct eventfd_ctx *eventfd;
	int ret;

	queue->timeout = ms_to_ktime(args->timeout_ms);
	if (!queue->timeout && !queue->long_running)
		queue->timeout = ms_to_ktime(DRM_MFPGA_FENCED_TIMEOUT_MS);

	queue->status = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!queue->status)
		return -ENOMEM;
	if (args->flags & DRM_MFPGA_QUEUE_EVENTFD) {
		eventfd = eventfd_ctx_fdget(args->eventfd);
		if (IS_ERR(eventfd))
			return PTR_ERR(eventfd);
		queue->eventfd = eventfd;
	}

	ret = xa_alloc(&file->queues, &args->id, queue, XA_LIMIT(1, DRM_MFPGA_MAX_QUEUES),
		       GFP_KERNEL_ACCOUNT);
	if (ret)
		return ret == -EBUSY ? -EMFILE : ret;
	/* The offsets of GEM objects start far above these. */
	args->status_offset = (u64)args->id << PAGE_SHIFT;
	return 0;
}

int mfpga_ioctl_queue_create(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_queue_create *args = data;
	struct mfpga_file *file = drm_file->driver_priv;
	bool long_running = args->flags & DRM_MFPGA_QUEUE_LONG_RUNNING;
	struct mfpga_device *mdev = file->mdev;
	struct mfpga_queue *queue;
	u32 type, index;
	int ret;

	if (args->flags & ~(DRM_MFPGA_QUEUE_LONG_RUNNING | DRM_MFPGA_QUEUE_EVENTFD) ||
	    (!long_running && args->timeout_ms > DRM_MFPGA_FENCED_TIMEOUT_MS) ||
	    args->engine_type >= MFPGA_ENGINE_TYPES)
		return -EINVAL;
	type = array_index_nospec(args->engine_type, MFPGA_ENGINE_TYPES);
	if (args->engine_index >= mdev->engine_count[type])
		return -EINVAL;
	index = array_index_nospec(args->engine_index, mdev->engine_count[type]);

	ret = mfpga_claim_acquire(file, false);
	if (ret)
		return ret;
	queue = mfpga_queue_create(mdev->engines[type][index], long_running);
	if (!queue)
		return -ENOMEM;
	ret = open_queue(file, queue, args);
	if (ret)
		mfpga_queue_put(queue);
	return ret;
}

int mfpga_ioctl_queue_destroy(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct mfpga_file *file = drm_file->driver_priv;
	struct drm_mfpga_queue_id *args = data;
	struct mfpga_queue *queue;

	if (args->pad)
		return -EINVAL;
	queue = xa_erase(&file->queues, args->id);
	if (!queue)
		return -ENOENT;
	mfpga_queue_destroy(queue);
	return 0;
}

int mfpga_ioctl_queue_cancel(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_queue_id *args = data;
	struct mfpga_queue *queue;

	if (args->pad)
		return -EINVAL;
	queue = mfpga_user_queue_lookup(drm_file->driver_priv, args->id);
	if (!queue)
		return -ENOENT;
	mfpga_queue_cancel(queue);
	mfpga_queue_put(queue);
	return 0;
}

int mfpga_ioctl_wait(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_wait *args = data;
	bool notify = args->flags & DRM_MFPGA_WAIT_NOTIFY;
	struct mfpga_queue *queue;
	int ret = 0;

	if (args->flags & ~DRM_MFPGA_WAIT_NOTIFY)
		return -EINVAL;
	queue = mfpga_user_queue_lookup(drm_file->driver_priv, args->queue);
	if (!queue)
		return -ENOENT;

	if (args->job > READ_ONCE(queue->status->submitted) || (notify && !queue->eventfd))
		ret = -EINVAL;
	else if (notify)
		mfpga_queue_notify(queue, args->job);
	else
		ret = mfpga_queue_wait(queue, args->job, args->deadline_ns, TASK_INTERRUPTIBLE);
	mfpga_queue_put(queue);
	return ret;
}

/* All are cancelled before any is waited for, so that none starts in the meantime. */
void mfpga_user_queue_close_all(struct mfpga_file *file)
{
	struct mfpga_queue *queue;
	unsigned long id;

	xa_for_each(&file->queues, id, queue)
		mfpga_queue_cancel(queue);
	xa_for_each(&file->queues, id, queue)
		mfpga_queue_destroy(queue);
	xa_destroy(&file->queues);
}

/* Unplugging zaps every mapping, and this one must go on showing how the jobs ended. */
static vm_fault_t status_fault(struct vm_fault *vmf)
{
	struct page *page = vmf->vma->vm_private_data;

	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(page));
}

static void status_open(struct vm_area_struct *vma)
{
	get_page(vma->vm_private_data);
}

static void status_close(struct vm_area_struct *vma)
{
	put_page(vma->vm_private_data);
}

static const struct vm_operations_struct status_vm_ops = {
	.fault = status_fault,
	.open = status_open,
	.close = status_close,
};

int mfpga_user_queue_mmap(struct mfpga_file *file, struct vm_area_struct *vma)
{
	struct mfpga_queue *queue;

	if (vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	queue = mfpga_user_queue_lookup(file, vma->vm_pgoff);
	if (!queue)
		return -EINVAL;

	vm_flags_mod(vma, VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	vma->vm_private_data = virt_to_page(queue->status);
	vma->vm_ops = &status_vm_ops;
	status_open(vma);
	mfpga_queue_put(queue);
	return 0;
}
