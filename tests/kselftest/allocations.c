// SPDX-License-Identifier: GPL-2.0-only
/* Each allocation and each access to user memory fails in turn. Needs the debug kernel. */
#include "failing.h"

#define SIZE (128 * KIB)

/* Goes through every ioctl that allocates, and returns the first error. */
static int use_everything(int fd, uint32_t *words)
{
	struct drm_mfpga_bo_create board = { .size = SIZE }, rival = { .size = SMALL_DDR };
	struct drm_mfpga_queue_create to = { TO_BOARD }, compute = { COMPUTE, VADD };
	struct drm_mfpga_sync sync = { DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ, .point = 1 };
	struct queue filler = { fd }, adder = { fd, .regs = { 0x10, 0x1c, 0x28, 0x34 } };
	uint32_t host;
	int ret;

	ret = try_ioctl(fd, BO_CREATE, &board)		    ?:
		      try_ioctl(fd, BO_CREATE, &rival)	    ?:
		      try_ioctl(fd, QUEUE_CREATE, &to)	    ?:
		      try_ioctl(fd, QUEUE_CREATE, &compute) ?:
							      try_register(fd, words, SIZE, 0, &host);
	if (ret || drmSyncobjCreate(fd, 0, &sync.handle))
		return ret ?: -errno;
	filler.id = to.id;
	adder.id = compute.id;

	ret = try_fill(&filler, board.handle, 0, SIZE, "\1", 1) ?:
		      try_copy(&filler, (struct drm_mfpga_copy){ host, board.handle, .size = 4 },
			       &sync);
	sync.type = DRM_MFPGA_SYNC_WAIT_SYNCOBJ;
	return ret									    ?:
		       try_vadd(&adder, board.handle, board.handle, board.handle, 2, &sync) ?:
		       try_wait(&adder, 1, INT64_MAX)					    ?:
		       try_write(fd, rival.handle, 0, words, 4)				    ?:
		       try_read(fd, board.handle, 0, words, SIZE);
}

TEST(a_failure_anywhere_gives_an_error_or_the_right_result)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), watcher = lab_open(WIDE);
	uint32_t *words = scattered_pages(SIZE);
	int errors = 0;
	bool hit = true;

	ASSERT_GE(control, 0);
	ASSERT_EQ(0, try_claim(watcher, 0));
	allow_all_faults();
	for (int nth = 1; hit; nth++) {
		int fd = lab_open(WIDE), ret;

		words[0] = 21;
		arm_fault(control, nth);
		ret = use_everything(fd, words);
		hit = fault_was_hit(control);
		close(fd);

		errors += !!ret;
		ASSERT_TRUE(!ret || (hit && (ret == -ENOMEM || ret == -EFAULT || ret == -ENOSPC)));
		ASSERT_TRUE(ret ||
			    (words[0] == 42 && words[1] == 0x02020202 && words[2] == 0x01010101));
		eventually(!query_info(watcher).memory_used);
	}
	EXPECT_GT(errors, 30);
}

TEST_HARNESS_MAIN
