// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Scheduling
 *
 * A small transfer is over in less time than it takes to wake a thread, so there
 * is no scheduler thread, and therefore no drm_sched. Whoever has news makes a
 * *pass* over the active engines, under one spinlock: the submit ioctl, a waiting
 * thread, an interrupt, a timer. A pass ends what has finished and starts what is
 * ready, so a chain of jobs over several engines runs without a wake-up. It never
 * allocates, sleeps or takes a reservation.
 *
 * Interrupts cost register accesses, so work starts with them off, in the hope
 * that its submitter is about to poll for it. An engine becomes *urgent*, and is
 * armed, once someone sleeps on the board or nobody has turned up in time. Where
 * an engine cannot interrupt, the timer polls it instead.
 *
 * What needs to sleep is left to the watchdog, which also catches lost interrupts.
 */
#include <linux/dma-fence.h>
#include <linux/moduleparam.h>
#include <linux/pci.h>
#include <linux/sched/signal.h>

#include <drm/drm_drv.h>
#include <drm/drm_managed.h>

#include "device.h"
#include "fence.h"
#include "irq.h"
#include "job.h"
#include "peer.h"
#include "queue.h"

/* How long work may go without a thread or an interrupt to look after it. */
#define GRACE_NS NSEC_PER_MSEC
#define BACKLOG_GRACE_NS (100 * NSEC_PER_USEC)

/* The timer polls at a fraction of the time that work has taken so far. */
#define POLL_FRACTION_SHIFT 4
#define MIN_POLL_NS (50 * NSEC_PER_USEC)
#define MAX_POLL_NS NSEC_PER_MSEC

/* Engines that keep each other busy must not keep interrupts off for long. */
#define MAX_ROUNDS 8

#define WATCHDOG_MS 100

static unsigned int poll_us = 200;
module_param(poll_us, uint, 0644);
MODULE_PARM_DESC(poll_us, "Microseconds that a wait polls before it sleeps (default 200)");

void mfpga_engine_set_irq(struct mfpga_engine *engine, bool on)
{
	lockdep_assert_held(&engine->sched->lock);

	on = on && engine->can_interrupt;
	if (engine->armed != on)
		engine->ops->set_irq(engine, on);
	engine->armed = on;
}

void mfpga_engine_activate(struct mfpga_engine *engine)
{
	struct mfpga_sched *sched = engine->sched;

	lockdep_assert_held(&sched->lock);

	if (!list_empty(&engine->node))
		return;
	list_add_tail(&engine->node, &sched->active);
	if (!delayed_work_pending(&sched->watchdog))
		queue_delayed_work(sched->wq, &sched->watchdog, msecs_to_jiffies(WATCHDOG_MS));
}

static void engine_advance(struct mfpga_engine *engine, bool urgent)
{
	bool thorough = engine->suspect;

	if (engine->stopped)
		return;
	engine->suspect = false;
	if (thorough)
		engine->sched->served |= mfpga_vector_bit(engine->vector);
	engine->ops->advance(engine, thorough);
	if (engine->stopped)
		return;

	if (!engine->busy) {
		engine->urgent = false;
		mfpga_engine_set_irq(engine, false);
		if (list_empty(&engine->queues))
			list_del_init(&engine->node);
		return;
	}

	engine->urgent |= urgent;
	if (engine->urgent && engine->can_interrupt && !engine->armed && !engine->sched->spinners) {
		mfpga_engine_set_irq(engine, true);
		/* What ended just before will not interrupt. */
		engine->suspect = true;
		engine->sched->again = true;
	}
}

/* Returns when the timer should look at the engine, or KTIME_MAX. */
static ktime_t engine_due(const struct mfpga_engine *engine)
{
	const struct mfpga_sched *sched = engine->sched;

	if (!engine->busy || engine->stopped)
		return KTIME_MAX;
	if (engine->armed)
		return engine->recheck_at > sched->now ? engine->recheck_at : KTIME_MAX;
	if (!engine->urgent)
		return sched->attended_at + (engine->backlog ? BACKLOG_GRACE_NS : GRACE_NS);
	return sched->now + clamp_t(s64, (sched->now - engine->started_at) >> POLL_FRACTION_SHIFT,
				    MIN_POLL_NS, MAX_POLL_NS);
}

