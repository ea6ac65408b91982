// SPDX-License-Identifier: MIT
/* Wires the blocks of one board together. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "board.h"
#include "hls.h"
#include "kernels.h"
#include "util.h"
#include "xdma.h"

#define EXIT_VIOLATION 3

struct board *board_create(unsigned int index, const struct settings *settings)
{
	struct board *board = must_calloc(1, sizeof(*board));

	board->index = index;
	board->settings = *settings;
	pthread_mutex_init(&board->lock, NULL);
	pci_init(&board->pci, settings);
	host_memory_init(&board->host);
	ddr_init(&board->ddr, settings->banks * settings->ddr);
	board->xdma = xdma_create(board);
	board->kernels = (struct hls **)must_calloc(kernel_count, sizeof(struct hls *));
	for (unsigned int i = 0; i < kernel_count; i++)
		board->kernels[i] = hls_create(board, i);
	return board;
}

/* DDR keeps its contents, as it does on a card. */
void board_reset(struct board *board)
{
	xdma_reset(board->xdma);
	for (unsigned int i = 0; i < kernel_count; i++)
		hls_reset(board->kernels[i]);
}

static struct hls *kernel_at(struct board *board, uint64_t offset)
{
	if (offset / HLS_WINDOW >= kernel_count)
		board_violation(board, "nothing answers at %#" PRIx64 " in the user BAR", offset);
	return board->kernels[offset / HLS_WINDOW];
}

uint32_t board_read(struct board *board, unsigned int bar, uint64_t offset)
{
	board->counters.reads++;
	if (bar == XDMA_BAR)
		return xdma_read(board->xdma, offset);
	return hls_read(kernel_at(board, offset), offset % HLS_WINDOW);
}

void board_write(struct board *board, unsigned int bar, uint64_t offset, uint32_t value)
{
	board->counters.writes++;
	if (bar == XDMA_BAR)
		xdma_write(board->xdma, offset, value);
	else
		hls_write(kernel_at(board, offset), offset % HLS_WINDOW, value);
}

/* Returns the kernel's user interrupt line, or -1. */
int board_kernel_irq(const struct settings *settings, unsigned int kernel)
{
	if (settings->user_irq == USER_IRQ_NONE)
		return -1;
	return settings->user_irq == USER_IRQ_SHARED ? 0 : (int)kernel;
}

void board_update_user_irqs(struct board *board)
{
	uint32_t lines = 0;

	for (unsigned int i = 0; i < kernel_count; i++) {
		int line = board_kernel_irq(&board->settings, i);

		if (line >= 0 && hls_interrupting(board->kernels[i]))
			lines |= BIT(line);
	}
	xdma_set_user_lines(board->xdma, lines);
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
