// SPDX-License-Identifier: GPL-2.0-only
/* The GEM objects that the driver allocates, and their CPU mappings. */
#include <linux/file.h>
#include <linux/mm.h>

#include <drm/drm_drv.h>
#include <drm/ttm/ttm_tt.h>

#include "bo.h"
#include "device.h"

struct mfpga_bo *mfpga_bo_lookup(struct mfpga_file *file, u32 handle)
{
	struct drm_gem_object *object = drm_gem_object_lookup(file->drm, handle);

	return object ? to_mfpga_bo(object) : NULL;
}

static void bo_destroy(struct ttm_buffer_object *ttm_bo)
{
	drm_gem_object_release(&ttm_bo->base);
	kfree(to_mfpga_bo(&ttm_bo->base));
}

/* Returns NULL for the stand-ins that TTM makes during a move. */
struct mfpga_bo *mfpga_bo_from_ttm(struct ttm_buffer_object *ttm_bo)
{
	return ttm_bo->destroy == bo_destroy ? to_mfpga_bo(&ttm_bo->base) : NULL;
}

static void bo_free(struct drm_gem_object *object)
{
	struct mfpga_device *mdev = to_mfpga_device(object->dev);

	ttm_bo_fini(&to_mfpga_bo(object)->ttm);
	mfpga_claim_put(mdev);
}

/* The job may take hours, so this drops the reservation and, if it may, the mmap lock. */
static vm_fault_t wait_for_holders(struct mfpga_bo *bo, struct vm_fault *vmf)
{
	struct mfpga_sched *sched = &to_mfpga_device(bo->ttm.base.dev)->sched;
	struct file *filp;

	dma_resv_unlock(bo->ttm.base.resv);
	mfpga_sched_expedite(sched);
	if (!fault_flag_allow_retry_first(vmf->flags)) {
		schedule_timeout_killable(1);
		return VM_FAULT_NOPAGE;
	}
	if (vmf->flags & FAULT_FLAG_RETRY_NOWAIT)
		return VM_FAULT_RETRY;

	filp = get_file(vmf->vma->vm_file);
	drm_gem_object_get(&bo->ttm.base);
	release_fault_lock(vmf);
	wait_event_interruptible(sched->ended, !atomic_read(&bo->holds) || READ_ONCE(bo->lost));
	mfpga_bo_put(bo);
	fput(filp);
	return VM_FAULT_RETRY;
}

static vm_fault_t fault_in_host(struct mfpga_bo *bo, struct vm_fault *vmf)
{
	vm_fault_t result;
	int ret = 0;

	if (mfpga_bo_is_in_ddr(bo))
		ret = mfpga_memory_place_in_host(bo);
	if (ret)
		return ret == -ERESTARTSYS || ret == -EINTR ? VM_FAULT_NOPAGE : VM_FAULT_SIGBUS;

	/* This waits for the move, and only then is it known whether that failed. */
	result = ttm_bo_vm_fault_reserved(vmf, vmf->vma->vm_page_prot, TTM_BO_VM_NUM_PREFAULT);
	if (result != VM_FAULT_NOPAGE || !READ_ONCE(bo->lost))
		return result;
	ttm_bo_unmap_virtual(&bo->ttm);
	return VM_FAULT_SIGBUS;
}

static vm_fault_t bo_fault(struct vm_fault *vmf)
{
	struct mfpga_bo *bo = container_of(vmf->vma->vm_private_data, struct mfpga_bo, ttm);
	struct mfpga_device *mdev = to_mfpga_device(bo->ttm.base.dev);
	vm_fault_t result;
	int cookie;

	result = ttm_bo_vm_reserve(&bo->ttm, vmf);
	if (result)
		return result;
	if (mfpga_bo_is_in_ddr(bo) && atomic_read(&bo->holds) && !READ_ONCE(bo->lost))
		return wait_for_holders(bo, vmf);

	if (drm_dev_enter(&mdev->drm, &cookie)) {
		result = READ_ONCE(bo->lost) ? VM_FAULT_SIGBUS : fault_in_host(bo, vmf);
		/* The board is on its way out, and the next fault will get the dummy page. */
		if (result == VM_FAULT_SIGBUS && READ_ONCE(mdev->sched.leaving))
			result = VM_FAULT_NOPAGE;
		drm_dev_exit(cookie);
	} else {
		result = ttm_bo_vm_dummy_page(vmf, vmf->vma->vm_page_prot);
	}

	if (result != VM_FAULT_RETRY || vmf->flags & FAULT_FLAG_RETRY_NOWAIT)
		dma_resv_unlock(bo->ttm.base.resv);
	return result;
}

static const struct vm_operations_struct bo_vm_ops = {
	.fault = bo_fault,
	.open = ttm_bo_vm_open,
	.close = ttm_bo_vm_close,
};

static int bo_mmap(struct drm_gem_object *object, struct vm_area_struct *vma)
{
	int ret = ttm_bo_mmap_obj(vma, &to_mfpga_bo(object)->ttm);

	/* Both the GEM core and TTM have taken a reference for the mapping. */
	if (!ret)
		drm_gem_object_put(object);
	return ret;
}

/* The core's own exporter knows nothing of moves and claims. */
struct dma_buf *mfpga_bo_export(struct drm_gem_object *object, int flags)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static const struct drm_gem_object_funcs bo_funcs = {
	.free = bo_free,
	.export = mfpga_bo_export,
	.mmap = bo_mmap,
	.vm_ops = &bo_vm_ops,
};

/* Creates a board buffer, or a host buffer if @banks is 0. The file has the claim. */
int mfpga_bo_create(struct mfpga_file *file, u64 size, u32 banks, u32 *handle)
{
	struct mfpga_device *mdev = file->mdev;
	struct mfpga_bo *bo;
	int ret;

	if (size >
	    (banks ? mfpga_memory_largest(mdev, banks) : (u64)ttm_tt_pages_limit() << PAGE_SHIFT))
		return -ENOSPC;

	bo = kzalloc_obj(*bo, GFP_KERNEL_ACCOUNT);
	if (!bo)
		return -ENOMEM;
	bo->size = size;
	bo->banks = banks;
	bo->ttm.base.funcs = &bo_funcs;
	drm_gem_private_object_init(&mdev->drm, &bo->ttm.base, PAGE_ALIGN(size));

	ret = ttm_bo_init_validate(&mdev->memory.ttm, &bo->ttm, ttm_bo_type_device, &mfpga_unplaced,
				   1, true, NULL, NULL, bo_destroy);
	if (ret)
		return ret;

	mfpga_claim_get(mdev);
	ret = drm_gem_handle_create(file->drm, &bo->ttm.base, handle);
	mfpga_bo_put(bo);
	return ret;
}
