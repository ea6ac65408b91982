// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Exports
 *
 * Exporting changes neither where a buffer is nor how fast it is. It moves only
 * when another driver maps it: into the aperture if every importer can reach that,
 * and otherwise to host memory. Other boards do not attach; see import.c.
 */
#include <linux/dma-buf.h>
#include <linux/module.h>

#include <drm/drm_drv.h>
#include <drm/drm_prime.h>

#include "banks.h"
#include "bo.h"
#include "export.h"
#include "hostmem.h"
#include "import.h"
#include "job.h"
#include "peer.h"

/* The length of a segment has 32 bits. */
#define MAX_SEGMENT SZ_1G

static struct mfpga_bo *to_bo(const struct dma_buf *dmabuf)
{
	return to_mfpga_bo(dmabuf->priv);
}

/* Returns the negative errno, if there is one, of dma_resv_wait_timeout(). */
static int wait_for_fences(struct mfpga_bo *bo, enum dma_resv_usage usage, bool interruptible)
{
	return min(0L, dma_resv_wait_timeout(bo->ttm.base.resv, usage, interruptible,
					     MAX_SCHEDULE_TIMEOUT));
}

/* Tells importers that a buffer is about to move or vanish. */
int mfpga_export_invalidate(struct mfpga_bo *bo, bool interruptible)
{
	if (!bo->shared)
		return 0;
	mfpga_import_invalidate(bo);
	if (!bo->dmabuf || list_empty(&bo->dmabuf->attachments))
		return 0;

	/*
	 * A move that is lined up behind their fences would end early if the board
	 * stopped, and free the memory under them.
	 */
	dma_buf_invalidate_mappings(bo->dmabuf);
	return wait_for_fences(bo, DMA_RESV_USAGE_BOOKKEEP, interruptible);
}

/* Pins leave room in the aperture for other boards' copies, and in DDR for jobs. */
u64 mfpga_export_pin_limit(const struct mfpga_device *mdev)
{
	return min(mdev->memory.aperture.size / 2, mdev->memory.size / 4);
}

/*
 * Those who hold a buffer need no reservation to let go of it. Others wait for that,
 * though, so this takes no longer than a fence might.
 */
static int await_holders(struct mfpga_bo *bo, bool interruptible)
{
	const long limit = msecs_to_jiffies(DRM_MFPGA_FENCED_TIMEOUT_MS);
	wait_queue_head_t *wait = &mfpga_endings.wait;
	long ret;

	if (interruptible)
		ret = wait_event_interruptible_timeout(*wait, !atomic_read(&bo->holds), limit);
	else
		ret = wait_event_timeout(*wait, !atomic_read(&bo->holds), limit);
	return ret ? min(ret, 0L) : -EXDEV;
}

static int bring_to_host(struct mfpga_bo *bo, bool interruptible)
{
	int ret = mfpga_bo_is_in_ddr(bo) ? await_holders(bo, interruptible) : 0;

	return ret ?: mfpga_memory_place_in_host(bo, interruptible);
}

static bool all_reach_aperture(struct mfpga_bo *bo)
{
	const struct dma_buf_attachment *attachment;

	list_for_each_entry(attachment, &bo->dmabuf->attachments, node)
		if (!attachment->peer2peer)
			return false;
	return !READ_ONCE(mfpga_bo_device(bo)->sched.error);
}

static int bring_in_reach(struct mfpga_bo *bo, bool may_use_aperture)
{
	int ret;

	if (!may_use_aperture || !all_reach_aperture(bo))
		return bring_to_host(bo, true);

	ret = mfpga_memory_place_in_banks(bo, bo->banks, true);
	if (ret == -ENOSPC && atomic_read(&bo->holds))
		ret = await_holders(bo, true) ?: mfpga_memory_place_in_banks(bo, bo->banks, true);
	return ret == -ENOSPC ? bring_to_host(bo, true) : ret;
}

static int export_attach(struct dma_buf *dmabuf, struct dma_buf_attachment *attachment)
{
	struct mfpga_bo *bo = to_bo(dmabuf);
	int reach = mfpga_peer_reach(attachment->dev, mfpga_bo_device(bo));

	if (reach < 0)
		return -ENODEV;
	attachment->peer2peer &= reach == DRM_MFPGA_REACH_PEER && mfpga_bo_is_board(bo);
	return 0;
}

