// SPDX-License-Identifier: MIT
/* A block RAM that holds the board's description, and zeros after it. */
#include <string.h>

#include "board.h"
#include "rom.h"

static uint32_t rom_read(void *self, uint32_t offset)
{
	const struct board *board = self;
	uint32_t value = 0;

	if (offset < board->description.size)
		memcpy(&value, board->description.bytes + offset, sizeof(value));
	return value;
}

static void rom_write(void *self, uint32_t offset, uint32_t value)
{
	board_violation(self, "the description ROM was written to");
}

const struct block_ops rom_ops = { .read = rom_read, .write = rom_write };
