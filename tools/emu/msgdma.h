/* SPDX-License-Identifier: MIT */
#ifndef EMU_MSGDMA_H
#define EMU_MSGDMA_H

#include "block.h"
#include "settings.h"

#define MSGDMA_DEPTH 128
#define MSGDMA_MAX_LENGTH 0x100000

struct board;

/* The control port carries the reset and the interrupt, the prefetcher's included. */
extern const struct block_ops msgdma_control_ops;
extern const struct block_ops msgdma_descriptor_ops;
extern const struct block_ops msgdma_response_ops;
extern const struct block_ops msgdma_prefetcher_ops;

struct msgdma *msgdma_create(struct board *board, enum direction direction, unsigned int index);

#endif
