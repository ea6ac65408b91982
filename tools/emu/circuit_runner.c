// SPDX-License-Identifier: MIT
/*
 * The emulator's side of a kernel's process.
 *
 * Starting PoCL costs far more than a load. An OpenCL kernel keeps no state, so
 * its idle process is parked when the circuit goes, in case that comes back.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/wait.h>

#include "circuit_process.h"
#include "util.h"

#define MAX_PARKED 8

struct circuit_runner {
	struct circuit *circuit;
	struct circuit_setup setup;
	int ddr_fd;
	TAILQ_ENTRY(circuit_runner) link;

	/* The process, from the first run until it is reaped; 0 otherwise. */
	pid_t pid;
	int socket;
	bool running;
	bool failed;
};

/* Covers the parked runners, and each runner's process and flags. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, circuit_runner) parked = TAILQ_HEAD_INITIALIZER(parked);
static unsigned int parked_count;

static bool is_stateless(const struct circuit_runner *runner)
{
	return runner->circuit->kernels[runner->setup.kernel].language == CIRCUIT_OPENCL;
}

static void unpark(struct circuit_runner *runner)
{
	TAILQ_REMOVE(&parked, runner, link);
	parked_count--;
}

static struct circuit_runner *take_parked(const struct circuit *circuit,
					  const struct circuit_setup *setup, int ddr_fd)
{
	struct circuit_runner *runner;

	pthread_mutex_lock(&lock);
	TAILQ_FOREACH(runner, &parked, link) {
		if (runner->ddr_fd == ddr_fd && !memcmp(&runner->setup, setup, sizeof(*setup)) &&
		    !memcmp(runner->circuit, circuit, circuit->size)) {
			unpark(runner);
			runner->failed = false;
			break;
		}
	}
	pthread_mutex_unlock(&lock);
	return runner;
}

struct circuit_runner *circuit_runner_create(const struct circuit *circuit, unsigned int kernel,
					     const struct circuit_memory *memory)
{
	struct circuit_setup setup = { memory->bank_size, memory->banks, kernel, circuit->size };
	struct circuit_runner *runner = take_parked(circuit, &setup, memory->fd);

	if (runner)
		return runner;
	runner = must_calloc(1, sizeof(*runner));
	runner->circuit = memcpy(must_calloc(1, circuit->size), circuit, circuit->size);
	runner->setup = setup;
	runner->ddr_fd = memory->fd;
	return runner;
}

static void reap(struct circuit_runner *runner)
{
	pid_t pid;

	/* The pid is forgotten first, as another process may have it afterwards. */
	pthread_mutex_lock(&lock);
	pid = runner->pid;
	runner->pid = 0;
	runner->failed = true;
	pthread_mutex_unlock(&lock);
	if (!pid)
		return;
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	close(runner->socket);
}

static bool introduce(const struct circuit_runner *runner)
{
	return circuit_send(runner->socket, &runner->setup, sizeof(runner->setup)) &&
	       circuit_send(runner->socket, runner->circuit, runner->circuit->size);
}

bool circuit_runner_run(struct circuit_runner *runner, const uint32_t registers[CIRCUIT_WORDS],
			struct circuit_traffic *traffic)
{
	struct circuit_request request = { .measure = !!traffic };
	struct circuit_traffic reply = {};
	bool first, done;

	pthread_mutex_lock(&lock);
	if (runner->failed) {
		pthread_mutex_unlock(&lock);
		return false;
	}
	first = !runner->pid;
	if (first)
		runner->pid = spawn_self(CIRCUIT_PROCESS_OPTION, runner->ddr_fd, &runner->socket);
	runner->running = true;
	pthread_mutex_unlock(&lock);

	memcpy(request.registers, registers, sizeof(request.registers));
	done = (!first || introduce(runner)) &&
	       circuit_send(runner->socket, &request, sizeof(request)) &&
	       circuit_receive(runner->socket, &reply, sizeof(reply));

	pthread_mutex_lock(&lock);
	runner->running = false;
	done = done && !runner->failed;
	pthread_mutex_unlock(&lock);
	if (!done)
		reap(runner);
	if (traffic)
		*traffic = reply;
	return done;
}

void circuit_runner_kill(struct circuit_runner *runner)
{
	pthread_mutex_lock(&lock);
	runner->failed = true;
	if (runner->pid && runner->running)
		kill(runner->pid, SIGKILL);
	pthread_mutex_unlock(&lock);
}

static void *dispose(void *arg)
{
	struct circuit_runner *runner = arg;

	reap(runner);
	free(runner->circuit);
	free(runner);
	return NULL;
}

/* Returns the runner that has to make room, if any. */
static struct circuit_runner *park(struct circuit_runner *runner)
{
	struct circuit_runner *oldest = NULL;

	pthread_mutex_lock(&lock);
	TAILQ_INSERT_TAIL(&parked, runner, link);
	if (++parked_count > MAX_PARKED) {
		oldest = TAILQ_FIRST(&parked);
		unpark(oldest);
	}
	pthread_mutex_unlock(&lock);
	return oldest;
}

void circuit_runner_destroy(struct circuit_runner *runner)
{
	if (runner->pid && is_stateless(runner))
		runner = park(runner);
	/* A large process takes milliseconds to die, which a load must not wait for. */
	if (runner)
		spawn_thread(dispose, runner);
}
