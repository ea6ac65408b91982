/* SPDX-License-Identifier: MIT */
#ifndef EMU_REGION_H
#define EMU_REGION_H

#include <stddef.h>

#include "block.h"
#include "kernel_port.h"

#define MAX_REGIONS 4

struct board;

/* All under the board's lock. */
struct region {
	struct board *board;
	unsigned int index;
	bool isolated;
	/* When it was last told to be. */
	uint64_t isolated_at;
	bool held_in_reset;
	/* Some of its frames have been written, and not all. */
	bool broken;
	/* Its registers time out, which only a firewall makes safe. */
	bool wedged;

	struct circuit *circuit;
	struct kernel_port kernels[MFPGA_DESC_MAX_KERNELS];
	unsigned int kernel_count;
};

/* What a configuration port has received for one region. */
struct load {
	/* NULL if no load is under way. */
	struct region *region;
	uint8_t *bytes;
	size_t size;
};

extern const struct block_ops region_ops;

void region_isolate(struct region *region);
void region_couple(struct region *region);
void region_hold_in_reset(struct region *region, bool held);
bool region_is_busy(const struct region *region);
struct region *region_isolated_last(struct board *board);

void load_begin(struct load *load, struct board *board, unsigned int index);
void load_append(struct load *load, uint32_t bytes);
void load_finish(struct load *load);
void load_abandon(struct load *load);

#endif
