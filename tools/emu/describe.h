/* SPDX-License-Identifier: MIT */
#ifndef EMU_DESCRIBE_H
#define EMU_DESCRIBE_H

#include "settings.h"

void describe_board(const struct settings *settings, const char *path);

#endif
