/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_FENCE_H_
#define _MFPGA_FENCE_H_

#include <linux/types.h>

struct dma_fence;
struct mfpga_job;
struct mfpga_sched;

struct mfpga_fence *mfpga_fence_alloc(void);
struct dma_fence *mfpga_fence_arm(struct mfpga_fence *fence, const struct mfpga_job *job);
void mfpga_fence_follow(struct dma_fence *fence);
struct mfpga_device *mfpga_fence_get_peer(struct dma_fence *fence, const struct mfpga_sched *sched);
void mfpga_fence_signal(struct dma_fence *fence, int error);

#endif
