// SPDX-License-Identifier: MIT
/*
 * Fences between boards and processes. The syncobjs are binary, since a timeline
 * forgets errors, and are used again, since sharing one takes three system calls.
 */
#include <stdlib.h>
#include <unistd.h>

#include "lane.h"
#include "queue.h"
#include "syncobj.h"

static uint32_t own_handle(const struct syncobj *syncobj)
{
	return syncobj->handles[syncobj->owner->index];
}

/* The result may still hold an old fence. */
int syncobj_get(const struct mfpga_context *context, struct site *site, struct syncobj **result)
{
	struct syncobj *syncobj = LIST_FIRST(&site->spare_syncobjs);

	if (syncobj) {
		LIST_REMOVE(syncobj, link);
		*result = syncobj;
		return 0;
	}
	syncobj = calloc(1, sizeof(*syncobj) + context->site_count * sizeof(syncobj->handles[0]));
	if (!syncobj)
		return -ENOMEM;
	syncobj->owner = site;
	if (drmSyncobjCreate(site->board->fd, 0, &syncobj->handles[site->index])) {
		free(syncobj);
		return -errno;
	}
	*result = syncobj;
	return 0;
}

void syncobj_put(struct syncobj *syncobj)
{
	if (syncobj)
		LIST_INSERT_HEAD(&syncobj->owner->spare_syncobjs, syncobj, link);
}

/* Gives the site a handle. Returns -ENOLINK if the owner's board is gone. */
int syncobj_share(struct syncobj *syncobj, const struct site *site)
{
	int fd, ret = 0;

	if (syncobj->handles[site->index])
		return 0;
	if (drmSyncobjHandleToFD(syncobj->owner->board->fd, own_handle(syncobj), &fd))
		return errno == ENODEV ? -ENOLINK : -errno;
	if (drmSyncobjFDToHandle(site->board->fd, fd, &syncobj->handles[site->index]))
		ret = -errno;
	close(fd);
	return ret;
}

/* The caller puts the result even after an error. */
int syncobj_from_file(const struct mfpga_context *context, struct site *site, int sync_file,
		      struct syncobj **result)
{
	int ret = syncobj_get(context, site, result);

	if (!ret && drmSyncobjImportSyncFile(site->board->fd, own_handle(*result), sync_file))
		ret = -errno;
	if (ret == -EINVAL)
		return fail(-EBADF, "descriptor %d is not a sync file", sync_file);
	return ret ? fail(ret, "cannot import a sync file: %s", error_cause(ret)) : 0;
}

/* The handles go when the boards are closed. */
void syncobj_free_all(struct site *site)
{
	struct syncobj *syncobj;

	while ((syncobj = LIST_FIRST(&site->spare_syncobjs))) {
		LIST_REMOVE(syncobj, link);
		free(syncobj);
	}
}

static int to_file(const struct syncobj *syncobj)
{
	int fd;

	if (drmSyncobjExportSyncFile(syncobj->owner->board->fd, own_handle(syncobj), &fd))
		return -errno;
	return fd;
}

static int signalled_file(const struct mfpga_context *context, struct site *site)
{
	struct syncobj *syncobj = NULL;
	int ret = syncobj_get(context, site, &syncobj);

	if (!syncobj)
		return ret;
	if (drmSyncobjSignal(site->board->fd, &syncobj->handles[site->index], 1))
		ret = -errno;
	ret = ret ?: to_file(syncobj);
	syncobj_put(syncobj);
	return ret;
}

static int check_fence(const struct mfpga_event *event)
{
	if (event->state == ENDED)
		return event_report(event);
	if (!event->queue || !event->queue->fenced)
		return fail(-EINVAL, "only a command on a fenced queue has a fence");
	if (!event->lane && event->kind != COPY)
		return fail(-EINVAL, "a transfer that a thread carries out has no fence");
	if (!event->lane || !lane_has_sent(event))
		return fail(-EAGAIN, "the command has no fence yet, as it waits in the library");
	return 0;
}

static int export_event(const struct mfpga_event *event)
{
	struct mfpga_context *context = event->context;
	int ret = check_fence(event);

	if (ret)
		return ret;
	ret = event->state == ENDED ? signalled_file(context, event->site ?: context->sites) :
				      to_file(event->fence);
	return ret < 0 ? fail(ret, "cannot make a sync file: %s", error_cause(ret)) : ret;
}

int mfpga_event_export(struct mfpga_event *event)
{
	int ret;

	context_lock(event->context);
	context_flush(event->context);
	ret = export_event(event);
	context_unlock(event->context);
	return ret;
}
