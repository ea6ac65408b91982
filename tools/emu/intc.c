// SPDX-License-Identifier: MIT
/* AMD's AXI Interrupt Controller (PG099), with level inputs and a level output. */
#include "board.h"
#include "intc.h"
#include "util.h"

#define REG_STATUS 0x00
#define REG_PENDING 0x04
#define REG_ENABLE 0x08
#define REG_ACKNOWLEDGE 0x0c
#define REG_SET_ENABLE 0x10
#define REG_CLEAR_ENABLE 0x14
#define REG_VECTOR 0x18
#define REG_MASTER 0x1c

#define MASTER_OUTPUT BIT(0)
#define MASTER_HARDWARE BIT(1)

struct intc {
	struct board *board;
	uint32_t input_mask;

	struct intc_state {
		uint32_t status;
		uint32_t enabled;
		uint32_t master;
	} state;
};

static uint32_t intc_read(void *self, uint32_t offset)
{
	const struct intc_state *state = &((struct intc *)self)->state;
	const uint32_t pending = state->status & state->enabled;

	switch (offset) {
	case REG_STATUS:
		return state->status;
	case REG_PENDING:
		return pending;
	case REG_ENABLE:
		return state->enabled;
	case REG_VECTOR:
		return pending ? (uint32_t)__builtin_ctz(pending) : UINT32_MAX;
	case REG_MASTER:
		return state->master;
	default:
		return 0;
	}
}

static void intc_write(void *self, uint32_t offset, uint32_t value)
{
	struct intc *intc = self;
	struct intc_state *state = &intc->state;
	const uint32_t inputs = value & intc->input_mask;

	switch (offset) {
	case REG_STATUS:
		/* Software can raise interrupts until the hardware inputs are on. */
		if (!(state->master & MASTER_HARDWARE))
			state->status |= inputs;
		break;
	case REG_ENABLE:
		state->enabled = inputs;
		break;
	case REG_ACKNOWLEDGE:
		state->status &= ~inputs;
		break;
	case REG_SET_ENABLE:
		state->enabled |= inputs;
		break;
	case REG_CLEAR_ENABLE:
		state->enabled &= ~inputs;
		break;
	case REG_MASTER:
		state->master = (state->master & MASTER_HARDWARE) |
				(value & (MASTER_OUTPUT | MASTER_HARDWARE));
		break;
	default:
		break;
	}
	board_update_irqs(intc->board);
}

static void intc_reset(void *self)
{
	struct intc *intc = self;

	intc->state = (struct intc_state){};
}

static bool intc_interrupting(const void *self)
{
	const struct intc_state *state = &((const struct intc *)self)->state;

	return state->master & MASTER_OUTPUT && state->status & state->enabled;
}

/* An input that is still high latches again as it is acknowledged. */
static void intc_set_inputs(void *self, uint32_t levels)
{
	struct intc *intc = self;

	if (intc->state.master & MASTER_HARDWARE)
		intc->state.status |= levels;
}

const struct block_ops intc_ops = {
	.read = intc_read,
	.write = intc_write,
	.reset = intc_reset,
	.interrupting = intc_interrupting,
	.set_inputs = intc_set_inputs,
};

struct intc *intc_create(struct board *board, unsigned int inputs)
{
	struct intc *intc = must_calloc(1, sizeof(*intc));

	intc->board = board;
	intc->input_mask = BIT(inputs) - 1;
	return intc;
}
