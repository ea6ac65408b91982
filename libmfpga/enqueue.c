// SPDX-License-Identifier: MIT
/* Checks each command that the user gives, and chooses whether a lane or a thread runs it. */
#include <stdlib.h>
#include <string.h>

#include "copy.h"
#include "lane.h"
#include "memory.h"
#include "part.h"
#include "queue.h"
#include "syncobj.h"

/* Enough commands to hide the cost of a system call, and few enough to keep the board fed. */
#define BATCH 128

/* A command this large gains nothing by waiting for others. */
#define LARGE (UINT64_C(1024) * 1024)

/* It needs no lock. */
int enqueue_begin(struct mfpga_queue *queue, enum command_kind kind, unsigned int accesses,
		  size_t payload, struct mfpga_event *const *after, struct mfpga_event **event)
{
	unsigned int count = 0;

	for (; after && after[count]; count++)
		if (after[count]->context != queue->context)
			return fail(-EINVAL, "an event to wait for belongs to another context");
	*event = event_create(queue->context, kind, count + OWN_EDGES, accesses, payload);
	if (!*event)
		return fail_no_memory();
	(*event)->site = queue->site;
	return 0;
}

static int use_dma(struct mfpga_queue *queue, uint32_t type, struct mfpga_event *event)
{
	return queue_dma_lane(queue, event->site, type, queue->fenced, &event->lane);
}

/* If the command gets stand-ins, its part is needed until the last of their copies has ended. */
static int append(struct mfpga_queue *queue, struct mfpga_event **event,
		  struct mfpga_event *const *after)
{
	struct part *part = (*event)->part;
	int ret;

	(*event)->part = NULL;
	ret = stand_in_append(queue, event, after);
	if (!ret && part) {
		(*event)->part = part;
		region_hold(part, queue->turn);
	}
	return ret;
}

/* Queues a command unless there is an error, and unlocks the context either way. */
int enqueue_commit(struct mfpga_queue *queue, struct mfpga_event *event, int error,
		   struct mfpga_event *const *after, struct mfpga_event **result)
{
	struct mfpga_context *context = queue->context;

	error = error ?: append(queue, &event, after);
	if (error) {
		syncobj_put(event ? event->awaited : NULL);
		free(event);
	} else {
		/* The caller's list of events may hold the result. */
		if (result)
			event_give_to_user(event, result);
		if (event->kind != LAUNCH && event->access_count &&
		    event->accesses[0].size >= LARGE)
			context_flush(context);
		else if (++context->collected == BATCH)
			context_run(context);
	}
	context_unlock(context);
	return error;
}

static int new_transfer(struct mfpga_queue *queue, struct access access, void *data,
			struct mfpga_event *const *after, struct mfpga_event **event)
{
	int ret;

	if ((!data && access.size) || access.size == MFPGA_TO_END)
		return fail(-EINVAL, "the host memory is NULL or has no size");
	ret = buffer_check(queue->context, &access) ?:
		      enqueue_begin(queue, access.writes ? WRITE : READ, 1, 0, after, event);
	if (ret)
		return ret;
	(*event)->accesses[0] = access;
	(*event)->data = data;
	return 0;
}

static int route_transfer(struct mfpga_queue *queue, struct mfpga_event *event, bool may_stage)
{
	uint64_t size = event->accesses[0].size;
	bool reads = event->kind == READ;

	event_go_home(event, event->accesses);
	event->memory = memory_find(queue->context, event->data, size, reads);
	if (!event->memory && (!may_stage || !size || size > MAX_STAGED))
		return 0;
	if (reads)
		event->host_writes = event->memory ? WRITES_HOST : WRITES_HOST_LATE;
	return use_dma(queue, reads ? DRM_MFPGA_ENGINE_FROM_BOARD : DRM_MFPGA_ENGINE_TO_BOARD,
		       event);
}

static int enqueue_transfer(struct mfpga_queue *queue, struct access access, void *data,
			    struct mfpga_event *const *after, struct mfpga_event **result)
{
	struct mfpga_event *event;
	int ret = new_transfer(queue, access, data, after, &event);

	if (ret)
		return ret;
	context_lock(queue->context);
	return enqueue_commit(queue, event, route_transfer(queue, event, true), after, result);
}

int mfpga_enqueue_write(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
			const void *data, size_t size, struct mfpga_event *const *after,
			struct mfpga_event **event)
{
	return enqueue_transfer(queue, (struct access){ buffer, offset, size, .writes = true },
				(void *)data, after, event);
}

