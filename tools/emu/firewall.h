/* SPDX-License-Identifier: MIT */
#ifndef EMU_FIREWALL_H
#define EMU_FIREWALL_H

#include "block.h"

struct region;

/* Its own registers, and the region's as they are seen through it. */
extern const struct block_ops firewall_ops;
extern const struct block_ops firewall_passage_ops;

struct firewall *firewall_create(struct region *region);

#endif
