/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_EVENT_H
#define LIBMFPGA_EVENT_H

#include "buffer.h"

enum command_kind {
	HOST_EVENT,
	WRITE,
	READ,
	COPY,
	FILL,
	LAUNCH,
	LOAD,
	/* It does nothing but wait: for a sync file, or for its buffer's bytes to be at its site. */
	MARKER,
	/* It waits for other commands, and needs no board. */
	JOIN,
};

/* Beside those that the user asks for: for the command or barrier before it, and for two of its steps. */
#define OWN_EDGES 3

enum event_state {
	/* It waits for other events, or for the user if it is a host event. */
	BLOCKED,
	/* These three are on the context's list of the same name. */
	READY,
	PARKED,
	WORK,
	/* It waits for room in its lane. */
	STALLED,
	/* A thread is carrying it out. The states before this one count as held. */
	RUNNING,
	/* It is part of a job. */
	IN_LANE,
	ENDED,
};

/* Ways in which a command, or one that it follows into the driver, changes host memory. */
enum { WRITES_HOST = 1, WRITES_HOST_LATE = 2 };

/* The owner waits for the other event. An edge is dropped when that one ends. */
struct edge {
	struct mfpga_event *owner;
	struct mfpga_event *other;
	LIST_ENTRY(edge) link;
	/* Once this is false, the driver sees to the order. */
	bool blocks;
};

struct callback {
	STAILQ_ENTRY(callback) link;
	mfpga_callback function;
	void *data;
};

/* Its register writes follow its relocations. */
struct launch {
	struct drm_mfpga_launch op;
	struct drm_mfpga_reloc relocs[];
};

/* A command, or a host event. The arrays that it points to follow it in memory. */
struct mfpga_event {
	struct mfpga_context *context;
	/* Until it has ended. */
	struct mfpga_queue *queue;
	/* Where it runs: at its queue's site, or at the home of a shared buffer. */
	struct site *site;
	enum command_kind kind;
	/* What the user asked for, if this is only its last part. */
	enum command_kind called;
	enum event_state state;
	/* One until it has ended, the user's, and one for each waiter or pending callback. */
	unsigned int refs;
	int error;
	/* It will fail, perhaps through a part that has not ended yet. */
	bool doomed;
	/* The most telling of its own errors and its parts', and where that arose. */
	int cause;
	const struct site *culprit;
	char *message;
	uint64_t times[MFPGA_TIME_ENDED + 1];
	STAILQ_HEAD(, callback) callbacks;

	/* In the list that goes with its state; once it has ended, in the context's. */
	TAILQ_ENTRY(mfpga_event) link;
	TAILQ_ENTRY(mfpga_event) queue_link;
	LIST_ENTRY(mfpga_event) user_link;
	SLIST_ENTRY(mfpga_event) watcher_link;
	/* Its place in the queue. */
	uint64_t number;

	struct edge *edges;
	unsigned int edge_count;
	unsigned int live_edges;
	unsigned int blocking_edges;
	LIST_HEAD(, edge) dependents;
	unsigned int host_writes;

	/* A command may have parts, which the user never sees. It ends after them. */
	struct mfpga_event *whole;
	unsigned int parts;
	/* The latest of its steps, which ends after the others. */
	struct mfpga_event *last_step;

	/* The lane that runs it; or NULL if a thread does, or if it is a copy with no route yet. */
	struct lane *lane;
	uint64_t job;
	/* Holds its fence while it is in a fenced lane. */
	struct syncobj *fence;
	/* Of a marker. */
	struct syncobj *awaited;
	/* Of a join: it waits for its queue's earlier commands; the later ones wait for it. */
	bool joins_all, is_barrier;
	/* Commands on any site may have been planned for the time after it. */
	bool followed;
	/* It counts in its buffers' active, and its writes in their ranges. */
	bool active;

	struct access *accesses;
	unsigned int access_count;

	/* Of a read or a write. With a lane and no registered memory, it is staged. */
	void *data;
	struct mfpga_memory *memory;
	uint64_t staged_at;

	/* A fill's pattern, a copy's step, a struct launch, or the driver's load. */
	void *payload;
	unsigned int payload_count;
	/* Of a load, the image's. */
	const char *kernel_name;
	/* What a launch or a load needs in its region. Of a chain, the last event holds it. */
	struct part *part;
};

/* What can run anywhere runs at its buffer's home. */
static inline void event_go_home(struct mfpga_event *event, const struct access *access)
{
	event->site = access->buffer->home ?: event->site;
}

uint64_t now_ns(void);

struct mfpga_event *event_create(struct mfpga_context *context, enum command_kind kind,
				 unsigned int edges, unsigned int accesses, size_t payload);
void event_put(struct mfpga_event *event);
void event_give_to_user(struct mfpga_event *event, struct mfpga_event **result);
void event_abandon(struct mfpga_event *event);
int event_report(const struct mfpga_event *event);
bool event_wait(struct mfpga_event *event, int64_t deadline);

void graph_set_state(struct mfpga_event *event, enum event_state state);
void graph_add_edge(struct mfpga_event *event, struct mfpga_event *other);
void graph_unpark(struct mfpga_context *context);
void graph_release(struct mfpga_event *event);
void graph_entered_lane(struct mfpga_event *event);
void graph_leave_to_thread(struct mfpga_event *event);
void graph_fail(struct mfpga_event *event, int error);
void graph_end(struct mfpga_event *event, int error);

void failure_note(struct mfpga_event *event, int error, const struct site *site);
void failure_spoil(struct mfpga_event *event);
void failure_settle(struct mfpga_event *event);

int stand_in_append(struct mfpga_queue *queue, struct mfpga_event **event,
		    struct mfpga_event *const *after);
int enqueue_begin(struct mfpga_queue *queue, enum command_kind kind, unsigned int accesses,
		  size_t payload, struct mfpga_event *const *after, struct mfpga_event **event);
int enqueue_commit(struct mfpga_queue *queue, struct mfpga_event *event, int error,
		   struct mfpga_event *const *after, struct mfpga_event **result);

void work_run(struct mfpga_event *event);

#endif
