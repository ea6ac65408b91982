// SPDX-License-Identifier: MIT
/* What connects the blocks of one board: the register bus, interrupt lines and reset. */
#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "board.h"
#include "design.h"
#include "util.h"

#define EXIT_VIOLATION 3

struct board *board_create(unsigned int index, struct board *const *peers,
			   const struct settings *settings)
{
	struct board *board = must_calloc(1, sizeof(*board));

	board->index = index;
	board->peers = peers;
	board->settings = *settings;
	pthread_mutex_init(&board->lock, NULL);
	host_memory_init(&board->host);
	bus_messages_init(&board->messages);
	ddr_init(&board->ddr, settings->banks * settings->ddr);

	pthread_mutex_lock(&board->lock);
	design_build(board);
	pthread_mutex_unlock(&board->lock);
	return board;
}

const struct block *board_attach(struct board *board, const struct block_ops *ops, void *self,
				 struct window window, unsigned int irq)
{
	assert(board->block_count < MAX_BLOCKS);
	board->blocks[board->block_count] = (struct block){ ops, self, window, irq };
	return &board->blocks[board->block_count++];
}

/* DDR keeps its contents, as it does on a card. */
void board_reset(struct board *board)
{
	for (const struct block *b = board->blocks; b < board->blocks + board->block_count; b++)
		if (b->ops->reset)
			b->ops->reset(b->self);
	board_update_irqs(board);
}

static const struct block *block_at(const struct board *board, unsigned int bar, uint64_t offset)
{
	for (const struct block *b = board->blocks; b < board->blocks + board->block_count; b++)
		if (b->window.bar == bar && offset - b->window.offset < b->window.size)
			return b;
	board_violation(board, "nothing answers at %#" PRIx64 " in BAR %u", offset, bar);
}

uint32_t board_read(struct board *board, unsigned int bar, uint64_t offset)
{
	const struct block *block = block_at(board, bar, offset);

	board->counters.reads++;
	return block->ops->read(block->self, offset - block->window.offset);
}

void board_write(struct board *board, unsigned int bar, uint64_t offset, uint32_t value)
{
	const struct block *block = block_at(board, bar, offset);

	board->counters.writes++;
	block->ops->write(block->self, offset - block->window.offset, value);
}

/* The levels of the 32 interrupts from first on. */
static uint32_t irq_levels(const struct board *board, unsigned int first)
{
	uint32_t levels = 0;

	for (const struct block *b = board->blocks; b < board->blocks + board->block_count; b++)
		if (b->irq - first < 32 && b->ops->interrupting(b->self))
			levels |= BIT(b->irq - first);
	return levels;
}

/* A block calls this whenever its interrupt output may have changed. */
void board_update_irqs(struct board *board)
{
	if (board->intc)
		board->intc->ops->set_inputs(board->intc->self,
					     irq_levels(board, MFPGA_DESC_INTC_IRQ(0)));
	board->bridge->ops->set_inputs(board->bridge->self, irq_levels(board, 0));
}

void board_interrupt(struct board *board, unsigned int vector)
{
	if (!board->settings.drop_irqs && pci_send_message(&board->pci, vector))
		board->counters.interrupts++;
}

/* What the settings have in store for the load that begins. */
enum load_fault board_take_load_fault(struct board *board)
{
	enum load_fault fault = board->settings.load_fault;

	board->settings.load_fault = LOAD_SOUND;
	return fault;
}

/* A card would hang or corrupt memory here, so the run must not go on. */
void board_violation(const struct board *board, const char *format, ...)
{
	char reason[256];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	fprintf(stderr, "mfpga-emu: board %u: forbidden: %s\n", board->index, reason);
	_exit(EXIT_VIOLATION);
}
