// SPDX-License-Identifier: GPL-2.0-only
/* Whatever goes wrong ends in a job's error and a board that works. */
#include "fixture.h"

static uint32_t placed_buffer(int fd, uint64_t size)
{
	uint32_t buffer = board_buffer(fd, size);

	read_word(fd, buffer);
	return buffer;
}

static struct queue limited_queue(int fd, uint32_t type, uint32_t engine, uint32_t flags)
{
	return create_queue(fd, (struct drm_mfpga_queue_create){ type, engine, flags, 100 });
}

static bool kernel_works(int fd, uint32_t kernel)
{
	struct queue queue = open_queue(fd, COMPUTE, kernel, LONG_RUNNING);
	uint32_t out = board_buffer(fd, 4);

	return !try_delay(&queue, 2000, 77, out, NULL) && !finish(&queue) &&
	       read_word(fd, out) == 77;
}

TEST_F(each, dma_errors_fail_the_transfer)
{
	static const char *const to_board[] = { "h2c-fault=host-error", "h2c-fault=card-error",
						"h2c-fault=fetch-error" };
	static const char *const from_board[] = { "c2h-fault=card-error", "c2h-fault=fetch-error" };
	uint32_t buffer = placed_buffer(self->fd, 4), word;

	for (size_t i = 0; i < ARRAY_SIZE(from_board); i++) {
		lab_set(variant->board, from_board[i]);
		EXPECT_EQ(-EIO, try_read(self->fd, buffer, 0, &word, 4));
		EXPECT_EQ(0, try_read(self->fd, buffer, 0, &word, 4));
	}
	for (size_t i = 0; i < ARRAY_SIZE(to_board); i++) {
		lab_set(variant->board, to_board[i]);
		EXPECT_EQ(-EIO, try_write(self->fd, buffer, 0, "word", 4));
		EXPECT_TRUE(round_trip_works(self->fd));
	}
}

TEST_F(each, stalled_dma_times_out)
{
	const size_t size = 512 * KIB;
	uint32_t buffer = placed_buffer(self->fd, size);

	lab_set(variant->board, "c2h-fault=stall");
	EXPECT_EQ(-ETIMEDOUT, try_read(self->fd, buffer, 0, scattered_pages(size), size));
	EXPECT_TRUE(round_trip_works(self->fd));
}

TEST_F(each, jobs_beside_a_failed_one_run_again)
{
	struct queue queues[3];
	struct drm_mfpga_fill ops[3];
	struct drm_mfpga_job jobs[3];
	struct drm_mfpga_submit args = { .jobs = DRM_MFPGA_ARRAY(jobs, 3) };

	for (int i = 0; i < 3; i++) {
		queues[i] = open_queue(self->fd, TO_BOARD, 0, FENCED);
		ops[i] = (struct drm_mfpga_fill){ placed_buffer(self->fd, 4), 4, (uintptr_t)"word",
						  0, 4 };
		jobs[i] = (struct drm_mfpga_job){ queues[i].id, DRM_MFPGA_JOB_FILL,
						  DRM_MFPGA_ARRAY(&ops[i], 1) };
	}
	lab_set(variant->board, "h2c-fault=card-error fault-after=1");
	ASSERT_EQ(0, try_ioctl(self->fd, SUBMIT, &args));
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(0, finish(&queues[i]));
		EXPECT_TRUE(buffer_holds(self->fd, ops[i].dst, 0, "word", 4));
	}
}

