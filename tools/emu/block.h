/* SPDX-License-Identifier: MIT */
#ifndef EMU_BLOCK_H
#define EMU_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include <mfpga_description.h>

/* Interrupts are numbered as in descriptions. */
#define NO_IRQ MFPGA_DESC_NO_IRQ

struct window {
	unsigned int bar;
	uint32_t offset;
	uint32_t size;
};

/* All are called with the board's lock. Only read and write are required. */
struct block_ops {
	uint32_t (*read)(void *self, uint32_t offset);
	void (*write)(void *self, uint32_t offset, uint32_t value);
	/* A function reset. It returns once the block is idle. */
	void (*reset)(void *self);
	/* The level of its interrupt output. */
	bool (*interrupting)(const void *self);
	/* The levels of its interrupt inputs. */
	void (*set_inputs)(void *self, uint32_t levels);
};

/* One port of registers, and where it is wired. */
struct block {
	const struct block_ops *ops;
	void *self;
	struct window window;
	unsigned int irq;
};

#endif
