// SPDX-License-Identifier: GPL-2.0-only
/* A function reset while the driver has the board. */
#include <sys/mman.h>

#include "fixture.h"

FIXTURE(bound)
{
	int fd;
};
FIXTURE_VARIANT(bound)
{
	unsigned int board;
};
ON_BOARD(bound, WIDE);
ON_BOARD(bound, WARY);
ON_BOARD(bound, MUTE);

FIXTURE_SETUP(bound)
{
	self->fd = lab_open(variant->board);
}

FIXTURE_TEARDOWN(bound)
{
	EXPECT_TRUE(round_trip_works(self->fd));
}

TEST_F(bound, what_was_in_ddr_is_lost_and_the_rest_is_kept)
{
	uint32_t in_ddr = board_buffer(self->fd, 4), in_host = board_buffer(self->fd, 4);
	uint32_t untouched = board_buffer(self->fd, 4), resets = query_info(self->fd).resets, word;

	ASSERT_EQ(0, try_write(self->fd, in_ddr, 0, "word", 4));
	memcpy(map_buffer(self->fd, in_host, 4), "kept", 4);
	reset_board(variant->board);

	EXPECT_EQ(resets + 1, query_info(self->fd).resets);
	EXPECT_EQ(-ENODATA, try_read(self->fd, in_ddr, 0, &word, 4));
	EXPECT_TRUE(buffer_holds(self->fd, in_host, 0, "kept", 4));
	EXPECT_EQ(0, read_word(self->fd, untouched));
	ASSERT_EQ(0, try_write(self->fd, in_ddr, 0, "anew", 4));
	EXPECT_TRUE(buffer_holds(self->fd, in_ddr, 0, "anew", 4));
}

TEST_F(bound, jobs_end_and_their_queues_work_afterwards)
{
	struct queue kernel = open_queue(self->fd, COMPUTE, DELAY_NO_RESET, LONG_RUNNING);
	uint32_t out = board_buffer(self->fd, 4);

	ASSERT_EQ(0, try_delay(&kernel, FOREVER, 0, out, NULL));
	ASSERT_EQ(0, try_delay(&kernel, 0, 0, out, NULL));
	reset_board(variant->board);
	EXPECT_EQ(-ECONNRESET, job_result(&kernel, 1));
	EXPECT_EQ(-ECONNRESET, job_result(&kernel, 2));

	out = board_buffer(self->fd, 4);
	ASSERT_EQ(0, try_delay(&kernel, 20000, 42, out, NULL));
	EXPECT_EQ(0, finish(&kernel));
	EXPECT_EQ(42, read_word(self->fd, out));
}

TEST_F(bound, it_frees_a_hung_kernel)
{
	struct queue kernel = open_queue(self->fd, COMPUTE, DELAY_NO_RESET, LONG_RUNNING);
	struct lab_counters before = lab_counters(variant->board);

	ASSERT_EQ(0, try_delay(&kernel, FOREVER, 0, board_buffer(self->fd, 4), NULL));
	eventually(lab_counters_since(variant->board, &before).launches);
	cancel_queue(&kernel);
	EXPECT_EQ(-ECANCELED, finish(&kernel));
	EXPECT_TRUE(query_info(self->fd).flags & DRM_MFPGA_INFO_HUNG);
	reset_board(variant->board);
	EXPECT_FALSE(query_info(self->fd).flags & DRM_MFPGA_INFO_HUNG);
}

TEST_F(bound, it_revives_a_failed_board)
{
	uint32_t buffer = board_buffer(self->fd, 4), word = read_word(self->fd, buffer);

	lab_set(variant->board, "c2h-fault=stuck");
	EXPECT_EQ(-EIO, try_read(self->fd, buffer, 0, &word, 4));
	EXPECT_TRUE(query_info(self->fd).flags & DRM_MFPGA_INFO_FAILED);
	reset_board(variant->board);
	EXPECT_FALSE(query_info(self->fd).flags & DRM_MFPGA_INFO_FAILED);
}

TEST(interrupts_arrive_again)
{
	int fd = lab_open(WIDE);
	struct queue kernel = open_queue(fd, COMPUTE, DELAY, FENCED);
	struct lab_counters before;
	uint32_t out;

	reset_board(WIDE);
	out = board_buffer(fd, 4);
	read_word(fd, out);
	before = lab_counters(WIDE);
	ASSERT_EQ(0, try_delay(&kernel, 30000, 0, out, NULL));
	EXPECT_EQ(0, finish(&kernel));
	EXPECT_EQ(1, lab_counters_since(WIDE, &before).interrupts);
}

TEST_HARNESS_MAIN
