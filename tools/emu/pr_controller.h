/* SPDX-License-Identifier: MIT */
#ifndef EMU_PR_CONTROLLER_H
#define EMU_PR_CONTROLLER_H

#include "block.h"

struct board;

extern const struct block_ops pr_controller_ops;

struct pr_controller *pr_controller_create(struct board *board);

#endif
