/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_PLACE_H_
#define _MFPGA_PLACE_H_

#include <linux/types.h>

struct mfpga_job;

int mfpga_place_and_push(struct mfpga_job *job, bool may_block);

#endif
