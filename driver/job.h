/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_JOB_H_
#define _MFPGA_JOB_H_

#include <linux/dma-fence.h>
#include <linux/dma-resv.h>
#include <linux/kref.h>
#include <linux/llist.h>

struct mfpga_bo;
struct mfpga_hostmem;
struct mfpga_queue;

enum mfpga_job_state {
	MFPGA_JOB_WAITING,
	MFPGA_JOB_PARTLY_STARTED,
	MFPGA_JOB_STARTED,
	/* The hardware is done with it, but an earlier job of its queue has not ended. */
	MFPGA_JOB_OVER,
	MFPGA_JOB_ENDED,
};

/**
 * struct mfpga_use - How a job uses one buffer
 * @named: The buffer, to which the job has a reference.
 * @bo: The one that has its bytes, which may be another board's.
 * @mapping: A reference to the &mfpga_bo.far of another board's buffer.
 * @handle: What user space called it.
 * @banks: Where it may be, or 0 if it is a far end.
 * @reads: The job needs its contents.
 * @writes: The job changes them.
 * @replaces: One operation writes all of it.
 */
struct mfpga_use {
	struct mfpga_bo *named;
	struct mfpga_bo *bo;
	struct mfpga_hostmem *mapping;
	u32 handle;
	u32 banks;
	bool reads;
	bool writes;
	bool replaces;
};

/**
 * struct mfpga_span - One operation of a DMA job
 * @far: The end across the bus, or NULL for a copy within DDR.
 * @far_offset: Where in @far it starts; without that, the source's card address.
 * @card: The end in DDR; of two, the destination.
 * @port_size: Unless this is 0, @card is a port of so many bytes, which repeats.
 * @size: In bytes. Where that is more than @far has, @far repeats.
 * @far_bo: Until the job is placed, the buffer that @far_offset is in, or NULL.
 * @board_bo: Until then, the buffer that @card is an offset in, or NULL.
 */
struct mfpga_span {
	struct mfpga_hostmem *far;
	u64 far_offset;
	u64 card;
	u32 port_size;
	u64 size;
	struct mfpga_bo *far_bo;
	struct mfpga_bo *board_bo;
};

/**
 * struct mfpga_pointer - An address in a launch, known once the job is placed
 * @words: Where it goes. Until then, these hold the offset.
 * @wide: It has two words.
 * @bo: The buffer, unless the pointer is null.
 */
struct mfpga_pointer {
	u32 *words;
	bool wide;
	struct mfpga_bo *bo;
};

/**
 * struct mfpga_dep - Something that a job waits for; one of the two
 * @fence: A fence.
 * @job: A job of the same board.
 * @fallible: The job fails if @fence has an error, as it does if @job has.
 */
struct mfpga_dep {
	struct dma_fence *fence;
	struct mfpga_job *job;
	bool fallible;
};

/**
 * struct mfpga_job - Operations that run in order and end as one
 * @ref: Keeps this structure, so that later jobs can read @state and @error.
 * @users: Keeps everything else. Held by the submitter, by the scheduler, and by
 *	a kernel that could not be stopped.
 * @queue: Its queue.
 * @op_count: Entries of @spans or @launches. A job that only loads has 1, and neither.
 * @spans: The operations of a DMA job.
 * @patterns: Host memory that its fills own.
 * @image: What its region must hold, or NULL for nothing.
 * @replaced_image: What the region held before.
 * @launches: The operations of a compute job.
 * @words: The registers of all those.
 * @pointer_count: Entries of @pointers.
 * @pointers: The addresses in @words.
 * @use_count: Entries of @uses.
 * @uses: Its buffers, each once.
 * @is_move: TTM keeps the buffer alive, so @uses holds no reference.
 * @is_feed: It feeds a configuration port. Its owner uses it again after its end.
 * @is_failure: It only loses its buffers, wherever they are.
 * @dep_count: Entries of @deps.
 * @dep_room: How many would fit.
 * @deps: What it waits for.
 * @unarmed_fence: Becomes @fence when the job is queued.
 * @fence: Its fence, unless it is long-running.
 * @seqno: Its number in @queue.
 * @clock: The clock when it was queued.
 * @queue_node: In &mfpga_queue.jobs.
 * @engine_node: In &mfpga_engine.running, or empty.
 * @finished_node: In &mfpga_sched.finished.
 * @state: How far it has come.
 * @error: Its first error.
 * @deps_met: How many of @deps it need not look at again.
 * @callback: On the fence that it is waiting for.
 * @callback_fence: That fence, or NULL.
 * @ready: Nothing stands in its way, or it is to end without waiting any more.
 * @holds: Its buffers cannot be evicted.
 * @untimed: Its queue's time limit does not apply for now.
 * @started_at: When the hardware first got it, or 0.
 * @next_op: The first operation that the hardware has not been given whole.
 * @op_done: Bytes of that operation that it has.
 * @end: The DMA engine's count of pieces, after this job's latest.
 *
 * The scheduler's lock covers the fields from @queue_node on.
 */
struct mfpga_job {
	struct kref ref;
	refcount_t users;
	struct mfpga_queue *queue;

	unsigned int op_count;
	struct mfpga_span *spans;
	struct list_head patterns;
	struct mfpga_image *image;
	struct mfpga_image *replaced_image;
	struct mfpga_launch *launches;
	u32 *words;
	unsigned int pointer_count;
	struct mfpga_pointer *pointers;
	unsigned int use_count;
	struct mfpga_use *uses;
	bool is_move;
	bool is_feed;
	bool is_failure;
	unsigned int dep_count;
	unsigned int dep_room;
	struct mfpga_dep *deps;
	struct mfpga_fence *unarmed_fence;
	struct dma_fence *fence;
	u64 seqno;
	u64 clock;

	struct list_head queue_node;
	struct list_head engine_node;
	struct llist_node finished_node;
	enum mfpga_job_state state;
	int error;
	unsigned int deps_met;
	struct dma_fence_cb callback;
	struct dma_fence *callback_fence;
	bool ready;
	bool holds;
	bool untimed;
	ktime_t started_at;
	unsigned int next_op;
	u64 op_done;
	u32 end;
};

/**
 * struct mfpga_endings - For those who wait until some job, of any board, lets go
 * @count: Counts the jobs and quarantines that have ended.
 * @wait: Woken when one does.
 */
struct mfpga_endings {
	atomic_t count;
	wait_queue_head_t wait;
};

extern struct mfpga_endings mfpga_endings;

void mfpga_endings_announce(void);

struct mfpga_job *mfpga_job_create(struct mfpga_queue *queue, unsigned int span_count);
void mfpga_job_release(struct mfpga_job *job);
struct mfpga_use *mfpga_job_add_use(struct mfpga_job *job, struct mfpga_bo *bo);
int mfpga_job_reserve_deps(struct mfpga_job *job, unsigned int count);
int mfpga_job_add_fence(struct mfpga_job *job, struct dma_fence *fence, bool fallible);
int mfpga_job_add_resv(struct mfpga_job *job, struct mfpga_bo *bo, enum dma_resv_usage usage);

/* Under the scheduler's lock. */
bool mfpga_job_lacks_peer(const struct mfpga_job *job);
void mfpga_job_renew(struct mfpga_job *job);
void mfpga_job_commit(struct mfpga_job *job);
bool mfpga_job_is_ready(struct mfpga_job *job);
void mfpga_job_fail(struct mfpga_job *job, int error);
void mfpga_job_settle(struct mfpga_job *job);
void mfpga_job_quarantine(struct mfpga_job *job);
void mfpga_job_end_quarantine(struct mfpga_job *job);

#endif
