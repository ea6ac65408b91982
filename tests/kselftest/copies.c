// SPDX-License-Identifier: GPL-2.0-only
/* Copies, fills and transfers are byte-exact, and leave the bytes around them alone. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "fixture.h"

#define GUARD 64UL

static const size_t sizes[] = { 1,     2,     63,    4095,    4096,	  4097,	      16383,
				16384, 32768, 32769, MIB - 1, MIB + 4097, 3 * MIB + 1 };

TEST_F(each, transfers_of_any_size_and_alignment)
{
	const size_t room = 3 * MIB + 16 * KIB;
	uint8_t *model = calloc(1, room), *data = scattered_pages(room), *back = malloc(room);
	uint32_t buffer = board_buffer(self->fd, room);
	uint64_t seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t at = GUARD + random_below(&seed, 8192), skew = random_below(&seed, 4096);
		size_t size = sizes[i];

		random_fill(&seed, data + skew, size);
		memcpy(model + at, data + skew, size);
		ASSERT_EQ(0, try_write(self->fd, buffer, at, data + skew, size));
		ASSERT_TRUE(buffer_holds(self->fd, buffer, at - GUARD, model + at - GUARD,
					 size + 2 * GUARD));

		memset(back + skew, 0, size + 2 * GUARD);
		ASSERT_EQ(0, try_read(self->fd, buffer, at, back + skew + GUARD, size));
		ASSERT_EQ(0, memcmp(back + skew + GUARD, model + at, size));
		ASSERT_TRUE(is_zero(back + skew, GUARD) &&
			    is_zero(back + skew + GUARD + size, GUARD));
	}
}

TEST_F(each, copies_of_any_size_and_alignment)
{
	const size_t room = 3 * MIB + 16 * KIB;
	struct queue to = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct queue from = open_queue(self->fd, FROM_BOARD, 0, FENCED);
	uint8_t *in = (uint8_t *)scattered_pages(room + 1) + 1, *out;
	uint32_t source = register_memory(self->fd, in, room);
	uint32_t target = host_buffer(self->fd, room, &out), buffer = board_buffer(self->fd, room);
	uint64_t seed = 2;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t a = random_below(&seed, 8192), b = random_below(&seed, 8192);
		size_t c = GUARD + random_below(&seed, 8192), size = sizes[i];
		struct drm_mfpga_sync written;

		random_fill(&seed, in + a, size);
		memset(out + c - GUARD, 0, size + 2 * GUARD);
		ASSERT_EQ(0, try_copy(&to, (struct drm_mfpga_copy){ source, buffer, a, b, size },
				      NULL));
		written = after(&to);
		ASSERT_EQ(0, try_copy(&from, (struct drm_mfpga_copy){ buffer, target, b, c, size },
				      &written));
		ASSERT_EQ(0, finish(&from));
		ASSERT_EQ(0, memcmp(out + c, in + a, size));
		ASSERT_TRUE(is_zero(out + c - GUARD, GUARD) && is_zero(out + c + size, GUARD));
	}
}

TEST_F(each, fills_of_any_pattern)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	const size_t room = 256 * KIB;
	uint32_t buffer = board_buffer(self->fd, room);
	uint8_t *model = calloc(1, room), pattern[DRM_MFPGA_MAX_PATTERN];
	uint64_t seed = 3;

	for (int round = 0; round < 24; round++) {
		size_t at = random_below(&seed, room), size = random_below(&seed, room - at + 1);
		uint32_t period = 1 << round % 8;

		random_fill(&seed, pattern, period);
		if (round % 5 == 4)
			memset(pattern, 0, period);
		for (size_t i = 0; i < size; i++)
			model[at + i] = pattern[i % period];
		ASSERT_EQ(0, try_fill(&queue, buffer, at, size, pattern, period));
	}
	ASSERT_EQ(0, finish(&queue));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, model, room));
}

TEST_F(each, a_batch_longer_than_the_ring_runs_in_order)
{
	static struct drm_mfpga_copy ops[DRM_MFPGA_MAX_OPS];
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	const size_t room = 64 * KIB;
	uint8_t *data, *model = calloc(1, room);
	uint32_t host = host_buffer(self->fd, room, &data), buffer = board_buffer(self->fd, room);
	uint64_t seed = 4;

	random_fill(&seed, data, room);
	for (int job = 0; job < 3; job++) {
		for (size_t i = 0; i < ARRAY_SIZE(ops); i++) {
			ops[i] = (struct drm_mfpga_copy){ host, buffer,
							  random_below(&seed, room - 300),
							  random_below(&seed, room - 300),
							  random_below(&seed, 300) };
			memcpy(model + ops[i].dst_offset, data + ops[i].src_offset, ops[i].size);
		}
		ASSERT_EQ(0,
			  try_submit(&queue, DRM_MFPGA_JOB_COPY,
				     (struct drm_mfpga_array)DRM_MFPGA_ARRAY(ops, ARRAY_SIZE(ops)),
				     NULL));
	}
	ASSERT_EQ(0, finish(&queue));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, model, room));
}

TEST_F(each, more_scattered_pages_than_the_ring_holds)
{
	const size_t size = 20 * MIB + 7;
	uint8_t *in = scattered_pages(size), *out = scattered_pages(size);
	uint32_t buffer = board_buffer(self->fd, size);
	uint64_t seed = 5;

	random_fill(&seed, in, size);
	ASSERT_EQ(0, try_write(self->fd, buffer, 0, in, size));
	ASSERT_EQ(0, try_read(self->fd, buffer, 0, out, size));
	EXPECT_EQ(0, memcmp(in, out, size));
}

TEST_F(typical, offsets_around_2_and_4_gib)
{
	static const uint64_t places[] = { 0, 2 * GIB - 50001, 4 * GIB - 50003, 6 * GIB - 100000 };
	uint32_t buffer = board_buffer(self->fd, 6 * GIB);
	uint8_t *data = random_bytes(6, 100004);

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		ASSERT_EQ(0, try_write(self->fd, buffer, places[i], data + i, 100000));
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		EXPECT_TRUE(buffer_holds(self->fd, buffer, places[i], data + i, 100000));
	EXPECT_EQ(0, try_read(self->fd, buffer, 4 * GIB + 50000, data, 50000));
	EXPECT_TRUE(is_zero(data, 50000));
}

TEST_F(typical, a_transfer_stops_at_bad_memory)
{
	const size_t size = 4 * MIB;
	uint8_t *data = scattered_pages(size);
	struct drm_mfpga_transfer args = { board_buffer(self->fd, size), 0, 0, (uintptr_t)data,
					   size };

	ASSERT_EQ(0, mprotect(data + 3 * MIB, MIB, PROT_NONE));
	EXPECT_EQ(-EFAULT, try_ioctl(self->fd, TRANSFER, &args));
	EXPECT_EQ(3 * MIB, args.done);
	EXPECT_TRUE(buffer_holds(self->fd, args.handle, 0, data, args.done));
	EXPECT_EQ(-EFAULT, try_read(self->fd, args.handle, 0, data + 3 * MIB, 1));
}

static int signals;

static void count_signal(int number)
{
	__atomic_add_fetch(&signals, 1, __ATOMIC_RELAXED);
}

TEST_F(typical, transfers_survive_a_storm_of_signals)
{
	const struct itimerval often = { { 0, 2000 }, { 0, 2000 } };
	const size_t size = 24 * MIB;
	uint32_t buffer = board_buffer(self->fd, size);
	void *data = random_bytes(7, size);

	ASSERT_EQ(0, sigaction(SIGALRM, &(struct sigaction){ .sa_handler = count_signal }, NULL));
	lab_set(TYPICAL, "pace=32");
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));
	EXPECT_EQ(0, try_write(self->fd, buffer, 0, data, size));
	EXPECT_GT(__atomic_load_n(&signals, __ATOMIC_RELAXED), 0);
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, data, size));
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	lab_set(TYPICAL, "pace=0");
}

/* A stalled channel would hold up any other that did not run by itself. */
TEST_F(wide, channels_run_at_once)
{
	uint32_t stalled_buffer = board_buffer(self->fd, 4), buffer = board_buffer(self->fd, 4);
	struct queue stalled = open_queue(self->fd, TO_BOARD, 0, FENCED), queues[8];
	uint32_t word = 0, host = register_memory(self->fd, &word, 4);
	const int each_way = query_info(self->fd).engines[TO_BOARD];

	ASSERT_GE(each_way, 2);
	for (int i = 1; i < 2 * each_way; i++)
		queues[i] = open_queue(self->fd, i < each_way ? TO_BOARD : FROM_BOARD, i % each_way,
				       FENCED);
	read_word(self->fd, stalled_buffer);
	read_word(self->fd, buffer);
	lab_set(WIDE, "h2c-fault=stall");
	ASSERT_EQ(0, try_fill(&stalled, stalled_buffer, 0, 4, "x", 1));
	lab_counters(WIDE);
	usleep(50000);

	for (int i = 1; i < 2 * each_way; i++) {
		struct drm_mfpga_copy op = { i < each_way ? host : buffer,
					     i < each_way ? buffer : host, .size = 4 };

		ASSERT_EQ(0, try_copy(&queues[i], op, NULL));
		ASSERT_EQ(0, finish(&queues[i]));
	}
	EXPECT_EQ(0, stalled.status->completed);
	EXPECT_EQ(-ETIMEDOUT, finish(&stalled));
}

TEST_F(typical, a_large_copy_lets_a_small_one_past)
{
	struct queue large = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	uint32_t big = board_buffer(self->fd, GIB), small = board_buffer(self->fd, 4);

	read_word(self->fd, big);
	lab_set(TYPICAL, "pace=256");
	EXPECT_EQ(0, try_fill(&large, big, 0, GIB, "", 1));
	EXPECT_EQ(0, try_write(self->fd, small, 0, "word", 4));
	EXPECT_EQ(0, large.status->completed);
	lab_set(TYPICAL, "pace=0");
	EXPECT_EQ(0, finish(&large));
}

static void *round_trips(void *fd)
{
	for (int i = 0; i < 8; i++)
		if (!round_trip_works(*(int *)fd))
			return NULL;
	return fd;
}

TEST_F(each, threads_in_both_directions)
{
	pthread_t threads[6];
	void *result;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, round_trips, &self->fd));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &result);
		EXPECT_NE(NULL, result);
	}
}

TEST_HARNESS_MAIN