TEST_F(typical, a_failed_write_loses_the_buffer_until_it_is_replaced)
{
	struct queue compute = open_queue(self->fd, COMPUTE, VADD, FENCED);
	struct queue to = open_queue(self->fd, TO_BOARD, 0, FENCED);
	uint32_t lost = placed_buffer(self->fd, 8), sum = placed_buffer(self->fd, 8), word;
	struct lab_counters before = lab_set(TYPICAL, "h2c-fault=card-error");

	ASSERT_EQ(-EIO, try_write(self->fd, lost, 0, "word", 4));
	EXPECT_EQ(-ENODATA, try_read(self->fd, lost, 4, &word, 4));
	ASSERT_EQ(0, try_vadd(&compute, lost, lost, sum, 1, NULL));
	EXPECT_EQ(-ENODATA, finish(&compute));
	EXPECT_EQ(0, compute.status->results[1].start_ns);
	EXPECT_EQ(0, lab_counters_since(TYPICAL, &before).launches);
	EXPECT_EQ(-ENODATA, try_read(self->fd, sum, 0, &word, 4));

	EXPECT_EQ(0, try_write(self->fd, lost, 0, "partial", 7));
	EXPECT_EQ(-ENODATA, try_read(self->fd, lost, 0, &word, 4));
	EXPECT_EQ(0, try_write(self->fd, lost, 0, "all of!", 8));
	EXPECT_TRUE(buffer_holds(self->fd, lost, 0, "all of!", 8));
	ASSERT_EQ(0, try_fill(&to, sum, 0, 8, "z", 1));
	ASSERT_EQ(0, finish(&to));
	EXPECT_TRUE(buffer_holds(self->fd, sum, 0, "zzzzzzzz", 8));
}

TEST_F(typical, a_failed_clear_loses_the_buffer)
{
	uint32_t buffer = board_buffer(self->fd, 4), word;

	lab_set(TYPICAL, "h2c-fault=card-error");
	EXPECT_EQ(-ENODATA, try_read(self->fd, buffer, 0, &word, 4));
}

TEST_F(typical, a_failed_move_makes_the_mapping_raise_sigbus)
{
	uint32_t buffer = placed_buffer(self->fd, 4);
	const uint32_t *mapping = map_buffer(self->fd, buffer, 4);
	pid_t child;

	lab_set(TYPICAL, "c2h-fault=card-error");
	child = fork();
	if (!child)
		_exit(*mapping != 0);
	EXPECT_EQ(SIGBUS, WTERMSIG(reap(child)));
	ASSERT_EQ(0, try_write(self->fd, buffer, 0, "\5\0\0", 4));
	EXPECT_EQ(5, *mapping);
}

TEST_F(typical, failure_passes_along_waits)
{
	struct queue first = limited_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct queue second = open_queue(self->fd, COMPUTE, DELAY_CHAIN, LONG_RUNNING);
	uint32_t out = placed_buffer(self->fd, 4);
	struct lab_counters before = lab_counters(TYPICAL);
	struct drm_mfpga_sync wait;

	ASSERT_EQ(0, try_delay(&first, FOREVER, 0, out, NULL));
	wait = after(&first);
	ASSERT_EQ(0, try_delay(&first, 0, 0, out, &wait));
	for (int again = 0; again < 2; again++) {
		ASSERT_EQ(0, try_delay(&second, 0, 0, out, &wait));
		EXPECT_EQ(-ECANCELED, finish(&second));
	}
	EXPECT_EQ(-ETIMEDOUT, job_result(&first, 1));
	EXPECT_EQ(-ECANCELED, job_result(&first, 2));
	EXPECT_EQ(1, lab_counters_since(TYPICAL, &before).launches);
}

TEST_F(typical, an_earlier_write_does_not_hide_a_later_failure)
{
	struct queue gate = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct queue early = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	struct queue late = open_queue(self->fd, COMPUTE, DELAY_CHAIN, LONG_RUNNING);
	uint32_t buffer = placed_buffer(self->fd, 4), word = 0;
	uint32_t host = register_memory(self->fd, &word, 4);
	struct drm_mfpga_sync wait;

	ASSERT_EQ(0, try_delay(&gate, 300000, 0, board_buffer(self->fd, 4), NULL));
	wait = after(&gate);
	ASSERT_EQ(0, try_copy(&early, (struct drm_mfpga_copy){ host, buffer, .size = 4 }, &wait));
	wait = after(&early);
	ASSERT_EQ(0, try_delay(&late, FOREVER, 0, buffer, &wait));
	cancel_queue(&late);
	EXPECT_EQ(-ECANCELED, finish(&late));
	EXPECT_EQ(0, finish(&early));
	EXPECT_EQ(-ENODATA, try_read(self->fd, buffer, 0, &word, 4));
}

