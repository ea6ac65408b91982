/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_RANGES_H
#define LIBMFPGA_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range {
	uint64_t start;
	uint64_t sites;
};

/* A set of sites for every offset. Each range lasts up to the start of the next. */
struct ranges {
	struct range *items;
	size_t count;
	size_t room;
};

bool ranges_init(struct ranges *ranges, uint64_t sites);
void ranges_fini(struct ranges *ranges);
uint64_t ranges_get(const struct ranges *ranges, uint64_t offset, uint64_t *size);
bool ranges_set(struct ranges *ranges, uint64_t offset, uint64_t size, uint64_t sites);

#endif
