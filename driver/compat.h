/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_COMPAT_H_
#define _MFPGA_COMPAT_H_

/* The driver is written to the newest API. This supplies it on older kernels. */

#include <linux/dma-buf.h>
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

#ifdef HAVE_TTM_EVICTION_FENCES
#define ttm_eviction_fences(manager) ((manager)->eviction_fences)
#else
#define ttm_eviction_fences(manager) (&(manager)->move)
#define eviction_lock move_lock
#define TTM_NUM_MOVE_FENCES 1
#endif

#ifndef HAVE_DMA_BUF_INVALIDATE_MAPPINGS
#define dma_buf_invalidate_mappings dma_buf_move_notify
#define invalidate_mappings move_notify
#endif

/* An importer that pins is never told of a move, but once had to be able to hear of one. */
#ifdef HAVE_DMA_BUF_REVOCABLE
#define DMA_BUF_NO_INVALIDATE NULL
#else
static inline void dma_buf_ignore_invalidate(struct dma_buf_attachment *attachment)
{
}

#define DMA_BUF_NO_INVALIDATE dma_buf_ignore_invalidate
#endif

#ifdef HAVE_BARE_NAMESPACES
#define MODULE_IMPORT_DMA_BUF() MODULE_IMPORT_NS(DMA_BUF)
#else
#define MODULE_IMPORT_DMA_BUF() MODULE_IMPORT_NS("DMA_BUF")
#endif

#ifndef kzalloc_obj
#define kzalloc_obj(obj, gfp) kzalloc(sizeof(obj), gfp)
#define kvmalloc_objs(obj, count, gfp) kvmalloc_array(count, sizeof(obj), gfp)
#define kvzalloc_objs(obj, count, gfp) kvcalloc(count, sizeof(obj), gfp)
#endif

#endif
