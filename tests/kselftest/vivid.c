// SPDX-License-Identifier: GPL-2.0-only
/* Linux's virtual camera captures its test pattern into a board buffer. */
#include <linux/videodev2.h>

#include "shells.h"

/* One of vivid's own controls, whose value 2 takes the clock off the picture. */
#define VIVID_CID_OSD_TEXT_MODE 0x00f0f001

struct camera {
	int fd;
	uint32_t size;
};

static struct camera open_camera(void)
{
	struct v4l2_format format = { V4L2_BUF_TYPE_VIDEO_CAPTURE };
	int fd;

	run("modprobe vivid node_types=1 num_inputs=1");
	fd = open("/dev/video0", O_RDWR);
	must(fd >= 0);
	must(!ioctl(fd, VIDIOC_S_CTRL, &(struct v4l2_control){ VIVID_CID_OSD_TEXT_MODE, 2 }));
	must(!ioctl(fd, VIDIOC_G_FMT, &format));
	return (struct camera){ fd, format.fmt.pix.sizeimage };
}

static void *capture_by_read(uint32_t *size)
{
	struct camera camera = open_camera();
	void *frame = malloc(camera.size);

	must(frame && read(camera.fd, frame, camera.size) == camera.size);
	close(camera.fd);
	*size = camera.size;
	return frame;
}

/* Takes one frame into the first dma-buf. The others make up the number that vivid wants. */
static void capture_into(const struct camera *camera, int fd, int dmabuf)
{
	struct v4l2_requestbuffers request = { 1, V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_MEMORY_DMABUF };
	struct v4l2_buffer buffer = { .type = request.type, .memory = request.memory };

	must(!ioctl(camera->fd, VIDIOC_REQBUFS, &request));
	for (uint32_t i = 0; i < request.count; i++) {
		buffer = (struct v4l2_buffer){ .index = i,
					       .type = request.type,
					       .memory = request.memory };
		buffer.m.fd = i ? export_buffer(fd, board_buffer(fd, camera->size)) : dmabuf;
		must(!ioctl(camera->fd, VIDIOC_QBUF, &buffer));
	}
	must(!ioctl(camera->fd, VIDIOC_STREAMON, &request.type));
	must(!ioctl(camera->fd, VIDIOC_DQBUF, &buffer));
	must(buffer.index == 0 && buffer.bytesused == camera->size);
}

TEST_F(pair, the_board_reads_what_an_ordinary_capture_gives)
{
	uint32_t size, buffer, copy;
	void *expected = capture_by_read(&size);
	struct camera camera = open_camera();
	struct lab_counters before;

	ASSERT_FALSE(is_zero(expected, size));
	buffer = filled_buffer(self->a, random_bytes(1, size), size);
	copy = board_buffer(self->a, size);
	capture_into(&camera, self->a, export_buffer(self->a, buffer));

	/* While the camera has it, the board takes the frame from host memory. */
	ASSERT_EQ(0, run_copy(self->a, TO_BOARD,
			      (struct drm_mfpga_copy){ buffer, copy, .size = size }));
	EXPECT_TRUE(buffer_holds(self->a, copy, 0, expected, size));

	close(camera.fd);
	before = lab_counters(FIRST);
	EXPECT_TRUE(buffer_holds(self->a, buffer, 0, expected, size));
	EXPECT_EQ(DRM_MFPGA_PLACE_DDR, place_of(self->a, buffer));
	EXPECT_EQ(size, lab_counters_since(FIRST, &before).c2h_bytes);
}

TEST_HARNESS_MAIN
