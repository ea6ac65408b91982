/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_QUEUE_H
#define LIBMFPGA_QUEUE_H

#include "event.h"

struct mfpga_queue {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_queue) link;
	struct site *site;
	/* Chooses among the board's channels, and among a kernel's instances. */
	unsigned int turn;
	bool in_order;
	bool profile;
	bool fenced;
	unsigned int timeout_ms;

	/* Those that have not ended, oldest first. A command comes right after its parts. */
	struct event_list commands;
	uint64_t numbered;
	unsigned int held;
	/* The latest, until it has ended. Only an out-of-order queue needs any. */
	struct mfpga_event *barrier;
	/* The failure that mfpga_queue_finish() will report. */
	struct mfpga_event *failed;

	/* Threads that wait on one of its lanes without the lock. */
	unsigned int waiters;
	bool closing;
	/* Copies and shared buffers give it lanes on other sites too. */
	LIST_HEAD(, lane) lanes;
};

int queue_dma_lane(struct mfpga_queue *queue, struct site *site, uint32_t type, bool fenced,
		   struct lane **lane);
void queue_insert_part(struct mfpga_event *whole, struct mfpga_event *part);
void queue_append(struct mfpga_queue *queue, struct mfpga_event *event,
		  struct mfpga_event *const *after);
void queue_command_ended(struct mfpga_event *event);
void queue_drain(struct mfpga_queue *queue, uint64_t number);
int queue_finish(struct mfpga_queue *queue);
void queue_fail_held(struct mfpga_queue *queue, int error);
void queue_cancel(struct mfpga_queue *queue);

#endif
