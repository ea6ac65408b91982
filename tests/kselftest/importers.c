// SPDX-License-Identifier: GPL-2.0-only
/* What other drivers get when they import a buffer, with tests/modules/importer as the driver. */
#include "importing.h"

#define PINS_ANYWHERE (IMPORTER_PINS | IMPORTER_PEER_TO_PEER)
#define FOLLOWS_ANYWHERE (IMPORTER_FOLLOWS_MOVES | IMPORTER_PEER_TO_PEER)
#define PIN_LIMIT (APERTURE / 2)

static struct importer_peek peek(int importer, uint64_t offset)
{
	struct importer_peek args = { offset };

	must(!ioctl(importer, IMPORTER_PEEK, &args));
	return args;
}

/* Each word holds its own offset. */
static uint32_t counted_buffer(int fd, size_t size)
{
	uint32_t *words = malloc(size), buffer;

	must(words);
	for (size_t i = 0; i < size / sizeof(*words); i++)
		words[i] = i * sizeof(*words);
	buffer = filled_buffer(fd, words, size);
	free(words);
	return buffer;
}

TEST_F(pair, an_ordinary_importer_gets_host_memory_that_jobs_cannot_take_back)
{
	uint32_t buffer = counted_buffer(self->a, MIB), copy = board_buffer(self->a, MIB);
	struct queue kernel = open_queue(self->a, COMPUTE, DELAY, FENCED);
	int importer = try_attach(export_buffer(self->a, buffer), 0);
	char *data = random_bytes(1, MIB - 9);

	EXPECT_FALSE(peek(importer, 0).in_bar);
	EXPECT_EQ(MIB - 4, peek(importer, MIB - 4).word);
	EXPECT_TRUE(buffer_info(self->a, buffer).flags & DRM_MFPGA_BO_IS_PINNED);
	EXPECT_EQ(-EXDEV, try_delay(&kernel, 0, 7, buffer, NULL));

	ASSERT_EQ(0, try_write(self->a, buffer, 4, data, MIB - 9));
	EXPECT_TRUE(buffer_holds(self->a, buffer, 4, data, MIB - 9));
	EXPECT_EQ(*(uint32_t *)data, peek(importer, 4).word);
	ASSERT_EQ(0, run_copy(self->a, TO_BOARD,
			      (struct drm_mfpga_copy){ buffer, copy, .size = MIB }));
	EXPECT_TRUE(buffer_holds(self->a, copy, 4, data, MIB - 9));

	close(importer);
	ASSERT_EQ(0, try_delay(&kernel, 0, 7, buffer, NULL));
	EXPECT_EQ(0, finish(&kernel));
	EXPECT_EQ(7, read_word(self->a, buffer));
}

TEST_F(pair, pins_stay_in_the_aperture_up_to_the_limit)
{
	uint32_t first = counted_buffer(self->a, PIN_LIMIT), second = counted_buffer(self->a, 4096);
	int within = try_attach(export_buffer(self->a, first), PINS_ANYWHERE);
	int beyond = try_attach(export_buffer(self->a, second), PINS_ANYWHERE);

	EXPECT_EQ(PIN_LIMIT, query_info(self->a).pin_limit);
	EXPECT_EQ(has_peer_to_peer() ? PIN_LIMIT : 0, query_info(self->a).pinned);
	EXPECT_EQ(has_peer_to_peer(), peek(within, 0).in_bar);
	EXPECT_EQ(PIN_LIMIT - 4, peek(within, PIN_LIMIT - 4).word);
	EXPECT_FALSE(peek(beyond, 0).in_bar);
	EXPECT_EQ(4092, peek(beyond, 4092).word);
	EXPECT_EQ(has_peer_to_peer() ? -ENOSPC : 0, try_evict_all(self->a));

	close(within);
	EXPECT_EQ(0, query_info(self->a).pinned);
	EXPECT_EQ(0, try_evict_all(self->a));
}

