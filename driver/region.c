// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Regions
 *
 * A region is an engine whose kernel can change. Each of its jobs names an image,
 * and if that is not resident, loading it is the job's first step. So a load drains
 * the region by waiting its turn, and nothing else on the board notices.
 *
 * A region is coupled only while it holds a whole image. Isolating it stops any
 * kernel, whether that has a reset or not.
 *
 * The steps are those of the FPGA manager framework, which distributions leave out.
 */
#include <drm/drm_managed.h>

#include "compute.h"
#include "device.h"
#include "feed.h"
#include "image.h"
#include "job.h"
#include "queue.h"
#include "region.h"

static struct mfpga_sched *region_sched(const struct mfpga_region *region)
{
	return region->engine->sched;
}

int mfpga_region_isolate(struct mfpga_region *region)
{
	int ret;

	scoped_guard(spinlock_irqsave, &region_sched(region)->lock)
		region->ready = false;
	ret = region->isolator_ops->isolate(region->isolator);
	if (ret == -EIO)
		drm_err(&region_sched(region)->mdev->drm, "region %s cannot be isolated\n",
			region->info->name);
	return ret;
}

bool mfpga_region_has_tripped(struct mfpga_region *region)
{
	u32 faults = region->firewall ? mfpga_firewall_faults(region->firewall) : 0;

	if (faults)
		dev_err_ratelimited(region_sched(region)->mdev->drm.dev,
				    "the firewall of region %s has tripped: status %#x\n",
				    region->info->name, faults);
	return faults;
}

static int bring_up(struct mfpga_region *region, const struct mfpga_image *image)
{
	int ret = region->isolator_ops->couple(region->isolator);

	if (!ret && region->firewall)
		ret = mfpga_firewall_unblock(region->firewall);
	for (unsigned int i = 0; !ret && i < image->records.kernel_count; i++)
		ret = image->kernels[i]->ops->init(image->kernels[i]);
	if (ret)
		mfpga_region_isolate(region);
	return ret ? -EIO : 0;
}

/* Gives a region a job's image, or none. After a failure it is empty, and can be loaded. */
int mfpga_region_load(struct mfpga_region *region, struct mfpga_job *job)
{
	struct mfpga_sched *sched = region_sched(region);
	struct mfpga_loader *loader = sched->mdev->loader;
	struct mfpga_image *image = job->image;
	int ret;

	ret = mfpga_feed_check(job) ?: mfpga_region_isolate(region);
	if (!ret && image)
		ret = loader->ops->load(loader, &image->bitstream, job) ?: bring_up(region, image);
	if (ret)
		return ret;

	/* The job frees the old image, since nothing on the way to its fence should. */
	guard(spinlock_irqsave)(&sched->lock);
	job->replaced_image = region->image;
	region->image = image;
	if (image) {
		kref_get(&image->ref);
		region->ready = true;
		region->loads++;
	}
	return 0;
}

void mfpga_region_describe(struct mfpga_region *region, struct drm_mfpga_region_info *info)
{
	const struct mfpga_job *job, *latest = NULL;
	const struct mfpga_queue *queue;

	guard(spinlock_irqsave)(&region_sched(region)->lock);
	list_for_each_entry(queue, &region->engine->queues, node) {
		job = list_last_entry(&queue->jobs, struct mfpga_job, queue_node);
		if (!latest || job->clock > latest->clock)
			latest = job;
		info->jobs += queue->submitted - queue->completed;
	}
	if (region->ready) {
		info->image = region->image->id;
		strscpy(info->name, region->image->records.name);
	}
	info->next_image = !latest ? info->image : latest->image ? latest->image->id : 0;
	info->used_ns = region->engine->progress_at;
	info->loads = region->loads;
}

static void region_fini(struct drm_device *drm, void *data)
{
	struct mfpga_region *region = data;

	mfpga_image_put(region->image);
	if (region->own_queue)
		mfpga_queue_put(region->own_queue);
}

static int add_region(struct mfpga_device *mdev, unsigned int index)
{
	struct mfpga_region *region = drmm_kzalloc(&mdev->drm, sizeof(*region), GFP_KERNEL);
	const struct mfpga_region_info *info = &mdev->desc.regions[index];
	int ret;

	if (!region)
		return -ENOMEM;
	region->info = info;
	region->regs = mfpga_device_map(mdev, &info->window);
	region->isolator = mfpga_device_map(mdev, &info->isolator);
	region->firewall = mfpga_device_map(mdev, &info->firewall);
	if (IS_ERR(region->regs) || IS_ERR(region->isolator) || IS_ERR(region->firewall))
		return -EBUSY;
	region->isolator_ops = mfpga_isolator_ops(info->isolator_kind);

	ret = drmm_add_action(&mdev->drm, region_fini, region);
	if (!ret)
		ret = mfpga_compute_add_region(mdev, region);
	if (ret)
		return ret;
	mdev->regions[index] = region;
	region->own_queue = mfpga_queue_create(region->engine, false);
	return region->own_queue ? 0 : -ENOMEM;
}

static void destroy_load_wq(struct drm_device *drm, void *wq)
{
	destroy_workqueue(wq);
}

int mfpga_regions_init(struct mfpga_device *mdev)
{
	int ret;

	if (!mdev->desc.region_count)
		return 0;
	mdev->loader = mfpga_loader_probe(mdev);
	if (IS_ERR(mdev->loader))
		return PTR_ERR(mdev->loader);

	/* There is one port, so loads take turns. */
	mdev->load_wq =
		alloc_ordered_workqueue("mfpga-load-%s", WQ_MEM_RECLAIM, dev_name(mdev->drm.dev));
	if (!mdev->load_wq)
		return -ENOMEM;
	ret = drmm_add_action_or_reset(&mdev->drm, destroy_load_wq, mdev->load_wq);
	if (!ret)
		ret = mfpga_feed_init(mdev);

	for (unsigned int i = 0; !ret && i < mdev->desc.region_count; i++)
		ret = add_region(mdev, i);
	return ret;
}
