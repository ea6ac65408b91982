// SPDX-License-Identifier: MIT
/*
 * Lanes. They are long-running, because a kernel may take hours, except those of
 * fenced queues and of copies. Their progress is read from the status page, without
 * a system call.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "lane.h"
#include "memory.h"
#include "queue.h"
#include "syncobj.h"

#define STAGING_SIZE (UINT64_C(2) * 1024 * 1024)
#define STAGING_ALIGNMENT 64

static int map(const struct lane *lane, size_t size, int protection, uint64_t offset, void **result)
{
	void *mapping =
		mmap(NULL, size, protection, MAP_SHARED, lane->site->board->fd, (off_t)offset);

	if (mapping == MAP_FAILED)
		return -errno;
	/* A child that kept the mapping would keep the board claimed. */
	madvise(mapping, size, MADV_DONTFORK);
	*result = mapping;
	return 0;
}

static bool runs_kernels(const struct lane *lane)
{
	return lane->type == DRM_MFPGA_ENGINE_COMPUTE || lane->type == DRM_MFPGA_ENGINE_REGION;
}

static int open_queue(struct lane *lane)
{
	struct drm_mfpga_queue_create args = {
		.engine_type = lane->type,
		.engine_index = lane->engine,
		.flags = DRM_MFPGA_QUEUE_EVENTFD |
			 (lane->fenced ? 0 : DRM_MFPGA_QUEUE_LONG_RUNNING),
		.timeout_ms = runs_kernels(lane) ? lane->queue->timeout_ms : 0,
		.eventfd = lane->queue->context->eventfd,
	};
	void *status = NULL;
	int ret = board_ioctl(lane->site->board, QUEUE_CREATE, &args);

	ret = ret ?: map(lane, sizeof(*lane->status), PROT_READ, args.status_offset, &status);
	lane->id = args.id;
	lane->status = status;
	return ret;
}

/* Finds one of a queue's lanes, which is made on first use. */
int lane_get(struct mfpga_queue *queue, struct site *site, uint32_t type, uint32_t engine,
	     bool fenced, struct lane **result)
{
	struct lane *lane;
	int ret;

	LIST_FOREACH(lane, &queue->lanes, queue_link) {
		if (lane->type == type && lane->site == site && lane->engine == engine &&
		    lane->fenced == fenced) {
			*result = lane;
			return 0;
		}
	}

	/* This says who has the board, if the context has not claimed it yet. */
	ret = site->claimed ? 0 : board_claim(site->board, false);
	if (ret)
		return ret;
	site->claimed = true;

	lane = malloc(sizeof(*lane));
	if (!lane)
		return fail_no_memory();
	*lane = (struct lane){ queue, site, .type = type, .engine = engine, .fenced = fenced };
	TAILQ_INIT(&lane->commands);
	TAILQ_INIT(&lane->stalled);
	ret = open_queue(lane);
	if (ret) {
		lane_free(lane);
		return fail(ret, "cannot make a queue on board %s: %s", site->board->slot,
			    error_cause(ret));
	}
	LIST_INSERT_HEAD(&queue->lanes, lane, queue_link);
	*result = lane;
	return 0;
}

void lane_free(struct lane *lane)
{
	struct drm_mfpga_queue_id args = { .id = lane->id };

	if (lane->busy)
		LIST_REMOVE(lane, link);
	if (lane->id)
		drmIoctl(lane->site->board->fd, DRM_IOCTL_MFPGA_QUEUE_DESTROY, &args);
	if (lane->status)
		munmap((void *)lane->status, sizeof(*lane->status));
	if (lane->staging)
		munmap(lane->staging, STAGING_SIZE);
	if (lane->staging_handle)
		drmCloseBufferHandle(lane->site->board->fd, lane->staging_handle);
	free(lane);
}

