/* SPDX-License-Identifier: MIT */
#ifndef EMU_BOARD_H
#define EMU_BOARD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include <mfpga_description.h>

#include "block.h"
#include "bus_messages.h"
#include "ddr.h"
#include "describe.h"
#include "host_memory.h"
#include "pace.h"
#include "pci.h"
#include "region.h"
#include "settings.h"

/* The layout that Vivado gives an XDMA design with 64-bit BARs. All boards have it. */
#define USER_BAR 0
#define BRIDGE_BAR 2
#define MEMORY_BAR 4

#define MAX_BLOCKS 48

struct counters {
	uint64_t reads;
	uint64_t writes;
	uint64_t interrupts;
	uint64_t descriptors;
	uint64_t fetches;
	/* To and from host memory, and within the board. */
	uint64_t bytes[3];
	uint64_t peer_bytes;
	uint64_t loads;
	uint64_t launches;
	uint64_t kernel_crashes;
};

struct board {
	unsigned int index;
	/* All boards of the machine, this one included, up to a NULL. */
	struct board *const *peers;
	/* Covers every register, setting, counter and clock; not the memories or messages. */
	pthread_mutex_t lock;
	struct settings settings;
	struct counters counters;
	struct pace pace;
	struct pci pci;
	struct host_memory host;
	struct bus_messages messages;
	struct ddr ddr;
	struct description description;

	struct block blocks[MAX_BLOCKS];
	unsigned int block_count;
	/* Takes the user interrupt lines to the host. */
	const struct block *bridge;
	/* Either may be NULL. */
	const struct block *intc;
	struct icap *hbicap;

	unsigned int kernel_count;
	uint8_t shell[16];
	struct region regions[MAX_REGIONS];
};

struct board *board_create(unsigned int index, struct board *const *peers,
			   const struct settings *settings);
const struct block *board_attach(struct board *board, const struct block_ops *ops, void *self,
				 struct window window, unsigned int irq);
void board_reset(struct board *board);
uint32_t board_read(struct board *board, unsigned int bar, uint64_t offset);
void board_write(struct board *board, unsigned int bar, uint64_t offset, uint32_t value);
void board_update_irqs(struct board *board);
void board_interrupt(struct board *board, unsigned int vector);
enum load_fault board_take_load_fault(struct board *board);

_Noreturn void board_violation(const struct board *board, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
