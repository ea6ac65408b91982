// SPDX-License-Identifier: GPL-2.0-only
/* The GEM objects that the driver allocates, and what all kinds of buffer share. */
#include "banks.h"
#include "bo.h"
#include "export.h"
#include "import.h"
#include "mmap.h"

void mfpga_bo_init(struct mfpga_bo *bo, struct mfpga_device *mdev, enum mfpga_bo_kind kind,
		   const struct drm_gem_object_funcs *funcs, u64 size)
{
	bo->kind = kind;
	bo->size = size;
	spin_lock_init(&bo->loss_lock);
	INIT_LIST_HEAD(&bo->imports);
	bo->ttm.base.funcs = funcs;
	drm_gem_private_object_init(&mdev->drm, &bo->ttm.base, PAGE_ALIGN(size));
}

/* Has mfpga_bo_for_each() visit a buffer. */
int mfpga_bo_track(struct mfpga_bo *bo)
{
	return xa_alloc(&mfpga_bo_device(bo)->memory.buffers, &bo->id, bo, xa_limit_32b,
			GFP_KERNEL_ACCOUNT);
}

void mfpga_bo_untrack(struct mfpga_bo *bo)
{
	if (bo->id)
		xa_erase(&mfpga_bo_device(bo)->memory.buffers, bo->id);
}

static struct mfpga_bo *get_next(struct xarray *buffers, unsigned long *id)
{
	struct mfpga_bo *bo;

	xa_lock(buffers);
	do {
		bo = xa_find_after(buffers, id, ULONG_MAX, XA_PRESENT);
	} while (bo && !kref_get_unless_zero(&bo->ttm.base.refcount));
	xa_unlock(buffers);
	return bo;
}

/* Calls @visit for each tracked buffer, with its reservation held. */
void mfpga_bo_for_each(struct mfpga_device *mdev, void (*visit)(struct mfpga_bo *bo))
{
	unsigned long id = 0;
	struct mfpga_bo *bo;

	while ((bo = get_next(&mdev->memory.buffers, &id))) {
		dma_resv_lock(bo->ttm.base.resv, NULL);
		visit(bo);
		dma_resv_unlock(bo->ttm.base.resv);
		mfpga_bo_put(bo);
	}
}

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

	mfpga_bo_untrack(to_mfpga_bo(object));
	ttm_bo_fini(&to_mfpga_bo(object)->ttm);
	mfpga_claim_put(mdev);
}

static const struct drm_gem_object_funcs bo_funcs = {
	.free = bo_free,
	.export = mfpga_export,
	.mmap = mfpga_bo_mmap,
	.vm_ops = &mfpga_bo_vm_ops,
};

/* The arguments have been checked, and the file has the claim. */
int mfpga_bo_create(struct mfpga_file *file, struct drm_mfpga_bo_create *args)
{
	struct mfpga_device *mdev = file->mdev;
	bool host = args->flags & DRM_MFPGA_BO_HOST, aperture = args->flags & DRM_MFPGA_BO_APERTURE;
	u32 banks = host ? 0 : args->banks ?: mdev->desc.managed_banks;
	struct mfpga_bo *bo;
	int ret;

	if (args->size > (host ? (u64)ttm_tt_pages_limit() << PAGE_SHIFT :
				 mfpga_banks_largest(mdev, banks, aperture)))
		return -ENOSPC;

	bo = kzalloc_obj(*bo, GFP_KERNEL_ACCOUNT);
	if (!bo)
		return -ENOMEM;
	bo->banks = banks;
	bo->aperture_only = aperture;
	mfpga_bo_init(bo, mdev, host ? MFPGA_BO_HOST : MFPGA_BO_BOARD, &bo_funcs, args->size);

	ret = ttm_bo_init_validate(&mdev->memory.ttm, &bo->ttm, ttm_bo_type_device, &mfpga_unplaced,
				   1, true, NULL, NULL, bo_destroy);
	if (ret)
		return ret;

	mfpga_claim_get(mdev);
	ret = mfpga_bo_track(bo) ?: drm_gem_handle_create(file->drm, &bo->ttm.base, &args->handle);
	mfpga_bo_put(bo);
	return ret;
}

static enum drm_mfpga_place place_of(const struct mfpga_bo *bo)
{
	if (!mfpga_bo_is_ttm(bo))
		return bo->kind == MFPGA_BO_FOREIGN ? DRM_MFPGA_PLACE_FOREIGN :
						      DRM_MFPGA_PLACE_HOST;
	if (!mfpga_bo_is_in_ddr(bo))
		return mfpga_bo_has_contents(bo) ? DRM_MFPGA_PLACE_HOST : DRM_MFPGA_PLACE_NONE;
	if (mfpga_banks_bar_address(mfpga_bo_device(bo), bo->ttm.resource))
		return DRM_MFPGA_PLACE_APERTURE;
	return DRM_MFPGA_PLACE_DDR;
}

int mfpga_bo_describe(struct mfpga_bo *bo, struct drm_mfpga_bo_info *info)
{
	bool imported = bo->kind >= MFPGA_BO_PEER;
	int ret;

	bo = mfpga_import_origin(bo);
	ret = dma_resv_lock_interruptible(bo->ttm.base.resv, NULL);
	if (ret)
		return ret;
	info->size = bo->size;
	info->place = place_of(bo);
	info->flags = (mfpga_bo_is_board(bo) ? DRM_MFPGA_BO_IS_BOARD : 0) |
		      (imported ? DRM_MFPGA_BO_IS_IMPORTED : 0) |
		      (bo->shared ? DRM_MFPGA_BO_IS_SHARED : 0) |
		      (!mfpga_bo_is_ttm(bo) || bo->ttm.pin_count ? DRM_MFPGA_BO_IS_PINNED : 0) |
		      (READ_ONCE(bo->lost) ? DRM_MFPGA_BO_IS_LOST : 0);
	dma_resv_unlock(bo->ttm.base.resv);
	return 0;
}
