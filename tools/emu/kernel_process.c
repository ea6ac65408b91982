// SPDX-License-Identifier: MIT
/*
 * Fixed kernels run in processes that share only DDR with the emulator. One that
 * crashes or never returns is thus a kernel that hangs, and a reset kills it.
 */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "circuit_process.h"
#include "kernel_process.h"
#include "util.h"

/* Further than a 32-bit index reaches, so that an overrun always faults. */
#define GUARD (32 * GIB)

struct kernel_request {
	/* Its index in kernels[]. */
	uint32_t kernel;
	union kernel_value values[KERNEL_MAX_ARGS];
};

/* The kernel may be a copy of one of kernels[], with other registers. */
void kernel_process_start(struct kernel_process *process, int ddr_fd, const struct kernel *kernel,
			  const uint32_t *registers)
{
	struct kernel_request request = {};

	while (kernels[request.kernel].name != kernel->name)
		request.kernel++;
	for (int i = 0; i < KERNEL_MAX_ARGS; i++)
		memcpy(&request.values[i], &registers[kernel->args[i].offset / 4],
		       kernel->args[i].size);

	if (!process->pid)
		process->pid = spawn_self(KERNEL_PROCESS_OPTION, ddr_fd, &process->socket);
	circuit_send(process->socket, &request, sizeof(request));
}

/* Returns false if the process has died instead. */
bool kernel_process_wait(const struct kernel_process *process, struct circuit_traffic *traffic)
{
	return circuit_receive(process->socket, traffic, sizeof(*traffic));
}

void kernel_process_kill(const struct kernel_process *process)
{
	kill(process->pid, SIGKILL);
}

/* For one that has died or been killed. */
void kernel_process_reap(struct kernel_process *process)
{
	waitpid(process->pid, NULL, 0);
	close(process->socket);
	process->pid = 0;
}

/* Even a kernel in an endless loop must not outlive the emulator. */
static void *exit_with_emulator(void *unused)
{
	struct pollfd hangup = { .fd = CIRCUIT_SOCKET_FD };

	while (poll(&hangup, 1, -1) < 1)
		;
	_exit(EXIT_SUCCESS);
}

static uint8_t *map_ddr(uint64_t size)
{
	uint8_t *area = mmap(NULL, size + 2 * GUARD, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (area == MAP_FAILED || mmap(area + GUARD, size, PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_FIXED, CIRCUIT_DDR_FD, 0) == MAP_FAILED)
		err(EXIT_FAILURE, "mapping DDR");
	return area + GUARD;
}

static struct circuit_traffic call(struct kernel_request *request, uint8_t *ddr, uint64_t size)
{
	const struct kernel *kernel = &kernels[request->kernel];
	union kernel_value *values = request->values;
	struct circuit_traffic reply = {};

	for (int i = KERNEL_MAX_ARGS - 1; i >= 0; i--) {
		if (kernel->args[i].use != ARG_SCALAR) {
			reply.address = values[i].u64;
			values[i].pointer = ddr + MIN(reply.address, size);
		}
	}
	reply.bytes = kernel->call(values);
	return reply;
}

int kernel_process_main(void)
{
	uint64_t size = lseek(CIRCUIT_DDR_FD, 0, SEEK_END);
	struct kernel_request request;
	uint8_t *ddr = map_ddr(size);

	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	spawn_thread(exit_with_emulator, NULL);
	while (circuit_receive(CIRCUIT_SOCKET_FD, &request, sizeof(request))) {
		struct circuit_traffic reply = call(&request, ddr, size);

		circuit_send(CIRCUIT_SOCKET_FD, &reply, sizeof(reply));
	}
	return EXIT_SUCCESS;
}
