/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_COMPOSE_H
#define LIBMFPGA_IMAGE_COMPOSE_H

#include "design.h"
#include "shell.h"

/* The user's word on where an argument's port is wired. The latest comes first. */
struct connection {
	struct connection *next;
	const char *kernel, *arg, *banks;
	bool used;
};

/* The region that a part is being made for. */
struct target {
	const struct mfpga_image_shell *shell;
	const struct mfpga_desc_region *region;
	/* What the metadata calls the start of the region's window. */
	uint64_t base;
	struct connection *connections;
};

int compose_kernels(const struct target *target, const struct design *design, uint8_t *records,
		    size_t room);
int wiring_find_banks(const struct target *target, const struct kernel *kernel,
		      const struct instance *instance, const struct arg *arg, uint32_t *banks);

#endif
