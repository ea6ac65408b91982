// SPDX-License-Identifier: GPL-2.0-only
/* Loads and launches in regions, and what goes wrong there. */
#include <sys/mman.h>

#include "loadable.h"

FIXTURE(regions)
{
	int fd;
	struct queue queues[2];
	uint32_t counters[2];
};
FIXTURE_VARIANT(regions)
{
	unsigned int board;
};
ON_EVERY_LOADER(regions);

/* Both regions start empty. */
FIXTURE_SETUP(regions)
{
	self->fd = lab_open(variant->board);
	for (int i = 0; i < 2; i++) {
		self->queues[i] = open_queue(self->fd, REGION, i, LONG_RUNNING);
		self->counters[i] = open_image(self->fd, variant->board, "accumulate", i);
		ASSERT_EQ(0, try_load(&self->queues[i], 0));
		ASSERT_EQ(0, finish(&self->queues[i]));
	}
}

FIXTURE_TEARDOWN(regions)
{
	lab_set(variant->board, "load-fault=none pace=0");
}

/* Starts a kernel that never ends, and waits until it runs. */
static uint32_t start_hanging(const struct queue *queue, unsigned int board)
{
	uint32_t out = board_buffer(queue->fd, 4),
		 image = open_image(queue->fd, board, "hang", queue->engine);
	struct lab_counters before = lab_counters(board);

	must(!try_call(queue, image, (uint32_t[]){ 1, 7 }, out));
	eventually(lab_counters_since(board, &before).launches);
	return out;
}

TEST_F(regions, a_launch_loads_its_image_once)
{
	struct lab_counters before = lab_counters(variant->board);
	struct drm_mfpga_region_info empty = query_region(self->fd, 0), loaded;

	EXPECT_EQ(0, empty.image);
	EXPECT_EQ(5, accumulate(&self->queues[0], self->counters[0], 5));
	ASSERT_EQ(0, try_load(&self->queues[0], self->counters[0]));
	EXPECT_EQ(12, accumulate(&self->queues[0], self->counters[0], 7));

	loaded = query_region(self->fd, 0);
	EXPECT_EQ(1, lab_counters_since(variant->board, &before).loads);
	EXPECT_EQ(empty.loads + 1, loaded.loads);
	EXPECT_NE(0, loaded.image);
	EXPECT_EQ(loaded.image, loaded.next_image);
	EXPECT_GT(loaded.used_ns, empty.used_ns);
	EXPECT_STREQ("accumulate", loaded.name);
	EXPECT_EQ(0, query_region(self->fd, 1).image);
}

TEST_F(regions, the_next_process_finds_it_resident)
{
	int other = lab_open(variant->board);
	struct queue queue = open_queue(other, REGION, 0, FENCED);

	EXPECT_EQ(5, accumulate(&self->queues[0], self->counters[0], 5));
	ASSERT_EQ(0, try_ioctl(self->fd, IMAGE_DESTROY,
			       &(struct drm_mfpga_image_destroy){ self->counters[0] }));
	EXPECT_EQ(6, accumulate(&queue, open_image(other, variant->board, "accumulate", 0), 1));
}

TEST_F(regions, a_load_waits_for_its_region_and_disturbs_no_other)
{
	struct queue loader = open_queue(self->fd, REGION, 0, LONG_RUNNING);

	EXPECT_EQ(1, accumulate(&self->queues[1], self->counters[1], 1));
	start_hanging(&self->queues[0], variant->board);
	ASSERT_EQ(0, try_load(&loader, self->counters[0]));
	EXPECT_EQ(-ETIME, try_wait(&loader, 1, now_ns() + 50 * NS_PER_MS));
	EXPECT_EQ(2, query_region(self->fd, 0).jobs);
	EXPECT_NE(query_region(self->fd, 0).image, query_region(self->fd, 0).next_image);

	cancel_queue(&self->queues[0]);
	EXPECT_EQ(0, finish(&loader));
	EXPECT_EQ(2, accumulate(&self->queues[1], self->counters[1], 1));
}

