/* SPDX-License-Identifier: MIT */
#ifndef EMU_HLS_H
#define EMU_HLS_H

#include "block.h"

/* Each kernel has this much of the user BAR. */
#define HLS_WINDOW 0x10000

struct board;

extern const struct block_ops hls_ops;

struct hls *hls_create(struct board *board, unsigned int kernel);

#endif
