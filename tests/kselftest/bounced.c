// SPDX-License-Identifier: GPL-2.0-only
/* For a guest whose every mapping bounces, where a shared one would be a stale copy. */
#include <linux/dma-heap.h>

#include "importing.h"

TEST(another_drivers_buffer_is_refused)
{
	struct dma_heap_allocation_data args = { 4096, .fd_flags = O_RDWR };
	uint32_t handle;

	must(!ioctl(open("/dev/dma_heap/system", O_RDONLY), DMA_HEAP_IOCTL_ALLOC, &args));
	EXPECT_NE(0, drmPrimeFDToHandle(lab_open(WIDE), (int)args.fd, &handle));
	EXPECT_EQ(EOPNOTSUPP, errno);
}

TEST(another_driver_is_refused_a_buffer)
{
	int fd = lab_open(WIDE);
	int importer = try_attach(export_buffer(fd, board_buffer(fd, 4096)), IMPORTER_PINS);

	EXPECT_NE(0, ioctl(importer, IMPORTER_PEEK, &(struct importer_peek){}));
	EXPECT_EQ(EOPNOTSUPP, errno);
}

TEST(boards_still_share_with_each_other)
{
	int a = lab_open(WIDE), b = lab_open(WARY);
	char *data = random_bytes(1, SIZE);
	uint32_t far = filled_buffer(a, data, SIZE);
	struct drm_mfpga_copy op = { import_buffer(b, export_buffer(a, far)), board_buffer(b, SIZE),
				     .size = SIZE };

	ASSERT_EQ(0, run_copy(b, TO_BOARD, op));
	EXPECT_TRUE(buffer_holds(b, op.dst, 0, data, SIZE));
}

TEST_HARNESS_MAIN
