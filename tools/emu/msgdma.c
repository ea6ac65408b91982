// SPDX-License-Identifier: MIT
/*
 * Altera's modular scatter-gather DMA, from memory to memory, with extended
 * descriptors and unaligned accesses: the dispatcher, its ports and its engine.
 * The engine's thread holds the board's lock except while it copies or sleeps.
 */
#include <string.h>

#include "avalon.h"
#include "board.h"
#include "msgdma_parts.h"

#define REG_STATUS 0x00
#define REG_CONTROL 0x04
#define REG_FILL 0x08
#define REG_RESPONSE_FILL 0x0c
#define REG_SEQUENCE 0x10
#define RESPONSE_REG_STATUS 0x04

#define STATUS_BUSY BIT(0)
#define STATUS_NO_DESCRIPTORS BIT(1)
#define STATUS_DESCRIPTORS_FULL BIT(2)
#define STATUS_NO_RESPONSES BIT(3)
#define STATUS_RESPONSES_FULL BIT(4)
#define STATUS_STOPPED BIT(5)
#define STATUS_RESETTING BIT(6)
#define STATUS_STOPPED_ON_ERROR BIT(7)
#define STATUS_IRQ BIT(9)

#define CONTROL_STOP BIT(0)
#define CONTROL_RESET BIT(1)
#define CONTROL_STOP_ON_ERROR BIT(2)
#define CONTROL_IRQ_ENABLE BIT(4)
#define CONTROL_STOP_DESCRIPTORS BIT(5)
#define CONTROL_BITS BITS(5, 0)

#define DESCRIPTOR_PARK BITS(11, 10)
#define DESCRIPTOR_COMPLETION_IRQ BIT(14)
#define DESCRIPTOR_ERROR_IRQ_SHIFT 16
#define STRIDES_SEQUENTIAL 0x00010001

/* The design chooses what the eight error bits mean. */
#define ERROR_BUS BIT(0)
#define ERROR_CARD BIT(1)

/* A register with the same count for the read side and the write side. */
#define BOTH_SIDES(count) ((uint32_t)(count) << 16 | (count))

#define forbid(dma, ...) mover_forbid(&(dma)->mover, __VA_ARGS__)

void msgdma_push(struct msgdma *dma, const struct msgdma_job *job)
{
	const struct msgdma_descriptor *descriptor = &job->descriptor;
	struct dispatcher *d = &dma->dispatcher;

	if (d->job_count == MSGDMA_DEPTH)
		forbid(dma, "a descriptor was written to a full FIFO");
	if (d->resetting)
		forbid(dma, "a descriptor came before the reset had finished");
	if (!descriptor->length || descriptor->length > MSGDMA_MAX_LENGTH)
		forbid(dma, "a descriptor has length %u", descriptor->length);
	if (descriptor->strides != STRIDES_SEQUENTIAL || descriptor->control & DESCRIPTOR_PARK)
		forbid(dma, "strides other than 1, and parking, are not modelled");

	d->jobs[(d->first_job + d->job_count++) % MSGDMA_DEPTH] = *job;
	pthread_cond_broadcast(&dma->wake);
}

static void wait_for_change(struct msgdma *dma)
{
	pthread_cond_wait(&dma->wake, &dma->mover.board->lock);
}

static enum move_result move_data(struct msgdma *dma, const struct msgdma_descriptor *descriptor)
{
	uint64_t from = (uint64_t)descriptor->source_high << 32 | descriptor->source_low;
	uint64_t to = (uint64_t)descriptor->destination_high << 32 | descriptor->destination_low;
	const struct dispatcher *d = &dma->dispatcher;
	struct mover *mover = &dma->mover;
	uint64_t left = descriptor->length;
	enum move_result result;

	if (mover->direction == H2C)
		from = txs_bus_address(mover, "data", from);
	else if (mover->direction == C2H)
		to = txs_bus_address(mover, "data", to);

	result = mover_check(mover, to, from, left);
	while (left && result == MOVED && !d->resetting) {
		uint64_t size = left;

		if (d->control & CONTROL_STOP) {
			wait_for_change(dma);
			continue;
		}
		result = mover_step(mover, to, from, &size);
		to += size;
		from += size;
		left -= size;
		/* Its end is waited for exactly if no other descriptor could make up for it. */
		pace_wait(mover->board, mover->clock,
			  !left && (!d->job_count ||
				    descriptor->control & DESCRIPTOR_COMPLETION_IRQ));
	}
	return result;
}

