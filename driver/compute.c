// SPDX-License-Identifier: GPL-2.0-only
/* Runs launches on a fixed kernel or in a region, and deals with those that do not end. */
#include <drm/drm_managed.h>

#include "compute.h"
#include "device.h"
#include "irq.h"
#include "job.h"
#include "launch.h"
#include "queue.h"
#include "region.h"

/* A kernel that takes longer than this is not worth polling. */
#define SHORT_RUN_NS (200 * NSEC_PER_USEC)
#define MIN_POLL_GAP_NS NSEC_PER_USEC

/**
 * struct mfpga_compute - A compute engine
 * @engine: Base class.
 * @irq: Its interrupt, as the description gives it.
 * @listening: It counts as a listener there.
 * @region: The region that it is, or NULL for a fixed kernel.
 * @load: Loads the region for @job.
 * @loading: @load has the hardware.
 * @kernel: The one that it last started, or NULL if that has left the region.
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
	u16 irq;
	bool listening;
	struct mfpga_region *region;
	struct work_struct load;
	bool loading;
	struct mfpga_kernel *kernel;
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

struct mfpga_kernel *mfpga_compute_kernel(struct mfpga_engine *engine)
{
	return to_compute(engine)->kernel;
}

/* A kernel that cannot mask its interrupt, or cannot be trusted to, has it masked further up. */
static void update_listening(struct mfpga_compute *compute, bool armed)
{
	bool listening = armed || (!compute->region && compute->kernel->ops->set_irq);

	if (compute->listening != listening)
		mfpga_irq_listen(compute->engine.sched->mdev, compute->irq, listening);
	compute->listening = listening;
}

/* The hardware has switched the interrupt off by itself, or is out of reach. */
static void note_disarmed(struct mfpga_compute *compute)
{
	compute->engine.armed = false;
	update_listening(compute, false);
}

static void set_kernel(struct mfpga_compute *compute, struct mfpga_kernel *kernel)
{
	struct mfpga_engine *engine = &compute->engine;

	compute->kernel = kernel;
	compute->estimate = 0;
	engine->can_interrupt = kernel && kernel->info->irq != MFPGA_DESC_NO_IRQ &&
				engine->vector != MFPGA_NO_VECTOR;
	note_disarmed(compute);
}

