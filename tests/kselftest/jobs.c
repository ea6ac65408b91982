// SPDX-License-Identifier: GPL-2.0-only
/* Launches, and the ways in which jobs wait and are waited for. */
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "fixture.h"

static uint32_t syncobj(int fd)
{
	uint32_t handle;

	must(!drmSyncobjCreate(fd, 0, &handle));
	return handle;
}

static int wait_for_point(int fd, uint32_t handle, uint64_t point, int64_t deadline)
{
	return drmSyncobjTimelineWait(fd, &handle, &point, 1, deadline, 0, NULL);
}

TEST_F(each, saxpy_with_offsets_of_both_signs)
{
	struct queue queue = open_queue(self->fd, COMPUTE, SAXPY, FENCED);
	uint32_t x = board_buffer(self->fd, 16), y = board_buffer(self->fd, 16);
	const float xs[] = { 1, 2, 3, 4 }, ys[] = { 10, 20, 30, 40 }, sums[] = { 10, 20, 34, 46 };
	const struct drm_mfpga_write writes[] = { { 0x10, 0x40000000 /* 2.0f */ }, { 0x30, 2 } };
	const struct drm_mfpga_reloc relocs[] = { { 0x24, y, 8 }, { 0x18, x, 4 } };
	const struct drm_mfpga_reloc idle[] = { { 0x18, x, -4096 }, { 0x24, y, -8 } };
	const struct drm_mfpga_launch ops[] = {
		{ 0, SAXPY, DRM_MFPGA_ARRAY(writes, 2), DRM_MFPGA_ARRAY(relocs, 2) },
		/* The count is left out, so it is 0 and not what the register held. */
		{ 0, SAXPY, DRM_MFPGA_ARRAY(writes, 1), DRM_MFPGA_ARRAY(idle, 2) },
	};

	ASSERT_EQ(0, try_write(self->fd, x, 0, xs, 16));
	ASSERT_EQ(0, try_write(self->fd, y, 0, ys, 16));
	ASSERT_EQ(0, try_submit(&queue, DRM_MFPGA_JOB_LAUNCH,
				(struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, 2), NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_TRUE(buffer_holds(self->fd, x, 0, xs, 16));
	EXPECT_TRUE(buffer_holds(self->fd, y, 0, sums, 16));
}

/* Durations on both sides of the change from polling to interrupts, in both directions. */
TEST_F(each, every_kind_of_control_block)
{
	static const uint32_t delays[] = {
		0, 0, 3000, 3000, 3000, 0, 0, 0, 0, 0, 100, 200, 300, 400
	};
	uint32_t out = board_buffer(self->fd, 4), value = 0;

	for (uint32_t kernel = DELAY; kernel <= DELAY_NO_RESET; kernel++) {
		struct queue queue = open_queue(self->fd, COMPUTE, kernel, FENCED);

		for (size_t i = 0; i < 2 * ARRAY_SIZE(delays); i++) {
			ASSERT_EQ(0, try_delay(&queue, delays[i / 2], ++value, out, NULL));
			ASSERT_EQ(0, finish(&queue));
			ASSERT_EQ(value, read_word(self->fd, out));
		}
	}
}

TEST_F(each, kernels_run_at_once)
{
	struct queue endless = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct queue other = open_queue(self->fd, COMPUTE, DELAY_CHAIN, LONG_RUNNING);
	uint32_t out = board_buffer(self->fd, 4);

	ASSERT_EQ(0, try_delay(&endless, FOREVER, 0, board_buffer(self->fd, 4), NULL));
	ASSERT_EQ(0, try_delay(&other, 5000, 7, out, NULL));
	EXPECT_EQ(0, finish(&other));
	EXPECT_EQ(7, read_word(self->fd, out));
	EXPECT_EQ(0, endless.status->completed);
}

TEST_F(each, kernels_that_end_together_all_finish)
{
	uint32_t out = board_buffer(self->fd, 4);
	struct queue queues[3];

	for (int i = 0; i < 3; i++)
		queues[i] = open_queue(self->fd, COMPUTE, DELAY + i, LONG_RUNNING);
	for (int job = 0; job < 120; job++)
		ASSERT_EQ(0, try_delay(&queues[job % 3], 500, 0, out, NULL));
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(0, finish(&queues[i]));
		EXPECT_EQ(0, queues[i].status->failures);
	}
}

TEST_F(wide, a_buffer_moves_to_the_bank_that_its_port_reaches)
{
	struct queue queue = open_queue(self->fd, COMPUTE, VADD, FENCED);
	struct drm_mfpga_bo_create first_bank = { .size = 4, .banks = 1 };
	uint32_t sum = board_buffer(self->fd, 8);
	const uint32_t words[] = { 21, 5 }, doubled[] = { 42, 5 };
	struct lab_counters before;

	ASSERT_EQ(0, try_write(self->fd, sum, 0, words, 8));
	before = lab_counters(WIDE);
	ASSERT_EQ(0, try_vadd(&queue, sum, sum, sum, 1, NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_EQ(4096, lab_counters_since(WIDE, &before).c2h_bytes);
	EXPECT_TRUE(buffer_holds(self->fd, sum, 0, doubled, 8));

	ASSERT_EQ(0, try_ioctl(self->fd, BO_CREATE, &first_bank));
	EXPECT_EQ(-ENOSPC, try_vadd(&queue, sum, sum, first_bank.handle, 1, NULL));
}

TEST_F(each, a_chain_of_engines_finishes_with_nobody_waiting)
{
	struct queue to = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	struct queue compute = open_queue(self->fd, COMPUTE, VADD, LONG_RUNNING);
	struct queue from = open_queue(self->fd, FROM_BOARD, 0, LONG_RUNNING);
	uint32_t *words, host = host_buffer(self->fd, 8, &words), board = board_buffer(self->fd, 4);
	struct drm_mfpga_sync previous;

	words[0] = 1;
	for (int i = 0; i < 10; i++) {
		previous = after(&from);
		ASSERT_EQ(0, try_copy(&to, (struct drm_mfpga_copy){ host, board, .size = 4 },
				      i ? &previous : NULL));
		previous = after(&to);
		ASSERT_EQ(0, try_vadd(&compute, board, board, board, 1, &previous));
		previous = after(&compute);
		ASSERT_EQ(0, try_copy(&from, (struct drm_mfpga_copy){ board, host, .size = 4 },
				      &previous));
	}
	eventually(__atomic_load_n(&from.status->completed, __ATOMIC_ACQUIRE) == 10);
	EXPECT_EQ(1024, words[0]);
}

TEST_F(each, timeline_points_signal_in_order)
{
	struct queue queue = open_queue(self->fd, COMPUTE, DELAY, FENCED);
	uint32_t timeline = syncobj(self->fd), out = board_buffer(self->fd, 4);
	struct drm_mfpga_sync signal = { DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ, timeline, 5 * GIB };

	ASSERT_EQ(0, try_delay(&queue, 1000, 1, out, &signal));
	signal.point++;
	ASSERT_EQ(0, try_delay(&queue, FOREVER, 2, board_buffer(self->fd, 4), &signal));

	EXPECT_EQ(0, wait_for_point(self->fd, timeline, 5 * GIB, INT64_MAX));
	EXPECT_EQ(1, queue.status->completed);
	EXPECT_EQ(1, read_word(self->fd, out));
	EXPECT_EQ(-ETIME, wait_for_point(self->fd, timeline, signal.point, now_ns() + NS_PER_MS));
	cancel_queue(&queue);
	EXPECT_EQ(0, wait_for_point(self->fd, timeline, signal.point, INT64_MAX));
	EXPECT_EQ(-ECANCELED, finish(&queue));
}

TEST_F(typical, a_job_waits_for_another_board)
{
	int other = lab_open(WIDE), file;
	struct queue first = open_queue(other, COMPUTE, DELAY, FENCED);
	struct queue second = open_queue(self->fd, COMPUTE, DELAY, FENCED);
	struct drm_mfpga_sync signal = { DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ, syncobj(other) };
	struct drm_mfpga_sync wait = { DRM_MFPGA_SYNC_WAIT_SYNCOBJ };
	uint32_t out = board_buffer(self->fd, 4);

	ASSERT_EQ(0, try_delay(&first, 200000, 0, board_buffer(other, 4), &signal));
	ASSERT_EQ(0, drmSyncobjHandleToFD(other, signal.handle, &file));
	ASSERT_EQ(0, drmSyncobjFDToHandle(self->fd, file, &wait.handle));
	ASSERT_EQ(0, try_delay(&second, 0, 3, out, &wait));
	ASSERT_EQ(0, finish(&second));
	ASSERT_EQ(1, first.status->completed);
	EXPECT_GE(second.status->results[1].start_ns, first.status->results[1].end_ns);
}

TEST_F(typical, results_carry_timestamps)
{
	struct queue queue = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	const struct drm_mfpga_job_result *result = &queue.status->results[1];
	uint64_t before = now_ns();

	ASSERT_EQ(0, try_delay(&queue, 20000, 0, board_buffer(self->fd, 4), NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_GE(result->start_ns, before);
	EXPECT_GE(result->end_ns - result->start_ns, 19 * NS_PER_MS);
	EXPECT_LE(result->end_ns, now_ns());
}

TEST_F(each, an_eventfd_announces_a_job)
{
	int event = eventfd(0, 0);
	struct queue queue = create_queue(
		self->fd, (struct drm_mfpga_queue_create){ COMPUTE, DELAY,
							   LONG_RUNNING | DRM_MFPGA_QUEUE_EVENTFD,
							   .eventfd = event });
	struct drm_mfpga_wait args = { queue.id, DRM_MFPGA_WAIT_NOTIFY, 2 };
	uint32_t out = board_buffer(self->fd, 4);
	eventfd_t count;

	ASSERT_EQ(0, try_delay(&queue, 1000, 0, out, NULL));
	ASSERT_EQ(0, try_delay(&queue, 20000, 0, out, NULL));
	for (int again = 0; again < 2; again++) {
		ASSERT_EQ(0, try_ioctl(self->fd, WAIT, &args));
		ASSERT_EQ(0, eventfd_read(event, &count));
		EXPECT_EQ(1, count);
		EXPECT_EQ(2, queue.status->completed);
	}
}

static void ignore(int number)
{
}

TEST_F(typical, waits_end_at_their_deadline_or_a_signal)
{
	struct queue queue = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct drm_mfpga_wait args = { queue.id, 0, 1, INT64_MAX };
	int64_t deadline = now_ns() + 30 * NS_PER_MS;

	ASSERT_EQ(0, try_delay(&queue, FOREVER, 0, board_buffer(self->fd, 4), NULL));
	EXPECT_EQ(-ETIME, try_wait(&queue, 1, 0));
	EXPECT_EQ(-ETIME, try_wait(&queue, 1, deadline));
	EXPECT_GE(now_ns(), deadline);

	ASSERT_EQ(0, sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL));
	ualarm(20000, 20000);
	EXPECT_EQ(-1, ioctl(self->fd, DRM_IOCTL_MFPGA_WAIT, &args));
	EXPECT_EQ(EINTR, errno);
	ualarm(0, 0);
	EXPECT_TRUE(round_trip_works(self->fd));
}

TEST_F(typical, a_full_queue_blocks_or_says_so)
{
	static struct drm_mfpga_job jobs[DRM_MFPGA_QUEUE_DEPTH];
	struct queue queue = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct drm_mfpga_submit args = { DRM_MFPGA_ARRAY(jobs, ARRAY_SIZE(jobs)),
					 DRM_MFPGA_SUBMIT_NONBLOCK };

	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
		jobs[i] = (struct drm_mfpga_job){ queue.id, DRM_MFPGA_JOB_LAUNCH };
	ASSERT_EQ(0, try_delay(&queue, FOREVER, 0, board_buffer(self->fd, 4), NULL));
	EXPECT_EQ(-EBUSY, try_ioctl(self->fd, SUBMIT, &args));
	EXPECT_EQ(DRM_MFPGA_QUEUE_DEPTH - 1, args.done);
	cancel_queue(&queue);
	EXPECT_EQ(-ECANCELED, finish(&queue));

	ASSERT_EQ(0, try_delay(&queue, 300000, 0, board_buffer(self->fd, 4), NULL));
	args = (struct drm_mfpga_submit){ .jobs = args.jobs };
	EXPECT_EQ(0, try_ioctl(self->fd, SUBMIT, &args));
	EXPECT_EQ(0, finish(&queue));
	EXPECT_EQ(DRM_MFPGA_QUEUE_DEPTH, queue.status->failures);
}

TEST_F(wide, a_job_that_must_not_block_finds_room_once_a_kernel_is_cancelled)
{
	struct queue compute = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct queue copy = open_queue(self->fd, TO_BOARD, 0, FENCED);
	uint32_t held = board_buffer(self->fd, 40 * MIB), next = board_buffer(self->fd, 40 * MIB);
	struct drm_mfpga_fill op = { next, 1, (uintptr_t)"x", 0, 4 };
	struct drm_mfpga_job job = { copy.id, DRM_MFPGA_JOB_FILL, DRM_MFPGA_ARRAY(&op, 1) };
	struct drm_mfpga_submit args = { DRM_MFPGA_ARRAY(&job, 1), DRM_MFPGA_SUBMIT_NONBLOCK };

	ASSERT_EQ(0, try_delay(&compute, FOREVER, 0, held, NULL));
	EXPECT_EQ(-EBUSY, try_ioctl(self->fd, SUBMIT, &args));
	cancel_queue(&compute);
	EXPECT_EQ(-ECANCELED, finish(&compute));
	eventually(!try_ioctl(self->fd, SUBMIT, &args));
	EXPECT_EQ(0, finish(&copy));
	EXPECT_EQ(0x78787878, read_word(self->fd, next));
}

TEST_HARNESS_MAIN