static void hang(struct msgdma *dma, bool stuck)
{
	struct dispatcher *d = &dma->dispatcher;

	d->stuck = stuck;
	while (!d->resetting || d->stuck)
		wait_for_change(dma);
}

/* Returns the error bits of the descriptor's response. */
static uint8_t transfer(struct msgdma *dma, const struct msgdma_descriptor *descriptor)
{
	const enum fault fault = mover_take_fault(&dma->mover);
	enum move_result result = fault == FAULT_CARD ? MOVE_CARD_ERROR : MOVE_BUS_ERROR;

	if (fault == FAULT_STALL || fault == FAULT_STUCK) {
		hang(dma, fault == FAULT_STUCK);
		return 0;
	}
	if (!fault)
		result = move_data(dma, descriptor);
	/* Writes to the bus are posted, so the engine never hears of their failure. */
	if (result == MOVED ||
	    (result == MOVE_BUS_ERROR && dma->mover.direction == C2H && fault != FAULT_FETCH))
		return 0;

	if (dma->mover.board->settings.refuse & REFUSE_MSGDMA_ERRORS)
		hang(dma, false);
	return result == MOVE_BUS_ERROR ? ERROR_BUS : ERROR_CARD;
}

static void respond(struct msgdma *dma, const struct msgdma_job *job, uint8_t error)
{
	const uint32_t control = job->descriptor.control;
	const bool irq = control & DESCRIPTOR_COMPLETION_IRQ ||
			 control >> DESCRIPTOR_ERROR_IRQ_SHIFT & error;
	struct dispatcher *d = &dma->dispatcher;

	dma->mover.board->counters.descriptors += !error;
	d->stopped_on_error = error && d->control & CONTROL_STOP_ON_ERROR;
	if (dma->has_prefetcher) {
		prefetcher_respond(dma, job, error, irq);
		return;
	}
	if (dma->mover.board->settings.response_port)
		d->responses[(d->first_response + d->response_count++) % RESPONSE_DEPTH] = error;
	d->irq |= irq;
}

static void run_job(struct msgdma *dma)
{
	struct dispatcher *d = &dma->dispatcher;
	const struct msgdma_job job = d->jobs[d->first_job];
	struct board *board = dma->mover.board;
	uint8_t error;

	d->first_job = (d->first_job + 1) % MSGDMA_DEPTH;
	d->job_count--;
	d->sequence = job.descriptor.bursts_and_sequence;
	dma->mover.clock = MAX(dma->mover.clock, job.ready_at);

	dma->moving = true;
	error = transfer(dma, &job.descriptor);
	dma->moving = false;

	if (d->resetting) {
		*d = (struct dispatcher){};
		pthread_cond_broadcast(&dma->wake);
	} else {
		respond(dma, &job, error);
		if (!d->job_count)
			pace_finish(board, dma->mover.clock);
	}
	board_update_irqs(board);
}

static bool is_stopped(const struct dispatcher *d)
{
	return d->stopped_on_error || d->control & (CONTROL_STOP | CONTROL_STOP_DESCRIPTORS);
}

static void *engine(void *arg)
{
	struct msgdma *dma = arg;
	const struct dispatcher *d = &dma->dispatcher;

	pthread_mutex_lock(&dma->mover.board->lock);
	for (;;) {
		prefetcher_fetch(dma);
		if (d->job_count && !is_stopped(d) && d->response_count < RESPONSE_DEPTH)
			run_job(dma);
		else
			prefetcher_idle(dma);
	}
	return NULL;
}

static uint32_t read_status(const struct msgdma *dma)
{
	const struct dispatcher *d = &dma->dispatcher;
	uint32_t status = 0;

	status |= dma->moving || d->job_count ? STATUS_BUSY : 0;
	status |= !d->job_count ? STATUS_NO_DESCRIPTORS : 0;
	status |= d->job_count == MSGDMA_DEPTH ? STATUS_DESCRIPTORS_FULL : 0;
	status |= !d->response_count ? STATUS_NO_RESPONSES : 0;
	status |= d->response_count == RESPONSE_DEPTH ? STATUS_RESPONSES_FULL : 0;
	status |= d->stopped_on_error || d->control & CONTROL_STOP ? STATUS_STOPPED : 0;
	status |= d->resetting ? STATUS_RESETTING : 0;
	status |= d->stopped_on_error ? STATUS_STOPPED_ON_ERROR : 0;
	status |= d->irq ? STATUS_IRQ : 0;
	return status;
}

