// SPDX-License-Identifier: MIT
/* Gathers a board's commands into jobs, and submits them all in one call. */
#include <stdlib.h>

#include "copy.h"
#include "lane.h"
#include "queue.h"
#include "syncobj.h"

/* Merged commands end together, so the first must not have to wait for much. */
#define MAX_MERGED_BYTES (UINT64_C(1024) * 1024)

union op {
	struct drm_mfpga_copy copy;
	struct drm_mfpga_fill fill;
	struct drm_mfpga_launch launch;
};

static uint64_t bytes_of(const struct mfpga_event *event)
{
	return event->kind == LAUNCH || !event->access_count ? 0 : event->accesses[0].size;
}

/* A job has one image, and other kernels have other arguments. */
static bool run_same_kernel(const struct launch *a, const struct launch *b)
{
	return a->op.image == b->op.image && a->op.kernel == b->op.kernel;
}

/* Commands with the same buffers would share a failure anyway, as lost buffers. */
static bool are_alike(const struct mfpga_event *a, const struct mfpga_event *b)
{
	if (a->kind != b->kind || a->kind == MARKER || a->kind == LOAD || a->memory != b->memory ||
	    a->access_count != b->access_count)
		return false;
	if (a->kind == LAUNCH && !run_same_kernel(a->payload, b->payload))
		return false;
	for (unsigned int i = 0; i < a->access_count; i++)
		if (a->accesses[i].buffer != b->accesses[i].buffer)
			return false;
	return true;
}

static bool waits_only_for(const struct mfpga_event *event, const struct mfpga_event *other)
{
	for (unsigned int i = 0; i < event->edge_count; i++)
		if (event->edges[i].other && event->edges[i].other != other)
			return false;
	return true;
}

/* A launch can take any time, so none may be added to one whose end someone wants to see. */
static bool may_delay(const struct mfpga_event *last, const struct mfpga_event *event)
{
	const struct edge *edge;

	if (last->kind != LAUNCH)
		return true;
	if (last->queue->timeout_ms || last->refs > 1 || !STAILQ_EMPTY(&last->callbacks))
		return false;
	LIST_FOREACH(edge, &last->dependents, link)
		if (edge->owner != event)
			return false;
	return true;
}

/* Adds a command to its lane's latest job, if that is still here and suits it. */
bool batch_merge(struct mfpga_event *event)
{
	struct lane *lane = event->lane;
	const struct mfpga_event *last = TAILQ_LAST(&lane->commands, event_list);
	struct job *job;

	if (!lane->open_job || lane->fenced || lane->queue->profile)
		return false;
	job = &lane->site->jobs[lane->open_job - 1];
	if (job->error || job->count == DRM_MFPGA_MAX_OPS ||
	    job->bytes + bytes_of(event) > MAX_MERGED_BYTES || !are_alike(last, event) ||
	    !waits_only_for(event, last) || !may_delay(last, event))
		return false;
	/* An independent command must not inherit the waits of the job's first. */
	if (!event->live_edges && job->first->live_edges)
		return false;

	job->count++;
	job->bytes += bytes_of(event);
	event->job = lane->numbered;
	return true;
}

/* Starts a job with the command. */
int batch_add(struct mfpga_event *event)
{
	struct lane *lane = event->lane;
	struct site *site = lane->site;

	if (site->error)
		return site->error;
	if (site->job_count == site->job_room) {
		struct job *jobs = reallocarray(site->jobs, 2 * site->job_room + 8, sizeof(*jobs));

		if (!jobs)
			return -ENOMEM;
		site->jobs = jobs;
		site->job_room = 2 * site->job_room + 8;
	}
	site->jobs[site->job_count++] = (struct job){ event, 1, bytes_of(event) };
	lane->open_job = site->job_count;
	event->job = ++lane->numbered;
	return 0;
}

static void refuse(struct job *job, int error)
{
	struct mfpga_event *event = job->first;

	job->error = error;
	for (unsigned int i = 0; i < job->count; i++, event = TAILQ_NEXT(event, link)) {
		event->error = error;
		failure_spoil(event);
	}
}

void batch_cancel(struct lane *lane)
{
	struct site *site = lane->site;

	for (unsigned int i = 0; i < site->job_count; i++)
		if (site->jobs[i].first->lane == lane && !site->jobs[i].error)
			refuse(&site->jobs[i], -ECANCELED);
}

static uint32_t handle_of(const struct mfpga_event *event, unsigned int access)
{
	return event->accesses[access].buffer->handles[event->lane->site->index];
}

static struct drm_mfpga_copy encode_copy(const struct mfpga_event *event)
{
	const struct access *access = &event->accesses[0];
	uint64_t offset;
	uint32_t host;

