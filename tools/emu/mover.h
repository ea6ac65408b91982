/* SPDX-License-Identifier: MIT */
#ifndef EMU_MOVER_H
#define EMU_MOVER_H

#include <stdbool.h>
#include <stdint.h>

#include "settings.h"

struct board;

enum move_result {
	MOVED,
	/* An unsupported request. Only a read hears of it, as writes are posted. */
	MOVE_BUS_ERROR,
	MOVE_CARD_ERROR,
};

/* The data path of one DMA engine. */
struct mover {
	struct board *board;
	enum direction direction;
	char name[24];
	/* When its last data ends, at the card's pace. */
	uint64_t clock;
};

#define mover_forbid(mover, format, ...) \
	board_violation((mover)->board, "%s: " format, (mover)->name, ##__VA_ARGS__)

void mover_init(struct mover *mover, struct board *board, enum direction direction,
		unsigned int index);
uint8_t *mover_host_get(const struct mover *mover, const char *what, uint64_t address,
			uint64_t *size, bool write);
enum fault mover_take_fault(const struct mover *mover);
enum move_result mover_check(const struct mover *mover, uint64_t to, uint64_t from, uint64_t size);
enum move_result mover_step(struct mover *mover, uint64_t to, uint64_t from, uint64_t *size);

#endif