TEST_F(regions, a_hung_kernel_costs_only_its_region)
{
	struct queue limited =
		create_queue(self->fd, (struct drm_mfpga_queue_create){ REGION, 0, FENCED, 2000 });
	uint32_t hang = open_image(self->fd, variant->board, "hang", 0), out, word;

	ASSERT_EQ(0, try_load(&self->queues[0], hang));
	ASSERT_EQ(0, finish(&self->queues[0]));
	EXPECT_EQ(1, accumulate(&self->queues[1], self->counters[1], 1));
	out = start_hanging(&limited, variant->board);
	EXPECT_EQ(2, accumulate(&self->queues[1], self->counters[1], 1));
	EXPECT_EQ(-ETIMEDOUT, finish(&limited));

	EXPECT_EQ(-ENODATA, try_read(self->fd, out, 0, &word, 4));
	EXPECT_FALSE(query_info(self->fd).flags & (DRM_MFPGA_INFO_HUNG | DRM_MFPGA_INFO_FAILED));
	EXPECT_EQ(3, accumulate(&self->queues[1], self->counters[1], 1));
	out = board_buffer(self->fd, 4);
	ASSERT_EQ(0, try_call(&self->queues[0], hang, (uint32_t[]){ 0, 9 }, out));
	EXPECT_EQ(0, finish(&self->queues[0]));
	EXPECT_EQ(9, read_word(self->fd, out));
}

TEST_F(regions, a_load_that_fails_midway_leaves_the_region_empty_and_loadable)
{
	EXPECT_EQ(1, accumulate(&self->queues[1], self->counters[1], 1));
	lab_set(variant->board, "load-fault=corrupt");
	EXPECT_EQ(-EBADMSG, accumulate(&self->queues[0], self->counters[0], 5));
	EXPECT_EQ(0, query_region(self->fd, 0).image);
	EXPECT_EQ(5, accumulate(&self->queues[0], self->counters[0], 5));

	ASSERT_EQ(0, try_load(&self->queues[0], 0));
	lab_set(variant->board, "load-fault=stall");
	EXPECT_GT(0, accumulate(&self->queues[0], self->counters[0], 5));
	EXPECT_EQ(6, accumulate(&self->queues[0], self->counters[0], 6));
	EXPECT_EQ(2, accumulate(&self->queues[1], self->counters[1], 1));
	EXPECT_TRUE(round_trip_works(self->fd));
}

TEST_F(regions, an_error_in_an_early_run_of_packets_is_not_forgotten)
{
	uint32_t image = open_image(self->fd, variant->board, "accumulate_runs", 0);

	lab_set(variant->board, "load-fault=corrupt");
	EXPECT_EQ(-EBADMSG, accumulate(&self->queues[0], image, 5));
	EXPECT_EQ(5, accumulate(&self->queues[0], image, 5));
}

TEST_F(regions, another_user_gets_empty_regions)
{
	struct part part = read_part(variant->board, "accumulate", 0);
	struct drm_mfpga_image_create args = raw_image_args(&part);
	pid_t child = fork();
	int fd;

	if (!child) {
		struct queue queue = open_queue(self->fd, REGION, 0, FENCED);

		_exit(accumulate(&queue, self->counters[0], 5));
	}
	EXPECT_EQ(W_EXITCODE(5, 0), reap(child));
	for (int i = 0; i < 2; i++)
		munmap((void *)self->queues[i].status, 1);
	close(self->fd);

	lab_become(LAB_UID);
	fd = lab_open(variant->board);
	self->queues[0] = open_queue(fd, REGION, 0, FENCED);
	EXPECT_EQ(0, query_region(fd, 0).image);
	ASSERT_EQ(0, try_ioctl(fd, IMAGE_CREATE, &args));
	EXPECT_EQ(1, accumulate(&self->queues[0], args.handle, 1));
}

