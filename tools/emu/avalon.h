/* SPDX-License-Identifier: MIT */
#ifndef EMU_AVALON_H
#define EMU_AVALON_H

#include "block.h"

#define CRA_SIZE 0x4000

/* The TXS port, where the card sees the bus. */
#define TXS_BITS 48
#define TXS_BASE (UINT64_C(1) << TXS_BITS)

struct board;
struct mover;

extern const struct block_ops cra_ops;

struct cra *cra_create(struct board *board);
uint64_t txs_bus_address(const struct mover *mover, const char *what, uint64_t address);

#endif
