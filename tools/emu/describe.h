/* SPDX-License-Identifier: MIT */
#ifndef EMU_DESCRIBE_H
#define EMU_DESCRIBE_H

#include <stdio.h>

#include "block.h"

struct kernel;

struct description {
	/* Open between describe_begin() and describe_end(). */
	FILE *out;
	char *bytes;
	size_t size;
};

/* Appends any struct mfpga_desc_*, and fills in its type and size. */
#define describe(description, type, body) \
	describe_record(description, type, &(body)->record, sizeof(*(body)))

void describe_begin(struct description *description);
void describe_record(struct description *description, uint16_t type,
		     struct mfpga_desc_record *record, size_t size);
struct mfpga_desc_window describe_window(struct window window);
void describe_board(struct description *description, uint16_t vendor, uint16_t device,
		    const char *name);
void describe_bank(struct description *description, unsigned int index, uint64_t size);
void describe_kernel(struct description *description, const struct block *block,
		     const struct kernel *kernel, unsigned int banks);
void describe_end(struct description *description);
void describe_save(const struct description *description, const char *path);

#endif
