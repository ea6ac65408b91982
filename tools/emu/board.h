/* SPDX-License-Identifier: MIT */
#ifndef EMU_BOARD_H
#define EMU_BOARD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "ddr.h"
#include "host_memory.h"
#include "pace.h"
#include "pci.h"
#include "settings.h"

/* The layout that Vivado gives an XDMA design with 64-bit BARs and an AXI-Lite master. */
#define USER_BAR 0
#define USER_BAR_SIZE 0x100000
#define XDMA_BAR 2
#define XDMA_BAR_SIZE 0x10000

#define BOARD_VENDOR 0x10ee
#define BOARD_DEVICE 0x903f

struct counters {
	uint64_t reads;
	uint64_t writes;
	uint64_t interrupts;
	uint64_t descriptors;
	uint64_t fetches;
	uint64_t bytes[2];
	uint64_t launches;
	uint64_t kernel_crashes;
};

struct board {
	unsigned int index;
	/* Covers every register, setting, counter and clock; not the two memories. */
	pthread_mutex_t lock;
	struct settings settings;
	struct counters counters;
	struct pace pace;
	struct pci pci;
	struct host_memory host;
	struct ddr ddr;
	struct xdma *xdma;
	struct hls **kernels;
};

struct board *board_create(unsigned int index, const struct settings *settings);
void board_reset(struct board *board);
uint32_t board_read(struct board *board, unsigned int bar, uint64_t offset);
void board_write(struct board *board, unsigned int bar, uint64_t offset, uint32_t value);
int board_kernel_irq(const struct settings *settings, unsigned int kernel);
void board_update_user_irqs(struct board *board);

_Noreturn void board_violation(const struct board *board, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
