/* SPDX-License-Identifier: MIT */
#ifndef EMU_VFIO_USER_H
#define EMU_VFIO_USER_H

struct board;

void vfio_user_serve(struct board *board, const char *path);

#endif
