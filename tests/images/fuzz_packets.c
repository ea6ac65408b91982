// SPDX-License-Identifier: MIT
/* A libFuzzer target for the emulator's walk over packets, with one region that checks its use. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "packets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct region region = { .isolated = true };
static jmp_buf forbidden;

void board_violation(const struct board *board, const char *format, ...)
{
	longjmp(forbidden, 1);
}

enum load_fault board_take_load_fault(struct board *board)
{
	return board->counters.loads % 3;
}

struct region *region_isolated_last(struct board *board)
{
	return &region;
}

void load_begin(struct load *load, struct board *board, unsigned int index)
{
	if (load->region)
		abort();
	load->region = &region;
}

void load_append(struct load *load, uint32_t bytes)
{
	if (!load->region)
		abort();
}

void load_finish(struct load *load)
{
	load_append(load, 0);
	load->region = NULL;
}

void load_abandon(struct load *load)
{
	load->region = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct packets packets;
	static struct board board;

	board.counters.loads = 0;
	packets = (struct packets){};
	packets_init(&packets, &board);
	if (setjmp(forbidden))
		return 0;

	for (size_t at = 0; at + sizeof(uint32_t) <= size; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, data + at, sizeof(word));
		if (!packets_write(&packets, word))
			packets_abort(&packets);
		packets_read(&packets);
	}
	return 0;
}
