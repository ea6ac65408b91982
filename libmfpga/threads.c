// SPDX-License-Identifier: MIT
/*
 * The threads that carry on when the user's are elsewhere. They are started only
 * when there is something for them to do, which for many programs is never.
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "lane.h"
#include "queue.h"

/* Nothing announces that another process has freed board memory. */
#define RETRY_MS 2

/* One for each direction, and one more so that pinning overlaps. */
#define WORKERS_PER_SITE 3

static int start_thread(pthread_t *thread, void *(*run)(void *), struct mfpga_context *context)
{
	pthread_attr_t attr;
	sigset_t all;
	int ret;

	sigfillset(&all);
	pthread_attr_init(&attr);
	ret = pthread_attr_setsigmask_np(&attr, &all) ?:
							pthread_create(thread, &attr, run, context);
	pthread_attr_destroy(&attr);
	return -ret;
}

static bool has_unsent_jobs(const struct mfpga_context *context)
{
	for (unsigned int i = 0; i < context->site_count; i++)
		if (context->sites[i].job_count)
			return true;
	return false;
}

static void run_callbacks(struct mfpga_context *context, struct mfpga_event *event)
{
	struct callback *callback;

	/* A callback stays listed while it runs, so that new ones are only appended. */
	while ((callback = STAILQ_FIRST(&event->callbacks))) {
		context_unlock(context);
		callback->function(event, event_report(event), callback->data);
		context_lock(context);
		STAILQ_REMOVE_HEAD(&event->callbacks, link);
		free(callback);
		context->callbacks--;
	}
	TAILQ_REMOVE(&context->ended, event, link);
	event_put(event);
	pthread_cond_broadcast(&context->changed);
}

static void *progress_main(void *arg)
{
	struct mfpga_context *context = arg;
	struct pollfd wake = { context->eventfd, POLLIN };
	eventfd_t count;

	context_lock(context);
	while (!context->stopping) {
		int timeout;

		context_run(context);
		if (!TAILQ_EMPTY(&context->ended)) {
			threads_take_over(context, NULL);
			run_callbacks(context, TAILQ_FIRST(&context->ended));
			continue;
		}
		context->progress_retries = has_unsent_jobs(context);
		timeout = context->progress_retries ? RETRY_MS : -1;
		threads_take_over(context, NULL);

		context_unlock(context);
		poll(&wake, 1, timeout);
		eventfd_read(context->eventfd, &count);
		context_lock(context);
	}
	context_unlock(context);
	return NULL;
}

int threads_start_progress(struct mfpga_context *context)
{
	int ret;

	if (context->has_progress_thread)
		return 0;
	ret = start_thread(&context->progress_thread, progress_main, context);
	if (ret)
		return fail(ret, "cannot start a thread: %s", error_cause(ret));
	context->has_progress_thread = true;
	return 0;
}

static void *worker_main(void *arg)
{
	struct mfpga_context *context = arg;

	context_lock(context);
	while (!context->stopping) {
		struct mfpga_event *event = TAILQ_FIRST(&context->work);

		if (!event) {
			pthread_cond_wait(&context->work_queued, &context->lock);
			continue;
		}
		context->idle_workers--;
		graph_set_state(event, RUNNING);
		threads_take_over(context, NULL);
		work_run(event);
		context->idle_workers++;
		context_flush(context);
	}
	context_unlock(context);
	return NULL;
}

/* One worker is enough: if more work is left when it takes its share, it calls the next. */
static int call_worker(struct mfpga_context *context)
{
	unsigned int limit = MIN(MAX_WORKERS, WORKERS_PER_SITE * context->site_count);
	int ret;

	if (context->idle_workers)
		return pthread_cond_signal(&context->work_queued);
	if (context->worker_count == limit)
		return 0;

	ret = start_thread(&context->workers[context->worker_count], worker_main, context);
	context->worker_count += !ret;
	context->idle_workers += !ret;
	return context->worker_count ? 0 : ret;
}

/* Without threads, commands would wait for ever. */
static void give_up(struct mfpga_context *context, int error)
{
	struct mfpga_queue *queue;

	LIST_FOREACH(queue, &context->queues, link)
		queue_fail_held(queue, error);
	context_run(context);
}

/*
 * Has the library's threads see to whatever the caller will not. A caller that is
 * waiting on an in-order queue will see to all of that queue.
 */
void threads_take_over(struct mfpga_context *context, const struct mfpga_queue *attended)
{
	unsigned int held = context->held - (attended && attended->in_order ? attended->held : 0);
	bool unsent = has_unsent_jobs(context);
	struct lane *lane;
	int ret = 0;

	if (!held && !context->callbacks && !context->sleepers && !unsent)
		return;

	if (!TAILQ_EMPTY(&context->work))
		ret = call_worker(context);
	if (!ret && !LIST_EMPTY(&context->busy_lanes))
		ret = threads_start_progress(context);
	if (ret) {
		give_up(context, ret);
		return;
	}

	LIST_FOREACH(lane, &context->busy_lanes, link)
		lane_watch(lane);
	if (!TAILQ_EMPTY(&context->ended) || (unsent && !context->progress_retries))
		eventfd_write(context->eventfd, 1);
}

/* Drops the lock until all threads have ended. */
void threads_stop(struct mfpga_context *context)
{
	context->stopping = true;
	pthread_cond_broadcast(&context->work_queued);
	eventfd_write(context->eventfd, 1);

	context_unlock(context);
	if (context->has_progress_thread)
		pthread_join(context->progress_thread, NULL);
	for (unsigned int i = 0; i < context->worker_count; i++)
		pthread_join(context->workers[i], NULL);
	context_lock(context);
}
