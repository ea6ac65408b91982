/* SPDX-License-Identifier: MIT */
#ifndef EMU_ICAP_H
#define EMU_ICAP_H

#include <stddef.h>

#include "block.h"

/* Where an HBICAP's data port is on the card: above all DDR. */
#define HBICAP_DATA (UINT64_C(1) << 40)
#define HBICAP_DATA_SIZE 0x100000

struct board;

extern const struct block_ops icap_ops;

struct icap *icap_create(struct board *board);
void hbicap_write_data(struct icap *icap, const uint32_t *words, size_t count);
void hbicap_read_data(struct icap *icap, uint32_t *words, size_t count);

#endif
