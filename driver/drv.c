// SPDX-License-Identifier: GPL-2.0-only
/* The DRM driver: its files, and the ioctls that need no file of their own. */
#include <linux/nospec.h>
#include <linux/pid.h>
#include <linux/uaccess.h>

#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_prime.h>

#include "bo.h"
#include "export.h"
#include "image.h"
#include "import.h"
#include "ioctl.h"
#include "region.h"

static void fill_info(struct mfpga_device *mdev, struct drm_mfpga_info *info)
{
	int error = READ_ONCE(mdev->sched.error);

	for (int type = 0; type < MFPGA_ENGINE_TYPES; type++)
		info->engines[type] = mdev->engine_count[type];
	info->memory_size = mdev->memory.size;
	info->memory_used = mfpga_memory_used(mdev);
	info->aperture_size = mdev->memory.aperture.size;
	info->pinned = atomic64_read(&mdev->memory.pinned);
	info->pin_limit = mfpga_export_pin_limit(mdev);
	info->resets = READ_ONCE(mdev->resets);
	if (READ_ONCE(mdev->sched.hung_kernels))
		info->flags |= DRM_MFPGA_INFO_HUNG;
	if (READ_ONCE(mdev->allow_raw_images))
		info->flags |= DRM_MFPGA_INFO_RAW_IMAGES;
	if (mdev->loader && READ_ONCE(mdev->loader->unchecked))
		info->flags |= DRM_MFPGA_INFO_LOADS_UNCHECKED;
	if (error && error != -ECONNRESET)
		info->flags |= DRM_MFPGA_INFO_FAILED;
	if (mdev->bridge.polled)
		info->flags |= DRM_MFPGA_INFO_DMA_POLLED;
	if (mdev->bridge.restarts)
		info->flags |= DRM_MFPGA_INFO_DMA_RESTARTS;
	mfpga_claim_describe(mdev, info);
}

static int answer_query(struct drm_mfpga_dev_query *args, const void *answer, size_t size)
{
	void __user *to = u64_to_user_ptr(args->pointer);

	if (!to) {
		args->size = size;
		return 0;
	}
	size = min_t(size_t, size, args->size);
	if (copy_to_user(to, answer, size) || clear_user(to + size, args->size - size))
		return -EFAULT;
	return 0;
}

static int query_region(struct mfpga_device *mdev, struct drm_mfpga_dev_query *args)
{
	const unsigned int count = mdev->desc.region_count;
	struct drm_mfpga_region_info info = {};

	if (args->index >= count)
		return -EINVAL;
	mfpga_region_describe(mdev->regions[array_index_nospec(args->index, count)], &info);
	return answer_query(args, &info, sizeof(info));
}

static int query_image(struct mfpga_file *file, struct drm_mfpga_dev_query *args)
{
	struct mfpga_image *image = mfpga_image_lookup(file, args->index);
	int ret = image ? answer_query(args, image->records.bytes, image->records.size) : -ENOENT;

	mfpga_image_put(image);
	return ret;
}

static int mfpga_ioctl_dev_query(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct mfpga_device *mdev = to_mfpga_device(drm);
	struct drm_mfpga_dev_query *args = data;
	struct drm_mfpga_info info = {};

	if (args->pad || (args->index && args->type <= DRM_MFPGA_QUERY_DESCRIPTION))
		return -EINVAL;
	/* Whoever has seen a job fail because of the removal finds the board gone. */
	if (READ_ONCE(mdev->sched.leaving))
		return -ENODEV;

	switch (args->type) {
	case DRM_MFPGA_QUERY_INFO:
		fill_info(mdev, &info);
		return answer_query(args, &info, sizeof(info));
	case DRM_MFPGA_QUERY_DESCRIPTION:
		return answer_query(args, mdev->desc.records.bytes, mdev->desc.records.size);
	case DRM_MFPGA_QUERY_REGION:
		return query_region(mdev, args);
	case DRM_MFPGA_QUERY_IMAGE:
		return query_image(drm_file->driver_priv, args);
	default:
		return -EINVAL;
	}
}

static int mfpga_ioctl_claim(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_claim *args = data;

	if (args->flags & ~DRM_MFPGA_CLAIM_EXCLUSIVE || args->pad)
		return -EINVAL;
	return mfpga_claim_acquire(drm_file->driver_priv, args->flags & DRM_MFPGA_CLAIM_EXCLUSIVE);
}

static int mfpga_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct mfpga_file *file = drm_file->driver_priv;
	struct drm_mfpga_bo_create *args = data;
	bool host = args->flags & DRM_MFPGA_BO_HOST;
	u32 flags = host ? DRM_MFPGA_BO_HOST : DRM_MFPGA_BO_APERTURE;
	u32 banks = host ? 0 : file->mdev->desc.managed_banks;
	int ret;

	if (args->flags & ~flags || args->pad || !args->size || args->banks & ~banks)
		return -EINVAL;
	ret = mfpga_claim_acquire(file, false);
	if (ret)
		return ret;
	return mfpga_bo_create(file, args);
}

