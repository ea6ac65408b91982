// SPDX-License-Identifier: MIT
/* The control block that Vitis HLS puts before a kernel (UG1399). */
#include <err.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "board.h"
#include "hls.h"
#include "kernel_process.h"
#include "util.h"

#define REG_CONTROL 0x00
#define REG_GLOBAL_ENABLE 0x04
#define REG_ENABLE 0x08
#define REG_STATUS 0x0c

#define AP_START BIT(0)
#define AP_DONE BIT(1)
#define AP_IDLE BIT(2)
#define AP_READY BIT(3)
#define AP_CONTINUE BIT(4)
#define AP_AUTO_RESTART BIT(7)
#define AP_SOFT_RESET BIT(8)
#define AP_INTERRUPT BIT(9)

#define EVENT_DONE BIT(0)
#define EVENT_READY BIT(1)

#define PACE_SLICE (256 * KIB)

struct hls {
	struct board *board;
	const struct kernel *kernel;

	struct hls_state {
		uint32_t registers[KERNEL_WORDS];
		bool start, running, done, ready, auto_restart, resetting;
		uint64_t started_at;
	} state;

	/* The process, once a run has needed it; 0 otherwise. */
	pid_t pid;
	int socket;
	/* The process was killed by a reset, and whatever it still says is void. */
	bool killed;
	pthread_cond_t reaped;
};

static uint32_t *reg(struct hls *hls, uint32_t offset)
{
	return &hls->state.registers[offset / 4];
}

static bool hls_interrupting(const void *self)
{
	const struct hls *hls = self;

	return hls->state.registers[REG_GLOBAL_ENABLE / 4] && hls->state.registers[REG_STATUS / 4];
}

static void latch(struct hls *hls, uint32_t events)
{
	/* ap_ctrl_chain holds its done signal, which sets a cleared status bit again. */
	if (hls->kernel->chain && hls->state.done)
		events |= EVENT_DONE;
	*reg(hls, REG_STATUS) |= events & *reg(hls, REG_ENABLE);
	board_update_irqs(hls->board);
}

static void accept_inputs(struct hls *hls)
{
	hls->state.start = hls->state.auto_restart;
	hls->state.ready = true;
	latch(hls, EVENT_READY);
}

static void *watch_process(void *arg);

static void run_if_started(struct hls *hls)
{
	struct kernel_request request = { .kernel = hls->kernel - kernels };
	struct hls_state *state = &hls->state;

	if (!state->start || state->running || (hls->kernel->chain && state->done))
		return;
	if (!hls->pid) {
		hls->pid = kernel_process_spawn(hls->board->ddr.fd, &hls->socket);
		spawn_thread(watch_process, hls);
	}

	for (unsigned int i = 0; i < KERNEL_WORDS; i++)
		request.registers[i] = state->registers[i];
	state->running = true;
	state->started_at = now_ns();
	hls->board->counters.launches++;
	send(hls->socket, &request, sizeof(request), MSG_NOSIGNAL);
	if (hls->kernel->chain)
		accept_inputs(hls);
}

static void keep_pace(struct hls *hls, const struct kernel_reply *reply)
{
	uint64_t clock = hls->state.started_at, left = reply->bytes;

	while (left && hls->board->settings.pace && !hls->killed) {
		uint64_t size = MIN(left, PACE_SLICE);

		left -= size;
		clock = pace_bank(hls->board, reply->address, clock, size);
		pace_wait(hls->board, clock, !left);
		if (!left)
			pace_finish(hls->board, clock);
	}
}

static void finish(struct hls *hls)
{
	hls->state.running = false;
	hls->state.done = true;
	if (!hls->kernel->chain)
		accept_inputs(hls);
	latch(hls, EVENT_DONE);
	run_if_started(hls);
}

static void *watch_process(void *arg)
{
	struct hls *hls = arg;
	struct board *board = hls->board;
	struct kernel_reply reply;
	int status;

	while (recv(hls->socket, &reply, sizeof(reply), 0) == sizeof(reply)) {
		pthread_mutex_lock(&board->lock);
		keep_pace(hls, &reply);
		if (!hls->killed)
			finish(hls);
		pthread_mutex_unlock(&board->lock);
	}

	pthread_mutex_lock(&board->lock);
	waitpid(hls->pid, &status, 0);
	close(hls->socket);
	if (!hls->killed) {
		board->counters.kernel_crashes++;
		warnx("board %u: kernel %s crashed, and hangs until it is reset", board->index,
		      hls->kernel->name);
	}
	hls->pid = 0;
	hls->killed = false;
	hls->state.resetting = false;
	pthread_cond_broadcast(&hls->reaped);
	pthread_mutex_unlock(&board->lock);
	return NULL;
}

