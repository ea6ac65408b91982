/* SPDX-License-Identifier: GPL-2.0-only */
/* The boards that tests/run gives the tests of sharing. */
#ifndef KSELFTEST_SHELLS_H
#define KSELFTEST_SHELLS_H

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fixture.h"

/* Each has SMALL_DDR. All but the last have two banks, a BAR of APERTURE and a copy engine. */
enum { FIRST, SECOND, THIRD, PLAIN };

#define APERTURE (16 * MIB)
#define SIZE (MIB + 123)

FIXTURE(pair)
{
	int a, b;
};

FIXTURE_SETUP(pair)
{
	self->a = lab_open(FIRST);
	self->b = lab_open(SECOND);
	ASSERT_EQ(0, try_claim(self->a, 0));
	ASSERT_EQ(0, try_claim(self->b, 0));
}

FIXTURE_TEARDOWN(pair)
{
}

/* How one of these boards should reach another's aperture, which depends on the machine. */
static inline uint32_t expected_reach(void)
{
	must(getenv("MFPGA_REACH"));
	return lab_setting("MFPGA_REACH", 0);
}

static inline bool has_peer_to_peer(void)
{
	return expected_reach() == DRM_MFPGA_REACH_PEER;
}

static inline uint32_t filled_buffer(int fd, const void *data, uint64_t size)
{
	uint32_t buffer = board_buffer(fd, size);

	must(!try_write(fd, buffer, 0, data, size));
	return buffer;
}

static inline uint32_t place_of(int fd, uint32_t handle)
{
	return buffer_info(fd, handle).place;
}

static inline uint64_t host_bytes(const struct lab_counters *counters)
{
	return counters->h2c_bytes + counters->c2h_bytes;
}

static inline void *map_dmabuf(int dmabuf, size_t size)
{
	void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, dmabuf, 0);

	must(mapping != MAP_FAILED);
	return mapping;
}

static inline int try_sync(int dmabuf, uint64_t flags)
{
	return drmIoctl(dmabuf, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){ flags }) ? -errno : 0;
}

static inline bool is_ready(int dmabuf, short events)
{
	return poll(&(struct pollfd){ dmabuf, events }, 1, 0) == 1;
}

/* Pushes every buffer that can move out of a board's DDR. Returns why it could not. */
static inline int try_evict_all(int fd)
{
	struct drm_mfpga_fill op = { board_buffer(fd, SMALL_DDR), 1, (uintptr_t)"", 0, 1 };
	struct queue queue = open_queue(fd, TO_BOARD, 0, FENCED);
	struct drm_mfpga_job job = { queue.id, DRM_MFPGA_JOB_FILL, DRM_MFPGA_ARRAY(&op, 1) };
	struct drm_mfpga_submit args = { DRM_MFPGA_ARRAY(&job, 1), DRM_MFPGA_SUBMIT_NONBLOCK };
	int ret = try_ioctl(fd, SUBMIT, &args) ?: finish(&queue);

	close_buffer(fd, op.dst);
	return ret;
}

#endif
