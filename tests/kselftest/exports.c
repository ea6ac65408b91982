// SPDX-License-Identifier: GPL-2.0-only
/* A buffer as a dma-buf: its mapping, other processes, and implicit fences. */
#include <sys/stat.h>

#include "shells.h"

#define STRANGER 1001

TEST_F(pair, the_descriptor_maps_the_same_bytes)
{
	char *data = random_bytes(1, SIZE);
	uint32_t buffer = filled_buffer(self->a, data, SIZE);
	char *mapping = map_dmabuf(export_buffer(self->a, buffer), SIZE);

	EXPECT_EQ(0, memcmp(mapping, data, SIZE));
	mapping[SIZE - 1] = ++data[SIZE - 1];
	EXPECT_TRUE(buffer_holds(self->a, buffer, 0, data, SIZE));
	ASSERT_EQ(0, try_write(self->a, buffer, 5, "again", 5));
	EXPECT_EQ(0, memcmp(mapping + 5, "again", 5));
}

TEST_F(pair, host_buffers_and_untouched_ones_are_exported_too)
{
	char *host;
	int dmabuf = export_buffer(self->a, host_buffer(self->a, SIZE, &host));

	memcpy(host + MIB, "word", 5);
	EXPECT_STREQ("word", (char *)map_dmabuf(dmabuf, SIZE) + MIB);
	EXPECT_TRUE(is_zero(map_dmabuf(export_buffer(self->a, board_buffer(self->a, SIZE)), SIZE),
			    SIZE));
}

TEST_F(pair, exporting_moves_nothing_and_transfers_stay_dma)
{
	char *data = random_bytes(1, SIZE);
	uint32_t buffer = filled_buffer(self->a, data, SIZE);
	struct lab_counters before = lab_counters(FIRST), used;

	EXPECT_EQ(DRM_MFPGA_BO_IS_BOARD, buffer_info(self->a, buffer).flags);
	import_buffer(self->b, export_buffer(self->a, buffer));
	EXPECT_EQ(DRM_MFPGA_BO_IS_BOARD | DRM_MFPGA_BO_IS_SHARED,
		  buffer_info(self->a, buffer).flags);
	EXPECT_EQ(DRM_MFPGA_PLACE_DDR, place_of(self->a, buffer));
	ASSERT_EQ(0, try_write(self->a, buffer, 0, data, SIZE));
	EXPECT_TRUE(buffer_holds(self->a, buffer, 0, data, SIZE));

	used = lab_counters_since(FIRST, &before);
	EXPECT_EQ(SIZE, used.h2c_bytes);
	EXPECT_EQ(SIZE, used.c2h_bytes);
	EXPECT_EQ(0, used.copy_bytes);
}

TEST_F(pair, another_process_imports_the_buffer_itself)
{
	uint32_t buffer = filled_buffer(self->a, "parent", 7);
	int dmabuf = export_buffer(self->a, buffer);
	pid_t child = fork();

	if (!child) {
		int fd = lab_open(FIRST);
		uint32_t imported = import_buffer(fd, dmabuf);

		_exit(buffer_info(fd, imported).size != 7 ||
		      !buffer_holds(fd, imported, 0, "parent", 7) ||
		      try_write(fd, imported, 0, "child!", 7));
	}
	EXPECT_EQ(0, reap(child));
	EXPECT_TRUE(buffer_holds(self->a, buffer, 0, "child!", 7));
	EXPECT_EQ(buffer, import_buffer(self->a, dmabuf));
}

/* Exits with the errno of importing on the exporting board, if all else works. */
static void visit_as_stranger(int dmabuf)
{
	int own, other;
	uint32_t copy, handle;

	lab_become(STRANGER);
	own = lab_open(PLAIN);
	other = lab_open(FIRST);
	copy = board_buffer(own, 7);
	must(!run_copy(own, TO_BOARD,
		       (struct drm_mfpga_copy){ import_buffer(own, dmabuf), copy, .size = 7 }));
	must(buffer_holds(own, copy, 0, "shared", 7) && !strcmp(map_dmabuf(dmabuf, 7), "shared"));
	_exit(drmPrimeFDToHandle(other, dmabuf, &handle) ? errno : 0);
}

