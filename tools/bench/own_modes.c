// SPDX-License-Identifier: MIT
/* Moving data through libmfpga, and through the ioctls. */
#include "modes.h"
#include "uapi.h"

static struct {
	struct mfpga_context *context;
	struct mfpga_queue *queue;
	struct mfpga_buffer *buffer;
	struct mfpga_memory *memory;
} library;

static struct {
	int fd;
	uint32_t buffer, host;
	struct queue queues[2];
} raw;

static void library_begin(const struct pass *pass)
{
	if (library.context)
		return;
	library.context = open_first_board();
	ok(mfpga_queue_create(library.context, 0, 0, 0, &library.queue));
	ok(mfpga_buffer_create(library.context, CARD_AREA, &library.buffer));
}

static void library_register(const struct pass *pass)
{
	library_begin(pass);
	allow_pinning(true);
	ok(mfpga_memory_register(library.context, pass->host, pass->count * pass->size, 0,
				 &library.memory));
}

static void library_unregister(void)
{
	mfpga_memory_free(library.memory);
	allow_pinning(false);
}

static void library_move_one(const struct pass *pass, size_t i)
{
	char *host = pass->host + i * pass->size;

	if (pass->from_board)
		ok(mfpga_read(library.queue, library.buffer, pass->card[i], host, pass->size));
	else
		ok(mfpga_write(library.queue, library.buffer, pass->card[i], host, pass->size));
}

static void library_move_all(const struct pass *pass)
{
	for (size_t i = 0; i < pass->count; i++) {
		char *host = pass->host + i * pass->size;

		if (pass->from_board)
			ok(mfpga_enqueue_read(library.queue, library.buffer, pass->card[i], host,
					      pass->size, NULL, NULL));
		else
			ok(mfpga_enqueue_write(library.queue, library.buffer, pass->card[i], host,
					       pass->size, NULL, NULL));
	}
	ok(mfpga_queue_finish(library.queue));
}

static void raw_begin(const struct pass *pass)
{
	if (raw.buffer)
		return;
	raw.fd = lab_open(0);
	raw.buffer = board_buffer(raw.fd, CARD_AREA);
	for (uint32_t type = TO_BOARD; type <= FROM_BOARD; type++)
		raw.queues[type] = open_queue(raw.fd, type, 0, FENCED);
}

static void raw_register(const struct pass *pass)
{
	raw_begin(pass);
	allow_pinning(true);
	raw.host = register_memory(raw.fd, pass->host, pass->count * pass->size);
}

static void raw_unregister(void)
{
	close_buffer(raw.fd, raw.host);
	allow_pinning(false);
}

static void raw_move_one(const struct pass *pass, size_t i)
{
	char *host = pass->host + i * pass->size;

	if (pass->from_board)
		must(!try_read(raw.fd, raw.buffer, pass->card[i], host, pass->size));
	else
		must(!try_write(raw.fd, raw.buffer, pass->card[i], host, pass->size));
}

static void raw_move_all(const struct pass *pass)
{
	static struct drm_mfpga_copy ops[MAX_PASS];
	const struct queue *queue = &raw.queues[pass->from_board];

	for (size_t i = 0; i < pass->count; i++)
		ops[i] = pass->from_board ?
				 (struct drm_mfpga_copy){ raw.buffer, raw.host, pass->card[i],
							  i * pass->size, pass->size } :
				 (struct drm_mfpga_copy){ raw.host, raw.buffer, i * pass->size,
							  pass->card[i], pass->size };
	must(!try_submit(queue, DRM_MFPGA_JOB_COPY,
			 (struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, pass->count), NULL));
	must(!finish(queue));
}

const struct mode library_blocking = {
	.name = "library, blocking",
	.begin = library_begin,
	.move_one = library_move_one,
};

const struct mode library_queued = {
	.name = "library, queued",
	.begin = library_begin,
	.move_all = library_move_all,
};

const struct mode library_registered = {
	.name = "library, queued, registered",
	.begin = library_register,
	.end = library_unregister,
	.move_all = library_move_all,
};

const struct mode ioctl_blocking = {
	.name = "ioctl, blocking",
	.begin = raw_begin,
	.move_one = raw_move_one,
};

const struct mode ioctl_registered = {
	.name = "ioctl, queued, registered",
	.begin = raw_register,
	.end = raw_unregister,
	.move_all = raw_move_all,
};
