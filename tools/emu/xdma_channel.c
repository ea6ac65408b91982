// SPDX-License-Identifier: MIT
/*
 * One XDMA channel's engine, after PG195: it fetches blocks of descriptors,
 * moves their data and reports. It runs in a thread of its own, which holds the
 * board's lock except while it copies or sleeps.
 */
#include <inttypes.h>
#include <string.h>

#include "board.h"
#include "xdma_channel.h"

#define DESC_MAGIC 0xad4b
#define DESC_STOP BIT(0)
#define DESC_COMPLETED BIT(1)
#define DESC_LENGTH BITS(27, 0)
#define BLOCK_BOUNDARY 4096
#define WRITE_BACK_ERROR BIT(31)

#define forbid(channel, ...) mover_forbid(&(channel)->mover, __VA_ARGS__)

static bool refuses(const struct xdma_channel *channel, enum refusal sequence)
{
	return channel->board->settings.refuse & sequence;
}

static void write_back(struct xdma_channel *channel)
{
	const struct xdma_channel_state *state = &channel->state;
	uint32_t word = state->completed & BITS(23, 0);
	uint64_t size = sizeof(word);
	void *memory;

	if (!(state->control & CONTROL_WRITE_BACK) || !pci_is_bus_master(&channel->board->pci))
		return;
	if (state->irq_mask & EVENT_COMPLETED && refuses(channel, REFUSE_IRQ_WRITE_BACK))
		return;
	if (state->write_back[0] % sizeof(word))
		forbid(channel, "the write-back address is not a multiple of 4");
	if (state->events & EVENT_ERRORS)
		word |= WRITE_BACK_ERROR;

	memory = mover_host_get(&channel->mover, "write-back", join_halves(state->write_back),
				&size, true);
	atomic_store_explicit((_Atomic uint32_t *)memory, word, memory_order_release);
	host_memory_put(&channel->board->host);
}

/* An event is logged only if its control bit is set. */
static void log_events(struct xdma_channel *channel, uint32_t events)
{
	channel->state.events |= events & channel->state.control;
}

/* The performance monitor counts while the engine is busy. */
void xdma_channel_update_monitor(struct xdma_channel *channel)
{
	struct xdma_channel_state *state = &channel->state;
	uint64_t now = now_ns();

	if (state->monitor_control & MONITOR_RUN && state->busy)
		state->monitor_ns += now - state->monitor_updated;
	state->monitor_updated = now;
}

static void end_run(struct xdma_channel *channel)
{
	xdma_channel_update_monitor(channel);
	channel->state.busy = false;
	channel->run++;
}

static void stop_on_error(struct xdma_channel *channel, uint32_t error)
{
	log_events(channel, error);
	end_run(channel);
	if (!refuses(channel, REFUSE_ERROR_WRITE_BACK))
		write_back(channel);
}

/* Takes effect once Run is clear and the current descriptor is done. */
static void stop_if_asked(struct xdma_channel *channel)
{
	const struct xdma_channel_state *state = &channel->state;

	if (state->control & CONTROL_RUN || !state->busy || state->stuck || channel->moving)
		return;
	end_run(channel);
	log_events(channel, EVENT_IDLE);
}

static void start(struct xdma_channel *channel)
{
	struct xdma_channel_state *state = &channel->state;

	if (state->busy)
		forbid(channel, "Run was set before the engine had gone idle");
	if (!state->first_is_fresh && !state->halted && refuses(channel, REFUSE_KEPT_ADDRESS))
		forbid(channel, "started again without the first descriptor's address");

	xdma_channel_update_monitor(channel);
	if (state->monitor_control & MONITOR_AUTO) {
		state->monitor_ns = 0;
		state->monitor_bytes = 0;
	}
	state->has_read_ahead = false;
	state->first_is_fresh = false;
	state->busy = true;
	state->events = 0;
	state->completed = 0;
	state->credits = 0;
	state->next = join_halves(state->first);
	state->next_count = state->first_adjacent + 1;
	state->fetch_clock = now_ns();
}

void xdma_channel_set_control(struct xdma_channel *channel, uint32_t control)
{
	uint32_t changed = channel->state.control ^ control;

	channel->state.control = control;
	if (changed & control & CONTROL_RUN) {
		start(channel);
	} else if (changed & CONTROL_RUN) {
		channel->state.credits = 0;
		stop_if_asked(channel);
	}
	pthread_cond_broadcast(&channel->wake);
}

void xdma_channel_add_credits(struct xdma_channel *channel, uint32_t count)
{
	struct xdma_channel_state *state = &channel->state;
	uint64_t now = now_ns();

	if (!state->credit_mode)
		return;
	if (state->credits + count > MAX_CREDITS)
		forbid(channel, "%u credits outstanding; the counter holds %u",
		       state->credits + count, MAX_CREDITS);
	while (count--)
		state->credit_time[(state->credits_spent + state->credits++) % (MAX_CREDITS + 1)] =
			now;
	pthread_cond_broadcast(&channel->wake);
}

