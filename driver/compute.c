// SPDX-License-Identifier: GPL-2.0-only
/* Runs launches on a kernel, one at a time, and deals with those that do not end. */
#include <drm/drm_managed.h>

#include "compute.h"
#include "device.h"
#include "irq.h"
#include "job.h"
#include "queue.h"

/* A kernel that takes longer than this is not worth polling. */
#define SHORT_RUN_NS (200 * NSEC_PER_USEC)
#define MIN_POLL_GAP_NS NSEC_PER_USEC

/**
 * struct mfpga_compute - A compute engine
 * @engine: Base class.
 * @kernel: The hardware.
 * @info: Its description.
 * @job: The job that it is working through.
 * @hung: It is running although it has no job.
 * @abandoned: The job that it was running then, whose buffers it may still touch.
 * @occupied_at: When @job started, or it became @hung.
 * @estimate: How long a run is expected to take. Each look at a kernel is a
 *	register read, so the first is put off until then.
 * @next_look: When to poll.
 * @looks: How often this run has been polled.
 */
struct mfpga_compute {
	struct mfpga_engine engine;
	struct mfpga_kernel *kernel;
	const struct mfpga_kernel_info *info;
	struct mfpga_job *job;
	bool hung;
	struct mfpga_job *abandoned;
	ktime_t occupied_at;
	s64 estimate;
	ktime_t next_look;
	unsigned int looks;
};

static struct mfpga_compute *to_compute(struct mfpga_engine *engine)
{
	return container_of(engine, struct mfpga_compute, engine);
}

/* Only a rising line interrupts, so a kernel that ended while this one held it was missed. */
static void suspect_line_mates(struct mfpga_compute *compute)
{
	struct mfpga_sched *sched = compute->engine.sched;
	struct mfpga_engine *other;

	list_for_each_entry(other, &sched->active, node) {
		if (other != &compute->engine && other->type == DRM_MFPGA_ENGINE_COMPUTE &&
		    other->armed && to_compute(other)->info->irq == compute->info->irq) {
			other->suspect = true;
			sched->again = true;
		}
	}
}

/* Edges the estimate down while the first look succeeds, and up when it does not. */
static void learn_duration(struct mfpga_compute *compute)
{
	s64 taken = compute->engine.sched->now - compute->engine.started_at;

	if (compute->engine.armed)
		compute->estimate = min(taken, compute->estimate * 2 + SHORT_RUN_NS / 2) * 3 / 4;
	else if (compute->looks == 1)
		compute->estimate -= compute->estimate / 16;
	else
		compute->estimate += min(taken - compute->estimate, SHORT_RUN_NS) / 4;
}

/* Returns whether the kernel is idle. */
static bool poll_run(struct mfpga_compute *compute, bool thorough)
{
	struct mfpga_engine *engine = &compute->engine;
	ktime_t now = engine->sched->now;
	int ret;

	if (!thorough && (engine->armed || now < compute->next_look))
		return false;

	compute->looks++;
	ret = compute->kernel->ops->poll(compute->kernel);
	if (ret == -ENODEV)
		mfpga_sched_fail(engine->sched, ret);
	if (!ret || ret == -ENODEV) {
		compute->next_look = now + clamp_t(s64, (now - engine->started_at) / 2,
						   MIN_POLL_GAP_NS, SHORT_RUN_NS);
		return false;
	}

	learn_duration(compute);
	if (engine->armed)
		suspect_line_mates(compute);
	if (ret < 0) {
		engine->armed = false;
		if (compute->job)
			mfpga_job_fail(compute->job, ret);
	}
	engine->busy = false;
	engine->progress_at = now;
	return true;
}

static void start_run(struct mfpga_compute *compute)
{
	struct mfpga_engine *engine = &compute->engine;
	struct mfpga_job *job = compute->job;

	if (compute->estimate > SHORT_RUN_NS || engine->sched->spinners)
		mfpga_engine_set_irq(engine, compute->estimate > SHORT_RUN_NS);
	compute->kernel->ops->start(compute->kernel,
				    job->words + job->next_op++ * compute->info->word_count);

	engine->busy = true;
	engine->started_at = ktime_get();
	compute->next_look = engine->started_at + compute->estimate;
	compute->looks = 0;
}

static void set_hung(struct mfpga_compute *compute, bool hung)
{
	struct mfpga_sched *sched = compute->engine.sched;

	WRITE_ONCE(sched->hung_kernels, sched->hung_kernels + hung - compute->hung);
	compute->hung = hung;
	compute->occupied_at = sched->now;
	if (hung || !compute->abandoned)
		return;
	mfpga_job_end_quarantine(compute->abandoned);
	compute->abandoned = NULL;
}

static void end_job(struct mfpga_compute *compute)
{
	mfpga_engine_job_over(compute->job);
	compute->job = NULL;
}

