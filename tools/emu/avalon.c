// SPDX-License-Identifier: MIT
/* Altera's Avalon-MM hard IP for PCI Express, with 64-bit addresses: its CRA and TXS ports. */
#include <inttypes.h>

#include "avalon.h"
#include "board.h"
#include "mover.h"
#include "util.h"

#define REG_IRQ_STATUS 0x40
#define REG_IRQ_ENABLE 0x50
#define IRQ_LINES BITS(15, 0)

struct cra {
	struct board *board;
	uint32_t lines;
	uint32_t enabled;
};

/* All lines share one request, and only its rising edge sends a message. */
static void update(struct cra *cra, uint32_t lines, uint32_t enabled, bool may_send)
{
	if (may_send && !(cra->lines & cra->enabled) && lines & enabled)
		board_interrupt(cra->board, 0);
	cra->lines = lines;
	cra->enabled = enabled;
}

static uint32_t cra_read(void *self, uint32_t offset)
{
	const struct cra *cra = self;

	if (offset == REG_IRQ_STATUS)
		return cra->lines;
	return offset == REG_IRQ_ENABLE ? cra->enabled : 0;
}

static void cra_write(void *self, uint32_t offset, uint32_t value)
{
	struct cra *cra = self;

	if (offset == REG_IRQ_ENABLE)
		update(cra, cra->lines, value & IRQ_LINES,
		       !(cra->board->settings.refuse & REFUSE_UNMASK_IRQ));
}

static void cra_reset(void *self)
{
	update(self, 0, 0, false);
}

static void cra_set_inputs(void *self, uint32_t levels)
{
	struct cra *cra = self;

	update(cra, levels, cra->enabled, true);
}

const struct block_ops cra_ops = {
	.read = cra_read,
	.write = cra_write,
	.reset = cra_reset,
	.set_inputs = cra_set_inputs,
};

struct cra *cra_create(struct board *board)
{
	struct cra *cra = must_calloc(1, sizeof(*cra));

	cra->board = board;
	return cra;
}

/* For a master that is wired to nothing else. */
uint64_t txs_bus_address(const struct mover *mover, const char *what, uint64_t address)
{
	if ((address - TXS_BASE) >> TXS_BITS)
		mover_forbid(mover, "%s at %#" PRIx64 ", which is outside the TXS port", what,
			     address);
	return address - TXS_BASE;
}
