/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_CONTENTS_H_
#define _MFPGA_CONTENTS_H_

#include <linux/types.h>

struct mfpga_bo;

u64 mfpga_clock_tick(void);
void mfpga_bo_lose(struct mfpga_bo *bo, u64 clock);
void mfpga_bo_restore(struct mfpga_bo *bo, u64 clock);
void mfpga_bo_quarantine(struct mfpga_bo *bo, bool begin);

#endif
