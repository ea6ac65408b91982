/* SPDX-License-Identifier: MIT */
/* What a runner and its process share. */
#ifndef EMU_CIRCUIT_PROCESS_H
#define EMU_CIRCUIT_PROCESS_H

#include <sys/socket.h>
#include <unistd.h>

#include "circuit.h"

#define CIRCUIT_SOCKET_FD STDIN_FILENO
#define CIRCUIT_DDR_FD STDOUT_FILENO

/* The first message, which the circuit follows. */
struct circuit_setup {
	uint64_t bank_size;
	uint32_t banks;
	uint32_t kernel;
	uint64_t circuit_size;
};

/* Is answered with a struct circuit_traffic. */
struct circuit_request {
	uint32_t measure;
	uint32_t registers[CIRCUIT_WORDS];
};

/* One start, as its registers give it. */
struct circuit_start {
	/* Each parameter's value, suitably aligned. That of a buffer is a pointer. */
	void *values[MFPGA_DESC_MAX_ARGS];
	/* Those of the hidden arguments, by role and dimension; 0 where there is none. */
	uint64_t hidden[MFPGA_DESC_ROLE_ZERO + 1][3];
};

static inline bool circuit_is_parameter(const struct circuit_arg *arg)
{
	return arg->role <= MFPGA_DESC_ROLE_LOCAL_MEMORY;
}

static inline bool circuit_send(int socket, const void *bytes, size_t size)
{
	return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static inline bool circuit_receive(int socket, void *bytes, size_t size)
{
	return recv(socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

/* These two end the process if they fail. */
void circuit_opencl_build(const struct circuit *circuit, const struct circuit_kernel *kernel);
void circuit_opencl_run(const struct circuit_kernel *kernel, const struct circuit_start *start);

#endif
