/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_MMAP_H_
#define _MFPGA_MMAP_H_

struct drm_gem_object;
struct vm_area_struct;

extern const struct vm_operations_struct mfpga_bo_vm_ops;

int mfpga_bo_mmap(struct drm_gem_object *object, struct vm_area_struct *vma);

#endif