	if (event->kind == COPY)
		return step_of(event)->op;
	lane_host_end(event, &host, &offset);
	if (event->kind == WRITE)
		return (struct drm_mfpga_copy){ host, handle_of(event, 0), offset, access->offset,
						access->size };
	return (struct drm_mfpga_copy){ handle_of(event, 0), host, access->offset, offset,
					access->size };
}

static struct drm_mfpga_fill encode_fill(const struct mfpga_event *event)
{
	if (event->kind == COPY)
		return (struct drm_mfpga_fill){ step_of(event)->op.dst, 1, (uintptr_t)"", 0,
						step_of(event)->op.size };
	return (struct drm_mfpga_fill){ handle_of(event, 0), event->payload_count,
					(uintptr_t)event->payload, event->accesses[0].offset,
					event->accesses[0].size };
}

static struct drm_mfpga_launch encode_launch(const struct mfpga_event *event)
{
	struct launch *launch = event->payload;

	for (unsigned int i = 0; i < event->access_count; i++) {
		launch->relocs[i].handle = handle_of(event, i);
		launch->relocs[i].offset = (int64_t)event->accesses[i].offset;
	}
	return launch->op;
}

static void encode_ops(const struct job *job, struct drm_mfpga_job *out, void *space)
{
	const struct mfpga_event *event = job->first;
	struct drm_mfpga_launch *launches = space;
	struct drm_mfpga_copy *copies = space;
	struct drm_mfpga_fill *fills = space;

	if (event->kind == MARKER || (event->kind == COPY && !step_of(event)->op.size)) {
		out->type = DRM_MFPGA_JOB_COPY;
		return;
	}
	if (event->kind == LOAD) {
		const struct drm_mfpga_load *load = event->payload;

		out->type = DRM_MFPGA_JOB_LOAD;
		out->ops = (struct drm_mfpga_array)DRM_MFPGA_ARRAY(load, 1);
		return;
	}
	if (event->kind == LAUNCH) {
		out->type = DRM_MFPGA_JOB_LAUNCH;
		out->ops = (struct drm_mfpga_array)DRM_MFPGA_ARRAY(launches, job->count);
	} else if (event->kind == FILL || (event->kind == COPY && !step_of(event)->op.src)) {
		out->type = DRM_MFPGA_JOB_FILL;
		out->ops = (struct drm_mfpga_array)DRM_MFPGA_ARRAY(fills, job->count);
	} else {
		out->type = DRM_MFPGA_JOB_COPY;
		out->ops = (struct drm_mfpga_array)DRM_MFPGA_ARRAY(copies, job->count);
	}

	for (unsigned int i = 0; i < job->count; i++, event = TAILQ_NEXT(event, link)) {
		if (out->type == DRM_MFPGA_JOB_LAUNCH)
			launches[i] = encode_launch(event);
		else if (out->type == DRM_MFPGA_JOB_FILL)
			fills[i] = encode_fill(event);
		else
			copies[i] = encode_copy(event);
	}
}

static struct drm_mfpga_sync sync_on(uint32_t type, const struct syncobj *syncobj,
				     const struct site *site)
{
	return (struct drm_mfpga_sync){ type, syncobj->handles[site->index] };
}

/* Only a job's first command waits for anything outside it. Returns the number of waits. */
static unsigned int encode_waits(const struct mfpga_event *event, struct drm_mfpga_sync *syncs)
{
	const struct site *site = event->lane->site;
	unsigned int count = 0;

	for (unsigned int i = 0; i < event->edge_count; i++) {
		const struct mfpga_event *other = event->edges[i].other;

		if (other && other->lane->site == site)
			syncs[count++] = (struct drm_mfpga_sync){ DRM_MFPGA_SYNC_WAIT_JOB,
								  other->lane->id, other->job };
		else if (other)
			syncs[count++] = sync_on(DRM_MFPGA_SYNC_WAIT_SYNCOBJ, other->fence, site);
	}
	if (event->awaited)
		syncs[count++] = sync_on(DRM_MFPGA_SYNC_WAIT_SYNCOBJ, event->awaited, site);
	return count;
}

static size_t space_for(const struct job *job)
{
	return job->count * sizeof(union op) +
	       (job->first->live_edges + OWN_SYNCS) * sizeof(struct drm_mfpga_sync);
}

static bool is_kept(const struct mfpga_event *event)
{
	return event->lane->kept_from && event->job >= event->lane->kept_from;
}

