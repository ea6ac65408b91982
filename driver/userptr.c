// SPDX-License-Identifier: GPL-2.0-only
/* User memory that is registered as a host buffer, and so pinned for long. */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "bo.h"
#include "export.h"
#include "hostmem.h"

static int charge(unsigned long pages)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;

	if (atomic64_add_return(pages, &current->mm->pinned_vm) <= limit || capable(CAP_IPC_LOCK))
		return 0;
	atomic64_sub(pages, &current->mm->pinned_vm);
	return -ENOMEM;
}

static void userptr_free(struct drm_gem_object *object)
{
	struct mfpga_bo *bo = to_mfpga_bo(object);

	mfpga_hostmem_put(bo->far);
	atomic64_sub(object->size >> PAGE_SHIFT, &bo->charged_mm->pinned_vm);
	mmdrop(bo->charged_mm);
	drm_gem_object_release(object);
	kfree(bo);
}

static const struct drm_gem_object_funcs userptr_funcs = {
	.free = userptr_free,
	.export = mfpga_export,
};

int mfpga_bo_register(struct mfpga_file *file, u64 pointer, u64 size, bool read_only, u32 *handle)
{
	struct mfpga_hostmem *host;
	unsigned long pages;
	struct mfpga_bo *bo;
	int ret;

	if (size > (u64)totalram_pages() << PAGE_SHIFT)
		return -ENOMEM;
	if (!access_ok(u64_to_user_ptr(pointer), size))
		return -EFAULT;

	bo = kzalloc_obj(*bo, GFP_KERNEL_ACCOUNT);
	if (!bo)
		return -ENOMEM;
	pages = PFN_UP(offset_in_page(pointer) + size);
	ret = charge(pages);
	if (ret) {
		kfree(bo);
		return ret;
	}

	bo->charged_mm = current->mm;
	mmgrab(bo->charged_mm);
	mfpga_bo_init(bo, file->mdev, MFPGA_BO_REGISTERED, &userptr_funcs, size);
	/* What is pinned, and so what is refunded. */
	bo->ttm.base.size = pages << PAGE_SHIFT;

	host = mfpga_hostmem_pin(file->mdev, pointer, size,
				 read_only ? DMA_TO_DEVICE : DMA_BIDIRECTIONAL, FOLL_LONGTERM);
	ret = PTR_ERR_OR_ZERO(host);
	if (!ret) {
		bo->far = host;
		ret = drm_gem_handle_create(file->drm, &bo->ttm.base, handle);
	}
	mfpga_bo_put(bo);
	return ret;
}