TEST_F(regions, a_reset_empties_them)
{
	EXPECT_EQ(5, accumulate(&self->queues[1], self->counters[1], 5));
	start_hanging(&self->queues[0], variant->board);
	reset_board(variant->board);
	EXPECT_EQ(-ECONNRESET, finish(&self->queues[0]));
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(1, accumulate(&self->queues[i], self->counters[i], 1));
}

/* Starts a load that takes long on any loader, with another waiting for the port behind it. */
static void start_long_loads(const struct queue *queues, unsigned int board, uint32_t second)
{
	const char *name = is_altera(board) ? "accumulate_256k" : "accumulate_4m";
	uint32_t image = open_image(queues->fd, board, name, 0);
	struct lab_counters before = lab_set(board, "pace=256"), moved;

	must(!try_load(&queues[0], image) && !try_load(&queues[1], second));
	do {
		moved = lab_counters_since(board, &before);
	} while (moved.writes < 1000 && moved.h2c_bytes < 64 * KIB);
}

TEST_F(regions, loads_can_be_cancelled_whether_they_have_begun_or_not)
{
	start_long_loads(self->queues, variant->board, self->counters[1]);
	cancel_queue(&self->queues[1]);
	EXPECT_EQ(-ECANCELED, finish(&self->queues[1]));
	cancel_queue(&self->queues[0]);
	EXPECT_EQ(-ECANCELED, finish(&self->queues[0]));
	lab_set(variant->board, "pace=0");
	EXPECT_EQ(1, accumulate(&self->queues[0], self->counters[0], 1));
}

TEST_F(regions, the_board_can_be_removed_in_the_middle_of_a_load)
{
	struct queue queue;
	int fd;

	start_long_loads(self->queues, variant->board, self->counters[1]);
	lab_unbind(variant->board);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(-ENODEV, self->queues[i].status->results[2].error);
	lab_set(variant->board, "pace=0");

	ASSERT_TRUE(lab_bind(variant->board));
	fd = lab_open(variant->board);
	queue = open_queue(fd, REGION, 0, FENCED);
	EXPECT_EQ(1, accumulate(&queue, open_image(fd, variant->board, "accumulate", 0), 1));
	permit_raw_images(variant->board, true);
}

TEST_F(regions, loading_does_not_count_against_a_kernels_time)
{
	struct queue limited = create_queue(
		self->fd, (struct drm_mfpga_queue_create){ REGION, 1, LONG_RUNNING, 60000 });
	uint32_t out = board_buffer(self->fd, 4);

	start_long_loads(self->queues, variant->board, 0);
	ASSERT_EQ(0, try_call(&limited, self->counters[1], &out, out));
	lab_set(variant->board, "pace=0");
	cancel_queue(&self->queues[0]);
	EXPECT_EQ(0, finish(&limited));
	EXPECT_GT(limited.status->results[1].start_ns, self->queues[0].status->results[2].end_ns);
}

BOARD_FIXTURE(amd)
ON_BOARD(amd, AMD);
ON_BOARD(amd, AMD_HWICAP);
ON_BOARD(amd, AMD_WARY);

TEST_F(amd, a_tripped_firewall_fails_the_launch_and_the_next_reloads)
{
	uint32_t image = open_image(self->fd, variant->board, "accumulate", 1);
	struct queue queue = open_queue(self->fd, REGION, 1, FENCED);

	ASSERT_EQ(0, try_load(&queue, 0));
	EXPECT_EQ(5, accumulate(&queue, image, 5));
	lab_set(variant->board, "trip=2");
	EXPECT_EQ(-EIO, accumulate(&queue, image, 5));
	EXPECT_EQ(1, accumulate(&queue, image, 1));
}

