// SPDX-License-Identifier: MIT
/* A part of the FPGA that is loaded while the rest runs, and the kernels in it. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "core.h"
#include "util.h"

#define forbid(region, format, ...) \
	board_violation((region)->board, "region %u: " format, (region)->index, ##__VA_ARGS__)

#define for_each_kernel(port, region)                              \
	for (const struct kernel_port *(port) = (region)->kernels; \
	     (port) < (region)->kernels + (region)->kernel_count; (port)++)

static const struct kernel_port *kernel_at(const struct region *region, uint32_t offset)
{
	if (region->isolated || region->held_in_reset)
		forbid(region, "its registers were touched while it was %s",
		       region->isolated ? "isolated" : "held in reset");
	if (offset / CIRCUIT_WINDOW >= region->kernel_count)
		forbid(region, "no kernel is configured at %#x", offset);
	return &region->kernels[offset / CIRCUIT_WINDOW];
}

static uint32_t region_read(void *self, uint32_t offset)
{
	const struct kernel_port *port = kernel_at(self, offset);

	return port->ops->read(port->self, offset % CIRCUIT_WINDOW);
}

static void region_write(void *self, uint32_t offset, uint32_t value)
{
	const struct kernel_port *port = kernel_at(self, offset);

	port->ops->write(port->self, offset % CIRCUIT_WINDOW, value);
}

static bool region_interrupting(const void *self)
{
	const struct region *region = self;
	bool level = false;

	for_each_kernel(port, region) level |= port->ops->interrupting(port->self);
	return level && !region->isolated;
}

/* All are cut off before the lock is dropped, so that none starts again meanwhile. */
static void stop_kernels(const struct region *region)
{
	for_each_kernel(port, region) core_cut_off(port->core);
	for_each_kernel(port, region) core_wait_stopped(port->core);
}

static void reset_kernels(struct region *region)
{
	stop_kernels(region);
	for_each_kernel(port, region) port->ops->reset(port->self);
	region->wedged = false;
}

/* A function reset does not reach the configuration memory. */
static void region_reset(void *self)
{
	struct region *region = self;

	reset_kernels(region);
	region->isolated = false;
	region->held_in_reset = false;
	region->broken = false;
}

const struct block_ops region_ops = {
	.read = region_read,
	.write = region_write,
	.reset = region_reset,
	.interrupting = region_interrupting,
};

void region_isolate(struct region *region)
{
	stop_kernels(region);
	region->isolated = true;
	region->isolated_at = now_ns();
	board_update_irqs(region->board);
}

void region_couple(struct region *region)
{
	if (region->broken)
		forbid(region, "it was coupled although its load had not ended well");
	region->isolated = false;
	board_update_irqs(region->board);
}

void region_hold_in_reset(struct region *region, bool held)
{
	if (held)
		reset_kernels(region);
	region->held_in_reset = held;
	board_update_irqs(region->board);
}

bool region_is_busy(const struct region *region)
{
	bool busy = false;

	for_each_kernel(port, region) busy |= core_is_busy(port->core);
	return busy;
}

/* Returns region 0 if none is isolated. */
struct region *region_isolated_last(struct board *board)
{
	struct region *last = board->regions;

	for (struct region *r = board->regions; r < board->regions + board->settings.regions; r++)
		if (r->isolated && (!last->isolated || r->isolated_at > last->isolated_at))
			last = r;
	return last;
}

/* The first frames destroy what the region held. */
void load_begin(struct load *load, struct board *board, unsigned int index)
{
	struct region *region;

	if (index >= board->settings.regions)
		board_violation(board, "a bitstream wrote outside the regions, in row %u", index);
	region = &board->regions[index];
	if (!region->isolated)
		forbid(region, "its frames were written while it was not isolated");

	for_each_kernel(port, region) kernel_port_destroy(port);
	region->kernel_count = 0;
	free(region->circuit);
	region->circuit = NULL;
	region->wedged = false;
	region->broken = true;

	load_abandon(load);
	load->region = region;
	load->bytes = must_calloc(1, CIRCUIT_MAX_SIZE);
}

/* Takes four bytes, in the order in which they lie in memory. */
void load_append(struct load *load, uint32_t bytes)
{
	if (load->size == CIRCUIT_MAX_SIZE)
		return;
	memcpy(load->bytes + load->size, &bytes, sizeof(bytes));
	load->size += sizeof(bytes);
}

static void configure(struct region *region, struct circuit *circuit)
{
	struct board *board = region->board;

	if (memcmp(circuit->shell, board->shell, sizeof(board->shell)) != 0)
		forbid(region, "it was loaded with a circuit for another shell");
	if (circuit->region != region->index)
		forbid(region, "it was loaded with a circuit for region %u", circuit->region);

	region->circuit = circuit;
	for (unsigned int i = 0; i < circuit->kernel_count; i++) {
		const struct kernel_interface interface = { circuit->kernels[i].protocol };

		region->kernels[i] = kernel_port_create(
			board, core_create_loaded(board, circuit, i), &interface);
	}
	region->kernel_count = circuit->kernel_count;
}

/* Frames that hold no circuit, as a vendor's do not, leave a region without kernels. */
void load_finish(struct load *load)
{
	const uint32_t magic = CIRCUIT_MAGIC;
	struct region *region = load->region;

	if (!memcmp(load->bytes, &magic, sizeof(magic))) {
		const char *problem;
		struct circuit *circuit = circuit_parse(load->bytes, load->size, &problem);

		if (circuit)
			configure(region, circuit);
		else
			warnx("board %u: region %u has no kernels: %s", region->board->index,
			      region->index, problem);
	}
	region->broken = false;
	load_abandon(load);
}

/* The region stays broken. */
void load_abandon(struct load *load)
{
	free(load->bytes);
	*load = (struct load){};
}