TEST_F(typical, a_write_that_raced_a_hung_kernel_restores_nothing)
{
	struct queue hung = limited_queue(self->fd, COMPUTE, DELAY_NO_RESET, FENCED);
	struct queue gate = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct queue copy = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	uint32_t buffer = placed_buffer(self->fd, 4), word = 0;
	uint32_t host = register_memory(self->fd, &word, 4);
	struct drm_mfpga_sync wait;

	ASSERT_EQ(0, try_delay(&hung, 1000000, 0, buffer, NULL));
	ASSERT_EQ(0, try_delay(&gate, 1500000, 0, board_buffer(self->fd, 4), NULL));
	wait = after(&gate);
	ASSERT_EQ(0, try_copy(&copy, (struct drm_mfpga_copy){ host, buffer, .size = 4 }, &wait));
	EXPECT_EQ(0, finish(&copy));
	EXPECT_EQ(-ENODATA, try_read(self->fd, buffer, 0, &word, 4));
	eventually(!(query_info(self->fd).flags & DRM_MFPGA_INFO_HUNG));
	EXPECT_EQ(0, try_write(self->fd, buffer, 0, "word", 4));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, "word", 4));
}

TEST_F(each, an_endless_kernel_is_reset_at_its_limit)
{
	for (uint32_t kernel = DELAY; kernel <= DELAY_CHAIN; kernel++) {
		struct queue queue = limited_queue(self->fd, COMPUTE, kernel, LONG_RUNNING);

		ASSERT_EQ(0, try_delay(&queue, FOREVER, 0, board_buffer(self->fd, 4), NULL));
		EXPECT_EQ(-ETIMEDOUT, finish(&queue));
		EXPECT_TRUE(kernel_works(self->fd, kernel));
	}
}

TEST_F(wide, a_kernel_that_crashes_is_a_hang)
{
	struct queue queue = open_queue(self->fd, COMPUTE, VADD, LONG_RUNNING);
	uint32_t buffer = board_buffer(self->fd, 4);
	struct lab_counters before = lab_counters(WIDE);

	ASSERT_EQ(0, try_vadd(&queue, buffer, buffer, buffer, UINT32_MAX, NULL));
	eventually(lab_counters_since(WIDE, &before).kernel_crashes);
	EXPECT_EQ(0, queue.status->completed);
	cancel_queue(&queue);
	EXPECT_EQ(-ECANCELED, finish(&queue));

	ASSERT_EQ(0, try_write(self->fd, buffer, 0, "\2\0\0", 4));
	ASSERT_EQ(0, try_vadd(&queue, buffer, buffer, buffer, 1, NULL));
	EXPECT_EQ(0, finish(&queue));
	EXPECT_EQ(4, read_word(self->fd, buffer));
}

/* These all take the ten seconds, so they share them. */
TEST_F(typical, only_work_with_a_fence_is_limited_to_ten_seconds)
{
	struct queue fenced = open_queue(self->fd, COMPUTE, DELAY, FENCED);
	struct queue patient = open_queue(self->fd, COMPUTE, DELAY_CHAIN, LONG_RUNNING);
	struct queue behind = open_queue(self->fd, COMPUTE, DELAY_CHAIN, FENCED);
	struct queue hung = limited_queue(self->fd, COMPUTE, DELAY_NO_RESET, LONG_RUNNING);
	uint32_t out = board_buffer(self->fd, 4), scrap = board_buffer(self->fd, 4);

	ASSERT_EQ(0, try_delay(&fenced, FOREVER, 0, scrap, NULL));
	ASSERT_EQ(0, try_delay(&patient, 12000000, 11, out, NULL));
	ASSERT_EQ(0, try_delay(&hung, 12000000, 0, scrap, NULL));
	ASSERT_EQ(0, try_delay(&hung, 0, 0, scrap, NULL));
	EXPECT_EQ(-ETIMEDOUT, job_result(&hung, 1));
	ASSERT_EQ(0, try_delay(&behind, 0, 0, scrap, NULL));

	EXPECT_EQ(-ETIMEDOUT, finish(&fenced));
	EXPECT_EQ(-EBUSY, finish(&behind));
	EXPECT_EQ(-EBUSY, finish(&hung));
	EXPECT_EQ(0, finish(&patient));
	EXPECT_EQ(11, read_word(self->fd, out));
	eventually(!(query_info(self->fd).flags & DRM_MFPGA_INFO_HUNG));
}

