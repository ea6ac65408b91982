/* SPDX-License-Identifier: MIT */
#ifndef EMU_CONTROL_H
#define EMU_CONTROL_H

struct board;

_Noreturn void control_serve(struct board **boards, unsigned int count, const char *path);

#endif
