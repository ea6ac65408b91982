/* SPDX-License-Identifier: MIT */
#ifndef EMU_KERNEL_PROCESS_H
#define EMU_KERNEL_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "kernels.h"

/* The first argument of an emulator that is started to run a kernel. */
#define KERNEL_PROCESS_OPTION "--kernel-process"

struct kernel_request {
	uint32_t kernel;
	uint32_t registers[KERNEL_WORDS];
};

struct kernel_reply {
	uint64_t bytes;
	/* Of the first buffer, which decides the bank that is kept busy. */
	uint64_t address;
};

pid_t kernel_process_spawn(int ddr_fd, int *socket);
int kernel_process_main(void);

#endif