int mfpga_enqueue_read(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		       void *data, size_t size, struct mfpga_event *const *after,
		       struct mfpga_event **event)
{
	return enqueue_transfer(queue, (struct access){ buffer, offset, size, .reads = true }, data,
				after, event);
}

/* With nothing to follow, the caller's own thread needs only one system call. */
static int transfer_and_finish(struct mfpga_queue *queue, struct access access, void *data)
{
	struct mfpga_event *event;
	int ret = new_transfer(queue, access, data, NULL, &event);

	if (ret)
		return ret;
	context_lock(queue->context);
	ret = route_transfer(queue, event, !TAILQ_EMPTY(&queue->commands));
	ret = ret ?: stand_in_append(queue, &event, NULL);
	if (!ret) {
		event->refs++;
		/* Another thread may have been told of the failure first. */
		ret = queue_finish(queue) ?: event_report(event);
	}
	event_put(event);
	context_unlock(queue->context);
	return ret;
}

int mfpga_write(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		const void *data, size_t size)
{
	return transfer_and_finish(queue, (struct access){ buffer, offset, size, .writes = true },
				   (void *)data);
}

int mfpga_read(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset, void *data,
	       size_t size)
{
	return transfer_and_finish(queue, (struct access){ buffer, offset, size, .reads = true },
				   data);
}

int mfpga_enqueue_copy(struct mfpga_queue *queue, struct mfpga_buffer *to, uint64_t to_offset,
		       struct mfpga_buffer *from, uint64_t from_offset, uint64_t size,
		       struct mfpga_event *const *after, struct mfpga_event **event)
{
	struct access source = { from, from_offset, size, .reads = true };
	struct access target = { to, to_offset, 0, .writes = true };
	struct mfpga_event *made;
	int ret = buffer_check(queue->context, &source);

	target.size = source.size;
	ret = ret ?: buffer_check(queue->context, &target);
	if (!ret && to == from &&
	    MAX(to_offset, from_offset) - MIN(to_offset, from_offset) < target.size)
		ret = fail(-EINVAL, "the ranges of a copy overlap");
	ret = ret ?: enqueue_begin(queue, COPY, 2, sizeof(struct step), after, &made);
	if (ret)
		return ret;

	context_lock(queue->context);
	copy_init(made, &source, &target);
	return enqueue_commit(queue, made, 0, after, event);
}

int mfpga_enqueue_fill(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		       uint64_t size, const void *pattern, size_t pattern_size,
		       struct mfpga_event *const *after, struct mfpga_event **event)
{
	struct access access = { buffer, offset, size, .writes = true };
	struct mfpga_event *made;
	int ret;

	if (!pattern || !pattern_size || !powerof2(pattern_size) ||
	    pattern_size > DRM_MFPGA_MAX_PATTERN)
		return fail(-EINVAL, "a pattern has 1, 2, 4 and so on up to %d bytes, not %zu",
			    DRM_MFPGA_MAX_PATTERN, pattern ? pattern_size : 0);
	ret = buffer_check(queue->context, &access) ?:
		      enqueue_begin(queue, FILL, 1, pattern_size, after, &made);
	if (ret)
		return ret;

	made->accesses[0] = access;
	memcpy(made->payload, pattern, pattern_size);
	made->payload_count = pattern_size;
	context_lock(queue->context);
	event_go_home(made, &access);
	return enqueue_commit(queue, made, use_dma(queue, DRM_MFPGA_ENGINE_TO_BOARD, made), after,
			      event);
}

int mfpga_enqueue_wait(struct mfpga_queue *queue, int sync_file, struct mfpga_event *const *after,
		       struct mfpga_event **event)
{
	struct mfpga_event *made;
	int ret = enqueue_begin(queue, MARKER, 0, 0, after, &made);

	if (ret)
		return ret;
	context_lock(queue->context);
	ret = use_dma(queue, DRM_MFPGA_ENGINE_TO_BOARD, made);
	ret = ret ?: syncobj_from_file(queue->context, queue->site, sync_file, &made->awaited);
	return enqueue_commit(queue, made, ret, after, event);
}

int mfpga_enqueue_migrate(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
			  uint64_t size, struct mfpga_event *const *after,
			  struct mfpga_event **event)
{
	struct access access = { buffer, offset, size, .reads = true };
	struct mfpga_event *made;
	int ret = buffer_check(queue->context, &access) ?:
			  enqueue_begin(queue, MARKER, 1, 0, after, &made);

	if (ret)
		return ret;
	made->accesses[0] = access;
	context_lock(queue->context);
	made->access_count = !buffer_is_shared(buffer);
	return enqueue_commit(queue, made, use_dma(queue, DRM_MFPGA_ENGINE_TO_BOARD, made), after,
			      event);
}
