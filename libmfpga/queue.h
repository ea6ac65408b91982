/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_QUEUE_H
#define LIBMFPGA_QUEUE_H

#include "event.h"

/* A queue's lanes are indexed by DMA engine type, and from here on by kernel. */
#define FIRST_COMPUTE_LANE DRM_MFPGA_ENGINE_COMPUTE
#define MAX_LANES (FIRST_COMPUTE_LANE + MFPGA_DESC_MAX_KERNELS)

struct mfpga_queue {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_queue) link;
	struct site *site;
	/* Chooses among the board's channels, and among a kernel's instances. */
	unsigned int turn;
	bool in_order;
	bool profile;
	unsigned int timeout_ms;

	/* Those that have not ended, oldest first. */
	struct event_list commands;
	uint64_t numbered;
	unsigned int held;
	/* The failure that mfpga_queue_finish() will report. */
	struct mfpga_event *failed;

	/* Threads that wait on one of its lanes without the lock. */
	unsigned int waiters;
	bool closing;
	struct lane *lanes[MAX_LANES];
};

int queue_use_lane(struct mfpga_queue *queue, unsigned int index, struct mfpga_event *event);
void queue_append(struct mfpga_queue *queue, struct mfpga_event *event,
		  struct mfpga_event *const *after);
void queue_command_ended(struct mfpga_event *event);
void queue_drain(struct mfpga_queue *queue, uint64_t number);
int queue_finish(struct mfpga_queue *queue);
void queue_fail_held(struct mfpga_queue *queue, int error);
void queue_cancel(struct mfpga_queue *queue);

#endif
