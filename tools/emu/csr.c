// SPDX-License-Identifier: MIT
/* The registers that Intel's OpenCL and oneAPI compilers put before a kernel. */
#include <string.h>

#include "board.h"
#include "core.h"
#include "csr.h"
#include "util.h"

#define REG_STATUS 0x00

#define START BIT(0)
#define STATUS_DONE BIT(1)
#define STATUS_BUSY BIT(14)
#define STATUS_RUNNING BIT(15)
#define STATUS_VERSION_SHIFT 16

struct csr_layout {
	uint32_t version;
	uint32_t start;
	uint32_t finish_counter;
	uint32_t range;
	uint32_t arguments;
};

struct csr {
	struct board *board;
	struct core *core;
	const struct csr_layout *layout;

	struct csr_state {
		uint32_t registers[CIRCUIT_WORDS];
		/* The registers as they were at a start that has to wait. */
		uint32_t queued[CIRCUIT_WORDS];
		bool has_queued;
		uint32_t finishes;
	} state;
};

static const struct csr_layout *layout_of(enum mfpga_desc_protocol protocol)
{
	static const struct csr_layout v4 = { 4, REG_STATUS, 0x28, 0x30, 0x78 };
	static const struct csr_layout v5 = { 5, 0x08, 0x30, 0x38, 0x80 };

	return protocol == MFPGA_DESC_CSR_V4 ? &v4 : &v5;
}

unsigned int csr_first_argument(enum mfpga_desc_protocol protocol)
{
	return layout_of(protocol)->arguments;
}

static void start(struct csr *csr)
{
	struct csr_state *state = &csr->state;

	if (!core_is_busy(csr->core)) {
		core_start(csr->core, state->registers);
		return;
	}
	if (state->has_queued || csr->board->settings.refuse & REFUSE_QUEUED_LAUNCH)
		core_forbid(csr->core, "started again with no room for the launch");
	memcpy(state->queued, state->registers, sizeof(state->queued));
	state->has_queued = true;
}

static void finish(void *self)
{
	struct csr *csr = self;

	csr->state.finishes++;
	if (csr->state.has_queued)
		core_start(csr->core, csr->state.queued);
	csr->state.has_queued = false;
	board_update_irqs(csr->board);
}

static uint32_t csr_read(void *self, uint32_t offset)
{
	struct csr *csr = self;
	struct csr_state *state = &csr->state;
	const uint32_t finishes = state->finishes;

	if (offset == REG_STATUS)
		return csr->layout->version << STATUS_VERSION_SHIFT | (finishes ? STATUS_DONE : 0) |
		       (state->has_queued ? STATUS_BUSY : 0) |
		       (core_is_busy(csr->core) ? STATUS_RUNNING : 0);
	if (offset != csr->layout->finish_counter)
		return 0;

	state->finishes = 0;
	board_update_irqs(csr->board);
	return finishes;
}

static void csr_write(void *self, uint32_t offset, uint32_t value)
{
	struct csr *csr = self;

	if (offset == csr->layout->start && value & START)
		start(csr);
	else if (offset >= csr->layout->range && offset < sizeof(csr->state.registers))
		csr->state.registers[offset / 4] = value;
}

static void csr_reset(void *self)
{
	struct csr *csr = self;

	csr->state = (struct csr_state){};
	core_begin_reset(csr->core);
	core_wait_stopped(csr->core);
}

static bool csr_interrupting(const void *self)
{
	const struct csr *csr = self;

	return csr->state.finishes;
}

const struct block_ops csr_ops = {
	.read = csr_read,
	.write = csr_write,
	.reset = csr_reset,
	.interrupting = csr_interrupting,
};

struct csr *csr_create(struct board *board, struct core *core, enum mfpga_desc_protocol protocol)
{
	struct csr *csr = must_calloc(1, sizeof(*csr));

	csr->board = board;
	csr->core = core;
	csr->layout = layout_of(protocol);
	core_connect(core, finish, csr);
	return csr;
}
