// SPDX-License-Identifier: MIT
/*
 * What cuts a region off: AMD's DFX Decoupler (PG375) and DFX AXI Shutdown
 * Manager (PG377), and Altera's PR region controller.
 */
#include "board.h"
#include "isolators.h"
#include "util.h"

#define DECOUPLE BIT(0)
/* Requested, in shutdown, and in shutdown for each direction. */
#define SHUTDOWN_STATUS BITS(3, 0)

#define FREEZE_REG_STATUS 0x00
#define FREEZE_REG_CONTROL 0x04
#define FREEZE_REG_ILLEGAL 0x08
#define FREEZE_REG_VERSION 0x0c

#define STATUS_FROZEN BIT(0)
#define STATUS_UNFROZEN BIT(1)
#define REQUEST_FREEZE BIT(0)
#define REQUEST_RESET BIT(1)
#define REQUEST_UNFREEZE BIT(2)
#define FREEZE_VERSION 0xad000003

static uint32_t decoupler_read(void *self, uint32_t offset)
{
	const struct region *region = self;

	return !offset && region->isolated ? DECOUPLE : 0;
}

static void decoupler_write(void *self, uint32_t offset, uint32_t value)
{
	if (offset)
		return;
	if (value & DECOUPLE)
		region_isolate(self);
	else
		region_couple(self);
}

const struct block_ops decoupler_ops = { .read = decoupler_read, .write = decoupler_write };

static uint32_t shutdown_manager_read(void *self, uint32_t offset)
{
	const struct region *region = self;
	uint32_t requested = decoupler_read(self, offset);

	if (region->board->settings.refuse & REFUSE_SHUTDOWN_STATUS)
		return requested;
	return requested ? SHUTDOWN_STATUS : 0;
}

const struct block_ops shutdown_manager_ops = {
	.read = shutdown_manager_read,
	.write = decoupler_write,
};

struct freeze {
	struct region *region;
	uint32_t control;
	bool illegal;
};

/* The region's logic has to agree to stop, which a running kernel does not. */
static void freeze_if_agreed(const struct freeze *freeze)
{
	if (freeze->control & REQUEST_FREEZE && !freeze->region->isolated &&
	    !region_is_busy(freeze->region))
		region_isolate(freeze->region);
}

static uint32_t freeze_read(void *self, uint32_t offset)
{
	const struct freeze *freeze = self;

	switch (offset) {
	case FREEZE_REG_STATUS:
		freeze_if_agreed(freeze);
		if (freeze->region->isolated)
			return STATUS_FROZEN;
		return freeze->control & REQUEST_FREEZE ? 0 : STATUS_UNFROZEN;
	case FREEZE_REG_CONTROL:
		return freeze->control;
	case FREEZE_REG_ILLEGAL:
		return freeze->illegal;
	case FREEZE_REG_VERSION:
		return FREEZE_VERSION;
	default:
		return 0;
	}
}

static void request(struct freeze *freeze, uint32_t control)
{
	struct region *region = freeze->region;
	const uint32_t rising = control & ~freeze->control;

	if (control & REQUEST_FREEZE && control & REQUEST_UNFREEZE) {
		freeze->illegal = true;
		return;
	}
	freeze->illegal |= rising & (region->isolated ? REQUEST_FREEZE : REQUEST_UNFREEZE);
	freeze->control = control;

	region_hold_in_reset(region, control & REQUEST_RESET);
	freeze_if_agreed(freeze);
	if (control & REQUEST_UNFREEZE)
		region_couple(region);
}

static void freeze_write(void *self, uint32_t offset, uint32_t value)
{
	struct freeze *freeze = self;

	if (offset == FREEZE_REG_CONTROL)
		request(freeze, value & (REQUEST_FREEZE | REQUEST_RESET | REQUEST_UNFREEZE));
	else if (offset == FREEZE_REG_ILLEGAL && value & 1)
		freeze->illegal = false;
}

static void freeze_reset(void *self)
{
	struct freeze *freeze = self;

	*freeze = (struct freeze){ .region = freeze->region };
}

const struct block_ops freeze_ops = {
	.read = freeze_read,
	.write = freeze_write,
	.reset = freeze_reset,
};

struct freeze *freeze_create(struct region *region)
{
	struct freeze *freeze = must_calloc(1, sizeof(*freeze));

	freeze->region = region;
	return freeze;
}