static uint32_t control_read(void *self, uint32_t offset)
{
	const struct msgdma *dma = self;
	const struct dispatcher *d = &dma->dispatcher;

	switch (offset) {
	case REG_STATUS:
		return read_status(dma);
	case REG_CONTROL:
		return d->control;
	case REG_FILL:
		return BOTH_SIDES(d->job_count);
	case REG_RESPONSE_FILL:
		return d->response_count;
	case REG_SEQUENCE:
		return BOTH_SIDES(d->sequence);
	default:
		return 0;
	}
}

/* A reset lets the bursts under way end, so it takes a while if there are any. */
static void begin_reset(struct msgdma *dma, bool stuck)
{
	dma->dispatcher = (struct dispatcher){ .resetting = dma->moving, .stuck = stuck };
	pthread_cond_broadcast(&dma->wake);
}

static void control_write(void *self, uint32_t offset, uint32_t value)
{
	struct msgdma *dma = self;
	struct dispatcher *d = &dma->dispatcher;

	if (offset == REG_STATUS && value & STATUS_IRQ) {
		d->irq = false;
	} else if (offset == REG_CONTROL && value & CONTROL_RESET) {
		begin_reset(dma, d->stuck);
	} else if (offset == REG_CONTROL) {
		d->control = value & CONTROL_BITS;
		pthread_cond_broadcast(&dma->wake);
	}
	board_update_irqs(dma->mover.board);
}

static void msgdma_reset(void *self)
{
	struct msgdma *dma = self;

	dma->prefetcher = (struct prefetcher){};
	begin_reset(dma, false);
	while (dma->dispatcher.resetting)
		wait_for_change(dma);
}

static bool msgdma_interrupting(const void *self)
{
	const struct msgdma *dma = self;

	return prefetcher_interrupting(dma) ||
	       (dma->dispatcher.irq && dma->dispatcher.control & CONTROL_IRQ_ENABLE);
}

const struct block_ops msgdma_control_ops = {
	.read = control_read,
	.write = control_write,
	.reset = msgdma_reset,
	.interrupting = msgdma_interrupting,
};

static uint32_t descriptor_read(void *self, uint32_t offset)
{
	forbid((struct msgdma *)self, "the descriptor port was read");
}

static void descriptor_write(void *self, uint32_t offset, uint32_t value)
{
	struct msgdma *dma = self;
	struct msgdma_job job = {};

	dma->dispatcher.port[offset / sizeof(value)] = value;
	if (offset != offsetof(struct msgdma_descriptor, control) || !(value & DESCRIPTOR_GO))
		return;
	memcpy(&job.descriptor, dma->dispatcher.port, sizeof(job.descriptor));
	job.ready_at = now_ns();
	msgdma_push(dma, &job);
}

const struct block_ops msgdma_descriptor_ops = {
	.read = descriptor_read,
	.write = descriptor_write,
};

/* Bytes are counted only for streams. Reading the last word removes the response. */
static uint32_t response_read(void *self, uint32_t offset)
{
	struct msgdma *dma = self;
	struct dispatcher *d = &dma->dispatcher;
	const uint8_t error = d->responses[d->first_response];

	if (!d->response_count)
		forbid(dma, "the response FIFO was read while it was empty");
	if (offset != RESPONSE_REG_STATUS)
		return 0;
	d->first_response = (d->first_response + 1) % RESPONSE_DEPTH;
	if (d->response_count-- == RESPONSE_DEPTH)
		pthread_cond_broadcast(&dma->wake);
	return error;
}

static void response_write(void *self, uint32_t offset, uint32_t value)
{
	forbid((struct msgdma *)self, "the response port was written to");
}

const struct block_ops msgdma_response_ops = { .read = response_read, .write = response_write };

struct msgdma *msgdma_create(struct board *board, enum direction direction, unsigned int index)
{
	struct msgdma *dma = must_calloc(1, sizeof(*dma));

	mover_init(&dma->mover, board, direction, index);
	dma->has_prefetcher = board->settings.prefetcher;
	pthread_cond_init(&dma->wake, NULL);
	spawn_thread(engine, dma);
	return dma;
}
