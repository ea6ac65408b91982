// SPDX-License-Identifier: GPL-2.0-only
/* Copies and moves within DDR, and the aperture. */
#include "shells.h"

FIXTURE(shell)
{
	int fd;
};
FIXTURE_VARIANT(shell)
{
	unsigned int board;
};
ON_BOARD(shell, FIRST);
ON_BOARD(shell, THIRD);

FIXTURE_SETUP(shell)
{
	lab_become(LAB_UID);
	self->fd = lab_open(variant->board);
	ASSERT_EQ(0, try_claim(self->fd, 0));
}

FIXTURE_TEARDOWN(shell)
{
	lab_set(variant->board, "copy-fault=none");
}

TEST_F(shell, copies_are_exact_and_stay_on_the_card)
{
	const size_t size = 10 * MIB;
	char *model = random_bytes(1, size);
	uint32_t buffer = filled_buffer(self->fd, model, size);
	struct queue queue = open_queue(self->fd, WITHIN_BOARD, 0, FENCED);
	struct lab_counters before = lab_counters(variant->board), used;
	uint64_t seed = 1, total = 0;

	for (int i = 0; i < 40; i++) {
		uint64_t length = 1 + random_below(&seed, i % 8 ? 5000 : size / 2 - 1);
		uint64_t low = random_below(&seed, size / 2 - length);
		uint64_t high = size / 2 + random_below(&seed, size / 2 - length);
		struct drm_mfpga_copy op = { buffer, buffer, i % 2 ? low : high, i % 2 ? high : low,
					     length };

		ASSERT_EQ(0, try_copy(&queue, op, NULL));
		memcpy(model + op.dst_offset, model + op.src_offset, length);
		total += length;
	}
	EXPECT_EQ(0, finish(&queue));
	used = lab_counters_since(variant->board, &before);
	EXPECT_EQ(total, used.copy_bytes);
	EXPECT_EQ(0, host_bytes(&used));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, model, size));
}

TEST_F(shell, overlapping_ranges_and_host_buffers_are_refused)
{
	char *mapping;
	uint32_t buffer = board_buffer(self->fd, 16), host = host_buffer(self->fd, 16, &mapping);

	EXPECT_EQ(-EINVAL, run_copy(self->fd, WITHIN_BOARD,
				    (struct drm_mfpga_copy){ buffer, buffer, 0, 7, 8 }));
	EXPECT_EQ(-EINVAL, run_copy(self->fd, WITHIN_BOARD,
				    (struct drm_mfpga_copy){ buffer, buffer, 7, 0, 8 }));
	EXPECT_EQ(0, run_copy(self->fd, WITHIN_BOARD,
			      (struct drm_mfpga_copy){ buffer, buffer, 8, 0, 8 }));
	EXPECT_EQ(-EINVAL, run_copy(self->fd, WITHIN_BOARD,
				    (struct drm_mfpga_copy){ host, buffer, .size = 8 }));
	EXPECT_EQ(-EINVAL,
		  run_copy(self->fd, TO_BOARD, (struct drm_mfpga_copy){ buffer, buffer, 8, 0, 8 }));
}

TEST_F(shell, a_failed_copy_loses_its_target_and_what_is_copied_from_that)
{
	uint32_t a = filled_buffer(self->fd, "word", 4), b = filled_buffer(self->fd, "bbbb", 4);
	uint32_t c = filled_buffer(self->fd, "cccc", 4), word;
	struct queue queue = open_queue(self->fd, WITHIN_BOARD, 0, FENCED);

	lab_set(variant->board, "copy-fault=stall");
	ASSERT_EQ(0, try_copy(&queue, (struct drm_mfpga_copy){ a, b, .size = 4 }, NULL));
	ASSERT_EQ(0, try_copy(&queue, (struct drm_mfpga_copy){ b, c, .size = 4 }, NULL));
	EXPECT_EQ(-ETIMEDOUT, job_result(&queue, 1));
	EXPECT_EQ(-ENODATA, job_result(&queue, 2));
	EXPECT_EQ(-ENODATA, try_read(self->fd, c, 0, &word, 4));

	lab_set(variant->board, "copy-fault=card-error");
	EXPECT_EQ(-EIO,
		  run_copy(self->fd, WITHIN_BOARD, (struct drm_mfpga_copy){ a, c, .size = 4 }));
	EXPECT_EQ(0, run_copy(self->fd, WITHIN_BOARD, (struct drm_mfpga_copy){ a, c, .size = 4 }));
	EXPECT_TRUE(buffer_holds(self->fd, c, 0, "word", 4));
}