static void encode_job(struct job *job, struct drm_mfpga_job *out, char *space)
{
	struct drm_mfpga_sync *syncs = (void *)(space + job->count * sizeof(union op));
	const struct mfpga_event *event = job->first;
	unsigned int count = 0;

	/* What it waited for has failed while it was kept here. */
	if (event->error && !job->error)
		refuse(job, event->error);
	/* A step that clears its target must not restore it after its copy has failed. */
	if (event->kind == COPY && event->whole && (event->whole->error || event->whole->doomed) &&
	    !job->error)
		refuse(job, -ECANCELED);
	*out = (struct drm_mfpga_job){ event->lane->id, DRM_MFPGA_JOB_FAIL };
	if (!job->error) {
		encode_ops(job, out, space);
		count = encode_waits(event, syncs);
	}
	if (event->fence)
		syncs[count++] =
			sync_on(DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ, event->fence, event->lane->site);
	out->syncs = (struct drm_mfpga_array)DRM_MFPGA_ARRAY(syncs, count);
}

/* Offers the jobs that are not kept. Returns the driver's answer, and in *done how many it took. */
static int submit(const struct site *site, unsigned int *done)
{
	struct drm_mfpga_submit args = { .flags = DRM_MFPGA_SUBMIT_NONBLOCK };
	size_t size = site->job_count * sizeof(struct drm_mfpga_job);
	struct drm_mfpga_job *out;
	unsigned int count = 0;
	char *space;
	int ret;

	*done = 0;
	for (unsigned int i = 0; i < site->job_count; i++)
		size += space_for(&site->jobs[i]);
	out = malloc(size);
	if (!out)
		return -EBUSY;

	space = (char *)(out + site->job_count);
	for (unsigned int i = 0; i < site->job_count; space += space_for(&site->jobs[i++]))
		if (!is_kept(site->jobs[i].first))
			encode_job(&site->jobs[i], &out[count++], space);

	args.jobs = (struct drm_mfpga_array)DRM_MFPGA_ARRAY(out, count);
	ret = count ? board_ioctl(site->board, SUBMIT, &args) : 0;
	*done = args.done;
	free(out);
	return ret;
}

/* Drops the jobs that the driver took. Returns the next that it was offered, if any. */
static struct job *forget_sent_jobs(struct site *site, unsigned int done)
{
	struct job *next = NULL, *to = site->jobs;

	for (const struct job *job = to; job < site->jobs + site->job_count; job++) {
		job->first->lane->open_job = 0;
		if (!is_kept(job->first) && done) {
			job->first->lane->sent++;
			done--;
			continue;
		}
		if (!is_kept(job->first) && !next)
			next = to;
		*to++ = *job;
	}
	site->job_count = to - site->jobs;
	return next;
}

/* Another site's job has no fence to wait for until it has been sent. */
static bool waits_for_kept(const struct site *site, const struct job *job)
{
	for (unsigned int i = 0; !job->error && i < job->first->edge_count; i++) {
		const struct mfpga_event *other = job->first->edges[i].other;

		if (other && (other->lane->site == site ? is_kept(other) : !lane_has_sent(other)))
			return true;
	}
	return false;
}

/* Keeps back @refused, if given, and all that is behind a kept job or waits for one. */
static void keep_back(struct site *site, const struct job *refused)
{
	for (const struct job *job = site->jobs; job < site->jobs + site->job_count; job++)
		if (!is_kept(job->first) && (job == refused || waits_for_kept(site, job)))
			job->first->lane->kept_from = job->first->job;
}

/* Returns whether the driver may have taken a job that other sites are waiting for. */
static bool send_from(struct site *site)
{
	unsigned int count = site->job_count;
	bool fenced = false;
	struct job *next;

	for (unsigned int i = 0; i < count; i++)
		fenced |= site->jobs[i].first->lane->fenced;
	if (fenced)
		keep_back(site, NULL);

	while (site->job_count && !site->error) {
		unsigned int done;
		int ret = submit(site, &done);

		next = forget_sent_jobs(site, done);
		if (!next)
			break;
		if (ret == -EBUSY || (ret == -ENOMEM && next->error))
			keep_back(site, next);
		else if (!next->error)
			refuse(next, ret);
		else
			site->error = ret;
	}

	for (unsigned int i = 0; i < site->job_count; i++)
		site->jobs[i].first->lane->kept_from = 0;
	if (site->error)
		site->job_count = 0;
	return fenced && site->job_count < count;
}

/* Jobs stay behind only while a board's memory is full of other jobs' buffers. */
void batch_send(struct mfpga_context *context)
{
	bool again;

	do {
		again = false;
		for (unsigned int i = 0; i < context->site_count; i++)
			if (context->sites[i].job_count)
				again |= send_from(&context->sites[i]);
	} while (again);
}
