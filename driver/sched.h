/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_SCHED_H_
#define _MFPGA_SCHED_H_

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include <mfpga_accel.h>

struct mfpga_device;
struct mfpga_engine;
struct mfpga_job;
struct mfpga_queue;

/**
 * struct mfpga_sched - All of a board's unfinished work
 * @mdev: The board.
 * @lock: Covers this structure, the engines, the job lists of queues, the state
 *	of submitted jobs, and the hardware.
 * @active: Engines with jobs, or with hardware that is still running.
 * @now: When the current pass over the engines began.
 * @again: A pass has changed something that an earlier engine may depend on.
 * @served: Mask of the vectors whose engines it has looked at thoroughly.
 * @error: Why the board runs nothing until it is started again, or 0.
 * @halted: After @error, the hardware has been stopped.
 * @leaving: The board is being removed.
 * @spinners: Threads that are polling for a job.
 * @watchers: Sleeping threads, eventfds and fence callbacks that wait for one.
 * @attended_at: When a thread last submitted or polled.
 * @timer: Looks at engines that neither a thread nor an interrupt looks after.
 * @timer_due: When it fires, or 0.
 * @nudge: Runs a pass for callers that hold a fence's lock.
 * @wq: Runs @watchdog, even when memory is short.
 * @watchdog: Enforces time limits and recovers engines.
 * @finished: Jobs to release, which needs process context.
 * @release_work: Releases them when no thread is about to.
 * @hung_kernels: Kernels that still run although their job has ended.
 */
struct mfpga_sched {
	struct mfpga_device *mdev;
	spinlock_t lock; /* see above */
	struct list_head active;
	ktime_t now;
	bool again;
	u32 served;
	int error;
	bool halted;
	bool leaving;

	unsigned int spinners;
	atomic_t watchers;
	ktime_t attended_at;
	struct hrtimer timer;
	ktime_t timer_due;
	struct irq_work nudge;

	struct workqueue_struct *wq;
	struct delayed_work watchdog;
	struct llist_head finished;
	struct work_struct release_work;

	unsigned int hung_kernels;
};

/**
 * struct mfpga_engine_ops - How jobs run on one kind of engine
 * @advance: Ends the jobs that the hardware has finished, and gives it more.
 * @set_irq: Makes progress interrupt, or not.
 * @supervise: Called by the watchdog, without the lock. Takes failed and stalled
 *	jobs off the hardware.
 * @halt: Stops the hardware. Called without the lock, as is the next.
 * @start: Readies it after probe or a reset, whatever state it is in.
 */
struct mfpga_engine_ops {
	void (*advance)(struct mfpga_engine *engine, bool thorough);
	void (*set_irq)(struct mfpga_engine *engine, bool on);
	void (*supervise)(struct mfpga_engine *engine);
	void (*halt)(struct mfpga_engine *engine);
	int (*start)(struct mfpga_engine *engine);
};

/**
 * struct mfpga_engine - A DMA channel, a kernel or a region
 * @ops: Its kind.
 * @sched: Its board's scheduler.
 * @type: An &enum drm_mfpga_engine_type.
 * @index: Among the engines of that type.
 * @vector: Where its interrupts arrive, or %MFPGA_NO_VECTOR.
 * @can_interrupt: Its progress can raise one.
 * @unstoppable: The hardware may go on with a job that has ended.
 * @node: In &mfpga_sched.active, or empty.
 * @queues: Queues with unfinished jobs, the next to be served first.
 * @running: Jobs that the hardware has been given, or a part of.
 * @busy: The hardware has work.
 * @backlog: More work waits for it.
 * @stopped: The watchdog has the hardware.
 * @suspect: It may have raised an interrupt, so its registers should be read.
 * @urgent: No thread is expected to poll it before it goes idle.
 * @armed: Its progress interrupts.
 * @recheck_at: When the timer should look although it is @armed.
 * @started_at: When it was last given work.
 * @progress_at: When it last finished some, or ceased to be idle.
 */
struct mfpga_engine {
	const struct mfpga_engine_ops *ops;
	struct mfpga_sched *sched;
	unsigned int type;
	unsigned int index;
	int vector;
	bool can_interrupt;
	bool unstoppable;

	struct list_head node;
	struct list_head queues;
	struct list_head running;
	bool busy;
	bool backlog;
	bool stopped;
	bool suspect;
	bool urgent;
	bool armed;
	ktime_t recheck_at;
	ktime_t started_at;
	ktime_t progress_at;
};

static inline bool mfpga_engine_computes(const struct mfpga_engine *engine)
{
	return engine->type >= DRM_MFPGA_ENGINE_COMPUTE;
}

int mfpga_sched_init(struct mfpga_device *mdev);
int mfpga_sched_start(struct mfpga_sched *sched);
void mfpga_sched_stop(struct mfpga_sched *sched, int error);
void mfpga_sched_add_engine(struct mfpga_device *mdev, struct mfpga_engine *engine,
			    unsigned int type, const struct mfpga_engine_ops *ops);

/* These take the lock. */
void mfpga_sched_flush(struct mfpga_sched *sched);
void mfpga_sched_expedite(struct mfpga_sched *sched);
void mfpga_sched_poll(struct mfpga_sched *sched, const struct mfpga_queue *queue, u64 seqno,
		      ktime_t deadline);
void mfpga_sched_interrupt(struct mfpga_sched *sched, int vector);
void mfpga_sched_release_jobs(struct mfpga_sched *sched);

/* These need it. */
void mfpga_sched_fail(struct mfpga_sched *sched, int error);
void mfpga_sched_supervise_now(struct mfpga_sched *sched);
void mfpga_engine_activate(struct mfpga_engine *engine);
void mfpga_engine_set_irq(struct mfpga_engine *engine, bool on);

#endif
