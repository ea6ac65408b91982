// SPDX-License-Identifier: MIT
/* Buffers as dma-bufs. Others can change those at any time, so each has only one copy. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "event.h"

/* The buffer takes over the descriptor. */
static void make_shared(struct mfpga_buffer *buffer, int fd)
{
	struct stat status = {};

	fstat(fd, &status);
	buffer->fd = fd;
	buffer->inode = status.st_ino;
	LIST_INSERT_HEAD(&buffer->context->shared, buffer, shared_link);
}

static void set_home(struct mfpga_buffer *buffer, struct site *home)
{
	buffer->home = home;
	buffer_close_handles(buffer, ~site_bit(home));
	buffer_set_valid(buffer, 0, buffer->size, site_bit(home));
}

static int duplicate(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	return copy < 0 ? -errno : copy;
}

/* Drops the lock while it waits. */
static int gather(struct mfpga_buffer *buffer, const struct site *site)
{
	struct mfpga_queue *queue = NULL;
	int ret;

	context_unlock(buffer->context);
	ret = mfpga_queue_create(buffer->context, site->index, 0, 0, &queue);
	ret = ret									?:
		      mfpga_enqueue_migrate(queue, buffer, 0, MFPGA_TO_END, NULL, NULL) ?:
		      mfpga_queue_finish(queue);
	mfpga_queue_free(queue);
	context_lock(buffer->context);
	return ret;
}

static int settle_at(struct mfpga_buffer *buffer, struct site *home)
{
	int fd, ret;

	for (context_flush(buffer->context); !buffer_is_shared(buffer);) {
		if (buffer->commands)
			return fail(-EBUSY, "the commands that use it have not ended");
		buffer_recover(buffer, false);
		if (buffer->lost)
			return fail(-ENODATA, "its contents were lost");

		if (buffer_find_missing(home, &(struct access){ buffer, 0, buffer->size })) {
			ret = gather(buffer, home);
			if (ret)
				return ret;
			continue;
		}
		ret = buffer_prepare(buffer, home);
		if (!ret && drmPrimeHandleToFD(home->board->fd, buffer->handles[home->index],
					       DRM_CLOEXEC | DRM_RDWR, &fd))
			ret = -errno;
		if (ret)
			return fail(ret, "board %s: %s", home->board->slot, error_cause(ret));
		make_shared(buffer, fd);
		set_home(buffer, home);
	}
	ret = duplicate(buffer->fd);
	return ret < 0 ? fail(ret, "%s", error_cause(ret)) : ret;
}

int mfpga_buffer_export(struct mfpga_buffer *buffer, unsigned int board)
{
	struct mfpga_context *context = buffer->context;
	int ret = context_check_board(context, board);

	if (ret)
		return ret;
	context_lock(context);
	ret = settle_at(buffer, &context->sites[board]);
	context_unlock(context);
	return ret < 0 ? fail(ret, "cannot export a buffer: %s", mfpga_error()) : ret;
}

/* Finds the site whose buffer it is. If there is none, it returns any that answers. */
static int find_owner(struct mfpga_context *context, int fd, struct site **site, bool *owns)
{
	int ret = -ENODEV;

	for (unsigned int i = 0; i < context->site_count && !*owns; i++) {
		struct drm_mfpga_reach args = { .fd = fd };
		int error = board_ioctl(context->sites[i].board, REACH, &args);

		if (error == -ENODEV)
			continue;
		if (error)
			return error;
		*owns = args.reach == DRM_MFPGA_REACH_OWN;
		if (ret || *owns)
			*site = &context->sites[i];
		ret = 0;
	}
	return ret;
}

/* Importing it somewhere shows at once whether the boards can use it, and gives its size. */
static int attach(struct mfpga_buffer *buffer, struct site *site, bool owns, int fd)
{
	struct drm_mfpga_bo_info info = {};
	int ret = 0;

	make_shared(buffer, fd);
	if (!owns)
		ret = buffer_import(buffer, NULL, site, &info.handle);
	else if (drmPrimeFDToHandle(site->board->fd, fd, &info.handle))
		ret = -errno;
	else
		buffer->handles[site->index] = info.handle;
	ret = ret ?: board_ioctl(site->board, BO_INFO, &info);

	buffer->size = info.size;
	if (owns)
		set_home(buffer, site);
	return ret;
}

static int import(struct mfpga_context *context, int fd, struct mfpga_buffer **result)
{
	struct mfpga_buffer *buffer;
	struct site *site = NULL;
	struct stat status;
	bool owns = false;
	int ret;

	/* REACH takes a board's node too. */
	if (fstat(fd, &status) || S_ISCHR(status.st_mode))
		return -EBADF;
	ret = find_owner(context, fd, &site, &owns);
	if (ret)
		return ret;

	/* The driver gives a file one handle for a dma-buf, however often it is imported. */
	LIST_FOREACH(buffer, &context->shared, shared_link) {
		if (buffer->inode == status.st_ino) {
			buffer->refs++;
			buffer_give_to_user(buffer, result);
			return 0;
		}
	}

	buffer = buffer_create(context, 0, 0);
	if (!buffer)
		return -ENOMEM;
	ret = duplicate(fd);
	ret = ret < 0 ? ret : attach(buffer, site, owns, ret);
	if (ret)
		buffer_put(buffer);
	else
		buffer_give_to_user(buffer, result);
	return ret;
}

int mfpga_buffer_import(struct mfpga_context *context, int fd, struct mfpga_buffer **buffer)
{
	int ret;

	context_lock(context);
	ret = import(context, fd, buffer);
	context_unlock(context);
	if (ret == -EBADF)
		return fail(ret, "descriptor %d is not a dma-buf", fd);
	if (ret == -ENOLINK)
		return fail(ret, "cannot import a dma-buf: its board was removed");
	return ret ? fail(ret, "cannot import a dma-buf: %s", error_cause(ret)) : 0;
}
