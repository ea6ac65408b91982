/* SPDX-License-Identifier: MIT */
#ifndef EMU_INTC_H
#define EMU_INTC_H

#include "block.h"

struct board;

extern const struct block_ops intc_ops;

struct intc *intc_create(struct board *board, unsigned int inputs);

#endif
