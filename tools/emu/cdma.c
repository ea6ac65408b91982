// SPDX-License-Identifier: MIT
/* AMD's AXI CDMA (PG034), built for simple mode, with 64-bit addresses and realignment. */
#include "board.h"
#include "cdma.h"
#include "mover.h"
#include "util.h"

#define REG_CONTROL 0x00
#define REG_STATUS 0x04
#define REG_SOURCE 0x18
#define REG_DESTINATION 0x20
#define REG_LENGTH 0x28

#define CONTROL_RESET BIT(2)
#define CONTROL_KEYHOLE BITS(5, 4)
#define STATUS_IDLE BIT(1)
#define STATUS_INTERNAL_ERROR BIT(4)
#define STATUS_SLAVE_ERROR BIT(5)
#define STATUS_DECODE_ERROR BIT(6)
#define STATUS_ERRORS BITS(6, 4)
/* The same bits in both registers. */
#define IRQ_COMPLETE BIT(12)
#define IRQ_ERROR BIT(14)
#define IRQS (IRQ_COMPLETE | IRQ_ERROR)

struct cdma {
	struct mover mover;
	pthread_cond_t wake;

	struct cdma_state {
		uint32_t control;
		uint32_t status;
		/* The source's two halves, then the destination's. */
		uint32_t addresses[4];
		uint32_t length;
		bool busy;
		bool resetting;
		/* Only a function reset ends this. */
		bool stuck;
	} state;
};

static uint32_t copy(struct cdma *cdma)
{
	struct mover *mover = &cdma->mover;
	uint64_t from = join_halves(&cdma->state.addresses[0]);
	uint64_t to = join_halves(&cdma->state.addresses[2]);
	uint64_t left = cdma->state.length;

	if (!left)
		return STATUS_INTERNAL_ERROR;
	if (mover_check(mover, to, from, left) != MOVED)
		return STATUS_DECODE_ERROR;

	while (left && !cdma->state.resetting) {
		uint64_t size = left;

		mover_step(mover, to, from, &size);
		to += size;
		from += size;
		left -= size;
		pace_wait(mover->board, mover->clock, !left);
	}
	pace_finish(mover->board, mover->clock);
	mover->board->counters.descriptors++;
	return 0;
}

/* Returns the error that the transfer meets, if any. */
static uint32_t transfer(struct cdma *cdma)
{
	enum fault fault = mover_take_fault(&cdma->mover);

	switch (fault) {
	case FAULT_NONE:
		return copy(cdma);
	case FAULT_STALL:
	case FAULT_STUCK:
		cdma->state.stuck = fault == FAULT_STUCK && !cdma->state.resetting;
		while (!cdma->state.resetting || cdma->state.stuck)
			pthread_cond_wait(&cdma->wake, &cdma->mover.board->lock);
		return 0;
	case FAULT_CARD:
		return STATUS_DECODE_ERROR;
	default:
		return STATUS_SLAVE_ERROR;
	}
}

static void *engine(void *arg)
{
	struct cdma *cdma = arg;
	struct board *board = cdma->mover.board;

	pthread_mutex_lock(&board->lock);
	for (;;) {
		uint32_t error;

		while (!cdma->state.busy)
			pthread_cond_wait(&cdma->wake, &board->lock);
		error = transfer(cdma);
		cdma->state.busy = false;
		/* Completion says only that the transfer is over. */
		cdma->state.status |= IRQ_COMPLETE | (error ? error | IRQ_ERROR : 0);
		if (cdma->state.resetting)
			cdma->state = (struct cdma_state){};
		pthread_cond_broadcast(&cdma->wake);
		board_update_irqs(board);
	}
	return NULL;
}

/* A reset lets the bursts under way end, so it takes a while if there are any. */
static void begin_reset(struct cdma *cdma)
{
	if (cdma->state.busy)
		cdma->state.resetting = true;
	else
		cdma->state = (struct cdma_state){};
	pthread_cond_broadcast(&cdma->wake);
}

static void cdma_reset(void *self)
{
	struct cdma *cdma = self;

	cdma->state.stuck = false;
	begin_reset(cdma);
	while (cdma->state.resetting)
		pthread_cond_wait(&cdma->wake, &cdma->mover.board->lock);
}

static uint32_t cdma_read(void *self, uint32_t offset)
{
	const struct cdma_state *state = &((struct cdma *)self)->state;

	switch (offset) {
	case REG_CONTROL:
		return state->control | (state->resetting ? CONTROL_RESET : 0);
	case REG_STATUS:
		return state->status | (state->busy ? 0 : STATUS_IDLE);
	case REG_SOURCE ... REG_DESTINATION + 4:
		return state->addresses[(offset - REG_SOURCE) / 4];
	case REG_LENGTH:
		return state->length;
	default:
		return 0;
	}
}

static void start(struct cdma *cdma, uint32_t length)
{
	if (cdma->state.status & STATUS_ERRORS)
		mover_forbid(&cdma->mover, "started after an error, without a reset");
	if (length > CDMA_MAX_LENGTH)
		mover_forbid(&cdma->mover, "a length of %u does not fit the register", length);
	cdma->state.length = length;
	cdma->state.busy = true;
	cdma->mover.clock = now_ns();
	pthread_cond_broadcast(&cdma->wake);
}

static void cdma_write(void *self, uint32_t offset, uint32_t value)
{
	struct cdma *cdma = self;

	if (offset >= REG_SOURCE && offset <= REG_LENGTH && cdma->state.busy)
		mover_forbid(&cdma->mover, "given a transfer before it had gone idle");

	switch (offset) {
	case REG_CONTROL:
		if (value & CONTROL_KEYHOLE)
			mover_forbid(&cdma->mover, "keyhole transfers are not modelled");
		cdma->state.control = value & IRQS;
		if (value & CONTROL_RESET)
			begin_reset(cdma);
		break;
	case REG_STATUS:
		cdma->state.status &= ~(value & IRQS);
		break;
	case REG_SOURCE ... REG_DESTINATION + 4:
		cdma->state.addresses[(offset - REG_SOURCE) / 4] = value;
		break;
	case REG_LENGTH:
		start(cdma, value);
		break;
	default:
		break;
	}
	board_update_irqs(cdma->mover.board);
}

static bool cdma_interrupting(const void *self)
{
	const struct cdma *cdma = self;

	return cdma->state.status & cdma->state.control;
}

const struct block_ops cdma_ops = {
	.read = cdma_read,
	.write = cdma_write,
	.reset = cdma_reset,
	.interrupting = cdma_interrupting,
};

struct cdma *cdma_create(struct board *board)
{
	struct cdma *cdma = must_calloc(1, sizeof(*cdma));

	mover_init(&cdma->mover, board, ON_CARD, 0);
	pthread_cond_init(&cdma->wake, NULL);
	spawn_thread(engine, cdma);
	return cdma;
}