/* Only a rising line interrupts, so a kernel that ended while this one held it was missed. */
static void suspect_line_mates(struct mfpga_compute *compute)
{
	struct mfpga_sched *sched = compute->engine.sched;
	struct mfpga_engine *other;

	list_for_each_entry(other, &sched->active, node) {
		if (other != &compute->engine && mfpga_engine_computes(other) && other->armed &&
		    to_compute(other)->irq == compute->irq) {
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
	if (ret == -EIO && compute->region) {
		/* Whatever is in there must be cut off before its job ends. */
		mfpga_job_fail(compute->job, ret);
		engine->stopped = true;
		mfpga_sched_supervise_now(engine->sched);
		return false;
	}
	if (!ret || ret == -ENODEV) {
		compute->next_look = now + clamp_t(s64, (now - engine->started_at) / 2,
						   MIN_POLL_GAP_NS, SHORT_RUN_NS);
		return false;
	}

	learn_duration(compute);
	if (engine->armed)
		suspect_line_mates(compute);
	if (ret < 0) {
		note_disarmed(compute);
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
	struct mfpga_launch *launch = &job->launches[job->next_op];

	if (compute->kernel != launch->kernel) {
		mfpga_engine_set_irq(engine, false);
		set_kernel(compute, launch->kernel);
	}
	if (compute->estimate > SHORT_RUN_NS || engine->sched->spinners)
		mfpga_engine_set_irq(engine, compute->estimate > SHORT_RUN_NS);
	compute->kernel->ops->start(compute->kernel, launch->words);
	job->next_op += !mfpga_launch_step(launch);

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

static void begin_job(struct mfpga_compute *compute, struct mfpga_job *job)
{
	struct mfpga_engine *engine = &compute->engine;
	const struct mfpga_region *region = compute->region;

	compute->job = job;
	compute->occupied_at = engine->sched->now;
	engine->progress_at = engine->sched->now;
	mfpga_engine_job_started(job, true);

	compute->loading = region && !(region->ready && region->image == job->image);
	if (!compute->loading)
		return;
	mfpga_engine_set_irq(engine, false);
	set_kernel(compute, NULL);
	job->untimed = job->queue->long_running;
	queue_work(engine->sched->mdev->load_wq, &compute->load);
}

static void compute_load(struct work_struct *work)
{
	struct mfpga_compute *compute = container_of(work, struct mfpga_compute, load);
	struct mfpga_sched *sched = compute->engine.sched;
	bool cookie = dma_fence_begin_signalling();
	struct mfpga_job *job = compute->job;
	int ret = mfpga_region_load(compute->region, job);

	scoped_guard(spinlock_irqsave, &sched->lock) {
		if (ret)
			mfpga_job_fail(job, ret);
		if (job->untimed && job->launches)
			job->started_at = ktime_get();
		job->untimed = false;
		compute->loading = false;
	}
	mfpga_sched_expedite(sched);
	dma_fence_end_signalling(cookie);
}

static void compute_advance(struct mfpga_engine *engine, bool thorough)
{
	struct mfpga_compute *compute = to_compute(engine);
	struct mfpga_job *job = compute->job, *next;

	if (engine->busy && poll_run(compute, thorough) && compute->hung)
		set_hung(compute, false);
	if (job && !engine->busy && !compute->loading &&
	    (job->error || !job->launches || job->next_op == job->op_count))
		end_job(compute);

	next = mfpga_engine_next_job(engine);
	if (!engine->busy && !compute->job && next) {
		begin_job(compute, next);
		next = next->queue->next;
	}

	job = compute->job;
	if (job && !engine->busy && !compute->loading) {
		if (job->launches)
			start_run(compute);
		else
			engine->sched->again = true;
	}
	engine->backlog = next || (job && job->next_op < job->op_count);
}

static void compute_set_irq(struct mfpga_engine *engine, bool on)
{
	struct mfpga_compute *compute = to_compute(engine);

	if (compute->kernel->ops->set_irq)
		compute->kernel->ops->set_irq(compute->kernel, on);
	update_listening(compute, on);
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

/* Returns whether the job has failed with its kernel still running. */
static bool must_stop_kernel(struct mfpga_compute *compute)
{
	struct mfpga_engine *engine = &compute->engine;
	struct mfpga_job *job = compute->job;

	if (!job || engine->sched->error)
		return false;
	/* A load that has begun notices a failure by itself. */
	if (compute->loading && job->error && cancel_work(&compute->load))
		compute->loading = false;
	if (!engine->busy)
		return false;

	if (compute->region && !engine->stopped && mfpga_region_has_tripped(compute->region)) {
		mfpga_job_fail(job, -EIO);
		engine->stopped = true;
	}
	return job->error;
}

/* Returns 0, 1 if that took the kernel out of its region, or a negative errno. */
static int stop_kernel(struct mfpga_compute *compute, bool answers)
{
	int ret = answers ? compute->kernel->ops->reset(compute->kernel) : -EIO;

	if (!ret || !compute->region)
		return ret;
	return mfpga_region_isolate(compute->region) ?: 1;
}

static void compute_supervise(struct mfpga_engine *engine)
{
	struct mfpga_compute *compute = to_compute(engine);
	struct mfpga_sched *sched = engine->sched;
	const char *name;
	bool answers;
	int ret;

	scoped_guard(spinlock_irqsave, &sched->lock) {
		turn_away_waiting_jobs(compute);
		if (!must_stop_kernel(compute))
			return;
		answers = !engine->stopped;
		engine->stopped = true;
	}

	name = compute->kernel->info->name;
	ret = stop_kernel(compute, answers);

	guard(spinlock_irqsave)(&sched->lock);
	if (ret < 0 && (compute->region || !compute->job->holds)) {
		/* Moves may be lined up behind its fence, and must not run. */
		drm_err(&sched->mdev->drm, "kernel %s does not stop; the board needs a reset\n",
			name);
		mfpga_sched_fail(sched, ret);
		return;
	}
	if (ret < 0) {
		drm_dbg(&sched->mdev->drm, "kernel %s runs on without its job\n", name);
		compute->abandoned = compute->job;
		mfpga_job_quarantine(compute->job);
		set_hung(compute, true);
	} else {
		suspect_line_mates(compute);
		set_kernel(compute, ret ? NULL : compute->kernel);
		engine->busy = false;
	}
	end_job(compute);
	engine->stopped = false;
}

static void compute_halt(struct mfpga_engine *engine)
{
	struct mfpga_compute *compute = to_compute(engine);

	if (compute->region) {
		cancel_work_sync(&compute->load);
		mfpga_region_isolate(compute->region);
	} else if (engine->busy) {
		compute->kernel->ops->reset(compute->kernel);
	}

	guard(spinlock_irqsave)(&engine->sched->lock);
	compute->job = NULL;
	compute->loading = false;
	set_kernel(compute, compute->region ? NULL : compute->kernel);
	set_hung(compute, false);
}

static int compute_start(struct mfpga_engine *engine)
{
	struct mfpga_compute *compute = to_compute(engine);
	struct drm_device *drm = &engine->sched->mdev->drm;
	struct mfpga_kernel *kernel = compute->kernel;
	int ret;

	/* Nothing is known of what a region holds. */
	if (compute->region)
		return mfpga_region_isolate(compute->region);

	ret = kernel->ops->init(kernel);
	if (ret == -EBUSY) {
		drm_warn(drm, "kernel %s is running and cannot be stopped\n", kernel->info->name);
		guard(spinlock_irqsave)(&engine->sched->lock);
		engine->busy = true;
		set_hung(compute, true);
		return 0;
	}
	if (ret)
		drm_err(drm, "kernel %s does not answer\n", kernel->info->name);
	return ret;
}

static const struct mfpga_engine_ops compute_ops = {
	.advance = compute_advance,
	.set_irq = compute_set_irq,
	.supervise = compute_supervise,
	.halt = compute_halt,
	.start = compute_start,
};

static struct mfpga_compute *add_engine(struct mfpga_device *mdev, unsigned int type, u16 irq,
					struct mfpga_kernel *kernel, struct mfpga_region *region)
{
	struct mfpga_compute *compute = drmm_kzalloc(&mdev->drm, sizeof(*compute), GFP_KERNEL);

	if (!compute)
		return NULL;
	compute->irq = irq;
	compute->region = region;
	compute->engine.vector = mfpga_irq_vector(mdev, irq);
	compute->engine.unstoppable = kernel && kernel->info->reset == MFPGA_DESC_RESET_NONE;
	INIT_WORK(&compute->load, compute_load);

	guard(spinlock_irqsave)(&mdev->sched.lock);
	mfpga_sched_add_engine(mdev, &compute->engine, type, &compute_ops);
	set_kernel(compute, kernel);
	return compute;
}

int mfpga_compute_add_region(struct mfpga_device *mdev, struct mfpga_region *region)
{
	struct mfpga_compute *compute =
		add_engine(mdev, DRM_MFPGA_ENGINE_REGION, region->info->irq, NULL, region);

	if (!compute)
		return -ENOMEM;
	region->engine = &compute->engine;
	return 0;
}

static void free_kernel(struct drm_device *drm, void *kernel)
{
	kfree(kernel);
}

static int add_fixed_kernel(struct mfpga_device *mdev, const struct mfpga_kernel_info *info)
{
	void __iomem *regs = mfpga_device_map(mdev, &info->window);
	struct mfpga_kernel *kernel;

	if (IS_ERR(regs))
		return PTR_ERR(regs);
	kernel = mfpga_kernel_create(info, regs);
	if (!kernel || drmm_add_action_or_reset(&mdev->drm, free_kernel, kernel))
		return -ENOMEM;
	return add_engine(mdev, DRM_MFPGA_ENGINE_COMPUTE, info->irq, kernel, NULL) ? 0 : -ENOMEM;
}

int mfpga_compute_init(struct mfpga_device *mdev)
{
	const struct mfpga_records *records = &mdev->desc.records;
	int ret = 0;

	for (unsigned int i = 0; !ret && i < records->kernel_count; i++)
		ret = add_fixed_kernel(mdev, records->kernels[i]);
	return ret;
}
