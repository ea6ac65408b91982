/* SPDX-License-Identifier: MIT */
/*
 * Thin wrappers for the ioctls. Those named try_ return 0 or a negative errno;
 * the others end the program if the ioctl fails.
 */
#ifndef SUPPORT_UAPI_H
#define SUPPORT_UAPI_H

#include <errno.h>
#include <xf86drm.h>

#include <mfpga_accel.h>
#include <mfpga_description.h>

#include "lab.h"

#define TO_BOARD DRM_MFPGA_ENGINE_TO_BOARD
#define FROM_BOARD DRM_MFPGA_ENGINE_FROM_BOARD
#define WITHIN_BOARD DRM_MFPGA_ENGINE_ON_BOARD
#define COMPUTE DRM_MFPGA_ENGINE_COMPUTE
#define REGION DRM_MFPGA_ENGINE_REGION
#define FENCED 0
#define LONG_RUNNING DRM_MFPGA_QUEUE_LONG_RUNNING

/* The fixed kernels of every emulated board. */
enum { SAXPY, VADD, EMPTY, DELAY, DELAY_CHAIN, DELAY_NO_RESET };
#define FOREVER UINT32_MAX

struct queue {
	int fd;
	uint32_t id;
	uint32_t engine;
	const struct drm_mfpga_queue_status *status;
	/* Where the first arguments of a fixed kernel are, which differs by vendor. */
	uint32_t regs[4];
};

#define try_ioctl(fd, name, args) (drmIoctl(fd, DRM_IOCTL_MFPGA_##name, args) ? -errno : 0)

struct drm_mfpga_info query_info(int fd);
unsigned int query_args(int fd, uint32_t image, uint32_t kernel, struct mfpga_desc_arg *args);
int try_claim(int fd, uint32_t flags);

uint32_t board_buffer(int fd, uint64_t size);
uint32_t host_buffer(int fd, uint64_t size, void *mapping);
int try_register(int fd, void *memory, uint64_t size, uint32_t flags, uint32_t *handle);
uint32_t register_memory(int fd, void *memory, uint64_t size);
void *map_buffer(int fd, uint32_t handle, uint64_t size);
void close_buffer(int fd, uint32_t handle);
struct drm_mfpga_bo_info buffer_info(int fd, uint32_t handle);
int export_buffer(int fd, uint32_t handle);
uint32_t import_buffer(int fd, int dmabuf);
int try_write(int fd, uint32_t handle, uint64_t offset, const void *data, uint64_t size);
int try_read(int fd, uint32_t handle, uint64_t offset, void *data, uint64_t size);
bool buffer_holds(int fd, uint32_t handle, uint64_t offset, const void *data, uint64_t size);

struct queue create_queue(int fd, struct drm_mfpga_queue_create args);
struct queue open_queue(int fd, uint32_t type, uint32_t engine, uint32_t flags);
void cancel_queue(const struct queue *queue);

int try_submit(const struct queue *queue, uint32_t type, struct drm_mfpga_array ops,
	       const struct drm_mfpga_sync *sync);
int try_copy(const struct queue *queue, struct drm_mfpga_copy op,
	     const struct drm_mfpga_sync *sync);
int try_fill(const struct queue *queue, uint32_t handle, uint64_t offset, uint64_t size,
	     const void *pattern, uint32_t pattern_size);
int try_launch(const struct queue *queue, struct drm_mfpga_launch op,
	       const struct drm_mfpga_sync *sync);
int try_delay(const struct queue *queue, uint32_t microseconds, uint32_t value, uint32_t out,
	      const struct drm_mfpga_sync *sync);
int try_vadd(const struct queue *queue, uint32_t a, uint32_t b, uint32_t sum, uint32_t count,
	     const struct drm_mfpga_sync *sync);
struct drm_mfpga_sync after(const struct queue *queue);
struct drm_mfpga_sync new_signal(int fd);
struct drm_mfpga_sync wait_for(int fd, int from_fd, const struct drm_mfpga_sync *signal);

int try_wait(const struct queue *queue, uint64_t job, int64_t deadline);
int job_result(const struct queue *queue, uint64_t job);
int finish(const struct queue *queue);
int run_copy(int fd, uint32_t engine_type, struct drm_mfpga_copy op);

#endif