TEST_F(amd, a_port_that_cannot_be_read_is_reported)
{
	struct queue queue = open_queue(self->fd, REGION, 0, FENCED);

	ASSERT_EQ(0, try_load(&queue, 0));
	EXPECT_EQ(1, accumulate(&queue, open_image(self->fd, variant->board, "accumulate", 0), 1));
	EXPECT_EQ(variant->board == AMD_WARY,
		  !!(query_info(self->fd).flags & DRM_MFPGA_INFO_LOADS_UNCHECKED));
}

TEST_F(amd, the_driver_steps_through_the_work_groups)
{
	enum { WORDS = 29, GROUP_ID = 5, GLOBAL_ID = 7, PER_DIMENSION = 7 };
	const uint32_t groups[] = { 3, 1, 2 }, local[] = { 2, 2, 1 }, items = 3 * 2 * 2 * 2;
	uint32_t image = open_image(self->fd, variant->board, "work_items", 0), found[items][WORDS];
	struct queue queue = open_queue(self->fd, REGION, 0, LONG_RUNNING);
	struct drm_mfpga_reloc reloc = { .handle = board_buffer(self->fd, sizeof(found)) };
	struct drm_mfpga_write writes[MFPGA_DESC_MAX_ARGS];
	struct drm_mfpga_launch op = { image, 0, DRM_MFPGA_ARRAY(writes, 0),
				       DRM_MFPGA_ARRAY(&reloc, 1) };
	struct mfpga_desc_arg args[MFPGA_DESC_MAX_ARGS];
	struct lab_counters before = lab_counters(variant->board);

	for (unsigned int i = query_args(self->fd, image, 0, args); i--;) {
		const uint32_t values[MFPGA_DESC_ROLE_ZERO + 1] = {
			[MFPGA_DESC_ROLE_WORK_DIM] = 3,
			[MFPGA_DESC_ROLE_LOCAL_SIZE] = local[args[i].dimension],
			[MFPGA_DESC_ROLE_NUM_GROUPS] = groups[args[i].dimension],
		};

		if (args[i].record.flags)
			reloc.reg = args[i].offset;
		else
			writes[op.writes.count++] =
				(struct drm_mfpga_write){ args[i].offset, values[args[i].role] };
	}
	memcpy(op.groups, groups, sizeof(groups));
	memcpy(op.group_size, local, sizeof(local));
	ASSERT_EQ(0, try_launch(&queue, op, NULL));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_EQ(6, lab_counters_since(variant->board, &before).launches);

	ASSERT_EQ(0, try_read(self->fd, reloc.handle, 0, found, sizeof(found)));
	for (uint32_t item = 0; item < items; item++) {
		const uint32_t id[] = { item % 6, item / 6 % 2, item / 12 };

		for (int d = 0; d < 3; d++) {
			EXPECT_EQ(id[d], found[item][d * PER_DIMENSION + GLOBAL_ID]);
			EXPECT_EQ(id[d] / local[d], found[item][d * PER_DIMENSION + GROUP_ID]);
		}
	}
}

TEST(dma_and_other_regions_run_during_a_load)
{
	int fd = lab_open(AMD);
	struct queue queues[] = { open_queue(fd, REGION, 0, LONG_RUNNING),
				  open_queue(fd, REGION, 1, LONG_RUNNING) };
	uint32_t counter = open_image(fd, AMD, "accumulate", 1);
	int total = accumulate(&queues[1], counter, 1);
	struct lab_counters before = lab_counters(AMD);

	start_long_loads(queues, AMD, counter);
	EXPECT_EQ(total + 1, accumulate(&queues[1], counter, 1));
	EXPECT_TRUE(round_trip_works(fd));
	EXPECT_EQ(0, queues[0].status->completed);
	EXPECT_EQ(0, finish(&queues[0]));
	EXPECT_LT(lab_counters_since(AMD, &before).writes, 1000);
	lab_set(AMD, "pace=0");
}

TEST_HARNESS_MAIN
