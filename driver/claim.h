/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_CLAIM_H_
#define _MFPGA_CLAIM_H_

#include <linux/mutex.h>
#include <linux/uidgid.h>

struct drm_mfpga_info;
struct mfpga_device;
struct mfpga_file;

/**
 * struct mfpga_claim - Who has a board
 * @lock: Covers the rest. It is never held while waiting for the board.
 * @refs: The owner's files and buffers. It rises from 0 only under @lock.
 * @files: Those files.
 * @owner: Whose data the board may hold; INVALID_UID before the first claim.
 * @clearing: The fence of the latest clearing of all memory, or NULL if a user
 *	has had the board since.
 */
struct mfpga_claim {
	struct mutex lock; /* see above */
	atomic_t refs;
	struct list_head files;
	kuid_t owner;
	struct dma_fence *clearing;
};

int mfpga_claim_init(struct mfpga_device *mdev);
int mfpga_claim_acquire(struct mfpga_file *file, bool exclusive);
void mfpga_claim_release(struct mfpga_file *file);
void mfpga_claim_get(struct mfpga_device *mdev);
void mfpga_claim_put(struct mfpga_device *mdev);
void mfpga_claim_after_reset(struct mfpga_device *mdev);
void mfpga_claim_describe(struct mfpga_device *mdev, struct drm_mfpga_info *info);

#endif
