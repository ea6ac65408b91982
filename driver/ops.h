/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_OPS_H_
#define _MFPGA_OPS_H_

#include <linux/types.h>

struct drm_mfpga_array;
struct drm_mfpga_job;
struct mfpga_file;
struct mfpga_job;
struct mfpga_queue;

#define reject(file, error, reason)                          \
	({                                                   \
		drm_dbg(&(file)->mdev->drm, "%s\n", reason); \
		error;                                       \
	})

int mfpga_array_read(const struct drm_mfpga_array *array, u32 index, void *element, size_t size);
struct mfpga_use *mfpga_ops_use(struct mfpga_file *file, struct mfpga_job *job, u32 handle,
				bool near);
struct mfpga_job *mfpga_ops_parse(struct mfpga_file *file, struct mfpga_queue *queue,
				  const struct drm_mfpga_job *args);

#endif
