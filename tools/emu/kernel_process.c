// SPDX-License-Identifier: MIT
/*
 * Fixed kernels run in processes that share only DDR with the emulator. One that
 * crashes or never returns is thus a kernel that hangs, and a reset kills it.
 */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel_process.h"
#include "util.h"

#define REQUEST_FD STDIN_FILENO
#define DDR_FD STDOUT_FILENO

/* Further than a 32-bit index reaches, so that an overrun always faults. */
#define GUARD (32 * GIB)

struct kernel_request {
	/* Its index in kernels[]. */
	uint32_t kernel;
	union kernel_value values[KERNEL_MAX_ARGS];
};

static pid_t spawn(int ddr_fd, int *socket)
{
	char *const argv[] = { "mfpga-emu", KERNEL_PROCESS_OPTION, NULL };
	posix_spawn_file_actions_t actions;
	int pair[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
		err(EXIT_FAILURE, "socketpair");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, pair[1], REQUEST_FD);
	posix_spawn_file_actions_adddup2(&actions, ddr_fd, DDR_FD);
	errno = posix_spawn(&pid, "/proc/self/exe", &actions, NULL, argv, environ);
	if (errno)
		err(EXIT_FAILURE, "starting a kernel's process");
	posix_spawn_file_actions_destroy(&actions);
	close(pair[1]);
	*socket = pair[0];
	return pid;
}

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
		process->pid = spawn(ddr_fd, &process->socket);
	send(process->socket, &request, sizeof(request), MSG_NOSIGNAL);
}

/* Returns false if the process has died instead. */
bool kernel_process_wait(const struct kernel_process *process, struct circuit_traffic *traffic)
{
	return recv(process->socket, traffic, sizeof(*traffic), 0) == sizeof(*traffic);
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
	struct pollfd hangup = { .fd = REQUEST_FD };

	while (poll(&hangup, 1, -1) < 1)
		;
	_exit(EXIT_SUCCESS);
}

static uint8_t *map_ddr(uint64_t size)
{
	uint8_t *area = mmap(NULL, size + 2 * GUARD, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (area == MAP_FAILED || mmap(area + GUARD, size, PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_FIXED, DDR_FD, 0) == MAP_FAILED)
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
	uint64_t size = lseek(DDR_FD, 0, SEEK_END);
	struct kernel_request request;
	uint8_t *ddr = map_ddr(size);

	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	spawn_thread(exit_with_emulator, NULL);
	while (recv(REQUEST_FD, &request, sizeof(request), 0) == sizeof(request)) {
		struct circuit_traffic reply = call(&request, ddr, size);

		send(REQUEST_FD, &reply, sizeof(reply), MSG_NOSIGNAL);
	}
	return EXIT_SUCCESS;
}
