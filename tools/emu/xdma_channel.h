/* SPDX-License-Identifier: MIT */
#ifndef EMU_XDMA_CHANNEL_H
#define EMU_XDMA_CHANNEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "mover.h"
#include "util.h"

/* Bits of the control register. Those of events are the same in the status register. */
#define CONTROL_RUN BIT(0)
#define STATUS_BUSY BIT(0)
#define EVENT_STOPPED BIT(1)
#define EVENT_COMPLETED BIT(2)
#define EVENT_MISALIGNED BIT(3)
#define EVENT_BAD_MAGIC BIT(4)
#define EVENT_BAD_LENGTH BIT(5)
#define EVENT_IDLE BIT(6)
#define EVENT_READ_ERROR BIT(9)
#define EVENT_WRITE_ERROR BIT(14)
#define EVENT_FETCH_ERROR BIT(19)
#define EVENT_ERRORS (BITS(5, 3) | BITS(23, 9))
#define EVENTS (BITS(6, 1) | BITS(23, 9))
#define CONTROL_FIXED_ADDRESS BIT(25)
#define CONTROL_WRITE_BACK BIT(26)
#define CONTROL_BITS (CONTROL_RUN | EVENTS | BITS(27, 25))

#define MONITOR_AUTO BIT(0)
#define MONITOR_CLEAR BIT(1)
#define MONITOR_RUN BIT(2)

#define MAX_CREDITS 1023
#define MAX_BLOCK 64
#define DATAPATH_BYTES 64

struct descriptor {
	uint8_t flags;
	uint8_t adjacent;
	uint16_t magic;
	uint32_t length;
	uint64_t source;
	uint64_t destination;
	uint64_t next;
};

/* What the registers and a channel's engine share, under the board's lock. */
struct xdma_channel {
	struct board *board;
	struct mover mover;
	pthread_cond_t wake;

	struct xdma_channel_state {
		uint32_t control;
		uint32_t events;
		uint32_t irq_mask;
		uint32_t completed;
		uint32_t write_back[2];
		uint32_t first[2];
		uint32_t first_adjacent;
		uint32_t credits;
		bool credit_mode;
		bool halted;
		bool busy;
		/* The first descriptor's address was written since the last start. */
		bool first_is_fresh;
		/* Only a reset ends this. */
		bool stuck;

		/* The block to fetch next. */
		uint64_t next;
		unsigned int next_count;
		/* Without credits the engine reads ahead: how that block looked then. */
		struct descriptor ahead[MAX_BLOCK];
		bool has_read_ahead;
		/* When the last fetch ends, at the card's pace. */
		uint64_t fetch_clock;
		/* When each unspent credit came, oldest first from credits_spent. */
		uint64_t credit_time[MAX_CREDITS + 1];
		uint32_t credits_spent;

		uint32_t monitor_control;
		uint64_t monitor_ns;
		uint64_t monitor_bytes;
		uint64_t monitor_updated;
	} state;

	/* Changes whenever a run ends, so that the engine drops what it has fetched. */
	unsigned int run;
	/* The engine is within a descriptor, which clearing Run does not cut short. */
	bool moving;
};

void xdma_channel_init(struct xdma_channel *channel, struct board *board, enum direction direction,
		       unsigned int index);
void xdma_channel_reset(struct xdma_channel *channel);
void xdma_channel_set_control(struct xdma_channel *channel, uint32_t control);
void xdma_channel_add_credits(struct xdma_channel *channel, uint32_t count);
void xdma_channel_update_monitor(struct xdma_channel *channel);

void xdma_update_interrupts(struct board *board);

#endif