static int first_pin(struct mfpga_bo *bo)
{
	struct mfpga_device *mdev = mfpga_bo_device(bo);
	const s64 size = bo->ttm.base.size;
	s64 pinned = atomic64_add_return(size, &mdev->memory.pinned);
	int ret = bring_in_reach(bo, pinned <= mfpga_export_pin_limit(mdev));

	if (ret || !mfpga_bo_is_in_ddr(bo))
		atomic64_sub(size, &mdev->memory.pinned);
	return ret;
}

static int export_pin(struct dma_buf_attachment *attachment)
{
	struct mfpga_bo *bo = to_bo(attachment->dmabuf);
	int ret = bo->ttm.pin_count ? 0 : first_pin(bo);

	if (ret)
		return ret;
	if (mfpga_bo_is_in_ddr(bo) && !attachment->peer2peer)
		return -EXDEV;
	ttm_bo_pin(&bo->ttm);
	return 0;
}

void mfpga_export_unpin(struct mfpga_bo *bo)
{
	ttm_bo_unpin(&bo->ttm);
	if (!bo->ttm.pin_count && mfpga_bo_is_in_ddr(bo))
		atomic64_sub(bo->ttm.base.size, &mfpga_bo_device(bo)->memory.pinned);
}

static void export_unpin(struct dma_buf_attachment *attachment)
{
	mfpga_export_unpin(to_bo(attachment->dmabuf));
}

static int map_aperture(struct mfpga_bo *bo, struct dma_buf_attachment *attachment,
			enum dma_data_direction direction, struct sg_table *table)
{
	const size_t size = bo->ttm.base.size;
	struct scatterlist *sg;
	dma_addr_t address;
	int ret, i;

	if (!attachment->peer2peer)
		return -EXDEV;
	if (READ_ONCE(mfpga_bo_device(bo)->sched.error))
		return -ENODEV;
	ret = sg_alloc_table(table, DIV_ROUND_UP(size, MAX_SEGMENT), GFP_KERNEL);
	if (ret)
		return ret;
	address = dma_map_resource(attachment->dev,
				   mfpga_banks_bar_address(mfpga_bo_device(bo), bo->ttm.resource),
				   size, direction, DMA_ATTR_SKIP_CPU_SYNC);
	if (dma_mapping_error(attachment->dev, address))
		return -ENOMEM;

	for_each_sgtable_dma_sg(table, sg, i) {
		sg_dma_address(sg) = address + (u64)i * MAX_SEGMENT;
		sg_dma_len(sg) = min_t(u64, size - (u64)i * MAX_SEGMENT, MAX_SEGMENT);
	}
	return 0;
}

static int map_host(struct mfpga_bo *bo, struct device *dev, enum dma_data_direction direction,
		    struct sg_table *table)
{
	struct ttm_tt *tt = bo->ttm.ttm;
	size_t max_segment = min_t(size_t, dma_max_mapping_size(dev), MAX_SEGMENT);
	int ret;

	ret = sg_alloc_table_from_pages_segment(table, tt->pages, tt->num_pages, 0,
						bo->ttm.base.size, max_segment, GFP_KERNEL);
	if (!ret)
		ret = dma_map_sgtable(dev, table, direction, DMA_ATTR_SKIP_CPU_SYNC);
	if (ret || !mfpga_mapping_bounces(dev, table))
		return ret;
	dma_unmap_sgtable(dev, table, direction, DMA_ATTR_SKIP_CPU_SYNC);
	return -EOPNOTSUPP;
}

static struct sg_table *export_map(struct dma_buf_attachment *attachment,
				   enum dma_data_direction direction)
{
	struct mfpga_bo *bo = to_bo(attachment->dmabuf);
	struct sg_table *table;
	int ret;

	ret = bo->ttm.pin_count ? 0 : bring_in_reach(bo, true);
	if (ret)
		return ERR_PTR(ret);
	table = kzalloc_obj(*table, GFP_KERNEL);
	if (!table)
		return ERR_PTR(-ENOMEM);

	ret = mfpga_bo_is_in_ddr(bo) ? map_aperture(bo, attachment, direction, table) :
				       map_host(bo, attachment->dev, direction, table);
	if (!ret)
		return table;
	sg_free_table(table);
	kfree(table);
	return ERR_PTR(ret);
}

