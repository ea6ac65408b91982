/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_PEER_H_
#define _MFPGA_PEER_H_

struct device;
struct mfpga_device;

int mfpga_peer_init(struct mfpga_device *mdev);
int mfpga_peer_reach(struct device *dev, struct mfpga_device *peer);
void mfpga_peer_expel(struct mfpga_device *mdev);

#endif