/* A timer that is due too early is left alone: it is cheaper to let it fire. */
static void sched_set_timer(struct mfpga_sched *sched)
{
	ktime_t due = sched->again ? sched->now + MIN_POLL_NS : KTIME_MAX;
	struct mfpga_engine *engine;

	list_for_each_entry(engine, &sched->active, node)
		due = min(due, engine_due(engine));
	if (due == KTIME_MAX || (sched->timer_due && sched->timer_due <= due))
		return;
	sched->timer_due = due;
	hrtimer_start(&sched->timer, due, HRTIMER_MODE_ABS);
}

static void sched_settle(struct mfpga_sched *sched)
{
	u32 served = sched->served;
	struct mfpga_engine *engine;

	sched->served = 0;
	if (!served || sched->error || !mfpga_irq_settle(sched->mdev, served))
		return;
	list_for_each_entry(engine, &sched->active, node) {
		engine->suspect |= engine->busy;
		sched->again |= engine->busy;
	}
}

static void sched_pass(struct mfpga_sched *sched, bool urgent)
{
	struct mfpga_engine *engine, *next;
	int rounds = MAX_ROUNDS;

	lockdep_assert_held(&sched->lock);

	if (sched->error)
		return;
	do {
		sched->again = false;
		sched->now = ktime_get();
		list_for_each_entry_safe(engine, next, &sched->active, node)
			engine_advance(engine, urgent);
		sched_settle(sched);
	} while (sched->again && --rounds && !sched->error);

	if (!sched->spinners && !sched->error)
		sched_set_timer(sched);
}

/* A pass by someone who cannot release jobs, and will not be back to poll. */
static void sched_pass_unattended(struct mfpga_sched *sched, bool urgent)
{
	sched_pass(sched, urgent);
	if (!sched->spinners && !llist_empty(&sched->finished))
		schedule_work(&sched->release_work);
}

/* Must not be called with a reservation held. */
void mfpga_sched_release_jobs(struct mfpga_sched *sched)
{
	struct mfpga_job *job, *next;

	if (llist_empty(&sched->finished))
		return;
	llist_for_each_entry_safe(job, next, llist_del_all(&sched->finished), finished_node)
		mfpga_job_release(job);
}

static void sched_release_work(struct work_struct *work)
{
	mfpga_sched_release_jobs(container_of(work, struct mfpga_sched, release_work));
}

/* Starts what a thread has just submitted, and is likely to wait for. */
void mfpga_sched_flush(struct mfpga_sched *sched)
{
	scoped_guard(spinlock_irqsave, &sched->lock) {
		sched->attended_at = ktime_get();
		sched_pass(sched, false);
	}
	mfpga_sched_release_jobs(sched);
}

/* Starts what is ready, and sees to it that all work ends without being polled. */
void mfpga_sched_expedite(struct mfpga_sched *sched)
{
	guard(spinlock_irqsave)(&sched->lock);
	sched_pass_unattended(sched, true);
}

/* Returns a reference to another board that @queue, if given, is waiting for; or NULL. */
static struct mfpga_device *start_spinning(struct mfpga_sched *sched,
					   const struct mfpga_queue *queue)
{
	guard(spinlock_irq)(&sched->lock);
	WRITE_ONCE(sched->spinners, sched->spinners + 1);
	if (!queue || !queue->next || !queue->next->callback_fence)
		return NULL;
	return mfpga_fence_get_peer(queue->next->callback_fence, sched);
}

static void stop_spinning(struct mfpga_sched *sched, bool urgent)
{
	scoped_guard(spinlock_irq, &sched->lock) {
		WRITE_ONCE(sched->spinners, sched->spinners - 1);
		/* Pairs with job_fence_signalled(). */
		smp_mb();
		sched->attended_at = sched->now;
		if (!list_empty(&sched->active))
			sched_pass(sched, urgent);
	}
	mfpga_sched_release_jobs(sched);
}

/* Returns when the engine, if it computes, last got further. */
static ktime_t spin_once(struct mfpga_sched *sched, const struct mfpga_engine *engine, ktime_t *now)
{
	guard(spinlock_irq)(&sched->lock);
	sched_pass(sched, atomic_read(&sched->watchers));
	*now = sched->now;
	return engine && mfpga_engine_computes(engine) ? engine->progress_at : 0;
}

/*
 * Polls for a while, or until a job has ended. Each launch of a batch needs the
 * CPU, so there the while starts again with each of them. If the job waits for
 * another board, that is polled too, which saves a short copy two interrupts.
 */
