/* SPDX-License-Identifier: MIT */
#ifndef EMU_CDMA_H
#define EMU_CDMA_H

#include "block.h"

#define CDMA_MAX_LENGTH 0x7fffff

struct board;

extern const struct block_ops cdma_ops;

struct cdma *cdma_create(struct board *board);

#endif
