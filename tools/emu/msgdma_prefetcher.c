// SPDX-License-Identifier: MIT
/*
 * The mSGDMA's prefetcher, which follows a list in host memory as far ahead as the
 * dispatcher's FIFO allows, and hands each descriptor back when it is done. It
 * runs in the dispatcher's thread.
 */
#include <inttypes.h>
#include <string.h>

#include "avalon.h"
#include "board.h"
#include "msgdma_parts.h"

#define REG_CONTROL 0x00
#define REG_POINTER_LOW 0x04
#define REG_POINTER_HIGH 0x08
#define REG_POLL_INTERVAL 0x0c
#define REG_STATUS 0x10

#define CONTROL_RUN BIT(0)
#define CONTROL_POLL BIT(1)
#define CONTROL_RESET BIT(2)
#define CONTROL_IRQ_ENABLE BIT(3)
#define CONTROL_PARK BIT(4)
#define STATUS_IRQ BIT(0)

#define DESCRIPTOR_OWNED BIT(30)

/* A card polls far more often, but here that would take a processor. */
#define POLL_MIN_NS 20000
#define POLL_MAX_NS 1000000

struct listed_descriptor {
	uint32_t source_low;
	uint32_t destination_low;
	uint32_t length;
	uint32_t next_low;
	uint32_t bytes_done;
	uint32_t status;
	uint32_t reserved;
	uint32_t bursts_and_sequence;
	uint32_t strides;
	uint32_t source_high;
	uint32_t destination_high;
	uint32_t next_high;
	uint32_t reserved_too[3];
	_Atomic uint32_t control;
};

/* It is aligned, so it lies within one mapping. host_memory_put() ends the access. */
static struct listed_descriptor *get_listed(struct msgdma *dma, uint64_t address, bool write)
{
	uint64_t size = sizeof(struct listed_descriptor);

	if (address % size)
		mover_forbid(&dma->mover, "the descriptor at %#" PRIx64 " is not 64-byte aligned",
			     address);
	return (void *)mover_host_get(&dma->mover, "descriptor", address, &size, write);
}

/* The owner's bit is read first, as the rest is valid only once it is set. */
static struct msgdma_descriptor convert(const struct listed_descriptor *listed)
{
	const uint32_t control = atomic_load_explicit(&listed->control, memory_order_acquire);

	return (struct msgdma_descriptor){
		.source_low = listed->source_low,
		.destination_low = listed->destination_low,
		.length = listed->length,
		.bursts_and_sequence = listed->bursts_and_sequence,
		.strides = listed->strides,
		.source_high = listed->source_high,
		.destination_high = listed->destination_high,
		.control = control,
	};
}

/* Returns whether the next descriptor was the hardware's. */
static bool fetch_one(struct msgdma *dma)
{
	struct prefetcher *p = &dma->prefetcher;
	struct board *board = dma->mover.board;
	struct msgdma_job job = { .origin = txs_bus_address(&dma->mover, "descriptor", p->next) };
	const struct listed_descriptor *listed = get_listed(dma, job.origin, false);
	uint32_t next[2];

	job.descriptor = convert(listed);
	next[0] = listed->next_low;
	next[1] = listed->next_high;
	host_memory_put(&board->host);
	if (!(job.descriptor.control & DESCRIPTOR_OWNED))
		return false;
	if (!(job.descriptor.control & DESCRIPTOR_GO))
		mover_forbid(&dma->mover, "a descriptor is the hardware's, but lacks Go");

	p->next = join_halves(next);
	/* A poll reads the control word by itself first, and only then is the pointer shown. */
	if (p->control & CONTROL_POLL) {
		p->clock = pace_fetch(board, p->clock);
		memcpy(p->pointer, next, sizeof(next));
	}
	p->clock = pace_fetch(board, p->clock);
	p->poll_ns = POLL_MIN_NS;
	board->counters.fetches++;
	job.ready_at = p->clock;
	msgdma_push(dma, &job);
	return true;
}

void prefetcher_fetch(struct msgdma *dma)
{
	struct prefetcher *p = &dma->prefetcher;

	while (p->control & CONTROL_RUN && !p->ending && dma->dispatcher.job_count < MSGDMA_DEPTH) {
		if (pci_is_bus_master(&dma->mover.board->pci) && fetch_one(dma))
			continue;
		p->ending = !(p->control & CONTROL_POLL);
		/* What it finds next was not there before now. */
		p->clock = MAX(p->clock, now_ns());
		return;
	}
}