TEST_F(pair, a_pinned_buffer_is_mapped_and_written_where_it_is)
{
	uint32_t buffer = counted_buffer(self->a, MIB);
	int dmabuf = export_buffer(self->a, buffer), importer = try_attach(dmabuf, PINS_ANYWHERE);
	uint32_t *words = map_dmabuf(dmabuf, MIB);

	EXPECT_EQ(8192, words[2048]);
	words[0] = 41;
	EXPECT_EQ(41, peek(importer, 0).word);
	EXPECT_EQ(41, read_word(self->a, buffer));
	ASSERT_EQ(0, try_write(self->a, buffer, 0, &(uint32_t){ 42 }, 4));
	EXPECT_EQ(42, words[0]);
	EXPECT_EQ(has_peer_to_peer() ? DRM_MFPGA_PLACE_APERTURE : DRM_MFPGA_PLACE_HOST,
		  place_of(self->a, buffer));
	if (has_peer_to_peer())
		EXPECT_EQ(-EXDEV, try_attach(dmabuf, IMPORTER_PINS));

	close(importer);
	EXPECT_EQ(0, try_evict_all(self->a));
	EXPECT_EQ(42, words[0]);
}

TEST_F(pair, one_importer_without_peer_to_peer_brings_it_to_the_host_for_all)
{
	int dmabuf = export_buffer(self->a, counted_buffer(self->a, MIB));
	int near = try_attach(dmabuf, FOLLOWS_ANYWHERE), far;

	EXPECT_EQ(has_peer_to_peer(), peek(near, 0).in_bar);
	far = try_attach(dmabuf, IMPORTER_FOLLOWS_MOVES);
	EXPECT_EQ(16, peek(far, 16).word);
	EXPECT_FALSE(peek(far, 0).in_bar);
	EXPECT_EQ(32, peek(near, 32).word);
	EXPECT_FALSE(peek(near, 0).in_bar);
}

/* Linux 6.12 as Debian builds it pins a buffer for as long as it is mapped. */
TEST_F(pair, an_importer_that_follows_moves_is_told_of_each)
{
	struct queue kernel = open_queue(self->a, COMPUTE, DELAY, LONG_RUNNING);
	uint32_t buffer = counted_buffer(self->a, MIB);
	int importer = try_attach(export_buffer(self->a, buffer), FOLLOWS_ANYWHERE);
	uint32_t told;

	EXPECT_EQ(4, peek(importer, 4).word);
	told = peek(importer, 0).invalidations;
	if (expected_reach() == DRM_MFPGA_REACH_NO_P2PDMA) {
		EXPECT_EQ(-EXDEV, try_delay(&kernel, 0, 7, buffer, NULL));
		return;
	}

	ASSERT_EQ(0, try_evict_all(self->a));
	ASSERT_EQ(0, try_delay(&kernel, 100000, 7, buffer, NULL));
	EXPECT_GT(peek(importer, 0).invalidations, told);
	EXPECT_EQ(0, finish(&kernel));
	EXPECT_EQ(7, peek(importer, 0).word);
	EXPECT_EQ(has_peer_to_peer(), peek(importer, 0).in_bar);
}

TEST_F(pair, an_importer_does_not_wait_for_ever_for_a_kernel)
{
	struct queue kernel = open_queue(self->a, COMPUTE, DELAY, LONG_RUNNING);
	uint32_t buffer = board_buffer(self->a, 4);

	ASSERT_EQ(0, try_delay(&kernel, FOREVER, 0, buffer, NULL));
	EXPECT_EQ(-EXDEV, try_attach(export_buffer(self->a, buffer), IMPORTER_PINS));
}

TEST_F(pair, removal_takes_the_aperture_away_from_importers)
{
	int dmabuf = export_buffer(self->a, counted_buffer(self->a, MIB));
	int importer = try_attach(dmabuf, FOLLOWS_ANYWHERE);

	EXPECT_EQ(has_peer_to_peer(), peek(importer, 0).in_bar);
	lab_unbind(FIRST);
	EXPECT_FALSE(peek(importer, 0).in_bar);
	EXPECT_EQ(-ENODEV, try_attach(dmabuf, 0));
	EXPECT_EQ(has_peer_to_peer() ? -ENODATA : 0,
		  try_sync(dmabuf, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ));
	EXPECT_EQ(has_peer_to_peer() ? 0 : 4, ((uint32_t *)map_dmabuf(dmabuf, MIB))[1]);
	ASSERT_TRUE(lab_bind(FIRST));
}

TEST_HARNESS_MAIN
