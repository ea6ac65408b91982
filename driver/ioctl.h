/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_IOCTL_H_
#define _MFPGA_IOCTL_H_

#include <drm/drm_ioctl.h>

struct mfpga_file;
struct vm_area_struct;

drm_ioctl_t mfpga_ioctl_queue_create;
drm_ioctl_t mfpga_ioctl_queue_destroy;
drm_ioctl_t mfpga_ioctl_queue_cancel;
drm_ioctl_t mfpga_ioctl_wait;
drm_ioctl_t mfpga_ioctl_submit;
drm_ioctl_t mfpga_ioctl_transfer;
drm_ioctl_t mfpga_ioctl_reach;
drm_ioctl_t mfpga_ioctl_image_create;
drm_ioctl_t mfpga_ioctl_image_destroy;

struct mfpga_queue *mfpga_user_queue_lookup(struct mfpga_file *file, u32 id);
int mfpga_user_queue_mmap(struct mfpga_file *file, struct vm_area_struct *vma);
void mfpga_user_queue_close_all(struct mfpga_file *file);
void mfpga_transfer_close(struct mfpga_file *file);

#endif