static void compute_advance(struct mfpga_engine *engine, bool thorough)
{
	struct mfpga_compute *compute = to_compute(engine);
	struct mfpga_job *job = compute->job, *next;

	if (engine->busy && poll_run(compute, thorough)) {
		if (compute->hung)
			set_hung(compute, false);
		else if (job->error || job->next_op == job->op_count)
			end_job(compute);
	}

	next = mfpga_engine_next_job(engine);
	if (!engine->busy && !compute->job && next) {
		compute->job = next;
		compute->occupied_at = engine->sched->now;
		engine->progress_at = engine->sched->now;
		mfpga_engine_job_started(next, true);
		next = next->queue->next;
	}
	if (!engine->busy && compute->job)
		start_run(compute);
	engine->backlog = next || (compute->job && compute->job->next_op < compute->job->op_count);
}

static void compute_set_irq(struct mfpga_engine *engine, bool on)
{
	struct mfpga_kernel *kernel = to_compute(engine)->kernel;

	kernel->ops->set_irq(kernel, on);
}

/* A fence must not depend on work without a time limit, and nobody on a hung kernel. */
static void turn_away_waiting_jobs(struct mfpga_compute *compute)
{
	struct mfpga_engine *engine = &compute->engine;
	struct mfpga_queue *queue;

	if (!compute->hung && !(compute->job && compute->job->queue->long_running))
		return;
	if (ktime_ms_delta(engine->sched->now, compute->occupied_at) < DRM_MFPGA_FENCED_TIMEOUT_MS)
		return;
	list_for_each_entry(queue, &engine->queues, node)
		if (compute->hung || !queue->long_running)
			mfpga_queue_fail_jobs(queue, -EBUSY);
}

static void compute_supervise(struct mfpga_engine *engine)
{
	struct mfpga_compute *compute = to_compute(engine);
	struct mfpga_sched *sched = engine->sched;
	int ret;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		turn_away_waiting_jobs(compute);
		if (!compute->job || !compute->job->error || sched->error)
			return;
		engine->stopped = true;
	}

	ret = compute->kernel->ops->reset(compute->kernel);

	guard(spinlock_irqsave)(&sched->lock);
	if (ret && !compute->job->holds) {
		/* Moves may be lined up behind its fence, and must not run. */
		drm_err(&sched->mdev->drm, "kernel %s ignores its reset; the board needs one\n",
			compute->info->name);
		mfpga_sched_fail(sched, ret);
		return;
	}
	if (ret) {
		drm_dbg(&sched->mdev->drm, "kernel %s runs on without its job\n",
			compute->info->name);
		compute->abandoned = compute->job;
		mfpga_job_quarantine(compute->job);
		set_hung(compute, true);
	} else {
		suspect_line_mates(compute);
		engine->armed = false;
		engine->busy = false;
	}
	end_job(compute);
	engine->stopped = false;
}

static void compute_halt(struct mfpga_engine *engine)
{
	struct mfpga_compute *compute = to_compute(engine);

	if (engine->busy)
		compute->kernel->ops->reset(compute->kernel);

	guard(spinlock_irqsave)(&engine->sched->lock);
	compute->job = NULL;
	set_hung(compute, false);
}

static int compute_start(struct mfpga_engine *engine)
{
	struct mfpga_compute *compute = to_compute(engine);
	struct drm_device *drm = &engine->sched->mdev->drm;
	int ret = compute->kernel->ops->init(compute->kernel);

	if (ret == -EBUSY) {
		drm_warn(drm, "kernel %s is running and cannot be stopped\n", compute->info->name);
		guard(spinlock_irqsave)(&engine->sched->lock);
		engine->busy = true;
		set_hung(compute, true);
		return 0;
	}
	if (ret)
		drm_err(drm, "kernel %s does not answer\n", compute->info->name);
	return ret;
}

static const struct mfpga_engine_ops compute_ops = {
	.advance = compute_advance,
	.set_irq = compute_set_irq,
	.supervise = compute_supervise,
	.halt = compute_halt,
	.start = compute_start,
};

static int add_compute_engine(struct mfpga_device *mdev, const struct mfpga_kernel_info *info)
{
	struct mfpga_compute *compute = drmm_kzalloc(&mdev->drm, sizeof(*compute), GFP_KERNEL);
	struct mfpga_engine *engine;

	if (!compute)
		return -ENOMEM;
	compute->info = info;
	compute->kernel = mfpga_hls_probe(mdev, info);
	if (IS_ERR(compute->kernel))
		return PTR_ERR(compute->kernel);

	engine = &compute->engine;
	engine->vector = mfpga_irq_vector(mdev, info->irq);
	engine->unstoppable = info->reset == MFPGA_DESC_RESET_NONE;
	engine->can_interrupt = engine->vector != MFPGA_NO_VECTOR;

	guard(spinlock_irqsave)(&mdev->sched.lock);
	mfpga_sched_add_engine(mdev, engine, DRM_MFPGA_ENGINE_COMPUTE, &compute_ops);
	mfpga_irq_listen(mdev, info->irq, true);
	return 0;
}

int mfpga_compute_init(struct mfpga_device *mdev)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && i < mdev->desc.records.kernel_count; i++)
		ret = add_compute_engine(mdev, mdev->desc.records.kernels[i]);
	return ret;
}
