/* SPDX-License-Identifier: MIT */
#ifndef EMU_DESIGN_H
#define EMU_DESIGN_H

#include <stdbool.h>

struct board;

void design_build(struct board *board);
bool design_describes_itself(const struct board *board);

#endif
