// SPDX-License-Identifier: MIT
/* The control block that Vitis HLS puts before a kernel (UG1399). */
#include "board.h"
#include "core.h"
#include "hls.h"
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

struct hls {
	struct board *board;
	struct core *core;
	struct kernel_interface interface;
	bool chain;

	struct hls_state {
		uint32_t registers[CIRCUIT_WORDS];
		bool start, running, done, ready, auto_restart;
	} state;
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
	if (hls->chain && hls->state.done)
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

static void run_if_started(struct hls *hls)
{
	struct hls_state *state = &hls->state;

	if (!state->start || state->running || (hls->chain && state->done))
		return;
	state->running = true;
	core_start(hls->core, state->registers);
	if (hls->chain)
		accept_inputs(hls);
}

static void finish(void *self)
{
	struct hls *hls = self;

	hls->state.running = false;
	hls->state.done = true;
	if (!hls->chain)
		accept_inputs(hls);
	latch(hls, EVENT_DONE);
	run_if_started(hls);
}

static void begin_reset(struct hls *hls)
{
	hls->state = (struct hls_state){};
	core_begin_reset(hls->core);
	board_update_irqs(hls->board);
}

static void hls_reset(void *self)
{
	struct hls *hls = self;

	begin_reset(hls);
	core_wait_stopped(hls->core);
}

static uint32_t read_control(struct hls *hls)
{
	struct hls_state *state = &hls->state;
	bool holding = hls->chain && state->done;
	bool resetting = core_is_stopping(hls->core);
	uint32_t value = 0;

	value |= state->start ? AP_START : 0;
	value |= state->done ? AP_DONE : 0;
	value |= state->running || holding || resetting ? 0 : AP_IDLE;
	value |= state->ready ? AP_READY : 0;
	value |= state->auto_restart ? AP_AUTO_RESTART : 0;
	value |= resetting ? AP_SOFT_RESET : 0;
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
	if (offset == REG_STATUS && hls->interface.status_clears_on_read) {
		*reg(hls, REG_STATUS) = 0;
		latch(hls, 0);
	}
	return value;
}

static void write_control(struct hls *hls, uint32_t value)
{
	struct hls_state *state = &hls->state;

	if (value & AP_SOFT_RESET) {
		if (!hls->interface.soft_reset)
			core_forbid(hls->core, "it has no soft reset");
		begin_reset(hls);
		return;
	}
	if (value & AP_START && state->start && !state->auto_restart)
		core_forbid(hls->core, "started again before it had taken its inputs");

	state->auto_restart = value & AP_AUTO_RESTART;
	if (value & AP_START)
		state->start = true;
	if (value & AP_CONTINUE && hls->chain)
		state->done = false;
	run_if_started(hls);
}

static void hls_write(void *self, uint32_t offset, uint32_t value)
{
	struct hls *hls = self;

	if (core_is_stopping(hls->core))
		core_forbid(hls->core, "written to before its reset had finished");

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
		if (!hls->interface.status_clears_on_read)
			*reg(hls, offset) ^= value & (EVENT_DONE | EVENT_READY);
		break;
	default:
		if (hls->state.start && !hls->state.auto_restart)
			core_forbid(hls->core,
				    "an argument was written before it had taken its inputs");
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

struct hls *hls_create(struct board *board, struct core *core,
		       const struct kernel_interface *interface)
{
	struct hls *hls = must_calloc(1, sizeof(*hls));

	hls->board = board;
	hls->core = core;
	hls->interface = *interface;
	hls->chain = interface->protocol == MFPGA_DESC_HLS_CHAIN;
	core_connect(core, finish, hls);
	return hls;
}