void mfpga_sched_poll(struct mfpga_sched *sched, const struct mfpga_queue *queue, u64 seqno,
		      ktime_t deadline)
{
	const s64 patience = (s64)READ_ONCE(poll_us) * NSEC_PER_USEC;
	struct mfpga_device *awaited = start_spinning(sched, queue);
	ktime_t start = ktime_get(), now;

	if (awaited)
		start_spinning(&awaited->sched, NULL);
	for (;;) {
		if (awaited)
			spin_once(&awaited->sched, NULL, &now);
		start = max(start, spin_once(sched, queue->engine, &now));
		if (mfpga_queue_reached(queue, seqno) || READ_ONCE(sched->error) ||
		    need_resched() || signal_pending(current) ||
		    now >= min(start + patience, deadline))
			break;
		cpu_relax();
	}
	stop_spinning(sched, false);
	if (awaited) {
		stop_spinning(&awaited->sched, !mfpga_queue_reached(queue, seqno));
		drm_dev_put(&awaited->drm);
	}
}

void mfpga_sched_interrupt(struct mfpga_sched *sched, int vector)
{
	struct mfpga_engine *engine;

	guard(spinlock_irqsave)(&sched->lock);

	/* A DMA channel that is not armed still interrupts on an error. */
	list_for_each_entry(engine, &sched->active, node)
		if (engine->vector == vector && (engine->armed || !mfpga_engine_computes(engine)))
			engine->suspect = true;
	sched->served |= BIT(vector);
	sched_pass_unattended(sched, true);
}

static void sched_nudge(struct irq_work *work)
{
	mfpga_sched_expedite(container_of(work, struct mfpga_sched, nudge));
}

static enum hrtimer_restart sched_timer(struct hrtimer *timer)
{
	struct mfpga_sched *sched = container_of(timer, struct mfpga_sched, timer);

	guard(spinlock_irqsave)(&sched->lock);
	sched->timer_due = 0;
	if (!sched->spinners)
		sched_pass_unattended(sched, ktime_get() - sched->attended_at >= BACKLOG_GRACE_NS);
	return HRTIMER_NORESTART;
}

void mfpga_sched_supervise_now(struct mfpga_sched *sched)
{
	lockdep_assert_held(&sched->lock);

	if (!sched->halted)
		mod_delayed_work(sched->wq, &sched->watchdog, 0);
}

/* Gives up on the board. The watchdog stops it, and only then ends its jobs. */
void mfpga_sched_fail(struct mfpga_sched *sched, int error)
{
	lockdep_assert_held(&sched->lock);

	if (!sched->error)
		WRITE_ONCE(sched->error, error);
	mfpga_sched_supervise_now(sched);
}

static void visit_engines(struct mfpga_device *mdev, void (*visit)(struct mfpga_engine *))
{
	for (unsigned int type = 0; type < MFPGA_ENGINE_TYPES; type++)
		for (unsigned int i = 0; i < mdev->engine_count[type]; i++)
			visit(mdev->engines[type][i]);
}

static void engine_halt(struct mfpga_engine *engine)
{
	engine->ops->halt(engine);
}

static void sched_halt(struct mfpga_sched *sched)
{
	struct pci_dev *pdev = to_pci_dev(sched->mdev->drm.dev);
	struct mfpga_engine *engine, *next;
	u16 command;

	/* A stuck channel cannot reach the host after this; the read flushes its writes. */
	visit_engines(sched->mdev, engine_halt);
	pci_clear_master(pdev);
	pci_read_config_word(pdev, PCI_COMMAND, &command);

	scoped_guard(spinlock_irqsave, &sched->lock)
		WRITE_ONCE(sched->halted, true);

	/* Ending a move frees memory that they may be using. */
	mfpga_peer_expel(sched->mdev);

	guard(spinlock_irqsave)(&sched->lock);
	sched->now = ktime_get();
	list_for_each_entry_safe(engine, next, &sched->active, node) {
		mfpga_engine_end_jobs(engine, sched->error);
		list_del_init(&engine->node);
	}
	schedule_work(&sched->release_work);
}

static void engine_supervise(struct mfpga_engine *engine)
{
	struct mfpga_sched *sched = engine->sched;
	struct mfpga_job *job;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		if (list_empty(&engine->node) || sched->error)
			return;

		/* A job that has in fact finished must not be blamed for a lost interrupt. */
		if (ktime_ms_delta(ktime_get(), engine->progress_at) >= WATCHDOG_MS / 2)
			engine->suspect = true;
		sched_pass_unattended(sched, false);

		list_for_each_entry(job, &engine->running, engine_node)
			if (job->queue->timeout && !job->untimed &&
			    sched->now - job->started_at > job->queue->timeout)
				mfpga_job_fail(job, -ETIMEDOUT);
	}
	engine->ops->supervise(engine);
}