static void begin_reset(struct hls *hls)
{
	hls->state = (struct hls_state){ .resetting = hls->pid };
	hls->killed = hls->pid;
	if (hls->pid)
		kill(hls->pid, SIGKILL);
	board_update_irqs(hls->board);
}

static void hls_reset(void *self)
{
	struct hls *hls = self;

	begin_reset(hls);
	while (hls->state.resetting)
		pthread_cond_wait(&hls->reaped, &hls->board->lock);
}

static uint32_t read_control(struct hls *hls)
{
	struct hls_state *state = &hls->state;
	bool holding = hls->kernel->chain && state->done;
	uint32_t value = 0;

	value |= state->start ? AP_START : 0;
	value |= state->done ? AP_DONE : 0;
	value |= state->running || holding || state->resetting ? 0 : AP_IDLE;
	value |= state->ready ? AP_READY : 0;
	value |= state->auto_restart ? AP_AUTO_RESTART : 0;
	value |= state->resetting ? AP_SOFT_RESET : 0;
	value |= hls_interrupting(hls) ? AP_INTERRUPT : 0;

	state->ready = false;
	state->done = holding;
	return value;
}

static uint32_t hls_read(void *self, uint32_t offset)
{
	struct hls *hls = self;
	uint32_t value;

	if (offset == REG_CONTROL)
		return read_control(hls);
	if (offset >= sizeof(hls->state.registers))
		return 0;

	value = *reg(hls, offset);
	if (offset == REG_STATUS && hls->kernel->status_clears_on_read) {
		*reg(hls, REG_STATUS) = 0;
		latch(hls, 0);
	}
	return value;
}

static void forbid(const struct hls *hls, const char *what)
{
	board_violation(hls->board, "kernel %s: %s", hls->kernel->name, what);
}

static void write_control(struct hls *hls, uint32_t value)
{
	struct hls_state *state = &hls->state;

	if (value & AP_SOFT_RESET) {
		if (!hls->kernel->soft_reset)
			forbid(hls, "it has no soft reset");
		begin_reset(hls);
		return;
	}
	if (value & AP_START && state->start && !state->auto_restart)
		forbid(hls, "started again before it had taken its inputs");

	state->auto_restart = value & AP_AUTO_RESTART;
	if (value & AP_START)
		state->start = true;
	if (value & AP_CONTINUE && hls->kernel->chain)
		state->done = false;
	run_if_started(hls);
}

static void hls_write(void *self, uint32_t offset, uint32_t value)
{
	struct hls *hls = self;

	if (hls->state.resetting)
		forbid(hls, "written to before its reset had finished");

	switch (offset) {
	case REG_CONTROL:
		write_control(hls, value);
		break;
	case REG_GLOBAL_ENABLE:
		*reg(hls, offset) = value & 1;
		break;
	case REG_ENABLE:
		*reg(hls, offset) = value & (EVENT_DONE | EVENT_READY);
		break;
	case REG_STATUS:
		if (!hls->kernel->status_clears_on_read)
			*reg(hls, offset) ^= value & (EVENT_DONE | EVENT_READY);
		break;
	default:
		if (hls->state.start && !hls->state.auto_restart)
			forbid(hls, "an argument was written before it had taken its inputs");
		if (offset < sizeof(hls->state.registers))
			*reg(hls, offset) = value;
		break;
	}
	latch(hls, 0);
}

const struct block_ops hls_ops = {
	.read = hls_read,
	.write = hls_write,
	.reset = hls_reset,
	.interrupting = hls_interrupting,
};

struct hls *hls_create(struct board *board, unsigned int kernel)
{
	struct hls *hls = must_calloc(1, sizeof(*hls));

	hls->board = board;
	hls->kernel = &kernels[kernel];
	pthread_cond_init(&hls->reaped, NULL);
	return hls;
}
