/* SPDX-License-Identifier: MIT */
#ifndef EMU_PACE_H
#define EMU_PACE_H

#include <stdbool.h>
#include <stdint.h>

struct board;

/* When each shared resource is next free, on the monotonic clock. */
struct pace {
	uint64_t link[2];
	uint64_t bank[4];
	uint64_t port;
	/* Time by which the emulator, having run out of work, had finished too late. */
	uint64_t late_ns;
	bool warned;
};

uint64_t pace_fetch(const struct board *board, uint64_t start);
uint64_t pace_link(struct board *board, unsigned int direction, uint64_t start, uint64_t bytes);
uint64_t pace_bank(struct board *board, uint64_t address, uint64_t start, uint64_t bytes);
uint64_t pace_port(struct board *board, uint64_t start, uint64_t bytes);
bool pace_port_is_busy(const struct board *board);
void pace_wait(struct board *board, uint64_t until, bool exactly);
void pace_finish(struct board *board, uint64_t due);

#endif
