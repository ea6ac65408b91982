// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Imports
 *
 * Another driver's dma-buf is attached, pinned and mapped for as long as it is
 * imported, since a job without a fence could not let it move.
 *
 * Another board's needs neither. A job uses the *origin* itself: it holds or fences
 * it, and learns of its loss, just as that board's own jobs do. The import only
 * keeps a mapping for this board, until the origin next moves.
 */
#include <linux/dma-buf.h>

#include <drm/drm_drv.h>

#include "banks.h"
#include "bo.h"
#include "export.h"
#include "hostmem.h"
#include "import.h"
#include "peer.h"

/**
 * struct mfpga_import - An imported buffer
 * @bo: Base class. It shares the dma-buf's reservation, which covers &mfpga_bo.far.
 * @dmabuf: What was imported.
 * @origin: Its buffer, if it is another board's.
 * @node: In the origin's &mfpga_bo.imports.
 * @reaches_aperture: This board can reach the origin's.
 * @table: Another driver's mapping, until this board is removed.
 */
struct mfpga_import {
	struct mfpga_bo bo;
	struct dma_buf *dmabuf;
	struct mfpga_bo *origin;
	struct list_head node;
	bool reaches_aperture;
	struct sg_table *table;
};

/* Covers the lists of imports, so that freeing one never waits for a reservation. */
static DEFINE_MUTEX(imports_lock);

static struct mfpga_import *to_import(struct mfpga_bo *bo)
{
	return container_of(bo, struct mfpga_import, bo);
}

/* Returns the buffer that has a buffer's bytes: itself, unless it is another board's. */
struct mfpga_bo *mfpga_import_origin(struct mfpga_bo *bo)
{
	return bo->kind == MFPGA_BO_PEER ? to_import(bo)->origin : bo;
}

static void drop_mapping(struct mfpga_bo *bo)
{
	mfpga_hostmem_put(bo->far);
	bo->far = NULL;
}

/* Jobs that are already queued have their own references, and the move waits for them. */
void mfpga_import_invalidate(struct mfpga_bo *origin)
{
	struct mfpga_import *import;

	dma_resv_assert_held(origin->ttm.base.resv);

	guard(mutex)(&imports_lock);
	list_for_each_entry(import, &origin->imports, node)
		drop_mapping(&import->bo);
}

static int place_origin(const struct mfpga_import *import)
{
	struct mfpga_bo *origin = import->origin;
	bool in_host = mfpga_bo_has_contents(origin) && !mfpga_bo_is_in_ddr(origin);
	int ret = -ENOSPC;

	if (import->reaches_aperture && !in_host)
		ret = mfpga_memory_place_in_banks(origin, origin->banks, true);
	return ret == -ENOSPC ? mfpga_memory_place_in_host(origin, true) : ret;
}

static struct mfpga_hostmem *map_origin(struct mfpga_device *mdev, struct mfpga_bo *origin)
{
	struct mfpga_device *peer = mfpga_bo_device(origin);

	if (!mfpga_bo_is_in_ddr(origin))
		return mfpga_hostmem_map(mdev, origin->ttm.ttm->pages, origin->ttm.ttm->num_pages);
	return mfpga_hostmem_map_bar(mdev, mfpga_banks_bar_address(peer, origin->ttm.resource),
				     origin->ttm.base.size, peer->memory.aperture.first_word);
}

/* Brings an imported buffer within reach, and sets its &mfpga_bo.far. */
int mfpga_import_place(struct mfpga_bo *bo)
{
	struct mfpga_import *import = to_import(bo);
	struct mfpga_hostmem *far;
	int ret;

	if (!import->origin)
		return bo->far ? 0 : -ENODEV;

	ret = place_origin(import);
	if (READ_ONCE(mfpga_bo_device(import->origin)->sched.error))
		return -ENOLINK;
	if (ret || bo->far)
		return ret;

	far = map_origin(mfpga_bo_device(bo), import->origin);
	if (IS_ERR(far))
		return PTR_ERR(far);
	bo->far = far;
	return 0;
}

/* Lets go of another driver's memory. No job is using it. */
void mfpga_import_unmap(struct mfpga_bo *bo)
{
	struct dma_buf_attachment *attachment = bo->ttm.base.import_attach;
	struct mfpga_import *import = to_import(bo);

	if (!import->table)
		return;
	drop_mapping(bo);
	dma_buf_unmap_attachment(attachment, import->table, DMA_BIDIRECTIONAL);
	dma_buf_unpin(attachment);
	import->table = NULL;
}

