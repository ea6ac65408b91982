/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_BANKS_H_
#define _MFPGA_BANKS_H_

#include <linux/types.h>

struct mfpga_device;
struct ttm_place;
struct ttm_resource;

int mfpga_banks_init(struct mfpga_device *mdev);
unsigned int mfpga_banks_to_places(const struct mfpga_device *mdev, u32 banks, bool aperture,
				   struct ttm_place *places);
u64 mfpga_banks_largest(const struct mfpga_device *mdev, u32 banks, bool aperture);
u64 mfpga_banks_card_address(const struct mfpga_device *mdev, const struct ttm_resource *resource);
phys_addr_t mfpga_banks_bar_address(const struct mfpga_device *mdev,
				    const struct ttm_resource *resource);

#endif
