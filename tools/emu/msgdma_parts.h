/* SPDX-License-Identifier: MIT */
/* What an mSGDMA's dispatcher and its prefetcher share, under the board's lock. */
#ifndef EMU_MSGDMA_PARTS_H
#define EMU_MSGDMA_PARTS_H

#include <pthread.h>

#include "mover.h"
#include "msgdma.h"
#include "util.h"

#define DESCRIPTOR_GO BIT(31)
#define RESPONSE_DEPTH (2 * MSGDMA_DEPTH)

/* The extended descriptor, as it is written to the descriptor port. */
struct msgdma_descriptor {
	uint32_t source_low;
	uint32_t destination_low;
	uint32_t length;
	uint32_t bursts_and_sequence;
	uint32_t strides;
	uint32_t source_high;
	uint32_t destination_high;
	uint32_t control;
};

struct msgdma_job {
	struct msgdma_descriptor descriptor;
	/* When it reaches the dispatcher, at the card's pace. */
	uint64_t ready_at;
	/* The bus address that the prefetcher had it from. */
	uint64_t origin;
};

struct msgdma {
	struct mover mover;
	pthread_cond_t wake;
	bool has_prefetcher;
	/* The engine is within a descriptor. */
	bool moving;

	struct dispatcher {
		uint32_t control;
		bool irq;
		bool resetting;
		/* Only a function reset ends this. */
		bool stuck;
		bool stopped_on_error;
		uint16_t sequence;
		uint32_t port[sizeof(struct msgdma_descriptor) / sizeof(uint32_t)];
		struct msgdma_job jobs[MSGDMA_DEPTH];
		unsigned int first_job, job_count;
		uint8_t responses[RESPONSE_DEPTH];
		unsigned int first_response, response_count;
	} dispatcher;

	struct prefetcher {
		uint32_t control;
		uint32_t pointer[2];
		uint32_t poll_interval;
		bool irq;
		/* The descriptor that it looks at next. */
		uint64_t next;
		/* It has met the end of the list, and is about to clear Run. */
		bool ending;
		uint64_t clock;
		uint64_t poll_ns;
	} prefetcher;
};

void msgdma_push(struct msgdma *dma, const struct msgdma_job *job);

void prefetcher_fetch(struct msgdma *dma);
void prefetcher_idle(struct msgdma *dma);
void prefetcher_respond(struct msgdma *dma, const struct msgdma_job *job, uint8_t error, bool irq);
bool prefetcher_interrupting(const struct msgdma *dma);

#endif
