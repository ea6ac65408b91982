/* SPDX-License-Identifier: MIT */
#ifndef EMU_ROM_H
#define EMU_ROM_H

#include "block.h"

/* Its self is the board. */
extern const struct block_ops rom_ops;

#endif
