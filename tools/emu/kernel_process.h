/* SPDX-License-Identifier: MIT */
#ifndef EMU_KERNEL_PROCESS_H
#define EMU_KERNEL_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "circuit.h"
#include "kernels.h"

/* The first argument of an emulator that is started to run a fixed kernel. */
#define KERNEL_PROCESS_OPTION "--kernel-process"

struct kernel_process {
	/* 0 until a run has needed it. */
	pid_t pid;
	int socket;
};

void kernel_process_start(struct kernel_process *process, int ddr_fd, const struct kernel *kernel,
			  const uint32_t *registers);
bool kernel_process_wait(const struct kernel_process *process, struct circuit_traffic *traffic);
void kernel_process_kill(const struct kernel_process *process);
void kernel_process_reap(struct kernel_process *process);
int kernel_process_main(void);

#endif
