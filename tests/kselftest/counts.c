// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the fast paths cost in register accesses and interrupts. A wait that is
 * slow for any reason turns to interrupts, so each test counts its best round.
 */
#include "fixture.h"

#define ROUNDS 20
#define POLL_US "/sys/module/mfpga/parameters/poll_us"

FIXTURE(counted)
{
	int fd;
};

/* Polling for longer keeps the counts from depending on the machine's speed. */
FIXTURE_SETUP(counted)
{
	ASSERT_TRUE(lab_write_file(POLL_US, "1000000"));
	self->fd = lab_open(WIDE);
	ASSERT_EQ(0, try_claim(self->fd, 0));
}

FIXTURE_TEARDOWN(counted)
{
	EXPECT_TRUE(lab_write_file(POLL_US, "200"));
}

static struct lab_counters best_round(const struct queue *queue, uint32_t type,
				      struct drm_mfpga_array ops)
{
	struct lab_counters best = { .reads = UINT32_MAX };

	for (int round = 0; round < ROUNDS; round++) {
		struct lab_counters before = lab_counters(WIDE), used;

		must(!try_submit(queue, type, ops, NULL) && !finish(queue));
		used = lab_counters_since(WIDE, &before);
		if (used.reads + used.writes < best.reads + best.writes)
			best = used;
	}
	return best;
}

TEST_F(counted, a_polled_batch_is_one_write)
{
	uint32_t board = board_buffer(self->fd, MIB), host;
	struct drm_mfpga_copy ops[64];
	void *data;

	host = host_buffer(self->fd, MIB, &data);
	for (uint32_t type = TO_BOARD; type <= FROM_BOARD; type++) {
		struct queue queue = open_queue(self->fd, type, 0, FENCED);
		struct lab_counters used;

		for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
			ops[i] = (struct drm_mfpga_copy){ type ? board : host, type ? host : board,
							  i * 8192, i * 8192, 4096 };
		used = best_round(&queue, DRM_MFPGA_JOB_COPY,
				  (struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, ARRAY_SIZE(ops)));
		EXPECT_EQ(1, used.writes);
		EXPECT_EQ(0, used.reads);
		EXPECT_EQ(0, used.interrupts);
		EXPECT_EQ(64, used.descriptors);
		/* Blocks of 16, as the read request size allows, after one that stands alone. */
		EXPECT_LE(used.fetches, 6);
	}
}

TEST_F(counted, a_repeated_launch_is_three_accesses)
{
	struct queue queue = open_queue(self->fd, COMPUTE, EMPTY, FENCED);
	struct drm_mfpga_launch ops[100];
	struct lab_counters used;

	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct drm_mfpga_launch){ .kernel = EMPTY };
	used = best_round(&queue, DRM_MFPGA_JOB_LAUNCH,
			  (struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, ARRAY_SIZE(ops)));
	EXPECT_EQ(100, used.launches);
	/* And two to switch its interrupt on and off, if the launches are that slow here. */
	EXPECT_LE(used.reads + used.writes, 3 * 100 + 2);
}

TEST_F(counted, a_long_kernel_is_not_polled)
{
	struct queue queue = open_queue(self->fd, COMPUTE, DELAY, FENCED);
	const struct drm_mfpga_write writes[] = { { 0x10, 10000 } };
	const struct drm_mfpga_reloc relocs[] = { { 0x20, board_buffer(self->fd, 4) } };
	const struct drm_mfpga_launch op = { 0, DELAY, DRM_MFPGA_ARRAY(writes, 1),
					     DRM_MFPGA_ARRAY(relocs, 1) };
	struct lab_counters used = best_round(&queue, DRM_MFPGA_JOB_LAUNCH,
					      (struct drm_mfpga_array)DRM_MFPGA_ARRAY(&op, 1));

	/* Interrupt on, start, done, acknowledge, interrupt off; no argument has changed. */
	EXPECT_EQ(5, used.reads + used.writes);
	EXPECT_EQ(1, used.interrupts);
}

TEST_F(counted, an_idle_board_is_left_alone)
{
	struct lab_counters before, used;

	ASSERT_TRUE(round_trip_works(self->fd));
	before = lab_counters(WIDE);
	usleep(300000);
	used = lab_counters_since(WIDE, &before);
	EXPECT_EQ(0, used.reads + used.writes + used.interrupts);
}

TEST(scattered_pages_are_fetched_in_blocks_without_credits_too)
{
	int fd = lab_open(WARY);
	struct queue queue = open_queue(fd, TO_BOARD, 0, FENCED);
	uint32_t board = board_buffer(fd, 8 * MIB), host = register_memory(fd, &fd, 1);
	static struct drm_mfpga_copy ops[2048];
	struct lab_counters before;

	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct drm_mfpga_copy){ host, board, 0, i * 4096, 1 };
	read_word(fd, board);
	before = lab_counters(WARY);
	ASSERT_EQ(0,
		  try_submit(&queue, DRM_MFPGA_JOB_COPY,
			     (struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, ARRAY_SIZE(ops)), NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_LE(lab_counters_since(WARY, &before).fetches, 2048 / 16 + 1);
}

TEST_HARNESS_MAIN
