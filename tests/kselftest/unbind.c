// SPDX-License-Identifier: GPL-2.0-only
/* Unbinding with files, mappings and jobs about, and binding again. */
#include <pthread.h>
#include <sys/mman.h>

#include "fixture.h"

FIXTURE(unbound)
{
	int fd;
};
FIXTURE_VARIANT(unbound)
{
	unsigned int board;
};
ON_BOARD(unbound, WIDE);
ON_BOARD(unbound, WARY);

FIXTURE_SETUP(unbound)
{
	self->fd = lab_open(variant->board);
}

FIXTURE_TEARDOWN(unbound)
{
	ASSERT_TRUE(lab_bind(variant->board));
	EXPECT_TRUE(round_trip_works(lab_open(variant->board)));
}

TEST_F(unbound, open_files_get_enodev)
{
	int fd = self->fd;
	uint32_t buffer = board_buffer(fd, MIB);
	struct drm_mfpga_bo_create create = { .size = 1 };

	register_memory(fd, scattered_pages(MIB), MIB);
	ASSERT_EQ(0, try_write(fd, buffer, 0, "word", 4));
	lab_unbind(variant->board);
	EXPECT_EQ(-ENODEV, try_ioctl(fd, BO_CREATE, &create));
	EXPECT_EQ(-ENODEV, try_write(fd, buffer, 0, "word", 4));
	EXPECT_EQ(0, close(fd));
}

TEST_F(unbound, mappings_stay_harmless_and_host_memory_keeps_its_bytes)
{
	int fd = self->fd;
	uint32_t buffer = board_buffer(fd, MIB);
	char *board = map_buffer(fd, buffer, MIB), *host;

	host_buffer(fd, MIB, &host);
	host[0] = 1;
	ASSERT_EQ(0, try_write(fd, buffer, 0, "word", 4));
	lab_unbind(variant->board);
	EXPECT_EQ(1, host[0]);
	memset(board, 3, MIB);
	memset(host, 4, MIB);
	EXPECT_EQ(7, board[MIB - 1] + host[MIB - 1]);
}

TEST_F(unbound, every_job_ends_and_every_fence_signals)
{
	int fd = self->fd, other = lab_open(TYPICAL), file;
	struct queue running = open_queue(fd, COMPUTE, DELAY, FENCED);
	struct queue waiting = open_queue(fd, TO_BOARD, 0, LONG_RUNNING);
	struct drm_mfpga_sync signal = { DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ }, wait;
	uint32_t imported;

	ASSERT_EQ(0, drmSyncobjCreate(fd, 0, &signal.handle));
	ASSERT_EQ(0, try_delay(&running, FOREVER, 0, board_buffer(fd, 4), &signal));
	wait = after(&running);
	ASSERT_EQ(0, try_submit(&waiting, DRM_MFPGA_JOB_COPY, (struct drm_mfpga_array){}, &wait));
	ASSERT_EQ(0, drmSyncobjHandleToFD(fd, signal.handle, &file));
	ASSERT_EQ(0, drmSyncobjFDToHandle(other, file, &imported));

	lab_unbind(variant->board);
	EXPECT_EQ(-ENODEV, running.status->results[1].error);
	EXPECT_EQ(-ENODEV, waiting.status->results[1].error);

	/* The fence outlives all else of its board. */
	munmap((void *)running.status, 1);
	munmap((void *)waiting.status, 1);
	close(fd);
	EXPECT_EQ(0, drmSyncobjWait(other, &imported, 1, 0, 0, NULL));
	EXPECT_EQ(0, drmSyncobjExportSyncFile(other, imported, &file));
}

struct worker {
	pthread_t thread;
	int fd;
	uint32_t buffer;
	char *mapping;
	int rounds;
	int error;
};

static void *work_until_error(void *arg)
{
	struct worker *worker = arg;
	void *data = scattered_pages(2 * MIB);

	while (!worker->error) {
		worker->error = try_write(worker->fd, worker->buffer, 0, data, 2 * MIB) ?:
					try_read(worker->fd, worker->buffer, 0, data, 2 * MIB);
		worker->mapping[0]++;
		__atomic_add_fetch(&worker->rounds, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

TEST_F(unbound, threads_are_stopped_mid_transfer)
{
	struct worker workers[3];

	for (size_t i = 0; i < ARRAY_SIZE(workers); i++) {
		struct worker *worker = &workers[i];

		*worker = (struct worker){ .fd = lab_open(variant->board) };
		worker->buffer = board_buffer(worker->fd, 2 * MIB);
		worker->mapping = map_buffer(worker->fd, worker->buffer, 2 * MIB);
		ASSERT_EQ(0, pthread_create(&worker->thread, NULL, work_until_error, worker));
	}
	eventually(__atomic_load_n(&workers[2].rounds, __ATOMIC_RELAXED) > 1);
	lab_unbind(variant->board);
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++) {
		pthread_join(workers[i].thread, NULL);
		EXPECT_EQ(-ENODEV, workers[i].error);
	}
}

TEST_F(unbound, a_stuck_channel_fails_the_board_until_it_is_reset)
{
	int fd = self->fd;
	uint32_t buffer = board_buffer(fd, 4), word;

	read_word(fd, buffer);
	lab_set(variant->board, "c2h-fault=stuck");
	EXPECT_EQ(-EIO, try_read(fd, buffer, 0, &word, 4));
	EXPECT_TRUE(query_info(fd).flags & DRM_MFPGA_INFO_FAILED);
	EXPECT_EQ(-EIO, try_write(fd, buffer, 0, &word, 4));

	lab_unbind(variant->board);
	EXPECT_FALSE(lab_bind(variant->board));
	reset_board(variant->board);
}

TEST_HARNESS_MAIN
