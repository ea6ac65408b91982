// SPDX-License-Identifier: GPL-2.0-only
/* Buffers: clearing, mapping, eviction and registered memory. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "fixture.h"

TEST_F(each, new_buffers_are_zero_where_data_was)
{
	const size_t size = 3 * MIB + 1;
	uint8_t *data = random_bytes(1, size);

	for (int round = 0; round < 3; round++) {
		uint32_t buffer = board_buffer(self->fd, size);

		ASSERT_EQ(0, try_read(self->fd, buffer, 0, data, size));
		ASSERT_TRUE(is_zero(data, size));
		memset(data, 0xa5, size);
		ASSERT_EQ(0, try_write(self->fd, buffer, 0, data, size));
		close_buffer(self->fd, buffer);
		eventually(!query_info(self->fd).memory_used);
	}
}

TEST_F(typical, new_mappings_are_zero)
{
	void *host;

	host_buffer(self->fd, MIB, &host);
	EXPECT_TRUE(is_zero(host, MIB));
	EXPECT_TRUE(is_zero(map_buffer(self->fd, board_buffer(self->fd, MIB), MIB), MIB));
}

TEST_F(typical, all_of_ddr_stays_sparse_in_the_emulator)
{
	uint64_t before = lab_counters(TYPICAL).ddr_resident;
	uint32_t buffer = board_buffer(self->fd, 16 * GIB);
	void *data = malloc(32 * MIB);

	ASSERT_EQ(0, try_read(self->fd, buffer, 16 * GIB - 32 * MIB, data, 32 * MIB));
	EXPECT_TRUE(is_zero(data, 32 * MIB));
	EXPECT_EQ(16 * GIB, query_info(self->fd).memory_used);
	EXPECT_LE(lab_counters(TYPICAL).ddr_resident, before + MIB);
}

TEST_F(each, a_mapping_follows_the_buffer)
{
	const size_t size = MIB + 5;
	uint32_t buffer = board_buffer(self->fd, size);
	uint8_t *mapping = map_buffer(self->fd, buffer, size);

	for (int round = 0; round < 3; round++) {
		uint8_t *data = random_bytes(round, size);

		memcpy(mapping, data, size);
		ASSERT_TRUE(buffer_holds(self->fd, buffer, 0, data, size));
		data[size - 1]++;
		ASSERT_EQ(0, try_write(self->fd, buffer, size - 1, data + size - 1, 1));
		ASSERT_EQ(0, memcmp(mapping, data, size));
		free(data);
	}
}

TEST_F(typical, a_mapping_outlives_handle_and_file)
{
	int fd = lab_open(TYPICAL);
	uint32_t buffer = board_buffer(fd, 6);
	const char *mapping = map_buffer(fd, buffer, 6);

	ASSERT_EQ(0, try_write(fd, buffer, 0, "hello", 6));
	close_buffer(fd, buffer);
	close(fd);
	EXPECT_STREQ("hello", mapping);
}

TEST_F(typical, touching_a_mapping_waits_for_the_kernel)
{
	for (uint32_t flags = FENCED; flags <= LONG_RUNNING; flags++) {
		struct queue queue = open_queue(self->fd, COMPUTE, DELAY, flags);
		uint32_t out = board_buffer(self->fd, 4);
		const uint32_t *mapping = map_buffer(self->fd, out, 4);

		ASSERT_EQ(0, try_delay(&queue, 100000, 42, out, NULL));
		EXPECT_EQ(42, *mapping);
	}
}

TEST_F(typical, transfers_accept_a_mapped_buffer_as_memory)
{
	const size_t size = 100 * KIB;
	uint32_t buffer = board_buffer(self->fd, 2 * size);
	uint8_t *mapping = map_buffer(self->fd, buffer, 2 * size), *data = random_bytes(2, size);

	memcpy(mapping, data, size);
	ASSERT_EQ(0, try_write(self->fd, buffer, size, mapping, size));
	EXPECT_EQ(0, memcmp(mapping + size, data, size));
}

TEST_F(wide, eviction_keeps_contents)
{
	const size_t size = 9 * MIB + 3;
	uint8_t *data = random_bytes(3, size + 16);
	uint32_t buffers[12];

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		buffers[i] = board_buffer(self->fd, size);
		ASSERT_EQ(0, try_write(self->fd, buffers[i], 0, data + i, size));
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		EXPECT_TRUE(buffer_holds(self->fd, buffers[i], 0, data + i, size));
}

TEST_F(wide, a_buffer_spans_banks)
{
	uint32_t buffer = board_buffer(self->fd, SMALL_DDR);
	void *data = random_bytes(4, MIB);

	ASSERT_EQ(0, try_write(self->fd, buffer, SMALL_DDR / 2 - 1000, data, MIB));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, SMALL_DDR / 2 - 1000, data, MIB));
}

TEST_F(wide, a_job_that_cannot_fit_is_refused)
{
	struct queue queue = open_queue(self->fd, COMPUTE, VADD, FENCED);
	uint32_t big = board_buffer(self->fd, 40 * MIB), other = board_buffer(self->fd, 30 * MIB);
	struct queue slow = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	uint32_t small = board_buffer(self->fd, 4);

	/* It holds a buffer meanwhile. It ends by itself, since not every board can reset it. */
	ASSERT_EQ(0, try_delay(&slow, 1000000, 0, board_buffer(self->fd, 4), NULL));
	EXPECT_EQ(-ENOSPC, try_vadd(&queue, big, other, small, 1, NULL));
	/* The sum's port reaches only one bank. */
	EXPECT_EQ(-ENOSPC, try_vadd(&queue, small, small, big, 1, NULL));
	EXPECT_EQ(0, finish(&slow));
	ASSERT_EQ(0, try_vadd(&queue, big, small, small, 1, NULL));
	EXPECT_EQ(0, finish(&queue));
}

