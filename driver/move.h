/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_MOVE_H_
#define _MFPGA_MOVE_H_

#include <linux/types.h>

struct mfpga_device;
struct ttm_buffer_object;
struct ttm_operation_ctx;
struct ttm_place;
struct ttm_resource;

int mfpga_move(struct ttm_buffer_object *ttm_bo, bool evict, struct ttm_operation_ctx *ctx,
	       struct ttm_resource *to, struct ttm_place *hop);
struct dma_fence *mfpga_move_clear_all(struct mfpga_device *mdev);
void mfpga_move_forget_evictions(struct mfpga_device *mdev);

#endif