TEST_F(shell, a_buffer_changes_banks_without_leaving_the_card)
{
	uint32_t filler = filled_buffer(self->fd, calloc(1, SMALL_DDR / 2), SMALL_DDR / 2);
	uint32_t *words = random_bytes(1, MIB), buffer = filled_buffer(self->fd, words, MIB);
	struct queue queue = open_queue(self->fd, COMPUTE, VADD, FENCED);
	struct lab_counters before, used;

	/* The filler had the last bank, which is the only one that vadd can write. */
	close_buffer(self->fd, filler);
	eventually(query_info(self->fd).memory_used == MIB);
	before = lab_counters(variant->board);
	ASSERT_EQ(0, try_vadd(&queue, buffer, buffer, buffer, 1, NULL));
	EXPECT_EQ(0, finish(&queue));
	used = lab_counters_since(variant->board, &before);
	EXPECT_EQ(MIB, used.copy_bytes);
	EXPECT_EQ(0, host_bytes(&used));
	words[0] *= 2;
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, words, MIB));
}

TEST_F(shell, the_aperture_is_filled_last_except_by_those_who_ask)
{
	struct drm_mfpga_bo_create args = { APERTURE + 1, DRM_MFPGA_BO_APERTURE };
	uint32_t ordinary = board_buffer(self->fd, SMALL_DDR - APERTURE);

	EXPECT_EQ(APERTURE, query_info(self->fd).aperture_size);
	EXPECT_EQ(-ENOSPC, try_ioctl(self->fd, BO_CREATE, &args));
	args.size = APERTURE;
	ASSERT_EQ(0, try_ioctl(self->fd, BO_CREATE, &args));
	EXPECT_EQ(DRM_MFPGA_PLACE_NONE, place_of(self->fd, args.handle));

	read_word(self->fd, ordinary);
	read_word(self->fd, args.handle);
	EXPECT_EQ(DRM_MFPGA_PLACE_DDR, place_of(self->fd, ordinary));
	EXPECT_EQ(DRM_MFPGA_PLACE_APERTURE, place_of(self->fd, args.handle));
}

TEST(the_next_user_waits_for_a_move_that_has_outlived_its_owner)
{
	int fd = lab_open(FIRST);
	uint32_t filler = filled_buffer(fd, calloc(1, SMALL_DDR / 2), SMALL_DDR / 2);
	uint32_t buffer = filled_buffer(fd, "word", 4);
	struct queue queue = open_queue(fd, COMPUTE, VADD, FENCED);
	int log = open_log();

	close_buffer(fd, filler);
	eventually(query_info(fd).memory_used < MIB);
	lab_set(FIRST, "copy-fault=stall");
	ASSERT_EQ(0, try_vadd(&queue, buffer, buffer, buffer, 1, NULL));
	munmap((void *)queue.status, 1);
	close(fd);

	lab_become(LAB_UID);
	ASSERT_EQ(0, try_claim(lab_open(FIRST), 0));
	EXPECT_TRUE(logged(log, "DMA made no progress"));
}

TEST(a_plain_board_copies_through_the_host)
{
	struct drm_mfpga_bo_create create = { 1, DRM_MFPGA_BO_APERTURE };
	struct drm_mfpga_queue_create queue = { WITHIN_BOARD };
	char *data = random_bytes(1, SIZE);
	int fd = lab_open(PLAIN);
	struct drm_mfpga_copy op = { filled_buffer(fd, data, SIZE), board_buffer(fd, SIZE),
				     .size = SIZE };

	EXPECT_EQ(-ENOSPC, try_ioctl(fd, BO_CREATE, &create));
	EXPECT_EQ(-EINVAL, try_ioctl(fd, QUEUE_CREATE, &queue));
	EXPECT_EQ(0, run_copy(fd, TO_BOARD, op));
	EXPECT_TRUE(buffer_holds(fd, op.dst, 0, data, SIZE));
}

TEST_HARNESS_MAIN
