/* SPDX-License-Identifier: MIT */
#ifndef EMU_HLS_H
#define EMU_HLS_H

#include "block.h"

struct board;
struct core;
struct kernel_interface;

extern const struct block_ops hls_ops;

/* For free(), once its core is gone. */
struct hls *hls_create(struct board *board, struct core *core,
		       const struct kernel_interface *interface);

#endif
