// SPDX-License-Identifier: MIT
/* AMD's AXI Protocol Firewall (PG293), guarding the host against a region's registers. */
#include "board.h"
#include "firewall.h"
#include "util.h"

#define REG_FAULT_STATUS 0x00
#define REG_SOFT_FAULT 0x04
#define REG_UNBLOCK 0x08

#define FAULT_READ_TIMEOUT BIT(1)
#define FAULT_WRITE_TIMEOUT BIT(17)
/* These two say that a response is outstanding, which is never the case here. */
#define STATUS_BUSY (BIT(0) | BIT(16))

#define BLOCKED_READ 0xdeadfa11

struct firewall {
	struct region *region;
	uint32_t faults;
};

static uint32_t firewall_read(void *self, uint32_t offset)
{
	const struct firewall *firewall = self;

	return offset == REG_FAULT_STATUS ? firewall->faults : 0;
}

static void firewall_write(void *self, uint32_t offset, uint32_t value)
{
	struct firewall *firewall = self;

	if (offset == REG_SOFT_FAULT)
		firewall->faults |= value & ~STATUS_BUSY;
	else if (offset == REG_UNBLOCK && value & 1)
		firewall->faults = 0;
}

static void firewall_reset(void *self)
{
	struct firewall *firewall = self;

	firewall->faults = 0;
}

const struct block_ops firewall_ops = {
	.read = firewall_read,
	.write = firewall_write,
	.reset = firewall_reset,
};

/* Returns whether an access gets through, or else trips with the given fault. */
static bool passes(struct firewall *firewall, uint32_t fault)
{
	struct region *region = firewall->region;
	uint64_t *trip = &region->board->settings.trip;

	region->wedged |= *trip & BIT(region->index);
	*trip &= ~(uint64_t)BIT(region->index);
	if (region->wedged && !firewall->faults)
		firewall->faults = fault;
	return !firewall->faults;
}

static uint32_t passage_read(void *self, uint32_t offset)
{
	struct firewall *firewall = self;

	if (!passes(firewall, FAULT_READ_TIMEOUT))
		return BLOCKED_READ;
	return region_ops.read(firewall->region, offset);
}

static void passage_write(void *self, uint32_t offset, uint32_t value)
{
	struct firewall *firewall = self;

	if (passes(firewall, FAULT_WRITE_TIMEOUT))
		region_ops.write(firewall->region, offset, value);
}

static void passage_reset(void *self)
{
	const struct firewall *firewall = self;

	region_ops.reset(firewall->region);
}

static bool passage_interrupting(const void *self)
{
	const struct firewall *firewall = self;

	return region_ops.interrupting(firewall->region);
}

const struct block_ops firewall_passage_ops = {
	.read = passage_read,
	.write = passage_write,
	.reset = passage_reset,
	.interrupting = passage_interrupting,
};

struct firewall *firewall_create(struct region *region)
{
	struct firewall *firewall = must_calloc(1, sizeof(*firewall));

	firewall->region = region;
	return firewall;
}
