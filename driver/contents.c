// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether a buffer's contents can be trusted. Jobs of any board may write it, and
 * they do not end in the order they were queued, so one clock orders them all.
 */
#include "bo.h"

static atomic64_t ticks;

u64 mfpga_clock_tick(void)
{
	return atomic64_inc_return(&ticks);
}

/* Work that was queued at @clock has failed to write the buffer. */
void mfpga_bo_lose(struct mfpga_bo *bo, u64 clock)
{
	guard(spinlock_irqsave)(&bo->loss_lock);
	WRITE_ONCE(bo->lost, true);
	bo->lost_at = max(bo->lost_at, clock);
}

/* Such work has written all of it. That does not make up for a later failure. */
void mfpga_bo_restore(struct mfpga_bo *bo, u64 clock)
{
	guard(spinlock_irqsave)(&bo->loss_lock);
	if (!bo->quarantines && clock >= bo->lost_at)
		WRITE_ONCE(bo->lost, false);
}

/* A hung kernel may write it at any time, so nothing queued meanwhile restores it. */
void mfpga_bo_quarantine(struct mfpga_bo *bo, bool begin)
{
	guard(spinlock_irqsave)(&bo->loss_lock);
	bo->quarantines += begin ? 1 : -1;
	bo->lost_at = mfpga_clock_tick();
}
