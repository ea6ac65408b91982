/* SPDX-License-Identifier: MIT */
#ifndef EMU_XDMA_H
#define EMU_XDMA_H

#include <stdint.h>

struct board;

struct xdma *xdma_create(struct board *board);
void xdma_reset(struct xdma *xdma);
uint32_t xdma_read(struct xdma *xdma, uint32_t offset);
void xdma_write(struct xdma *xdma, uint32_t offset, uint32_t value);
void xdma_set_user_lines(struct xdma *xdma, uint32_t lines);

#endif
