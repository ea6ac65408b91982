/* SPDX-License-Identifier: MIT */
#ifndef EMU_XDMA_H
#define EMU_XDMA_H

#include "block.h"

#define XDMA_BAR_SIZE 0x10000

struct board;

extern const struct block_ops xdma_ops;

struct xdma *xdma_create(struct board *board);

#endif