/* The buffer may have moved since, so only the table says what was mapped. */
static void export_unmap(struct dma_buf_attachment *attachment, struct sg_table *table,
			 enum dma_data_direction direction)
{
	if (sg_page(table->sgl))
		dma_unmap_sgtable(attachment->dev, table, direction, DMA_ATTR_SKIP_CPU_SYNC);
	else
		dma_unmap_resource(attachment->dev, sg_dma_address(table->sgl),
				   attachment->dmabuf->size, direction, DMA_ATTR_SKIP_CPU_SYNC);
	sg_free_table(table);
	kfree(table);
}

static int export_begin_cpu_access(struct dma_buf *dmabuf, enum dma_data_direction direction)
{
	struct mfpga_bo *bo = to_bo(dmabuf);
	int ret = wait_for_fences(bo, dma_resv_usage_rw(direction != DMA_FROM_DEVICE), true);

	return ret ?: READ_ONCE(bo->lost) ? -ENODATA : 0;
}

/* The core warns of any failure here, so an ordinary signal must not cause one. */
static int export_vmap(struct dma_buf *dmabuf, struct iosys_map *map)
{
	struct mfpga_bo *bo = to_bo(dmabuf);
	int ret = bo->ttm.pin_count ? 0 : bring_to_host(bo, false);

	if (!ret)
		ret = wait_for_fences(bo, DMA_RESV_USAGE_KERNEL, false);
	if (!ret)
		ret = ttm_bo_vmap(&bo->ttm, map);
	if (!ret)
		ttm_bo_pin(&bo->ttm);
	return ret;
}

static void export_vunmap(struct dma_buf *dmabuf, struct iosys_map *map)
{
	ttm_bo_vunmap(&to_bo(dmabuf)->ttm, map);
	mfpga_export_unpin(to_bo(dmabuf));
}

static void export_release(struct dma_buf *dmabuf)
{
	struct mfpga_bo *bo = to_bo(dmabuf);

	dma_resv_lock(bo->ttm.base.resv, NULL);
	if (bo->dmabuf == dmabuf)
		bo->dmabuf = NULL;
	dma_resv_unlock(bo->ttm.base.resv);
	drm_gem_dmabuf_release(dmabuf);
}

static const struct dma_buf_ops export_ops = {
	.attach = export_attach,
	.pin = export_pin,
	.unpin = export_unpin,
	.map_dma_buf = export_map,
	.unmap_dma_buf = export_unmap,
	.begin_cpu_access = export_begin_cpu_access,
	.mmap = drm_gem_dmabuf_mmap,
	.vmap = export_vmap,
	.vunmap = export_vunmap,
	.release = export_release,
};

/* Returns the buffer behind one of this driver's dma-bufs, or NULL. */
struct mfpga_bo *mfpga_export_to_bo(const struct dma_buf *dmabuf)
{
	return dmabuf->ops == &export_ops ? to_bo(dmabuf) : NULL;
}

/* Jobs from before the export did not say how they use the buffer. */
static int publish_fences(struct dma_resv *resv)
{
	struct dma_fence **fences;
	unsigned int count;
	int ret;

	ret = dma_resv_get_fences(resv, DMA_RESV_USAGE_BOOKKEEP, &count, &fences);
	if (ret || !count)
		goto out;
	ret = dma_resv_reserve_fences(resv, count);
	while (count--) {
		if (!ret)
			dma_resv_add_fence(resv, fences[count], DMA_RESV_USAGE_WRITE);
		dma_fence_put(fences[count]);
	}
out:
	kfree(fences);
	return ret;
}

struct dma_buf *mfpga_export(struct drm_gem_object *object, int flags)
{
	struct mfpga_bo *bo = to_mfpga_bo(object);
	DEFINE_DMA_BUF_EXPORT_INFO(info);
	struct dma_buf *dmabuf;
	int ret;

	/* An importer could keep registered memory pinned after its process has gone. */
	if (!mfpga_bo_is_ttm(bo))
		return ERR_PTR(-EOPNOTSUPP);

	info.ops = &export_ops;
	info.size = object->size;
	info.flags = flags;
	info.priv = object;
	info.resv = object->resv;
	dmabuf = drm_gem_dmabuf_export(object->dev, &info);
	if (IS_ERR(dmabuf))
		return dmabuf;

	ret = dma_resv_lock_interruptible(object->resv, NULL);
	if (!ret) {
		ret = bo->shared ? 0 : publish_fences(object->resv);
		bo->shared |= !ret;
		bo->dmabuf = dmabuf;
		dma_resv_unlock(object->resv);
	}
	if (!ret)
		return dmabuf;
	dma_buf_put(dmabuf);
	return ERR_PTR(ret);
}

MODULE_IMPORT_DMA_BUF();
