// SPDX-License-Identifier: GPL-2.0-only
/* Never linked: Kbuild compiles this once plain, then once for each PROBE_ macro. */
#include <linux/dma-buf.h>
#include <linux/hrtimer.h>
#include <linux/module.h>

#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_device.h>

#if !IS_ENABLED(CONFIG_DRM_ACCEL)
#error "mfpga needs a kernel with CONFIG_DRM_ACCEL"
#endif
#if !IS_ENABLED(CONFIG_DRM_TTM) || !IS_ENABLED(CONFIG_DRM_EXEC)
#error "mfpga needs CONFIG_DRM_TTM and CONFIG_DRM_EXEC, which a driver such as DRM_QXL selects"
#endif

/* This compiles only where the macro makes a string of its argument. */
#ifdef PROBE_BARE_NAMESPACES
MODULE_IMPORT_NS(DMA_BUF);
#endif

static void __maybe_unused probe(void)
{
#ifdef PROBE_HRTIMER_SETUP
	(void)hrtimer_setup;
#endif
#ifdef PROBE_TTM_ALLOC_FLAGS
	(void)sizeof_field(struct ttm_device, alloc_flags);
#endif
#ifdef PROBE_TTM_BO_FINI
	(void)ttm_bo_fini;
#endif
#ifdef PROBE_TTM_EVICTION_FENCES
	(void)sizeof_field(struct ttm_resource_manager, eviction_fences);
#endif
#ifdef PROBE_DMA_BUF_INVALIDATE_MAPPINGS
	(void)dma_buf_invalidate_mappings;
#endif
#ifdef PROBE_DMA_BUF_REVOCABLE
	(void)dma_buf_attach_revocable;
#endif
}