TEST_F(pair, another_user_gets_the_bytes_but_not_the_board)
{
	int dmabuf = export_buffer(self->a, filled_buffer(self->a, "shared", 7));
	int watcher = lab_open(FIRST);
	pid_t child;

	close(self->a);
	child = fork();
	if (!child)
		visit_as_stranger(dmabuf);
	EXPECT_EQ(W_EXITCODE(EBUSY, 0), reap(child));

	EXPECT_TRUE(query_info(watcher).flags & DRM_MFPGA_INFO_CLAIMED);
	close(dmabuf);
	eventually(!(query_info(watcher).flags & DRM_MFPGA_INFO_CLAIMED));
}

TEST_F(pair, registered_memory_is_not_exported)
{
	int dmabuf;

	EXPECT_NE(0,
		  drmPrimeHandleToFD(self->a, register_memory(self->a, malloc(1), 1), 0, &dmabuf));
	EXPECT_EQ(EOPNOTSUPP, errno);
}

TEST_F(pair, an_import_is_only_a_far_end)
{
	int dmabuf = export_buffer(self->a, board_buffer(self->a, 4));
	uint32_t imported = import_buffer(self->b, dmabuf), own = board_buffer(self->b, 4);
	struct drm_mfpga_bo_mmap_offset offset = { imported };
	struct queue kernel = open_queue(self->b, COMPUTE, DELAY, FENCED);
	struct drm_mfpga_copy into = { own, imported, .size = 4 };
	struct stat first, second;

	EXPECT_EQ(DRM_MFPGA_BO_IS_BOARD | DRM_MFPGA_BO_IS_IMPORTED | DRM_MFPGA_BO_IS_SHARED,
		  buffer_info(self->b, imported).flags);
	EXPECT_EQ(-EINVAL, try_ioctl(self->b, BO_MMAP_OFFSET, &offset));
	EXPECT_EQ(-EINVAL, try_write(self->b, imported, 0, "word", 4));
	EXPECT_EQ(-EINVAL, try_delay(&kernel, 0, 0, imported, NULL));
	EXPECT_EQ(-EINVAL, run_copy(self->b, TO_BOARD, into));
	EXPECT_EQ(-EINVAL, run_copy(self->b, WITHIN_BOARD, into));
	EXPECT_EQ(-ERANGE,
		  run_copy(self->b, FROM_BOARD, (struct drm_mfpga_copy){ own, imported, 0, 1, 4 }));
	EXPECT_EQ(0, run_copy(self->b, FROM_BOARD, into));

	must(!fstat(dmabuf, &first) && !fstat(export_buffer(self->b, imported), &second));
	EXPECT_EQ(first.st_ino, second.st_ino);
}

TEST_F(pair, a_launch_is_a_fence_of_the_dmabuf_even_from_before_the_export)
{
	struct queue queue = open_queue(self->a, COMPUTE, DELAY, FENCED);
	uint32_t buffer = board_buffer(self->a, 4);
	int dmabuf;

	ASSERT_EQ(0, try_delay(&queue, FOREVER, 0, buffer, NULL));
	dmabuf = export_buffer(self->a, buffer);
	EXPECT_FALSE(is_ready(dmabuf, POLLIN));
	cancel_queue(&queue);
	EXPECT_EQ(-ENODATA, try_sync(dmabuf, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ));
	EXPECT_TRUE(is_ready(dmabuf, POLLIN));

	ASSERT_EQ(0, try_write(self->a, buffer, 0, "word", 4));
	ASSERT_EQ(0, try_delay(&queue, 100000, 42, buffer, NULL));
	EXPECT_EQ(0, try_sync(dmabuf, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ));
	EXPECT_EQ(2, queue.status->completed);
	EXPECT_EQ(42, *(uint32_t *)map_dmabuf(dmabuf, 4));
}

