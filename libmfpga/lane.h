/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_LANE_H
#define LIBMFPGA_LANE_H

#include "event.h"

/* Unregistered reads and writes up to this size are staged, and so need no thread. */
#define MAX_STAGED (UINT64_C(64) * 1024)

/* Beside its waits for other jobs: for a sync file, and for its own fence. */
#define OWN_SYNCS 2

/* One of the driver's queues, and the commands of a library queue that run on it. */
struct lane {
	struct mfpga_queue *queue;
	struct site *site;
	LIST_ENTRY(lane) queue_link;
	uint32_t type;
	uint32_t engine;
	bool fenced;
	uint32_t id;
	const struct drm_mfpga_queue_status *status;

	struct event_list commands;
	struct event_list stalled;
	/* In the context's list while it has either. */
	LIST_ENTRY(lane) link;
	bool busy;

	/* Job numbers: the latest given out, accepted by the driver, and asked to notify. */
	uint64_t numbered;
	uint64_t sent;
	uint64_t watched;
	/* While jobs are being sent: the first that must stay behind, or 0. */
	uint64_t kept_from;
	/* One more than the index of job "numbered" in the site's array, if it is there. */
	unsigned int open_job;

	/* A ring in a host buffer. Its positions only rise. */
	uint32_t staging_handle;
	char *staging;
	uint64_t staging_head;
	uint64_t staging_tail;
};

/* Commands that follow each other in a lane, and go to the driver as one job. */
struct job {
	struct mfpga_event *first;
	unsigned int count;
	uint64_t bytes;
	/* Why a stand-in is sent instead. */
	int error;
};

int lane_get(struct mfpga_queue *queue, struct site *site, uint32_t type, uint32_t engine,
	     bool fenced, struct lane **result);
void lane_free(struct lane *lane);
int lane_add(struct mfpga_event *event);
bool lane_reap(struct lane *lane);
int lane_wait(struct mfpga_event *event, int64_t deadline);
void lane_watch(struct lane *lane);
void lane_cancel(struct lane *lane);
void lane_host_end(const struct mfpga_event *event, uint32_t *handle, uint64_t *offset);

static inline bool lane_has_sent(const struct mfpga_event *event)
{
	return event->state == IN_LANE && event->job <= event->lane->sent;
}

static inline uint64_t lane_completed(const struct lane *lane)
{
	return __atomic_load_n(&lane->status->completed, __ATOMIC_ACQUIRE);
}

bool batch_merge(struct mfpga_event *event);
int batch_add(struct mfpga_event *event);
void batch_cancel(struct lane *lane);
void batch_send(struct mfpga_context *context);

#endif
