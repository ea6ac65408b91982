/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_MEMORY_H
#define LIBMFPGA_MEMORY_H

#include "context.h"

struct mfpga_memory {
	struct mfpga_context *context;
	/* The user's, and one for each command. */
	unsigned int refs;
	uintptr_t start;
	size_t size;
	bool read_only;
	/* One for each site. */
	uint32_t handles[];
};

struct mfpga_memory *memory_find(struct mfpga_context *context, const void *data, size_t size,
				 bool writable);
void memory_put(struct mfpga_memory *memory);
/* Takes the lock itself. */
void memory_free_all(struct mfpga_context *context);

#endif
