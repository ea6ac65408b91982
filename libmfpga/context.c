// SPDX-License-Identifier: MIT
/* Contexts: the boards that they claim, and the objects that they own. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "buffer.h"
#include "event.h"
#include "kernel.h"
#include "memory.h"
#include "queue.h"
#include "relay.h"
#include "syncobj.h"

/* Each context has a file of its own, so that handles and claims end with it. */
static int add_site(struct mfpga_context *context, const struct mfpga_board *listed,
		    unsigned int flags)
{
	struct mfpga_board *board;
	int ret;

	if (context->site_count == MAX_SITES)
		return fail(-E2BIG, "a context has at most %d boards", MAX_SITES);
	ret = board_open(listed->slot, listed->node, &board);
	if (ret)
		return ret;
	if (flags != MFPGA_CONTEXT_CLAIM_LATE)
		ret = board_claim(board, flags & MFPGA_CONTEXT_EXCLUSIVE);
	if (ret) {
		board_free(board);
		return ret;
	}
	context->sites[context->site_count] =
		(struct site){ board, context->site_count,
			       .claimed = flags != MFPGA_CONTEXT_CLAIM_LATE };
	context->site_count++;
	return 0;
}

static int add_given_sites(struct mfpga_context *context, struct mfpga_board *const *boards,
			   unsigned int flags)
{
	int ret = *boards ? 0 : fail(-ENODEV, "a context needs a board");

	for (; !ret && *boards; boards++)
		ret = add_site(context, *boards, flags);
	return ret;
}

static int add_available_sites(struct mfpga_context *context, unsigned int flags)
{
	struct mfpga_board **boards;
	int count = mfpga_board_list(&boards), ret;

	if (count < 0)
		return count;
	ret = fail(-ENODEV, "no board found; is the mfpga driver loaded, with a description?");
	for (int i = 0; i < count; i++)
		ret = add_site(context, boards[i], flags);
	mfpga_board_list_free(boards);
	return context->site_count ? 0 : ret;
}

int mfpga_context_create(struct mfpga_board *const *boards, unsigned int flags,
			 struct mfpga_context **context)
{
	struct mfpga_context *made;
	int ret;

	if (flags & ~(MFPGA_CONTEXT_EXCLUSIVE | MFPGA_CONTEXT_CLAIM_LATE))
		return fail(-EINVAL, "unknown context flags %#x", flags);
	made = calloc(1, sizeof(*made));
	if (!made)
		return fail_no_memory();

	pthread_mutex_init(&made->lock, NULL);
	pthread_cond_init(&made->changed, NULL);
	pthread_cond_init(&made->work_queued, NULL);
	TAILQ_INIT(&made->ready);
	TAILQ_INIT(&made->parked);
	TAILQ_INIT(&made->work);
	TAILQ_INIT(&made->ended);

	made->eventfd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	ret = made->eventfd < 0 ? -errno : 0;
	if (ret)
		error_set("cannot make an eventfd: %s", error_cause(ret));
	else
		ret = boards ? add_given_sites(made, boards, flags) :
			       add_available_sites(made, flags);

	if (ret)
		mfpga_context_free(made);
	else
		*context = made;
	return ret;
}

/* Callbacks may queue more commands, which then fail at once. */
static void end_all_work(struct mfpga_context *context)
{
	struct mfpga_queue *queue;
	struct mfpga_event *event;

	context_lock(context);
	context->closing = true;
	LIST_FOREACH(queue, &context->queues, link)
		queue_cancel(queue);
	LIST_FOREACH(event, &context->events, user_link)
		event_abandon(event);
	LIST_FOREACH(queue, &context->queues, link)
		queue_drain(queue, UINT64_MAX);
	context_flush(context);
	while (context->callbacks)
		pthread_cond_wait(&context->changed, &context->lock);
	threads_stop(context);
	context_unlock(context);
}

void mfpga_context_free(struct mfpga_context *context)
{
	if (!context)
		return;

	end_all_work(context);
	while (!LIST_EMPTY(&context->queues))
		mfpga_queue_free(LIST_FIRST(&context->queues));
	while (!LIST_EMPTY(&context->events))
		mfpga_event_free(LIST_FIRST(&context->events));
	while (!LIST_EMPTY(&context->kernels))
		mfpga_kernel_free(LIST_FIRST(&context->kernels));
	while (!LIST_EMPTY(&context->images))
		mfpga_image_free(LIST_FIRST(&context->images));
	while (!LIST_EMPTY(&context->buffers))
		mfpga_buffer_free(LIST_FIRST(&context->buffers));
	memory_free_all(context);

	for (unsigned int i = 0; i < context->site_count; i++) {
		relay_free_all(&context->sites[i]);
		syncobj_free_all(&context->sites[i]);
	}
	for (unsigned int i = 0; i < context->site_count; i++) {
		board_free(context->sites[i].board);
		free(context->sites[i].jobs);
	}
	if (context->eventfd >= 0)
		close(context->eventfd);
	pthread_cond_destroy(&context->work_queued);
	pthread_cond_destroy(&context->changed);
	pthread_mutex_destroy(&context->lock);
	free(context);
}

/* It needs no lock. */
int context_check_board(const struct mfpga_context *context, unsigned int board)
{
	if (board < context->site_count)
		return 0;
	return fail(-ENODEV, "the context has %u boards, so none with index %u",
		    context->site_count, board);
}

const struct mfpga_board *mfpga_context_board(const struct mfpga_context *context,
					      unsigned int index)
{
	return index < context->site_count ? context->sites[index].board : NULL;
}