void xdma_channel_reset(struct xdma_channel *channel)
{
	channel->state.control = 0;
	while (channel->moving)
		pthread_cond_wait(&channel->wake, &channel->board->lock);
	channel->state = (struct xdma_channel_state){};
	channel->run++;
	pthread_cond_broadcast(&channel->wake);
}

/* Returns how many descriptors the engine may fetch now. */
static unsigned int fetchable(const struct xdma_channel *channel)
{
	const struct xdma_channel_state *state = &channel->state;

	if (!state->busy || !(state->control & CONTROL_RUN) || state->halted || state->stuck)
		return 0;
	if (!state->credit_mode)
		return state->next_count;
	if (state->next_count > 1 && refuses(channel, REFUSE_CREDIT_BLOCKS))
		return 0;
	return MIN(state->next_count, state->credits);
}

/* A block lies within one page, so it is contiguous here too. */
static void read_descriptors(struct xdma_channel *channel, uint64_t address,
			     struct descriptor *block, unsigned int count)
{
	uint64_t size = count * sizeof(*block);
	const uint8_t *memory =
		mover_host_get(&channel->mover, "descriptor", address, &size, false);

	memcpy(block, memory, size);
	host_memory_put(&channel->board->host);
}

static void check_block_address(struct xdma_channel *channel)
{
	uint64_t address = channel->state.next;
	unsigned int count = channel->state.next_count;
	uint64_t bytes = count * sizeof(struct descriptor);

	if (address % sizeof(struct descriptor))
		forbid(channel, "the descriptor at %#" PRIx64 " is not 32-byte aligned", address);
	if (address % BLOCK_BOUNDARY + bytes > BLOCK_BOUNDARY)
		forbid(channel, "the block of %u descriptors at %#" PRIx64 " crosses 4 KiB", count,
		       address);
	if (channel->board->settings.small_blocks &&
	    bytes > 128U << pci_read_request_code(&channel->board->pci))
		forbid(channel, "a block of %u descriptors exceeds the read request size", count);
}

static void check_block(struct xdma_channel *channel, const struct descriptor *block,
			unsigned int count)
{
	const unsigned int whole = channel->state.next_count;

	for (unsigned int i = 0; i < count && block[i].magic == DESC_MAGIC; i++) {
		uint32_t length = block[i].length & DESC_LENGTH;

		if (block[i].flags & DESC_STOP && i + 1 < whole)
			forbid(channel, "Stop is set on descriptor %u of a block of %u", i, whole);
		if (!length)
			forbid(channel, "a descriptor has length 0");
		if (channel->board->settings.small_blocks && whole > 1 && length > 4 * KIB)
			forbid(channel, "a descriptor of %u bytes shares a block", length);
	}
}

static void check_unchanged(struct xdma_channel *channel, const struct descriptor *then,
			    const struct descriptor *now, unsigned int count)
{
	if (memcmp(then, now, count * sizeof(*now)) != 0)
		forbid(channel, "a descriptor was changed after the engine had fetched it");
}

static void read_ahead(struct xdma_channel *channel, const struct descriptor *last)
{
	struct xdma_channel_state *state = &channel->state;

	state->has_read_ahead = !state->credit_mode && last->magic == DESC_MAGIC &&
				!(last->flags & DESC_STOP);
	if (!state->has_read_ahead)
		return;
	check_block_address(channel);
	read_descriptors(channel, state->next, state->ahead, state->next_count);
}

static void fetch(struct xdma_channel *channel, struct descriptor *block, unsigned int count)
{
	struct xdma_channel_state *state = &channel->state;
	uint64_t begin = state->fetch_clock;

	check_block_address(channel);
	read_descriptors(channel, state->next, block, count);
	check_block(channel, block, count);
	if (state->has_read_ahead)
		check_unchanged(channel, state->ahead, block, count);
	channel->board->counters.fetches++;

	if (state->credit_mode) {
		state->credits -= count;
		state->credits_spent += count;
		begin = MAX(begin,
			    state->credit_time[(state->credits_spent - 1) % (MAX_CREDITS + 1)]);
	}
	state->fetch_clock = pace_fetch(channel->board, begin);
	channel->mover.clock = MAX(channel->mover.clock, state->fetch_clock);
	/* The next fetch overlaps this block's data. */
	state->fetch_clock = channel->mover.clock;

	if (count < state->next_count) {
		state->next += count * sizeof(*block);
		state->next_count -= count;
	} else {
		state->next = block[count - 1].next;
		state->next_count = block[count - 1].adjacent % MAX_BLOCK + 1;
	}
	read_ahead(channel, &block[count - 1]);
}

/* The first bit of each error field is an unsupported request or a decode error. */
static uint32_t host_error(const struct xdma_channel *channel)
{
	/* Writes to the host are posted, so the engine never hears of their failure. */
	return channel->mover.direction == H2C ? EVENT_READ_ERROR : 0;
}

