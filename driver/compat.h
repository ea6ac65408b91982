/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_COMPAT_H_
#define _MFPGA_COMPAT_H_

/* The driver is written to the newest API. This supplies it on older kernels. */

#include <linux/hrtimer.h>
#include <linux/slab.h>

#include <drm/ttm/ttm_device.h>

#include "mfpga_features.h"

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_TTM_ALLOC_FLAGS
#define ttm_device_init(bdev, funcs, dev, mapping, vma_manager, flags) \
	(BUILD_BUG_ON_ZERO(flags) +                                    \
	 ttm_device_init(bdev, funcs, dev, mapping, vma_manager, false, false))
#endif

#ifndef HAVE_TTM_BO_FINI
#define ttm_bo_fini ttm_bo_put
#endif

#ifndef kzalloc_obj
#define kzalloc_obj(obj, gfp) kzalloc(sizeof(obj), gfp)
#define kvmalloc_objs(obj, count, gfp) kvmalloc_array(count, sizeof(obj), gfp)
#define kvzalloc_objs(obj, count, gfp) kvcalloc(count, sizeof(obj), gfp)
#endif

#endif