static int create_staging(struct lane *lane)
{
	struct drm_mfpga_bo_create create = { .size = STAGING_SIZE, .flags = DRM_MFPGA_BO_HOST };
	struct drm_mfpga_bo_mmap_offset offset = {};
	void *mapping = NULL;
	int ret = 0;

	if (!lane->staging_handle) {
		ret = board_ioctl(lane->site->board, BO_CREATE, &create);
		lane->staging_handle = create.handle;
	}
	offset.handle = lane->staging_handle;
	ret = ret ?: board_ioctl(lane->site->board, BO_MMAP_OFFSET, &offset);
	ret = ret ?: map(lane, STAGING_SIZE, PROT_READ | PROT_WRITE, offset.offset, &mapping);
	lane->staging = mapping;
	return ret;
}

static bool is_staged(const struct mfpga_event *event)
{
	return event->data && !event->memory;
}

static char *staged_bytes(const struct mfpga_event *event)
{
	return event->lane->staging + event->staged_at % STAGING_SIZE;
}

static uint64_t staged_end(const struct mfpga_event *event)
{
	return roundup(event->staged_at + event->accesses[0].size, STAGING_ALIGNMENT);
}

/* Says where the board finds the host's end of a read or a write. */
void lane_host_end(const struct mfpga_event *event, uint32_t *handle, uint64_t *offset)
{
	if (event->memory) {
		*handle = event->memory->handles[event->lane->site->index];
		*offset = (uintptr_t)event->data - event->memory->start;
	} else {
		*handle = event->lane->staging_handle;
		*offset = event->staged_at % STAGING_SIZE;
	}
}

static bool find_staging(struct lane *lane, struct mfpga_event *event)
{
	/* Starting over whenever it can keeps a light load within the cache. */
	if (lane->staging_head == lane->staging_tail) {
		lane->staging_head = 0;
		lane->staging_tail = 0;
	}
	event->staged_at = lane->staging_head;
	if (event->staged_at % STAGING_SIZE + event->accesses[0].size > STAGING_SIZE)
		event->staged_at = roundup(event->staged_at, STAGING_SIZE);
	return staged_end(event) - lane->staging_tail <= STAGING_SIZE;
}

/* A result must be read before a later job takes its place on the status page. */
static bool has_room_for_job(const struct lane *lane)
{
	const struct mfpga_event *oldest = TAILQ_FIRST(&lane->commands);

	return !oldest || lane->numbered - oldest->job + 1 < DRM_MFPGA_QUEUE_DEPTH;
}

/* Gives a command a place for its fence, and its site a sight of those that it follows. */
static int prepare_fences(struct mfpga_event *event)
{
	struct site *site = event->lane->site;
	int ret = event->fence ? 0 : syncobj_get(event->context, site, &event->fence);

	for (unsigned int i = 0; !ret && i < event->edge_count; i++) {
		const struct mfpga_event *other = event->edges[i].other;

		ret = other ? syncobj_share(other->fence, site) : 0;
		if (ret == -ENOLINK)
			failure_note(event, ret, other->lane->site);
	}
	return ret;
}

/* Returns 0, -EAGAIN if there is no room for now, or another negative errno. */
static int enter(struct lane *lane, struct mfpga_event *event)
{
	int ret;

	if (is_staged(event)) {
		ret = lane->staging ? 0 : create_staging(lane);
		if (ret)
			return ret;
		if (!find_staging(lane, event))
			return -EAGAIN;
	}
	if (!batch_merge(event)) {
		if (!has_room_for_job(lane))
			return -EAGAIN;
		ret = (lane->fenced ? prepare_fences(event) : 0) ?: batch_add(event);
		if (ret)
			return ret;
	}

	if (is_staged(event)) {
		lane->staging_head = staged_end(event);
		if (event->kind == WRITE)
			memcpy(staged_bytes(event), event->data, event->accesses[0].size);
	}
	graph_entered_lane(event);
	return 0;
}