TEST_F(wide, a_job_rearranges_its_own_buffers)
{
	struct queue queue = open_queue(self->fd, COMPUTE, VADD, FENCED);
	uint32_t front = board_buffer(self->fd, 20 * MIB),
		 middle = board_buffer(self->fd, 20 * MIB);
	uint32_t large = board_buffer(self->fd, 40 * MIB), sum = board_buffer(self->fd, 4);
	const uint32_t seven = 7;

	ASSERT_EQ(0, try_write(self->fd, front, 0, &seven, 4));
	ASSERT_EQ(0, try_write(self->fd, middle, 0, &seven, 4));
	ASSERT_EQ(0, try_vadd(&queue, middle, large, sum, 1, NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_EQ(7, read_word(self->fd, sum));
	EXPECT_EQ(7, read_word(self->fd, front));
}

TEST_F(wide, long_running_jobs_keep_their_buffers)
{
	struct queue compute = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	struct queue copy = open_queue(self->fd, TO_BOARD, 0, FENCED);
	uint32_t held = board_buffer(self->fd, 40 * MIB), next = board_buffer(self->fd, 40 * MIB);
	struct drm_mfpga_fill op = { next, 1, (uintptr_t)"x", 0, 4 };
	struct drm_mfpga_job job = { copy.id, DRM_MFPGA_JOB_FILL, DRM_MFPGA_ARRAY(&op, 1) };
	struct drm_mfpga_submit args = { DRM_MFPGA_ARRAY(&job, 1) };

	ASSERT_EQ(0, try_delay(&compute, 200000, 5, held, NULL));
	ASSERT_EQ(0, try_ioctl(self->fd, SUBMIT, &args));
	EXPECT_EQ(1, compute.status->completed);
	EXPECT_EQ(5, read_word(self->fd, held));
}

TEST_F(typical, a_closed_buffer_lives_until_its_job_ends)
{
	struct queue queue = open_queue(self->fd, COMPUTE, DELAY, LONG_RUNNING);
	uint32_t doomed = board_buffer(self->fd, 4), next = board_buffer(self->fd, 4);

	ASSERT_EQ(0, try_delay(&queue, 100000, 9, doomed, NULL));
	close_buffer(self->fd, doomed);
	EXPECT_EQ(0, read_word(self->fd, next));
	EXPECT_EQ(0, finish(&queue));
	EXPECT_EQ(0, read_word(self->fd, next));
}

TEST_F(typical, registering_is_charged_to_the_memlock_limit)
{
	const struct rlimit limit = { 2 * MIB, 2 * MIB };
	char *memory = scattered_pages(4 * MIB);
	uint32_t first, second;

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &limit));
	first = register_memory(self->fd, memory, 2 * MIB);
	EXPECT_EQ(-ENOMEM, try_register(self->fd, memory + 2 * MIB, 1, 0, &second));
	EXPECT_EQ(0, try_write(self->fd, board_buffer(self->fd, 4 * MIB), 0, memory, 4 * MIB));
	close_buffer(self->fd, first);
	EXPECT_EQ(0, try_register(self->fd, memory + 2 * MIB, 2 * MIB, 0, &second));
}

TEST_F(typical, read_only_memory_is_never_written)
{
	struct queue to = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct queue from = open_queue(self->fd, FROM_BOARD, 0, FENCED);
	uint32_t board = board_buffer(self->fd, 5), host;
	char text[] = "text";

	ASSERT_EQ(0, try_register(self->fd, text, 5, DRM_MFPGA_REGISTER_READ_ONLY, &host));
	EXPECT_EQ(-EACCES,
		  try_copy(&from, (struct drm_mfpga_copy){ board, host, .size = 5 }, NULL));
	ASSERT_EQ(0, try_copy(&to, (struct drm_mfpga_copy){ host, board, .size = 5 }, NULL));
	ASSERT_EQ(0, finish(&to));
	EXPECT_TRUE(buffer_holds(self->fd, board, 0, "text", 5));
}

TEST_F(typical, registered_memory_may_be_unmapped)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	char *memory = scattered_pages(64 * KIB);
	uint32_t host, board = board_buffer(self->fd, 5);

	memcpy(memory, "kept", 5);
	host = register_memory(self->fd, memory, 64 * KIB);
	ASSERT_EQ(0, munmap(memory, 64 * KIB));
	ASSERT_EQ(0, try_copy(&queue, (struct drm_mfpga_copy){ host, board, .size = 5 }, NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_TRUE(buffer_holds(self->fd, board, 0, "kept", 5));
}

TEST_HARNESS_MAIN
