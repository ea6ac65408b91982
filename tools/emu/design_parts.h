/* SPDX-License-Identifier: MIT */
/* The layout that the full shells share, and the steps that build any board. */
#ifndef EMU_DESIGN_PARTS_H
#define EMU_DESIGN_PARTS_H

#include <endian.h>

#include "board.h"
#include "kernels.h"
#include "util.h"

#define SHELL_BAR_SIZE (8 * MIB)
#define BLOCK_SIZE 0x1000
#define CHANNELS_AT 0x10000
#define LOADER_AT 0x20000
#define INTC_AT 0x30000
#define ISOLATORS_AT 0x40000
#define FIREWALLS_AT 0x50000
#define KERNELS_AT 0x100000
#define REGIONS_AT 0x200000
#define REGION_SIZE 0x100000

/* The fixed kernels have the user lines below this. */
#define COPY_IRQ 6

/* The Nth of a row of windows in the user BAR. */
static inline struct window user_window(uint32_t base, unsigned int index, uint32_t size)
{
	return (struct window){ USER_BAR, base + index * size, size };
}

void design_add_identity(struct board *board, uint16_t vendor, uint16_t device,
			 uint64_t user_bar_size);
void design_add_rom(struct board *board);
void design_add_memory(struct board *board);
void design_add_kernel(struct board *board, const struct kernel *kernel, uint32_t base);
void design_add_shell(struct board *board, const char *part);
void design_describe_region(struct board *board, unsigned int index, const struct block *inside,
			    const struct block *isolator, struct window firewall);

void design_build_xdma(struct board *board);
void design_build_amd(struct board *board);
void design_build_altera(struct board *board);

#endif
