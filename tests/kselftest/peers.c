// SPDX-License-Identifier: GPL-2.0-only
/* Copies from one board to another, their order, and the loss of either board. */
#include "shells.h"

static int reach_of(int fd, int other)
{
	struct drm_mfpga_reach args = { other };

	return try_ioctl(fd, REACH, &args) ?: (int)args.reach;
}

TEST(reach_says_how_and_claims_nothing)
{
	int a = lab_open(FIRST), b = lab_open(SECOND), plain = lab_open(PLAIN);
	char *host;

	eventually(!(query_info(a).flags & DRM_MFPGA_INFO_CLAIMED));
	EXPECT_EQ(DRM_MFPGA_REACH_OWN, reach_of(a, lab_open(FIRST)));
	EXPECT_EQ(expected_reach(), reach_of(a, b));
	EXPECT_EQ(expected_reach(), reach_of(plain, a));
	EXPECT_EQ(DRM_MFPGA_REACH_NO_APERTURE, reach_of(a, plain));
	EXPECT_EQ(-EBADF, reach_of(a, STDERR_FILENO));
	EXPECT_EQ(-EBADF, reach_of(a, -1));
	EXPECT_EQ(expected_reach(), reach_of(a, export_buffer(b, board_buffer(b, 1))));
	EXPECT_EQ(DRM_MFPGA_REACH_HOST, reach_of(a, export_buffer(b, host_buffer(b, 1, &host))));
	EXPECT_FALSE(query_info(a).flags & DRM_MFPGA_INFO_CLAIMED);
}

/* The mover's engine copies, and the owner has the far buffer. */
FIXTURE(route)
{
	int mover, owner;
};
FIXTURE_VARIANT(route)
{
	unsigned int mover, owner;
};
VARIANT(route, second_to_first, SECOND, FIRST);
VARIANT(route, third_to_first, THIRD, FIRST);
VARIANT(route, plain_to_third, PLAIN, THIRD);
VARIANT(route, first_to_plain, FIRST, PLAIN);

FIXTURE_SETUP(route)
{
	lab_become(LAB_UID);
	self->mover = lab_open(variant->mover);
	self->owner = lab_open(variant->owner);
}

FIXTURE_TEARDOWN(route)
{
}

TEST_F(route, pulls_and_pushes_are_exact_and_take_the_direct_way_if_there_is_one)
{
	const bool direct = has_peer_to_peer() && variant->owner != PLAIN;
	char *far_model = random_bytes(1, SIZE), *near_model = random_bytes(2, SIZE);
	uint32_t far = filled_buffer(self->owner, far_model, SIZE);
	uint32_t near = filled_buffer(self->mover, near_model, SIZE);
	uint32_t imported = import_buffer(self->mover, export_buffer(self->owner, far));
	struct lab_counters mover = lab_counters(variant->mover),
			    owner = lab_counters(variant->owner);

	ASSERT_EQ(0, run_copy(self->mover, TO_BOARD,
			      (struct drm_mfpga_copy){ imported, near, 77, 3, MIB }));
	memcpy(near_model + 3, far_model + 77, MIB);
	ASSERT_EQ(0, run_copy(self->mover, FROM_BOARD,
			      (struct drm_mfpga_copy){ near, imported, 1, SIZE - 4099, 4099 }));
	memcpy(far_model + SIZE - 4099, near_model + 1, 4099);

	mover = lab_counters_since(variant->mover, &mover);
	owner = lab_counters_since(variant->owner, &owner);
	EXPECT_EQ(direct ? MIB + 4099 : 0, mover.peer_bytes);
	EXPECT_EQ(direct, !host_bytes(&mover) && !host_bytes(&owner));
	EXPECT_EQ(direct ? DRM_MFPGA_PLACE_APERTURE : DRM_MFPGA_PLACE_HOST,
		  place_of(self->mover, imported));
	EXPECT_TRUE(buffer_holds(self->mover, near, 0, near_model, SIZE));
	EXPECT_TRUE(buffer_holds(self->owner, far, 0, far_model, SIZE));
}

