// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Claims
 *
 * A circuit makes up its own addresses, and stock blocks do not check them, so
 * nothing on a board can keep two users apart. A board therefore belongs to one
 * user at a time, and all of its managed memory is cleared between two of them.
 */
#include <linux/cred.h>
#include <linux/dma-fence.h>
#include <linux/fs.h>
#include <linux/pid.h>

#include <drm/drm_file.h>
#include <drm/drm_managed.h>

#include "device.h"
#include "move.h"

static int start_clearing(struct mfpga_device *mdev)
{
	struct mfpga_claim *claim = &mdev->claim;
	struct dma_fence *fence;

	lockdep_assert_held(&claim->lock);

	/* A kernel that is still running could write behind the clearing. */
	if (READ_ONCE(mdev->sched.hung_kernels))
		return -EBUSY;
	fence = mfpga_move_clear_all(mdev);
	if (IS_ERR(fence))
		return PTR_ERR(fence);
	claim->owner = INVALID_UID;
	claim->clearing = fence;
	return 0;
}

/* Return: 0, -EINPROGRESS if the caller must wait for the clearing, or another errno. */
static int change_owner(struct mfpga_device *mdev, kuid_t uid)
{
	struct mfpga_claim *claim = &mdev->claim;
	int status;

	if (atomic_read(&claim->refs))
		return -EBUSY;
	if (!claim->clearing)
		return start_clearing(mdev) ?: -EINPROGRESS;

	status = dma_fence_get_status(claim->clearing);
	if (!status)
		return -EINPROGRESS;
	dma_fence_put(claim->clearing);
	claim->clearing = NULL;
	if (status < 0)
		return status;
	claim->owner = uid;
	return 0;
}

static bool other_process_is_in_the_way(const struct mfpga_file *file, bool exclusive)
{
	const struct mfpga_file *other;

	list_for_each_entry(other, &file->mdev->claim.files, claim_node)
		if (other->process != file->process && (exclusive || other->exclusive))
			return true;
	return false;
}

static int try_acquire(struct mfpga_file *file, bool exclusive)
{
	struct mfpga_claim *claim = &file->mdev->claim;
	kuid_t uid = file->drm->filp->f_cred->euid;
	int ret;

	lockdep_assert_held(&claim->lock);

	if (!uid_eq(claim->owner, uid)) {
		ret = change_owner(file->mdev, uid);
		if (ret)
			return ret;
	}
	if (other_process_is_in_the_way(file, exclusive))
		return -EBUSY;

	file->exclusive |= exclusive;
	if (!file->claimed) {
		list_add(&file->claim_node, &claim->files);
		atomic_inc(&claim->refs);
		WRITE_ONCE(file->claimed, true);
	}
	return 0;
}

/* Claims the board for the user who opened @file, until the file is closed. */
int mfpga_claim_acquire(struct mfpga_file *file, bool exclusive)
{
	struct mfpga_claim *claim = &file->mdev->claim;
	struct dma_fence *clearing;
	int ret;

	ret = READ_ONCE(file->mdev->sched.error);
	if (ret || (READ_ONCE(file->claimed) && !exclusive))
		return ret;

	do {
		scoped_guard(mutex, &claim->lock) {
			ret = try_acquire(file, exclusive);
			if (ret != -EINPROGRESS)
				return ret;
			clearing = dma_fence_get(claim->clearing);
		}
		ret = dma_fence_wait(clearing, true);
		dma_fence_put(clearing);
	} while (!ret);
	return ret;
}

void mfpga_claim_release(struct mfpga_file *file)
{
	struct mfpga_claim *claim = &file->mdev->claim;

	if (!file->claimed)
		return;
	guard(mutex)(&claim->lock);
	list_del(&file->claim_node);
	atomic_dec(&claim->refs);
}

/* For a buffer, which may outlive the file that has the claim now. */
void mfpga_claim_get(struct mfpga_device *mdev)
{
	atomic_inc(&mdev->claim.refs);
}

void mfpga_claim_put(struct mfpga_device *mdev)
{
	atomic_dec(&mdev->claim.refs);
}

void mfpga_claim_describe(struct mfpga_device *mdev, struct drm_mfpga_info *info)
{
	struct mfpga_claim *claim = &mdev->claim;
	const struct mfpga_file *file;

	guard(mutex)(&claim->lock);
	if (atomic_read(&claim->refs)) {
		info->flags |= DRM_MFPGA_INFO_CLAIMED;
		info->owner_uid = from_kuid_munged(current_user_ns(), claim->owner);
	}
	list_for_each_entry(file, &claim->files, claim_node) {
		if (file->exclusive) {
			info->flags |= DRM_MFPGA_INFO_EXCLUSIVE;
			info->owner_pid = pid_vnr(file->process);
		}
	}
}

/* Whatever made the last clearing fail is over, so the next user need not hear of it. */
void mfpga_claim_after_reset(struct mfpga_device *mdev)
{
	struct mfpga_claim *claim = &mdev->claim;

	guard(mutex)(&claim->lock);
	if (claim->clearing && dma_fence_get_status(claim->clearing) < 0) {
		dma_fence_put(claim->clearing);
		claim->clearing = NULL;
	}
}

static void claim_fini(struct drm_device *drm, void *data)
{
	struct mfpga_claim *claim = data;

	dma_fence_put(claim->clearing);
}

/* Memory survives a reboot, so the first user needs it cleared too. That starts now. */
int mfpga_claim_init(struct mfpga_device *mdev)
{
	struct mfpga_claim *claim = &mdev->claim;
	int ret;

	INIT_LIST_HEAD(&claim->files);
	claim->owner = INVALID_UID;
	ret = drmm_mutex_init(&mdev->drm, &claim->lock);
	if (ret)
		return ret;
	ret = drmm_add_action_or_reset(&mdev->drm, claim_fini, claim);
	if (ret)
		return ret;

	/* If it cannot, the first claim tries again. */
	guard(mutex)(&claim->lock);
	start_clearing(mdev);
	return 0;
}
