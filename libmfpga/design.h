/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_DESIGN_H
#define LIBMFPGA_DESIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mfpga_description.h>

#define DIMENSIONS 3
#define WORD sizeof(uint32_t)

struct kernel_arg {
	const char *name;
	/* NULL if it is not known. */
	const char *type;
	bool constant;
	uint32_t reg;
	uint32_t size;
	/* MFPGA_DESC_ARG_* flags; a scalar has none. */
	uint32_t access;
	uint16_t role;
	uint16_t dimension;
};

struct kernel_info {
	const char *name;
	/* Either may be NULL. */
	const char *instance, *attributes;
	uint32_t local_bytes;
	/* The arguments that the user sets, and those that tell the kernel its range. */
	unsigned int arg_count;
	struct kernel_arg *args;
	unsigned int hidden_count;
	struct kernel_arg *hidden;
	/* The registers of all but its buffers. */
	unsigned int word_count;
	bool one_group;
	uint32_t group_size[DIMENSIONS];
	uint32_t max_group_size;
};

/* What the description of a board or of a region image says. */
struct design {
	/* The rest points into these. */
	void *records;
	uint32_t size;

	const char *name;
	uint16_t vendor;
	const struct mfpga_desc_shell *shell;
	unsigned int bank_count;
	uint32_t managed_banks;
	uint64_t largest_bank;
	unsigned int region_count;
	const char *regions[MFPGA_DESC_MAX_REGIONS];
	unsigned int kernel_count;
	struct kernel_info kernels[MFPGA_DESC_MAX_KERNELS];
	struct kernel_arg args[];
};

struct mfpga_board;

/* Neither needs a lock. */
int design_read(const struct mfpga_board *board, uint32_t query, uint32_t index,
		struct design **result);
void design_free(struct design *design);

#endif
