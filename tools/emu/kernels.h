/* SPDX-License-Identifier: MIT */
#ifndef EMU_KERNELS_H
#define EMU_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "kernel_port.h"

#define KERNEL_MAX_ARGS 8

enum arg_use { ARG_SCALAR, ARG_READ, ARG_WRITE, ARG_READ_WRITE };

struct kernel_arg {
	const char *name;
	enum arg_use use;
	unsigned int offset;
	unsigned int size;
	/* The port reaches only the board's last bank. */
	bool last_bank;
};

union kernel_value {
	void *pointer;
	uint32_t u32;
	uint64_t u64;
	float f32;
};

struct kernel {
	const char *name;
	/* Calls the function, and returns the bytes in its arguments' ranges. */
	uint64_t (*call)(const union kernel_value *args);
	struct kernel_interface interface;
	struct kernel_arg args[KERNEL_MAX_ARGS + 1];
};

extern const struct kernel kernels[];
extern const unsigned int kernel_count;

#endif
