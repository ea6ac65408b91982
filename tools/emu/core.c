// SPDX-License-Identifier: MIT
/*
 * The logic behind a kernel's control registers: a fixed kernel, or one of a
 * loaded circuit. It runs in a process of its own, which a thread waits for.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "core.h"
#include "kernel_process.h"
#include "util.h"

#define PACE_SLICE (256 * KIB)

struct core {
	struct board *board;
	const char *name;
	void (*done)(void *control);
	void *control;

	const struct kernel *fixed;
	struct kernel_process process;

	/* Outlives the core. */
	const struct circuit *circuit;
	unsigned int index;
	struct circuit_runner *runner;
	uint32_t registers[CIRCUIT_WORDS];

	pthread_cond_t changed;
	bool has_thread;
	bool running;
	uint64_t started_at;
	/* The run's process was killed, and whatever it still says is void. */
	bool stopping;
	/* A run will never end, short of a reset. */
	bool hung;
	bool destroyed;
};

static struct core *create(struct board *board, const char *name)
{
	struct core *core = must_calloc(1, sizeof(*core));

	core->board = board;
	core->name = name;
	pthread_cond_init(&core->changed, NULL);
	return core;
}

struct core *core_create_fixed(struct board *board, const struct kernel *kernel)
{
	struct core *core = create(board, kernel->name);

	core->fixed = kernel;
	return core;
}

struct core *core_create_loaded(struct board *board, const struct circuit *circuit,
				unsigned int index)
{
	struct core *core = create(board, circuit->kernels[index].name);

	core->circuit = circuit;
	core->index = index;
	return core;
}

void core_connect(struct core *core, void (*done)(void *control), void *control)
{
	core->done = done;
	core->control = control;
}

static void drop_runner(struct core *core)
{
	if (core->runner)
		circuit_runner_destroy(core->runner);
	core->runner = NULL;
}

/* It must not be running. */
void core_destroy(struct core *core)
{
	drop_runner(core);
	core->destroyed = true;
	if (core->has_thread)
		pthread_cond_broadcast(&core->changed);
	else
		free(core);
}

/* Drops the lock. Returns whether the run came to its end. */
static bool await_run(struct core *core, struct circuit_traffic *traffic)
{
	const bool paced = core->board->settings.pace;
	bool ended;

	pthread_mutex_unlock(&core->board->lock);
	if (core->fixed)
		ended = kernel_process_wait(&core->process, traffic);
	else
		ended = circuit_runner_run(core->runner, core->registers, paced ? traffic : NULL);
	pthread_mutex_lock(&core->board->lock);
	return ended;
}

static void keep_pace(struct core *core, const struct circuit_traffic *traffic)
{
	uint64_t clock = core->started_at, left = traffic->bytes;

	while (left && core->board->settings.pace && !core->stopping) {
		uint64_t size = MIN(left, PACE_SLICE);

		left -= size;
		clock = pace_bank(core->board, traffic->address, clock, size);
		pace_wait(core->board, clock, !left);
		if (!left)
			pace_finish(core->board, clock);
	}
}

static void see_run_through(struct core *core)
{
	struct circuit_traffic traffic = {};
	bool ended = await_run(core, &traffic);

	if (ended) {
		keep_pace(core, &traffic);
	} else if (!core->stopping) {
		core->hung = true;
		core->board->counters.kernel_crashes++;
		warnx("board %u: kernel %s crashed, and hangs until it is reset",
		      core->board->index, core->name);
	}

	core->running = false;
	if (ended && !core->stopping) {
		core->done(core->control);
		return;
	}
	if (core->fixed)
		kernel_process_reap(&core->process);
	drop_runner(core);
	core->stopping = false;
	pthread_cond_broadcast(&core->changed);
}

static void *watch(void *arg)
{
	struct core *core = arg;
	struct board *board = core->board;

	pthread_mutex_lock(&board->lock);
	while (!core->destroyed) {
		if (core->running)
			see_run_through(core);
		else
			pthread_cond_wait(&core->changed, &board->lock);
	}
	pthread_mutex_unlock(&board->lock);
	free(core);
	return NULL;
}

void core_start(struct core *core, const uint32_t registers[CIRCUIT_WORDS])
{
	struct board *board = core->board;
	const struct circuit_memory memory = {
		.fd = board->ddr.fd,
		.bank_size = board->settings.ddr,
		.banks = BIT(board->settings.banks) - 1,
	};

	core->running = true;
	core->started_at = now_ns();
	board->counters.launches++;
	if (core->fixed) {
		kernel_process_start(&core->process, memory.fd, core->fixed, registers);
	} else {
		memcpy(core->registers, registers, sizeof(core->registers));
		if (!core->runner)
			core->runner = circuit_runner_create(core->circuit, core->index, &memory);
	}

	if (!core->has_thread)
		spawn_thread(watch, core);
	core->has_thread = true;
	pthread_cond_broadcast(&core->changed);
}

/* A run under way loses its way to DDR, and so hangs. */
void core_cut_off(struct core *core)
{
	if (!core->running)
		return;
	core->hung = true;
	core->stopping = true;
	if (core->fixed)
		kernel_process_kill(&core->process);
	else
		circuit_runner_kill(core->runner);
}

void core_begin_reset(struct core *core)
{
	core_cut_off(core);
	core->hung = false;
	/* With it go the kernel's static variables. */
	if (!core->running)
		drop_runner(core);
}

/* After a cut or a reset, it may still reach DDR for this long. */
bool core_is_stopping(const struct core *core)
{
	return core->stopping;
}

/* Drops the lock. */
void core_wait_stopped(struct core *core)
{
	while (core->stopping)
		pthread_cond_wait(&core->changed, &core->board->lock);
}

bool core_is_busy(const struct core *core)
{
	return core->running || core->hung;
}

void core_forbid(const struct core *core, const char *what)
{
	board_violation(core->board, "kernel %s: %s", core->name, what);
}