static void sched_watchdog(struct work_struct *work)
{
	struct mfpga_sched *sched = container_of(work, struct mfpga_sched, watchdog.work);
	bool cookie = dma_fence_begin_signalling();

	visit_engines(sched->mdev, engine_supervise);
	if (READ_ONCE(sched->error) && !sched->halted)
		sched_halt(sched);

	scoped_guard(spinlock_irqsave, &sched->lock) {
		sched_pass_unattended(sched, atomic_read(&sched->watchers));
		if (!list_empty(&sched->active))
			queue_delayed_work(sched->wq, &sched->watchdog,
					   msecs_to_jiffies(WATCHDOG_MS));
	}
	dma_fence_end_signalling(cookie);
}

/* Afterwards every job has ended, and nothing touches the hardware until the next start. */
void mfpga_sched_stop(struct mfpga_sched *sched, int error)
{
	scoped_guard(spinlock_irqsave, &sched->lock)
		mfpga_sched_fail(sched, error);
	flush_delayed_work(&sched->watchdog);
	cancel_delayed_work_sync(&sched->watchdog);
	hrtimer_cancel(&sched->timer);
	flush_work(&sched->release_work);
	mfpga_sched_release_jobs(sched);

	guard(spinlock_irqsave)(&sched->lock);
	WRITE_ONCE(sched->error, error);
	sched->timer_due = 0;
}

static void engine_resume(struct mfpga_engine *engine)
{
	if (engine->busy)
		mfpga_engine_activate(engine);
}

/* Starts the engines after probe or a reset. If that fails, the board stays stopped. */
int mfpga_sched_start(struct mfpga_sched *sched)
{
	struct mfpga_device *mdev = sched->mdev;
	int ret = 0;

	for (unsigned int type = 0; !ret && type < MFPGA_ENGINE_TYPES; type++) {
		for (unsigned int i = 0; !ret && i < mdev->engine_count[type]; i++) {
			struct mfpga_engine *engine = mdev->engines[type][i];

			engine->busy = false;
			engine->armed = false;
			engine->stopped = false;
			ret = engine->ops->start(engine);
		}
	}
	if (ret)
		return ret;
	pci_set_master(to_pci_dev(mdev->drm.dev));

	guard(spinlock_irqsave)(&sched->lock);
	WRITE_ONCE(sched->halted, false);
	WRITE_ONCE(sched->error, 0);
	mfpga_irq_start(mdev);
	visit_engines(mdev, engine_resume);
	return 0;
}

void mfpga_sched_add_engine(struct mfpga_device *mdev, struct mfpga_engine *engine,
			    unsigned int type, const struct mfpga_engine_ops *ops)
{
	engine->ops = ops;
	engine->sched = &mdev->sched;
	engine->type = type;
	engine->index = mdev->engine_count[type];
	INIT_LIST_HEAD(&engine->node);
	INIT_LIST_HEAD(&engine->queues);
	INIT_LIST_HEAD(&engine->running);
	mdev->engines[type][mdev->engine_count[type]++] = engine;
}

static void sched_fini(struct drm_device *drm, void *data)
{
	struct mfpga_sched *sched = data;

	irq_work_sync(&sched->nudge);
	flush_work(&sched->release_work);
	destroy_workqueue(sched->wq);
}

int mfpga_sched_init(struct mfpga_device *mdev)
{
	struct mfpga_sched *sched = &mdev->sched;

	sched->mdev = mdev;
	sched->error = -ENODEV;
	spin_lock_init(&sched->lock);
	INIT_LIST_HEAD(&sched->active);
	hrtimer_setup(&sched->timer, sched_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	init_irq_work(&sched->nudge, sched_nudge);
	INIT_DELAYED_WORK(&sched->watchdog, sched_watchdog);
	init_llist_head(&sched->finished);
	INIT_WORK(&sched->release_work, sched_release_work);

	sched->wq = alloc_ordered_workqueue("mfpga-%s", WQ_MEM_RECLAIM, dev_name(mdev->drm.dev));
	if (!sched->wq)
		return -ENOMEM;
	return drmm_add_action_or_reset(&mdev->drm, sched_fini, sched);
}