TEST_F(each, a_kernel_without_reset_keeps_its_buffers_until_it_ends)
{
	struct queue queue = limited_queue(self->fd, COMPUTE, DELAY_NO_RESET, FENCED);
	uint32_t doomed = board_buffer(self->fd, 4), next;

	ASSERT_EQ(0, try_delay(&queue, 1200000, 9, doomed, NULL));
	EXPECT_EQ(-ETIMEDOUT, finish(&queue));
	EXPECT_TRUE(query_info(self->fd).flags & DRM_MFPGA_INFO_HUNG);
	EXPECT_EQ(0, try_write(self->fd, doomed, 0, "word", 4));
	EXPECT_EQ(-ENODATA, try_read(self->fd, doomed, 0, &next, 4));

	close_buffer(self->fd, doomed);
	next = placed_buffer(self->fd, 4);
	EXPECT_TRUE(kernel_works(self->fd, DELAY_NO_RESET));
	EXPECT_FALSE(query_info(self->fd).flags & DRM_MFPGA_INFO_HUNG);
	EXPECT_EQ(0, read_word(self->fd, next));
}

TEST_F(typical, a_long_copy_ends_on_cancel_or_at_its_limit)
{
	struct queue cancelled = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	struct queue limited = limited_queue(self->fd, TO_BOARD, 0, FENCED);
	uint32_t buffer = placed_buffer(self->fd, GIB);
	struct lab_counters before = lab_set(TYPICAL, "pace=256");

	EXPECT_EQ(0, try_fill(&cancelled, buffer, 0, GIB, "", 1));
	EXPECT_EQ(0, try_fill(&limited, buffer, 0, GIB, "", 1));
	EXPECT_EQ(-ETIMEDOUT, finish(&limited));
	cancel_queue(&cancelled);
	EXPECT_EQ(-ECANCELED, finish(&cancelled));
	EXPECT_LT(lab_counters_since(TYPICAL, &before).h2c_bytes, GIB);
	lab_set(TYPICAL, "pace=0");
	EXPECT_TRUE(round_trip_works(self->fd));
}

TEST_F(wide, interrupts_that_stop_arriving_only_slow_things)
{
	lab_set(WIDE, "drop-irqs=1");
	EXPECT_TRUE(kernel_works(self->fd, DELAY));
	EXPECT_TRUE(round_trip_works(self->fd));
	lab_set(WIDE, "drop-irqs=0");
}

static _Noreturn void keep_busy(unsigned int board, int ready)
{
	int fd = lab_open(board);
	struct queue compute = open_queue(fd, COMPUTE, DELAY, LONG_RUNNING);
	uint32_t buffer = board_buffer(fd, 6 * MIB);
	void *data = scattered_pages(6 * MIB);

	must(!try_delay(&compute, FOREVER, 0, board_buffer(fd, 4), NULL));
	must(write(ready, "", 1) == 1);
	for (;;)
		must(!try_write(fd, buffer, 0, data, 6 * MIB) &&
		     !try_read(fd, buffer, 0, data, 6 * MIB));
}

TEST_F(each, a_killed_process_leaves_nothing_behind)
{
	uint64_t seed = 1;
	int ready[2];
	char byte;

	ASSERT_EQ(0, pipe(ready));
	for (int round = 0; round < 4; round++) {
		pid_t child = fork();

		if (!child)
			keep_busy(variant->board, ready[1]);
		ASSERT_EQ(1, read(ready[0], &byte, 1));
		usleep(random_below(&seed, 50000));
		kill(child, SIGKILL);
		ASSERT_EQ(SIGKILL, WTERMSIG(reap(child)));
		eventually(!query_info(self->fd).memory_used);
	}
	EXPECT_TRUE(kernel_works(self->fd, DELAY));
	EXPECT_TRUE(round_trip_works(self->fd));
}

TEST_HARNESS_MAIN
