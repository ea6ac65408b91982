// SPDX-License-Identifier: GPL-2.0-only
/* A board has one user at a time, and shows the next nothing of the last. */
#include <sys/mman.h>

#include "fixture.h"

#define ALICE LAB_UID
#define BOB (LAB_UID + 1)

/* The claim goes by who opened the file, so one process can play both users. */
static int open_as(unsigned int uid, unsigned int board)
{
	int fd;

	must(!setegid(LAB_UID) && !seteuid(uid));
	fd = lab_open(board);
	must(!seteuid(0));
	return fd;
}

static int claim_in_child(int fd)
{
	pid_t child = fork();

	if (!child)
		_exit(-try_claim(fd < 0 ? open_as(ALICE, WARY) : fd, 0));
	return -WEXITSTATUS(reap(child));
}

TEST(looking_does_not_claim)
{
	int alice = open_as(ALICE, WARY), bob = open_as(BOB, WARY);

	EXPECT_FALSE(query_info(alice).flags & DRM_MFPGA_INFO_CLAIMED);
	EXPECT_EQ(0, try_claim(bob, 0));
	EXPECT_EQ(BOB, query_info(alice).owner_uid);
}

TEST(another_user_is_kept_out_until_the_files_are_closed)
{
	int alice = open_as(ALICE, WARY), again = open_as(ALICE, WARY), bob = open_as(BOB, WARY);
	struct drm_mfpga_bo_create buffer = { .size = 1 };
	struct drm_mfpga_queue_create queue = {};
	uint32_t handle;

	board_buffer(alice, 1);
	board_buffer(again, 1);
	EXPECT_EQ(-EBUSY, try_ioctl(bob, BO_CREATE, &buffer));
	EXPECT_EQ(-EBUSY, try_ioctl(bob, QUEUE_CREATE, &queue));
	EXPECT_EQ(-EBUSY, try_register(bob, &handle, 4, 0, &handle));
	EXPECT_EQ(-EBUSY, try_claim(lab_open(WARY), 0));
	close(alice);
	EXPECT_EQ(-EBUSY, try_claim(bob, 0));
	EXPECT_TRUE(round_trip_works(again));
	close(again);
	EXPECT_EQ(0, try_claim(bob, 0));
}

TEST(a_mapping_keeps_the_claim)
{
	int alice = open_as(ALICE, WARY), bob = open_as(BOB, WARY);
	void *mapping = map_buffer(alice, board_buffer(alice, 1), 1);

	close(alice);
	EXPECT_EQ(-EBUSY, try_claim(bob, 0));
	munmap(mapping, 1);
	EXPECT_EQ(0, try_claim(bob, 0));
}

TEST(an_exclusive_claim_keeps_out_other_processes)
{
	int first = open_as(ALICE, WARY), second = open_as(ALICE, WARY);

	EXPECT_EQ(0, try_claim(first, 0));
	EXPECT_EQ(0, claim_in_child(-1));
	EXPECT_EQ(0, try_claim(first, DRM_MFPGA_CLAIM_EXCLUSIVE));
	EXPECT_EQ(getpid(), query_info(second).owner_pid);
	EXPECT_EQ(-EBUSY, claim_in_child(-1));
	/* A descriptor that was passed on carries the right with it. */
	EXPECT_EQ(0, claim_in_child(second));
	EXPECT_EQ(0, try_claim(second, DRM_MFPGA_CLAIM_EXCLUSIVE));
	close(first);
	EXPECT_EQ(-EBUSY, claim_in_child(-1));
	close(second);
	EXPECT_EQ(0, claim_in_child(-1));
}

TEST(an_exclusive_claim_fails_beside_another_process)
{
	int ready[2];
	pid_t child;
	char byte;

	ASSERT_EQ(0, pipe(ready));
	child = fork();
	if (!child) {
		must(!try_claim(open_as(ALICE, WARY), 0) && write(ready[1], "", 1) == 1);
		pause();
	}
	ASSERT_EQ(1, read(ready[0], &byte, 1));
	EXPECT_EQ(-EBUSY, try_claim(open_as(ALICE, WARY), DRM_MFPGA_CLAIM_EXCLUSIVE));
	kill(child, SIGKILL);
	reap(child);
}

/* Has a kernel read memory that is in none of the user's buffers. */
static uint32_t word_beyond_buffers(int fd)
{
	struct queue queue = open_queue(fd, COMPUTE, VADD, FENCED);
	uint32_t own = board_buffer(fd, 4), word;
	const struct drm_mfpga_write writes[] = { { 0x34, 1 } };
	const struct drm_mfpga_reloc relocs[] = { { 0x10, own, MIB },
						  { 0x1c, own },
						  { 0x28, own } };
	const struct drm_mfpga_launch op = { 0, VADD, DRM_MFPGA_ARRAY(writes, 1),
					     DRM_MFPGA_ARRAY(relocs, 3) };

	must(!try_submit(&queue, DRM_MFPGA_JOB_LAUNCH,
			 (struct drm_mfpga_array)DRM_MFPGA_ARRAY(&op, 1), NULL));
	must(!finish(&queue));
	word = read_word(fd, own);
	munmap((void *)queue.status, 1);
	close(fd);
	return word;
}

static void leave_secret(void)
{
	int fd = open_as(ALICE, WARY);

	must(!try_write(fd, board_buffer(fd, 2 * MIB), MIB, "\1\2\3\4", 4));
	close(fd);
	fd = open_as(ALICE, WARY);
	eventually(!query_info(fd).memory_used);
	close(fd);
}

TEST(memory_is_cleared_between_users)
{
	leave_secret();
	EXPECT_EQ(0x04030201, word_beyond_buffers(open_as(ALICE, WARY)));
	EXPECT_EQ(0, word_beyond_buffers(open_as(BOB, WARY)));
}

TEST(memory_is_cleared_after_the_driver_was_away)
{
	leave_secret();
	lab_unbind(WARY);
	ASSERT_TRUE(lab_bind(WARY));
	EXPECT_EQ(0, word_beyond_buffers(open_as(BOB, WARY)));
}

TEST(a_failed_clearing_admits_nobody)
{
	int bob = open_as(BOB, WARY);

	leave_secret();
	lab_set(WARY, "h2c-fault=card-error");
	EXPECT_EQ(-EIO, try_claim(bob, 0));
	EXPECT_EQ(0, word_beyond_buffers(bob));
}

TEST(a_hung_kernel_keeps_the_next_user_out)
{
	int alice = open_as(ALICE, WARY), bob = open_as(BOB, WARY);
	struct queue queue = open_queue(alice, COMPUTE, DELAY_NO_RESET, LONG_RUNNING);
	struct lab_counters before = lab_counters(WARY);

	ASSERT_EQ(0, try_delay(&queue, 3000000, 0, board_buffer(alice, 4), NULL));
	eventually(lab_counters_since(WARY, &before).launches);
	munmap((void *)queue.status, 1);
	close(alice);
	EXPECT_EQ(-EBUSY, try_claim(bob, 0));

	lab_unbind(WARY);
	ASSERT_TRUE(lab_bind(WARY));
	bob = open_as(BOB, WARY);
	EXPECT_EQ(-EBUSY, try_claim(bob, 0));
	eventually(!try_claim(bob, 0));
	EXPECT_TRUE(round_trip_works(bob));
}

TEST_HARNESS_MAIN