/*
 * On a card Run falls a moment after the end of the list was read, and setting it
 * in between has no effect. Here that moment lasts for a descriptor, to be met.
 */
static void end_if_due(struct prefetcher *p)
{
	if (p->ending)
		p->control &= ~CONTROL_RUN;
	p->ending = false;
}

/* Sleeps until there may be work. */
void prefetcher_idle(struct msgdma *dma)
{
	struct prefetcher *p = &dma->prefetcher;
	pthread_mutex_t *lock = &dma->mover.board->lock;

	end_if_due(p);
	if (!(p->control & CONTROL_RUN)) {
		pthread_cond_wait(&dma->wake, lock);
		return;
	}
	wait_until(&dma->wake, lock, now_ns() + p->poll_ns);
	p->poll_ns = MIN(p->poll_ns + p->poll_ns / 4, POLL_MAX_NS);
	p->clock = MAX(p->clock, now_ns());
}

void prefetcher_respond(struct msgdma *dma, const struct msgdma_job *job, uint8_t error, bool irq)
{
	struct board *board = dma->mover.board;
	struct msgdma_descriptor now;
	struct listed_descriptor *listed;

	end_if_due(&dma->prefetcher);
	dma->prefetcher.irq |= irq;
	if (!pci_is_bus_master(&board->pci))
		return;

	listed = get_listed(dma, job->origin, true);
	now = convert(listed);
	if (memcmp(&now, &job->descriptor, sizeof(now)) != 0)
		mover_forbid(&dma->mover, "a descriptor was changed after it had been fetched");
	listed->bytes_done = 0;
	listed->status = error;
	atomic_store_explicit(&listed->control, now.control & ~DESCRIPTOR_OWNED,
			      memory_order_release);
	host_memory_put(&board->host);
}

bool prefetcher_interrupting(const struct msgdma *dma)
{
	return dma->prefetcher.irq && dma->prefetcher.control & CONTROL_IRQ_ENABLE;
}

static uint32_t prefetcher_read(void *self, uint32_t offset)
{
	const struct prefetcher *p = &((struct msgdma *)self)->prefetcher;

	switch (offset) {
	case REG_CONTROL:
		return p->control;
	case REG_POINTER_LOW:
	case REG_POINTER_HIGH:
		return p->pointer[offset == REG_POINTER_HIGH];
	case REG_POLL_INTERVAL:
		return p->poll_interval;
	case REG_STATUS:
		return p->irq;
	default:
		return 0;
	}
}

/* Software can set Run, but only the end of the list or a reset clears it. */
static void write_control(struct msgdma *dma, uint32_t value)
{
	struct prefetcher *p = &dma->prefetcher;

	if (value & CONTROL_PARK)
		mover_forbid(&dma->mover, "parking is not modelled");
	if (value & ~p->control & CONTROL_RUN) {
		p->next = join_halves(p->pointer);
		p->clock = now_ns();
	}
	p->control = (p->control & CONTROL_RUN) |
		     (value & (CONTROL_RUN | CONTROL_POLL | CONTROL_IRQ_ENABLE));
	if (value & CONTROL_RESET) {
		p->control &= ~CONTROL_RUN;
		p->ending = false;
	}
	p->poll_ns = POLL_MIN_NS;
	pthread_cond_broadcast(&dma->wake);
}

static void prefetcher_write(void *self, uint32_t offset, uint32_t value)
{
	struct msgdma *dma = self;
	struct prefetcher *p = &dma->prefetcher;

	switch (offset) {
	case REG_CONTROL:
		write_control(dma, value);
		break;
	case REG_POINTER_LOW:
	case REG_POINTER_HIGH:
		p->pointer[offset == REG_POINTER_HIGH] = value;
		break;
	case REG_POLL_INTERVAL:
		p->poll_interval = value & BITS(15, 0);
		break;
	case REG_STATUS:
		p->irq &= !(value & STATUS_IRQ);
		break;
	default:
		break;
	}
	board_update_irqs(dma->mover.board);
}

const struct block_ops msgdma_prefetcher_ops = {
	.read = prefetcher_read,
	.write = prefetcher_write,
};