TEST_F(route, an_import_follows_its_buffer_wherever_that_goes)
{
	uint32_t far = board_buffer(self->owner, 4), near = board_buffer(self->mover, 4);
	int dmabuf = export_buffer(self->owner, far);
	struct drm_mfpga_copy op = { import_buffer(self->mover, dmabuf), near, .size = 4 };
	uint32_t *mapping = map_dmabuf(dmabuf, 4);

	for (uint32_t round = 1; round <= 6; round++) {
		if (round % 3 == 2)
			*mapping = round;
		else
			ASSERT_EQ(0, try_write(self->owner, far, 0, &round, 4));
		if (round % 3 == 0)
			ASSERT_EQ(0, try_evict_all(self->owner));
		ASSERT_EQ(0, run_copy(self->mover, TO_BOARD, op));
		EXPECT_EQ(round, read_word(self->mover, near));
	}
}

TEST_F(pair, a_buffer_larger_than_the_aperture_is_used_in_host_memory)
{
	uint32_t far = board_buffer(self->a, APERTURE + 1), near = board_buffer(self->b, 4);
	uint32_t imported = import_buffer(self->b, export_buffer(self->a, far));

	ASSERT_EQ(0, try_write(self->a, far, APERTURE - 3, "word", 4));
	ASSERT_EQ(0, run_copy(self->b, TO_BOARD,
			      (struct drm_mfpga_copy){ imported, near, APERTURE - 3, 0, 4 }));
	EXPECT_TRUE(buffer_holds(self->b, near, 0, "word", 4));
	EXPECT_EQ(DRM_MFPGA_PLACE_HOST, place_of(self->a, far));
}

TEST_F(pair, a_copy_without_a_fence_holds_the_other_boards_buffer)
{
	struct queue stuck = open_queue(self->b, COMPUTE, DELAY, LONG_RUNNING);
	struct queue copies = open_queue(self->b, TO_BOARD, 0, LONG_RUNNING);
	struct queue kernel = open_queue(self->a, COMPUTE, DELAY, FENCED);
	uint32_t far = filled_buffer(self->a, "word", 4);
	struct drm_mfpga_copy op = { import_buffer(self->b, export_buffer(self->a, far)),
				     board_buffer(self->b, 4), .size = 4 };
	struct drm_mfpga_sync gate;

	ASSERT_EQ(0, try_delay(&stuck, 500000, 0, board_buffer(self->b, 4), NULL));
	gate = after(&stuck);
	ASSERT_EQ(0, try_copy(&copies, op, &gate));
	/* Either needs it to move: out of the aperture, or back from host memory. */
	ASSERT_EQ(0, has_peer_to_peer() ?
			     try_write(self->a, board_buffer(self->a, SMALL_DDR), 0, "x", 1) :
			     try_delay(&kernel, 0, 0, far, NULL));
	EXPECT_EQ(1, copies.status->completed);
	EXPECT_EQ(0, finish(&copies));
	EXPECT_TRUE(buffer_holds(self->b, op.dst, 0, "word", 4));
}

struct chain {
	struct queue first, copies, last;
	uint32_t sum;
};

/* A launch on one board, a copy of its result, and a launch on the other that doubles that. */
static struct chain submit_chain(int a, int b, uint32_t microseconds)
{
	struct chain chain = { open_queue(a, COMPUTE, DELAY, FENCED),
			       open_queue(b, TO_BOARD, 0, FENCED),
			       open_queue(b, COMPUTE, VADD, FENCED), board_buffer(b, 4) };
	uint32_t out = board_buffer(a, 4);
	struct drm_mfpga_copy op = { import_buffer(b, export_buffer(a, out)), board_buffer(b, 4),
				     .size = 4 };
	struct drm_mfpga_sync copied;

	must(!try_delay(&chain.first, microseconds, 21, out, NULL));
	must(!try_copy(&chain.copies, op, NULL));
	copied = after(&chain.copies);
	must(!try_vadd(&chain.last, op.dst, op.dst, chain.sum, 1, &copied));
	return chain;
}

TEST_F(pair, a_chain_over_two_boards_runs_with_no_further_call)
{
	struct chain chain = submit_chain(self->a, self->b, 300000);

	eventually(__atomic_load_n(&chain.last.status->completed, __ATOMIC_ACQUIRE));
	EXPECT_EQ(0, chain.last.status->results[1].error);
	EXPECT_EQ(42, read_word(self->b, chain.sum));
}

TEST_F(pair, a_chain_is_accepted_before_its_start_ends_and_fails_with_it)
{
	struct chain chain = submit_chain(self->a, self->b, FOREVER);

	EXPECT_EQ(0, chain.first.status->completed);
	cancel_queue(&chain.first);
	EXPECT_EQ(-ENODATA, finish(&chain.copies));
	EXPECT_EQ(-ECANCELED, finish(&chain.last));
}