TEST_F(pair, readers_of_a_shared_buffer_wait_for_writers_but_not_for_each_other)
{
	struct queue stuck = open_queue(self->a, COMPUTE, DELAY, FENCED);
	struct queue reader = open_queue(self->a, FROM_BOARD, 0, FENCED);
	struct queue writer = open_queue(self->a, TO_BOARD, 0, LONG_RUNNING);
	uint32_t buffer = filled_buffer(self->a, "word", 4);
	int dmabuf = export_buffer(self->a, buffer);
	struct drm_mfpga_sync gate;
	char *host;

	ASSERT_EQ(0, try_delay(&stuck, FOREVER, 0, board_buffer(self->a, 4), NULL));
	gate = after(&stuck);
	ASSERT_EQ(0, try_copy(&reader,
			      (struct drm_mfpga_copy){ buffer, host_buffer(self->a, 4, &host),
						       .size = 4 },
			      &gate));
	EXPECT_TRUE(is_ready(dmabuf, POLLIN));
	EXPECT_FALSE(is_ready(dmabuf, POLLOUT));
	EXPECT_TRUE(buffer_holds(self->a, buffer, 0, "word", 4));

	ASSERT_EQ(0, try_fill(&writer, buffer, 0, 4, "x", 1));
	EXPECT_EQ(-ETIME, try_wait(&writer, 1, now_ns() + 50 * NS_PER_MS));
	cancel_queue(&stuck);
	EXPECT_EQ(0, finish(&writer));
	EXPECT_TRUE(buffer_holds(self->a, buffer, 0, "xxxx", 4));
}

TEST_F(pair, a_sync_file_put_into_the_dmabuf_holds_back_transfers)
{
	struct queue other = open_queue(self->b, COMPUTE, DELAY, FENCED);
	struct dma_buf_import_sync_file fence = { DMA_BUF_SYNC_WRITE };
	struct drm_mfpga_sync signal = new_signal(self->b);
	uint32_t buffer = board_buffer(self->a, 4);
	int dmabuf = export_buffer(self->a, buffer);

	ASSERT_EQ(0, try_delay(&other, 200000, 0, board_buffer(self->b, 4), &signal));
	ASSERT_EQ(0, drmSyncobjExportSyncFile(self->b, signal.handle, &fence.fd));
	ASSERT_EQ(0, ioctl(dmabuf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &fence));
	read_word(self->a, buffer);
	EXPECT_EQ(1, other.status->completed);
}

TEST_F(pair, a_failed_job_can_lose_a_buffer_of_any_board_without_moving_it)
{
	uint32_t far = filled_buffer(self->a, "word", 4), near = filled_buffer(self->b, "word", 4);
	struct drm_mfpga_loss ops[] = { { import_buffer(self->b, export_buffer(self->a, far)) },
					{ near } };
	struct queue queue = open_queue(self->b, TO_BOARD, 0, FENCED);

	ASSERT_EQ(0, try_submit(&queue, DRM_MFPGA_JOB_FAIL,
				(struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, 2), NULL));
	EXPECT_EQ(-ECANCELED, finish(&queue));
	EXPECT_TRUE(buffer_info(self->a, far).flags & DRM_MFPGA_BO_IS_LOST);
	EXPECT_TRUE(buffer_info(self->b, near).flags & DRM_MFPGA_BO_IS_LOST);
	EXPECT_EQ(DRM_MFPGA_PLACE_DDR, place_of(self->a, far));
	EXPECT_EQ(DRM_MFPGA_PLACE_DDR, place_of(self->b, near));
}

TEST_F(pair, an_export_outlives_its_board)
{
	int dmabuf = export_buffer(self->a, filled_buffer(self->a, "word", 4));
	uint32_t imported = import_buffer(self->b, dmabuf), handle;
	struct drm_mfpga_reach reach = { dmabuf };
	char *mapping = map_dmabuf(dmabuf, 4);

	close(self->a);
	lab_unbind(FIRST);
	mapping[0] = 'x';
	EXPECT_EQ(-ENODATA, try_sync(dmabuf, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ));
	EXPECT_EQ(-ENOLINK, try_ioctl(self->b, REACH, &reach));
	EXPECT_EQ(-ENOLINK, run_copy(self->b, TO_BOARD,
				     (struct drm_mfpga_copy){ imported, board_buffer(self->b, 4),
							      .size = 4 }));
	ASSERT_TRUE(lab_bind(FIRST));
	EXPECT_NE(0, drmPrimeFDToHandle(lab_open(FIRST), dmabuf, &handle));
	EXPECT_EQ(ENOLINK, errno);
}

TEST_HARNESS_MAIN