/* Takes a ready command, now or when there is room. */
int lane_add(struct mfpga_event *event)
{
	struct lane *lane = event->lane;
	int ret = TAILQ_EMPTY(&lane->stalled) ? enter(lane, event) : -EAGAIN;

	if (ret && ret != -EAGAIN)
		return ret;
	if (ret)
		graph_set_state(event, STALLED);
	if (!lane->busy)
		LIST_INSERT_HEAD(&event->context->busy_lanes, lane, link);
	lane->busy = true;
	return 0;
}

/* Returns false if the command must stay in the lane for now. */
static bool end_command(struct lane *lane, struct mfpga_event *event, uint64_t completed)
{
	const struct drm_mfpga_job_result *result =
		&lane->status->results[event->job % DRM_MFPGA_QUEUE_DEPTH];
	int error;

	if (event->job <= completed) {
		error = result->error;
		event->times[MFPGA_TIME_STARTED] = event->times[MFPGA_TIME_STARTED] ?:
							   result->start_ns;
		event->times[MFPGA_TIME_ENDED] = result->end_ns;
	} else if (event->job > lane->sent && lane->site->error) {
		error = lane->site->error;
	} else {
		return false;
	}

	/* What it followed has ended too, but must be reaped first. */
	if (event->parts || (!error && event->live_edges))
		return false;

	if (is_staged(event)) {
		if (event->kind == READ && !error)
			memcpy(event->data, staged_bytes(event), event->accesses[0].size);
		lane->staging_tail = staged_end(event);
	}
	graph_end(event, error);
	return true;
}

/* Ends the commands whose jobs have ended. Returns whether there were any. */
bool lane_reap(struct lane *lane)
{
	uint64_t completed = lane_completed(lane);
	struct mfpga_event *event;
	bool reaped = false;
	int ret;

	while ((event = TAILQ_FIRST(&lane->commands)) && end_command(lane, event, completed))
		reaped = true;

	while ((event = TAILQ_FIRST(&lane->stalled)) && (ret = enter(lane, event)) != -EAGAIN)
		if (ret)
			graph_fail(event, ret);

	if (TAILQ_EMPTY(&lane->commands)) {
		LIST_REMOVE(lane, link);
		lane->busy = false;
		/* The numbers of jobs that a failed board never took are used again. */
		lane->numbered = lane->sent;
		lane->open_job = 0;
	}
	return reaped;
}

/* Drops the lock to wait for a command's job. Returns 0 or a negative errno. */
int lane_wait(struct mfpga_event *event, int64_t deadline)
{
	struct drm_mfpga_wait args = { event->lane->id, 0, event->job, deadline };
	const struct site *site = event->lane->site;
	struct mfpga_queue *queue = event->queue;
	int ret;

	queue->waiters++;
	threads_take_over(queue->context, queue);
	context_unlock(queue->context);
	ret = board_ioctl(site->board, WAIT, &args);
	context_lock(queue->context);
	if (!--queue->waiters && queue->closing)
		pthread_cond_broadcast(&queue->context->changed);
	return ret;
}

/* Has the driver wake the progress thread when the lane's oldest job ends. */
void lane_watch(struct lane *lane)
{
	const struct mfpga_event *oldest = TAILQ_FIRST(&lane->commands);
	struct drm_mfpga_wait args = { lane->id, DRM_MFPGA_WAIT_NOTIFY };

	if (!oldest || !lane_has_sent(oldest) || oldest->job <= lane->watched)
		return;
	args.job = oldest->job;
	lane->watched = oldest->job;
	/* If the board is gone, so are its jobs, and the thread only has to look. */
	if (board_ioctl(lane->site->board, WAIT, &args))
		eventfd_write(lane->queue->context->eventfd, 1);
}

void lane_cancel(struct lane *lane)
{
	struct drm_mfpga_queue_id args = { .id = lane->id };

	batch_cancel(lane);
	if (lane->busy)
		drmIoctl(lane->site->board->fd, DRM_IOCTL_MFPGA_QUEUE_CANCEL, &args);
}