TEST_F(pair, the_error_of_a_fence_fails_those_who_wait_for_it_before_or_after)
{
	struct queue kernel = open_queue(self->a, COMPUTE, DELAY, FENCED);
	struct queue waiter = open_queue(self->b, TO_BOARD, 0, FENCED);
	struct drm_mfpga_sync signal = new_signal(self->a), wait;
	const struct drm_mfpga_array nothing = {};

	ASSERT_EQ(0, try_delay(&kernel, FOREVER, 0, board_buffer(self->a, 4), &signal));
	wait = wait_for(self->b, self->a, &signal);
	ASSERT_EQ(0, try_submit(&waiter, DRM_MFPGA_JOB_COPY, nothing, &wait));
	cancel_queue(&kernel);
	EXPECT_EQ(-ECANCELED, finish(&waiter));
	ASSERT_EQ(0, try_submit(&waiter, DRM_MFPGA_JOB_COPY, nothing, &wait));
	EXPECT_EQ(-ECANCELED, finish(&waiter));
}

static void rebind_board(unsigned int board)
{
	lab_unbind(board);
	must(lab_bind(board));
}

FIXTURE(mid_copy)
{
	int mover, owner;
	uint32_t far, near;
	struct queue queue;
};
FIXTURE_VARIANT(mid_copy)
{
	void (*interrupt)(unsigned int board);
	int error;
	uint32_t engine, queue_flags;
};
VARIANT(mid_copy, removal_in_a_pull, rebind_board, -ENODEV, TO_BOARD, FENCED);
VARIANT(mid_copy, removal_in_a_push, rebind_board, -ENODEV, FROM_BOARD, LONG_RUNNING);
VARIANT(mid_copy, reset_in_a_pull, reset_board, -ECONNRESET, TO_BOARD, LONG_RUNNING);
VARIANT(mid_copy, reset_in_a_push, reset_board, -ECONNRESET, FROM_BOARD, FENCED);

/* Starts a job that would take many seconds. */
FIXTURE_SETUP(mid_copy)
{
	struct drm_mfpga_copy ops[1000];
	struct lab_counters before, moved;
	uint32_t imported;

	self->mover = lab_open(SECOND);
	self->owner = lab_open(FIRST);
	self->far = filled_buffer(self->owner, calloc(1, MIB), MIB);
	self->near = filled_buffer(self->mover, calloc(1, MIB), MIB);
	imported = import_buffer(self->mover, export_buffer(self->owner, self->far));
	self->queue = open_queue(self->mover, variant->engine, 0, variant->queue_flags);
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = variant->engine == TO_BOARD ?
				 (struct drm_mfpga_copy){ imported, self->near, .size = MIB } :
				 (struct drm_mfpga_copy){ self->near, imported, .size = MIB };

	before = lab_set(SECOND, "pace=100");
	ASSERT_EQ(0,
		  try_submit(&self->queue, DRM_MFPGA_JOB_COPY,
			     (struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, ARRAY_SIZE(ops)), NULL));
	do {
		moved = lab_counters_since(SECOND, &before);
	} while (!moved.peer_bytes && !host_bytes(&moved));
}

FIXTURE_TEARDOWN(mid_copy)
{
	lab_set(SECOND, "pace=0");
}

TEST_F(mid_copy, the_copying_board_carries_on_without_the_other)
{
	uint32_t word;

	variant->interrupt(FIRST);
	EXPECT_EQ(-ENOLINK, finish(&self->queue));
	EXPECT_EQ(variant->engine == TO_BOARD ? -ENODATA : 0,
		  try_read(self->mover, self->near, 0, &word, 4));
	EXPECT_TRUE(round_trip_works(self->mover));
	EXPECT_TRUE(round_trip_works(lab_open(FIRST)));
}

TEST_F(mid_copy, the_other_board_carries_on_without_the_copying_one)
{
	uint32_t word;

	variant->interrupt(SECOND);
	EXPECT_EQ(variant->error, self->queue.status->results[1].error);
	EXPECT_EQ(variant->engine == FROM_BOARD ? -ENODATA : 0,
		  try_read(self->owner, self->far, 0, &word, 4));
	EXPECT_EQ(0, try_evict_all(self->owner));
	EXPECT_TRUE(round_trip_works(self->owner));
}

TEST_HARNESS_MAIN