static uint32_t card_error(const struct xdma_channel *channel)
{
	return channel->mover.direction == H2C ? EVENT_WRITE_ERROR : EVENT_READ_ERROR;
}

/* Returns the error that the descriptor meets, if any. */
static uint32_t move_data(struct xdma_channel *channel, const struct descriptor *desc)
{
	struct xdma_channel_state *state = &channel->state;
	struct mover *mover = &channel->mover;
	uint64_t to = desc->destination, from = desc->source;
	uint64_t left = desc->length & DESC_LENGTH;
	bool fixed = state->control & CONTROL_FIXED_ADDRESS;

	if (fixed && (to | from) % DATAPATH_BYTES)
		return EVENT_MISALIGNED;
	if (fixed && left % DATAPATH_BYTES)
		return EVENT_BAD_LENGTH;
	if (mover_check(mover, to, from, fixed ? DATAPATH_BYTES : left) != MOVED)
		return card_error(channel);

	while (left) {
		uint64_t size = fixed ? DATAPATH_BYTES : left;
		enum move_result result = mover_step(mover, to, from, &size);

		if (result != MOVED)
			return result == MOVE_BUS_ERROR ? host_error(channel) : card_error(channel);
		if (state->monitor_control & MONITOR_RUN)
			state->monitor_bytes += size;
		pace_wait(channel->board, mover->clock, false);

		to += fixed && mover->direction == H2C ? 0 : size;
		from += fixed && mover->direction == C2H ? 0 : size;
		left -= size;
	}
	return 0;
}

static void stall(struct xdma_channel *channel, bool stuck)
{
	unsigned int run = channel->run;

	channel->state.stuck = stuck;
	while (channel->run == run)
		pthread_cond_wait(&channel->wake, &channel->board->lock);
}

static void report(struct xdma_channel *channel, const struct descriptor *desc)
{
	channel->state.completed++;
	channel->board->counters.descriptors++;
	if (desc->flags & DESC_STOP) {
		log_events(channel, EVENT_STOPPED);
		end_run(channel);
	}
	if (desc->flags & DESC_COMPLETED) {
		log_events(channel, EVENT_COMPLETED);
		write_back(channel);
	}
}

static void execute(struct xdma_channel *channel, const struct descriptor *desc)
{
	enum fault fault = mover_take_fault(&channel->mover);
	uint32_t error;

	if (fault == FAULT_STALL || fault == FAULT_STUCK) {
		stall(channel, fault == FAULT_STUCK);
		return;
	}
	if (fault == FAULT_FETCH || desc->magic != DESC_MAGIC) {
		stop_on_error(channel, fault == FAULT_FETCH ? EVENT_FETCH_ERROR : EVENT_BAD_MAGIC);
		return;
	}

	channel->moving = true;
	if (fault)
		error = fault == FAULT_HOST ? host_error(channel) : card_error(channel);
	else
		error = move_data(channel, desc);
	if (desc->flags & (DESC_STOP | DESC_COMPLETED))
		pace_wait(channel->board, channel->mover.clock, true);
	channel->moving = false;

	/* An error whose control bit is clear goes unnoticed, and the data is lost. */
	if (error & channel->state.control)
		stop_on_error(channel, error);
	else
		report(channel, desc);

	if (!(channel->state.control & CONTROL_RUN)) {
		stop_if_asked(channel);
		pthread_cond_broadcast(&channel->wake);
	}
}

static void run_block(struct xdma_channel *channel, unsigned int count)
{
	const uint64_t address = channel->state.next;
	const unsigned int run = channel->run;
	struct descriptor block[MAX_BLOCK], now;

	if (!pci_is_bus_master(&channel->board->pci)) {
		stop_on_error(channel, EVENT_FETCH_ERROR);
		xdma_update_interrupts(channel->board);
		return;
	}

	fetch(channel, block, count);
	for (unsigned int i = 0; i < count && channel->run == run; i++) {
		read_descriptors(channel, address + i * sizeof(now), &now, 1);
		check_unchanged(channel, &block[i], &now, 1);
		execute(channel, &block[i]);
		xdma_update_interrupts(channel->board);
	}
	if (!fetchable(channel))
		pace_finish(channel->board, channel->mover.clock ?: UINT64_MAX);
}

static void *engine(void *arg)
{
	struct xdma_channel *channel = arg;

	pthread_mutex_lock(&channel->board->lock);
	for (;;) {
		unsigned int count = fetchable(channel);

		if (count)
			run_block(channel, count);
		else
			pthread_cond_wait(&channel->wake, &channel->board->lock);
	}
	return NULL;
}

void xdma_channel_init(struct xdma_channel *channel, struct board *board, enum direction direction,
		       unsigned int index)
{
	channel->board = board;
	mover_init(&channel->mover, board, direction, index);
	pthread_cond_init(&channel->wake, NULL);
	spawn_thread(engine, channel);
}
