/* SPDX-License-Identifier: MIT */
#ifndef EMU_HLS_H
#define EMU_HLS_H

#include <stdbool.h>
#include <stdint.h>

/* Each kernel has this much of the user BAR. */
#define HLS_WINDOW 0x10000

struct board;

struct hls *hls_create(struct board *board, unsigned int kernel);
void hls_reset(struct hls *hls);
uint32_t hls_read(struct hls *hls, uint32_t offset);
void hls_write(struct hls *hls, uint32_t offset, uint32_t value);
bool hls_interrupting(const struct hls *hls);

#endif
