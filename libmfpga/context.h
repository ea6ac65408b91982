/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_CONTEXT_H
#define LIBMFPGA_CONTEXT_H

#include <pthread.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "board.h"

/* Sets of boards are masks. */
#define MAX_SITES 64
#define MAX_WORKERS 32

TAILQ_HEAD(event_list, mfpga_event);

/* What a context knows of a region. */
struct tenancy {
	/* The id of the image that it holds once its commands have run, or 0. */
	uint64_t image;
	uint64_t used_ns;
	/* The context's that have not ended. */
	unsigned int commands;
	/* Anyone had work for it when the driver was last asked. */
	bool busy;
	/* The turn of the queue that last chose it. */
	unsigned int turn;
};

/* A board, as one context uses it. */
struct site {
	struct mfpga_board *board;
	unsigned int index;
	/* Spreads the queues over the channels and over a kernel's instances. */
	unsigned int queues_made;
	/* Jobs that have their numbers, but that the driver has not accepted yet. */
	struct job *jobs;
	unsigned int job_count;
	unsigned int job_room;
	/* Why the board takes no jobs. It is asked again once its lanes are empty. */
	int error;
	/* The sites whose memory this one has asked about, and those that it reaches. */
	uint64_t asked;
	uint64_t reached;
	LIST_HEAD(, syncobj) spare_syncobjs;
	LIST_HEAD(, relay) relays;
	bool claimed;
	struct tenancy regions[MFPGA_DESC_MAX_REGIONS];
	/* When to ask the driver about them again. */
	uint64_t trusted_until;
};

struct mfpga_context {
	/* Covers everything that belongs to the context. It is never held while waiting. */
	pthread_mutex_t lock;
	/* Broadcast when an event ends, or when what a waiter could do for it changes. */
	pthread_cond_t changed;

	unsigned int site_count;
	struct site sites[MAX_SITES];

	/* What the user holds, and mfpga_context_free() must free. */
	LIST_HEAD(, mfpga_queue) queues;
	LIST_HEAD(, mfpga_buffer) buffers;
	LIST_HEAD(, mfpga_kernel) kernels;
	LIST_HEAD(, mfpga_image) images;
	LIST_HEAD(, mfpga_event) events;
	void *registered;
	/* Shared buffers, for as long as they have handles. */
	LIST_HEAD(, mfpga_buffer) shared;

	/* Commands that nothing blocks any more. */
	struct event_list ready;
	/* Commands that wait for bytes on their way, for a relay, or for their own parts. */
	struct event_list parked;
	/* Commands for a thread to carry out. */
	struct event_list work;
	/* Events that have ended, and whose callbacks have not run. */
	struct event_list ended;
	/* Lanes with commands. */
	LIST_HEAD(, lane) busy_lanes;
	/* Commands that will need the library again before they can start. */
	unsigned int held;
	/* Callbacks that have not run. */
	unsigned int callbacks;
	/* Waiters that rely on other threads to end their event. */
	unsigned int sleepers;
	/* Commands that were queued since the last context_run(). */
	unsigned int collected;
	uint64_t runs;

	/* The driver and other threads wake the progress thread through this. */
	int eventfd;
	bool has_progress_thread;
	/* It will wake by itself, to offer jobs to the driver again. */
	bool progress_retries;
	pthread_t progress_thread;
	pthread_cond_t work_queued;
	unsigned int worker_count;
	unsigned int idle_workers;
	pthread_t workers[MAX_WORKERS];
	/* New commands fail at once. */
	bool closing;
	bool stopping;
};

static inline uint64_t site_bit(const struct site *site)
{
	return UINT64_C(1) << site->index;
}

static inline void context_lock(struct mfpga_context *context)
{
	pthread_mutex_lock(&context->lock);
}

static inline void context_unlock(struct mfpga_context *context)
{
	pthread_mutex_unlock(&context->lock);
}

/* Unless noted, the library's internal functions need the context's lock. */
int context_check_board(const struct mfpga_context *context, unsigned int board);
void context_run(struct mfpga_context *context);
void context_flush(struct mfpga_context *context);

void threads_take_over(struct mfpga_context *context, const struct mfpga_queue *attended);
int threads_start_progress(struct mfpga_context *context);
void threads_stop(struct mfpga_context *context);

#endif
