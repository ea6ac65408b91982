/* SPDX-License-Identifier: MIT */
#ifndef EMU_DDR_H
#define EMU_DDR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* All banks of a board, one after another from card address 0. */
struct ddr {
	int fd;
	uint64_t size;
	uint8_t *memory;
	/* One flag a block: DMA has stored data there, so it is no hole. */
	atomic_bool *filled;
};

void ddr_init(struct ddr *ddr, uint64_t size);
bool ddr_contains(const struct ddr *ddr, uint64_t address, uint64_t size);
void ddr_read(struct ddr *ddr, uint64_t address, uint8_t *to, uint64_t size);
void ddr_write(struct ddr *ddr, uint64_t address, const uint8_t *from, uint64_t size);
void ddr_copy(struct ddr *to, uint64_t to_address, struct ddr *from, uint64_t from_address,
	      uint64_t size);
uint64_t ddr_resident_bytes(const struct ddr *ddr);

#endif
