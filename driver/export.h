/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_EXPORT_H_
#define _MFPGA_EXPORT_H_

#include <linux/types.h>

struct dma_buf;
struct drm_gem_object;
struct mfpga_bo;
struct mfpga_device;

struct dma_buf *mfpga_export(struct drm_gem_object *object, int flags);
struct mfpga_bo *mfpga_export_to_bo(const struct dma_buf *dmabuf);
u64 mfpga_export_pin_limit(const struct mfpga_device *mdev);

/* These need the buffer's reservation. */
int mfpga_export_invalidate(struct mfpga_bo *bo, bool interruptible);
void mfpga_export_unpin(struct mfpga_bo *bo);

#endif