static int mfpga_ioctl_bo_register(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct mfpga_file *file = drm_file->driver_priv;
	struct drm_mfpga_bo_register *args = data;
	bool read_only = args->flags & DRM_MFPGA_REGISTER_READ_ONLY;
	int ret;

	if (args->flags & ~DRM_MFPGA_REGISTER_READ_ONLY || !args->size)
		return -EINVAL;
	ret = mfpga_claim_acquire(file, false);
	if (ret)
		return ret;
	return mfpga_bo_register(file, args->pointer, args->size, read_only, &args->handle);
}

static int mfpga_ioctl_bo_mmap_offset(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_bo_mmap_offset *args = data;
	struct mfpga_bo *bo;
	int ret = 0;

	if (args->pad)
		return -EINVAL;
	bo = mfpga_bo_lookup(drm_file->driver_priv, args->handle);
	if (!bo)
		return -ENOENT;
	if (!mfpga_bo_is_ttm(bo))
		ret = -EINVAL;
	else
		args->offset = drm_vma_node_offset_addr(&bo->ttm.base.vma_node);
	mfpga_bo_put(bo);
	return ret;
}

static int mfpga_ioctl_bo_info(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_bo_info *args = data;
	struct mfpga_bo *bo;
	int ret;

	if (args->pad)
		return -EINVAL;
	bo = mfpga_bo_lookup(drm_file->driver_priv, args->handle);
	if (!bo)
		return -ENOENT;
	ret = mfpga_bo_describe(bo, args);
	mfpga_bo_put(bo);
	return ret;
}

/* A dma-buf gives access to one buffer, and a handle on its board to all of DDR. */
static int mfpga_prime_fd_to_handle(struct drm_device *drm, struct drm_file *drm_file, int fd,
				    u32 *handle)
{
	int ret = mfpga_claim_acquire(drm_file->driver_priv, false);

	if (ret)
		return ret;
	return drm_gem_prime_fd_to_handle(drm, drm_file, fd, handle);
}

static const struct drm_ioctl_desc mfpga_ioctls[] = {
	DRM_IOCTL_DEF_DRV(MFPGA_DEV_QUERY, mfpga_ioctl_dev_query, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_CLAIM, mfpga_ioctl_claim, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_BO_CREATE, mfpga_ioctl_bo_create, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_BO_REGISTER, mfpga_ioctl_bo_register, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_BO_MMAP_OFFSET, mfpga_ioctl_bo_mmap_offset, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_QUEUE_CREATE, mfpga_ioctl_queue_create, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_QUEUE_DESTROY, mfpga_ioctl_queue_destroy, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_QUEUE_CANCEL, mfpga_ioctl_queue_cancel, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_SUBMIT, mfpga_ioctl_submit, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_WAIT, mfpga_ioctl_wait, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_TRANSFER, mfpga_ioctl_transfer, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_BO_INFO, mfpga_ioctl_bo_info, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_REACH, mfpga_ioctl_reach, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_IMAGE_CREATE, mfpga_ioctl_image_create, 0),
	DRM_IOCTL_DEF_DRV(MFPGA_IMAGE_DESTROY, mfpga_ioctl_image_destroy, 0),
};

static int mfpga_open(struct drm_device *drm, struct drm_file *drm_file)
{
	struct mfpga_file *file = kzalloc_obj(*file, GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	file->mdev = to_mfpga_device(drm);
	file->drm = drm_file;
	file->process = get_pid(task_tgid(current));
	xa_init_flags(&file->queues, XA_FLAGS_ALLOC1);
	xa_init_flags(&file->images, XA_FLAGS_ALLOC1);
	drm_file->driver_priv = file;
	return 0;
}

static void mfpga_postclose(struct drm_device *drm, struct drm_file *drm_file)
{
	struct mfpga_file *file = drm_file->driver_priv;
	struct mfpga_sched *sched = &file->mdev->sched;

	mfpga_user_queue_close_all(file);
	mfpga_transfer_close(file);
	mfpga_image_close_all(file);

	/* The jobs' buffers hold the claim, and the next user may come at once. */
	if (file->claimed) {
		mfpga_sched_flush(sched);
		flush_work(&sched->release_work);
	}
	mfpga_claim_release(file);
	put_pid(file->process);
	kfree(file);
}

static int mfpga_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct drm_file *drm_file = filp->private_data;

	if (vma->vm_pgoff < DRM_FILE_PAGE_OFFSET_START)
		return mfpga_user_queue_mmap(drm_file->driver_priv, vma);
	return drm_gem_mmap(filp, vma);
}

static const struct file_operations mfpga_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = drm_release,
	.unlocked_ioctl = drm_ioctl,
	.compat_ioctl = drm_compat_ioctl,
	.mmap = mfpga_mmap,
	.llseek = noop_llseek,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

/*
 * UAPI versions:
 *
 * - 1.0: queries, claims, buffers, dma-bufs, images, queues, jobs and transfers.
 */
const struct drm_driver mfpga_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM | DRIVER_SYNCOBJ |
			   DRIVER_SYNCOBJ_TIMELINE,
	.open = mfpga_open,
	.postclose = mfpga_postclose,
	.prime_fd_to_handle = mfpga_prime_fd_to_handle,
	.gem_prime_import = mfpga_import,
	.ioctls = mfpga_ioctls,
	.num_ioctls = ARRAY_SIZE(mfpga_ioctls),
	.fops = &mfpga_fops,
	.name = KBUILD_MODNAME,
	.desc = "FPGA boards built from stock vendor blocks",
	.major = 1,
	.minor = 0,
};
