// SPDX-License-Identifier: GPL-2.0-only
/* Other drivers' dma-bufs as the ends of copies. */
#include <drm/vgem_drm.h>
#include <linux/dma-heap.h>
#include <linux/udmabuf.h>

#include "shells.h"

#define FOREIGN_SIZE (2 * MIB)

static int make_udmabuf(void)
{
	struct udmabuf_create args = { memfd_create("pages", MFD_ALLOW_SEALING),
				       .size = FOREIGN_SIZE };

	must(!ftruncate((int)args.memfd, FOREIGN_SIZE));
	must(!fcntl((int)args.memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	return ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &args);
}

static int make_heap(void)
{
	struct dma_heap_allocation_data args = { FOREIGN_SIZE, .fd_flags = O_RDWR };

	must(!ioctl(open("/dev/dma_heap/system", O_RDONLY), DMA_HEAP_IOCTL_ALLOC, &args));
	return (int)args.fd;
}

/* The guest has no other card. */
static int open_vgem(void)
{
	int fd;

	run("modprobe vgem");
	fd = open("/dev/dri/card0", O_RDWR);
	must(fd >= 0);
	return fd;
}

static int make_vgem(void)
{
	struct drm_mode_create_dumb args = { .height = 512, .width = 1024, .bpp = 32 };
	int vgem = open_vgem();

	must(!drmIoctl(vgem, DRM_IOCTL_MODE_CREATE_DUMB, &args));
	return export_buffer(vgem, args.handle);
}

FIXTURE(foreign)
{
	int fd, dmabuf;
};
FIXTURE_VARIANT(foreign)
{
	int (*make)(void);
};
VARIANT(foreign, udmabuf, make_udmabuf);
VARIANT(foreign, heap, make_heap);
VARIANT(foreign, vgem, make_vgem);

FIXTURE_SETUP(foreign)
{
	self->fd = lab_open(PLAIN);
	self->dmabuf = variant->make();
	ASSERT_GE(self->dmabuf, 0);
}

FIXTURE_TEARDOWN(foreign)
{
}

TEST_F(foreign, is_a_source_and_a_target_at_any_offset)
{
	uint32_t imported = import_buffer(self->fd, self->dmabuf);
	char *mapping = map_dmabuf(self->dmabuf, FOREIGN_SIZE);
	char *model = random_bytes(1, FOREIGN_SIZE);
	uint32_t buffer = board_buffer(self->fd, SIZE);
	struct drm_mfpga_reach reach = { self->dmabuf };

	ASSERT_EQ(0, try_ioctl(self->fd, REACH, &reach));
	EXPECT_EQ(DRM_MFPGA_REACH_FOREIGN, reach.reach);
	EXPECT_EQ(DRM_MFPGA_PLACE_FOREIGN, place_of(self->fd, imported));
	EXPECT_EQ(FOREIGN_SIZE, buffer_info(self->fd, imported).size);

	memcpy(mapping, model, FOREIGN_SIZE);
	ASSERT_EQ(0, run_copy(self->fd, TO_BOARD,
			      (struct drm_mfpga_copy){ imported, buffer, 4099, 0, SIZE }));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, model + 4099, SIZE));
	ASSERT_EQ(0, run_copy(self->fd, FROM_BOARD,
			      (struct drm_mfpga_copy){ buffer, imported, 0, FOREIGN_SIZE - SIZE,
						       SIZE }));
	memmove(model + FOREIGN_SIZE - SIZE, model + 4099, SIZE);
	EXPECT_EQ(0, memcmp(mapping, model, FOREIGN_SIZE));
}

TEST_F(foreign, gets_the_fence_of_a_copy)
{
	struct queue stuck = open_queue(self->fd, COMPUTE, DELAY, FENCED);
	struct queue queue = open_queue(self->fd, FROM_BOARD, 0, FENCED);
	struct drm_mfpga_copy op = { board_buffer(self->fd, 4),
				     import_buffer(self->fd, self->dmabuf), .size = 4 };
	struct drm_mfpga_sync gate;

	ASSERT_EQ(0, try_delay(&stuck, FOREVER, 0, board_buffer(self->fd, 4), NULL));
	gate = after(&stuck);
	ASSERT_EQ(0, try_copy(&queue, op, &gate));
	EXPECT_FALSE(is_ready(self->dmabuf, POLLIN));
	cancel_queue(&stuck);
	eventually(is_ready(self->dmabuf, POLLIN));
}

TEST_F(foreign, outlives_the_importing_board)
{
	char *mapping = map_dmabuf(self->dmabuf, FOREIGN_SIZE);
	struct drm_mfpga_copy op = { filled_buffer(self->fd, "word", 5),
				     import_buffer(self->fd, self->dmabuf), .size = 5 };

	ASSERT_EQ(0, run_copy(self->fd, FROM_BOARD, op));
	lab_unbind(PLAIN);
	ASSERT_TRUE(lab_bind(PLAIN));
	close(self->fd);
	EXPECT_STREQ("word", mapping);
}

TEST_F(pair, a_job_waits_for_another_drivers_fence)
{
	int vgem = open_vgem(), dmabuf = make_vgem();
	struct drm_vgem_fence_attach fence = { import_buffer(vgem, dmabuf), VGEM_FENCE_WRITE };
	struct drm_mfpga_copy op = { import_buffer(self->a, dmabuf), board_buffer(self->a, 4),
				     .size = 4 };
	struct queue queue = open_queue(self->a, TO_BOARD, 0, FENCED);

	ASSERT_EQ(0, drmIoctl(vgem, DRM_IOCTL_VGEM_FENCE_ATTACH, &fence));
	ASSERT_EQ(0, try_copy(&queue, op, NULL));
	EXPECT_EQ(-ETIME, try_wait(&queue, 1, now_ns() + 50 * NS_PER_MS));
	memcpy(map_dmabuf(dmabuf, 4), "late", 4);
	ASSERT_EQ(0, drmIoctl(vgem, DRM_IOCTL_VGEM_FENCE_SIGNAL,
			      &(struct drm_vgem_fence_signal){ fence.out_fence }));
	EXPECT_EQ(0, finish(&queue));
	EXPECT_TRUE(buffer_holds(self->a, op.dst, 0, "late", 4));
}

TEST_HARNESS_MAIN