static void import_free(struct drm_gem_object *object)
{
	struct mfpga_import *import = to_import(to_mfpga_bo(object));

	if (object->import_attach) {
		dma_resv_lock(object->resv, NULL);
		mfpga_import_unmap(&import->bo);
		dma_resv_unlock(object->resv);
		dma_buf_detach(import->dmabuf, object->import_attach);
	}
	mfpga_bo_untrack(&import->bo);
	scoped_guard(mutex, &imports_lock)
		list_del(&import->node);
	drop_mapping(&import->bo);

	drm_gem_object_release(object);
	dma_buf_put(import->dmabuf);
	kfree(import);
}

static const struct drm_gem_object_funcs import_funcs = {
	.free = import_free,
	.export = mfpga_export,
};

static int import_peer(struct mfpga_import *import)
{
	struct mfpga_bo *origin = import->origin;
	int reach = mfpga_peer_reach(import->bo.ttm.base.dev->dev, mfpga_bo_device(origin));

	import->reaches_aperture = reach == DRM_MFPGA_REACH_PEER && mfpga_bo_is_board(origin);
	guard(mutex)(&imports_lock);
	list_add(&import->node, &origin->imports);
	return min(reach, 0);
}

static int map_foreign(struct mfpga_import *import)
{
	struct dma_buf_attachment *attachment = import->bo.ttm.base.import_attach;
	struct mfpga_device *mdev = mfpga_bo_device(&import->bo);
	struct mfpga_hostmem *far;
	struct sg_table *table;
	int ret;

	/* Removal visits the buffer under this lock, and it is tracked by now. */
	if (READ_ONCE(mdev->sched.leaving))
		return -ENODEV;
	ret = dma_buf_pin(attachment);
	if (ret)
		return ret;
	table = dma_buf_map_attachment(attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(table)) {
		dma_buf_unpin(attachment);
		return PTR_ERR(table);
	}
	import->table = table;
	if (mfpga_mapping_bounces(attachment->dev, table))
		return -EOPNOTSUPP;

	far = mfpga_hostmem_index(mdev, table, import->bo.size);
	if (IS_ERR(far))
		return PTR_ERR(far);
	import->bo.far = far;
	return 0;
}

static const struct dma_buf_attach_ops attach_ops = {
	.allow_peer2peer = true,
	.invalidate_mappings = DMA_BUF_NO_INVALIDATE,
};

static int import_foreign(struct mfpga_import *import)
{
	struct drm_gem_object *object = &import->bo.ttm.base;
	struct dma_buf_attachment *attachment;
	int ret;

	attachment = dma_buf_dynamic_attach(import->dmabuf, object->dev->dev, &attach_ops, import);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);
	object->import_attach = attachment;

	ret = mfpga_bo_track(&import->bo) ?: dma_resv_lock_interruptible(object->resv, NULL);
	if (ret)
		return ret;
	ret = map_foreign(import);
	dma_resv_unlock(object->resv);
	return ret;
}

struct drm_gem_object *mfpga_import(struct drm_device *drm, struct dma_buf *dmabuf)
{
	struct mfpga_bo *origin = mfpga_export_to_bo(dmabuf);
	struct mfpga_import *import;
	int ret;

	if (origin && origin->ttm.base.dev == drm) {
		drm_gem_object_get(&origin->ttm.base);
		return &origin->ttm.base;
	}

	import = kzalloc_obj(*import, GFP_KERNEL_ACCOUNT);
	if (!import)
		return ERR_PTR(-ENOMEM);
	get_dma_buf(dmabuf);
	import->dmabuf = dmabuf;
	import->origin = origin;
	INIT_LIST_HEAD(&import->node);
	import->bo.shared = true;
	import->bo.ttm.base.resv = dmabuf->resv;
	mfpga_bo_init(&import->bo, to_mfpga_device(drm), origin ? MFPGA_BO_PEER : MFPGA_BO_FOREIGN,
		      &import_funcs, origin ? origin->size : dmabuf->size);

	ret = origin ? import_peer(import) : import_foreign(import);
	if (!ret)
		return &import->bo.ttm.base;
	mfpga_bo_put(&import->bo);
	return ERR_PTR(ret);
}
