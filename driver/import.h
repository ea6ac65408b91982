/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IMPORT_H_
#define _MFPGA_IMPORT_H_

struct dma_buf;
struct drm_device;
struct mfpga_bo;

struct drm_gem_object *mfpga_import(struct drm_device *drm, struct dma_buf *dmabuf);
struct mfpga_bo *mfpga_import_origin(struct mfpga_bo *bo);

/* These need the buffer's reservation. */
int mfpga_import_place(struct mfpga_bo *bo);
void mfpga_import_invalidate(struct mfpga_bo *origin);
void mfpga_import_unmap(struct mfpga_bo *bo);

#endif
