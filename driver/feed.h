/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_FEED_H_
#define _MFPGA_FEED_H_

#include <linux/types.h>

struct mfpga_device;
struct mfpga_hostmem;
struct mfpga_job;

int mfpga_feed_init(struct mfpga_device *mdev);
int mfpga_feed_check(const struct mfpga_job *load);
int mfpga_feed(const struct mfpga_job *load, unsigned int direction, struct mfpga_hostmem *host,
	       u64 offset, u64 size);

#endif
