/* SPDX-License-Identifier: MIT */
#ifndef EMU_ISOLATORS_H
#define EMU_ISOLATORS_H

#include "block.h"

struct region;

/* The self of these two is the region. */
extern const struct block_ops decoupler_ops;
extern const struct block_ops shutdown_manager_ops;

extern const struct block_ops freeze_ops;

struct freeze *freeze_create(struct region *region);

#endif
