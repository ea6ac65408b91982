// SPDX-License-Identifier: GPL-2.0-only
/* CPU mappings of buffers, through the node or through a dma-buf. */
#include <linux/file.h>
#include <linux/mm.h>

#include <drm/drm_drv.h>

#include "bo.h"
#include "job.h"
#include "mmap.h"

/* Reads through a BAR are far too slow to map a buffer there unless it is pinned. */
static bool must_leave_ddr(const struct mfpga_bo *bo)
{
	return mfpga_bo_is_in_ddr(bo) && !bo->ttm.pin_count;
}

/* The job may take hours, so this drops the reservation and, if it may, the mmap lock. */
static vm_fault_t wait_for_holders(struct mfpga_bo *bo, struct vm_fault *vmf)
{
	struct file *filp;

	dma_resv_unlock(bo->ttm.base.resv);
	mfpga_sched_expedite(&mfpga_bo_device(bo)->sched);
	if (!fault_flag_allow_retry_first(vmf->flags)) {
		schedule_timeout_killable(1);
		return VM_FAULT_NOPAGE;
	}
	if (vmf->flags & FAULT_FLAG_RETRY_NOWAIT)
		return VM_FAULT_RETRY;

	filp = get_file(vmf->vma->vm_file);
	drm_gem_object_get(&bo->ttm.base);
	release_fault_lock(vmf);
	wait_event_interruptible(mfpga_endings.wait,
				 !atomic_read(&bo->holds) || READ_ONCE(bo->lost));
	mfpga_bo_put(bo);
	fput(filp);
	return VM_FAULT_RETRY;
}

static vm_fault_t fault_in(struct mfpga_bo *bo, struct vm_fault *vmf)
{
	vm_fault_t result;
	int ret = 0;

	if (must_leave_ddr(bo))
		ret = mfpga_memory_place_in_host(bo, true);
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
	struct mfpga_device *mdev = mfpga_bo_device(bo);
	vm_fault_t result;
	int cookie;

	result = ttm_bo_vm_reserve(&bo->ttm, vmf);
	if (result)
		return result;
	if (must_leave_ddr(bo) && atomic_read(&bo->holds) && !READ_ONCE(bo->lost))
		return wait_for_holders(bo, vmf);

	if (drm_dev_enter(&mdev->drm, &cookie)) {
		result = READ_ONCE(bo->lost) ? VM_FAULT_SIGBUS : fault_in(bo, vmf);
		/* The board is on its way out, and the next fault will get the dummy page. */
		if (result == VM_FAULT_SIGBUS && READ_ONCE(mdev->sched.leaving))
			result = VM_FAULT_NOPAGE;
		drm_dev_exit(cookie);
	} else if (mfpga_bo_is_in_ddr(bo) || READ_ONCE(bo->lost)) {
		result = ttm_bo_vm_dummy_page(vmf, vmf->vma->vm_page_prot);
	} else {
		/* What is in host memory outlives the board. */
		result = fault_in(bo, vmf);
	}

	if (result != VM_FAULT_RETRY || vmf->flags & FAULT_FLAG_RETRY_NOWAIT)
		dma_resv_unlock(bo->ttm.base.resv);
	return result;
}

const struct vm_operations_struct mfpga_bo_vm_ops = {
	.fault = bo_fault,
	.open = ttm_bo_vm_open,
	.close = ttm_bo_vm_close,
};

int mfpga_bo_mmap(struct drm_gem_object *object, struct vm_area_struct *vma)
{
	int ret = ttm_bo_mmap_obj(vma, &to_mfpga_bo(object)->ttm);

	/* Both the GEM core and TTM have taken a reference for the mapping. */
	if (!ret)
		drm_gem_object_put(object);
	return ret;
}
