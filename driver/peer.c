// SPDX-License-Identifier: GPL-2.0-only
/* What boards know of each other: who reaches whom, and who is using whose buffers. */
#include <linux/delay.h>
#include <linux/dma-buf.h>
#include <linux/file.h>
#include <linux/pci-p2pdma.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>

#include "bo.h"
#include "export.h"
#include "ioctl.h"
#include "job.h"
#include "peer.h"
#include "queue.h"

/* Fences depend on this lock, so nothing is allocated under it. */
static DEFINE_MUTEX(boards_lock);
static LIST_HEAD(boards);

static int aperture_reach(struct device *dev, struct mfpga_device *peer)
{
	struct pci_dev *pdev = to_pci_dev(peer->drm.dev);
	unsigned int bar = peer->desc.aperture.bar;

	if (!peer->memory.aperture.size)
		return DRM_MFPGA_REACH_NO_APERTURE;
	if (!IS_ENABLED(CONFIG_PCI_P2PDMA))
		return DRM_MFPGA_REACH_NO_P2PDMA;
	/* dma_map_resource() checks no topology, and applies no offset of the host bridge. */
	if (pci_p2pdma_distance(pdev, dev, false) < 0 ||
	    pci_bus_address(pdev, bar) != pci_resource_start(pdev, bar))
		return DRM_MFPGA_REACH_NO_PATH;
	return DRM_MFPGA_REACH_PEER;
}

/* Returns how @dev gets at a board's DDR, as an &enum drm_mfpga_reach_type, or -ENOLINK. */
int mfpga_peer_reach(struct device *dev, struct mfpga_device *peer)
{
	int reach, cookie;

	if (!drm_dev_enter(&peer->drm, &cookie))
		return -ENOLINK;
	reach = dev == peer->drm.dev ? DRM_MFPGA_REACH_OWN : aperture_reach(dev, peer);
	drm_dev_exit(cookie);
	return reach;
}

static int dmabuf_reach(struct device *dev, const struct dma_buf *dmabuf)
{
	struct mfpga_bo *bo = mfpga_export_to_bo(dmabuf);
	int reach = bo ? mfpga_peer_reach(dev, mfpga_bo_device(bo)) : DRM_MFPGA_REACH_FOREIGN;

	return bo && reach >= 0 && !mfpga_bo_is_board(bo) ? DRM_MFPGA_REACH_HOST : reach;
}

static int node_reach(struct device *dev, int fd)
{
	struct file *filp __free(fput) = fget(fd);
	const struct drm_file *drm_file;

	if (!filp || filp->f_op != mfpga_drm_driver.fops)
		return -EBADF;
	drm_file = filp->private_data;
	return mfpga_peer_reach(dev, to_mfpga_device(drm_file->minor->dev));
}

int mfpga_ioctl_reach(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_reach *args = data;
	struct dma_buf *dmabuf = dma_buf_get(args->fd);
	int reach;

	if (IS_ERR(dmabuf)) {
		reach = node_reach(drm->dev, args->fd);
	} else {
		reach = dmabuf_reach(drm->dev, dmabuf);
		dma_buf_put(dmabuf);
	}
	if (reach < 0)
		return reach;
	args->reach = reach;
	return 0;
}

static bool job_visits(const struct mfpga_job *job, const struct mfpga_device *mdev)
{
	for (unsigned int i = 0; i < job->use_count; i++)
		if (mfpga_bo_device(job->uses[i].bo) == mdev)
			return true;
	return false;
}

/* Returns whether the hardware still has such a job. */
static bool fail_visitors(struct mfpga_sched *sched, const struct mfpga_device *mdev)
{
	struct mfpga_engine *engine;
	struct mfpga_queue *queue;
	struct mfpga_job *job;
	bool running = false;

	guard(spinlock_irqsave)(&sched->lock);
	list_for_each_entry(engine, &sched->active, node) {
		list_for_each_entry(queue, &engine->queues, node) {
			list_for_each_entry(job, &queue->jobs, queue_node) {
				if (job_visits(job, mdev)) {
					mfpga_job_fail(job, -ENOLINK);
					running |= !list_empty(&job->engine_node);
				}
			}
		}
	}
	return running && !sched->halted;
}

static bool expel_once(struct mfpga_device *mdev)
{
	struct mfpga_device *other;
	bool running = false;

	guard(mutex)(&boards_lock);
	list_for_each_entry(other, &boards, peer_node) {
		if (other != mdev) {
			running |= fail_visitors(&other->sched, mdev);
			mfpga_sched_expedite(&other->sched);
		}
	}
	return running;
}

/*
 * Fails the jobs of other boards that use a stopped board's buffers, and waits until
 * their DMA is over, which their own watchdogs see to. It does not wait for their
 * end: that may depend on this board's fences.
 */
void mfpga_peer_expel(struct mfpga_device *mdev)
{
	while (expel_once(mdev))
		fsleep(USEC_PER_MSEC);
}

static void peer_fini(void *data)
{
	struct mfpga_device *mdev = data;

	guard(mutex)(&boards_lock);
	list_del(&mdev->peer_node);
}

int mfpga_peer_init(struct mfpga_device *mdev)
{
	scoped_guard(mutex, &boards_lock)
		list_add(&mdev->peer_node, &boards);
	return devm_add_action_or_reset(mdev->drm.dev, peer_fini, mdev);
}
