// SPDX-License-Identifier: MIT
/* The registers of AMD's DMA/Bridge Subsystem for PCI Express (PG195), and its IRQ block. */
#include "board.h"
#include "xdma.h"
#include "xdma_channel.h"

#define MAX_CHANNELS 4
#define USER_LINES 16
#define CORE_ID 0x1fc
#define CORE_VERSION 6

enum target {
	TARGET_H2C,
	TARGET_C2H,
	TARGET_IRQ,
	TARGET_CONFIG,
	TARGET_H2C_SGDMA,
	TARGET_C2H_SGDMA,
	TARGET_SGDMA_COMMON,
};

/* The user lines, or the channels: the H2C ones that exist, then the C2H ones. */
struct irq_sources {
	uint32_t lines;
	uint32_t enabled;
	/* Lines that have had their message, and need to fall before the next. */
	uint32_t sent;
	uint32_t vectors[USER_LINES / 4];
};

struct xdma {
	struct board *board;
	unsigned int count;
	struct xdma_channel channels[2][MAX_CHANNELS];
	struct irq_sources user_irq;
	struct irq_sources channel_irq;
};

struct xdma *xdma_create(struct board *board)
{
	struct xdma *xdma = must_calloc(1, sizeof(*xdma));

	xdma->board = board;
	xdma->count = board->settings.channels;
	for (unsigned int i = 0; i < 2 * xdma->count; i++)
		xdma_channel_init(&xdma->channels[i % 2][i / 2], board, i % 2, i / 2);
	return xdma;
}

static void xdma_reset(void *self)
{
	struct xdma *xdma = self;

	for (unsigned int i = 0; i < 2 * xdma->count; i++)
		xdma_channel_reset(&xdma->channels[i % 2][i / 2]);
	xdma->user_irq = (struct irq_sources){};
	xdma->channel_irq = (struct irq_sources){};
}

static bool channel_interrupting(const struct xdma_channel *channel)
{
	const struct xdma_channel_state *state = &channel->state;
	uint32_t events = state->events & state->irq_mask;

	if (channel->board->settings.refuse & REFUSE_RING_IRQ &&
	    (state->credit_mode || state->control & CONTROL_WRITE_BACK))
		events &= ~(EVENT_COMPLETED | EVENT_STOPPED);
	return events;
}

static void send_messages(struct board *board, struct irq_sources *sources, bool on_unmask)
{
	uint32_t requests = sources->lines & sources->enabled;
	uint32_t rising = requests & ~sources->sent;

	sources->sent = on_unmask ? requests : sources->lines;
	for (; rising; rising &= rising - 1) {
		unsigned int line = __builtin_ctz(rising);
		unsigned int vector = sources->vectors[line / 4] >> (line % 4 * 8) & BITS(4, 0);

		board_interrupt(board, board->settings.irq == IRQ_MSIX ? vector : 0);
	}
}

void xdma_update_interrupts(struct board *board)
{
	struct xdma *xdma = board->bridge->self;

	xdma->channel_irq.lines = 0;
	for (unsigned int i = 0; i < 2 * xdma->count; i++)
		if (channel_interrupting(&xdma->channels[i / xdma->count][i % xdma->count]))
			xdma->channel_irq.lines |= BIT(i);
	send_messages(board, &xdma->channel_irq, true);
	send_messages(board, &xdma->user_irq, !(board->settings.refuse & REFUSE_UNMASK_IRQ));
}

static void xdma_set_user_lines(void *self, uint32_t lines)
{
	struct xdma *xdma = self;

	xdma->user_irq.lines = lines;
	xdma_update_interrupts(xdma->board);
}

/* Most registers come in threes: plain, write 1 to set, write 1 to clear. */
static uint32_t write_triple(uint32_t old, uint32_t alias, uint32_t value)
{
	if (alias == 0)
		return value;
	return alias == 4 ? old | value : old & ~value;
}

/* Two 42-bit counters: cycles of the 250 MHz clock, and beats of data. */
static uint32_t read_monitor(struct xdma_channel *channel, uint32_t reg)
{
	uint64_t count;

	xdma_channel_update_monitor(channel);
	count = reg < 0xcc ? channel->state.monitor_ns / 4 :
			     howmany(channel->state.monitor_bytes, DATAPATH_BYTES);
	return reg % 8 ? (uint32_t)count : count >> 32 & BITS(9, 0);
}

static void write_monitor(struct xdma_channel *channel, uint32_t value)
{
	xdma_channel_update_monitor(channel);
	channel->state.monitor_control = value & (MONITOR_AUTO | MONITOR_RUN);
	if (value & MONITOR_CLEAR) {
		channel->state.monitor_ns = 0;
		channel->state.monitor_bytes = 0;
	}
}

static uint32_t read_channel(struct xdma_channel *channel, uint32_t reg)
{
	struct xdma_channel_state *state = &channel->state;
	uint32_t status = state->events | (state->busy ? STATUS_BUSY : 0);

	switch (reg) {
	case 0x04 ... 0x0c:
		return state->control;
	case 0x40:
		return status;
	case 0x44:
		state->events = 0;
		return status;
	case 0x48:
		return state->completed;
	case 0x4c:
		return 1 << 16 | 1 << 8 | 64;
	case 0x88 ... 0x8c:
		return state->write_back[reg == 0x8c];
	case 0x90 ... 0x98:
		return state->irq_mask;
	case 0xc0:
		return state->monitor_control;
	case 0xc4 ... 0xd0:
		return read_monitor(channel, reg);
	default:
		return 0;
	}
}

static void write_channel(struct xdma_channel *channel, uint32_t reg, uint32_t value)
{
	struct xdma_channel_state *state = &channel->state;

	switch (reg) {
	case 0x04 ... 0x0c:
		value = write_triple(state->control, reg - 0x04, value);
		xdma_channel_set_control(channel, value & CONTROL_BITS);
		break;
	case 0x40:
		state->events &= ~value;
		break;
	case 0x88 ... 0x8c:
		state->write_back[reg == 0x8c] = value;
		break;
	case 0x90 ... 0x98:
		state->irq_mask = write_triple(state->irq_mask, reg - 0x90, value) & EVENTS;
		break;
	case 0xc0:
		write_monitor(channel, value);
		break;
	default:
		break;
	}
}

static uint32_t read_sgdma(const struct xdma_channel *channel, uint32_t reg)
{
	switch (reg) {
	case 0x80 ... 0x84:
		return channel->state.first[reg == 0x84];
	case 0x88:
		return channel->state.first_adjacent;
	case 0x8c:
		return channel->state.credits;
	default:
		return 0;
	}
}

static void write_sgdma(struct xdma_channel *channel, uint32_t reg, uint32_t value)
{
	if (reg >= 0x80 && reg <= 0x88 && channel->state.busy)
		board_violation(channel->board,
				"the first descriptor of a busy channel was changed");

	switch (reg) {
	case 0x80 ... 0x84:
		channel->state.first[reg == 0x84] = value;
		channel->state.first_is_fresh = true;
		break;
	case 0x88:
		channel->state.first_adjacent = value & BITS(5, 0);
		break;
	case 0x8c:
		if (value > MAX_CREDITS)
			board_violation(channel->board, "%u credits do not fit the register",
					value);
		xdma_channel_add_credits(channel, value);
		break;
	default:
		break;
	}
}

/* The two common registers hold a flag of each channel: H2C from bit 0, C2H from bit 16. */
static bool *common_flag(struct xdma_channel *channel, uint32_t reg)
{
	if (reg >= 0x10 && reg <= 0x18)
		return &channel->state.halted;
	if (reg >= 0x20 && reg <= 0x28)
		return &channel->state.credit_mode;
	return NULL;
}

static uint32_t read_common(struct xdma *xdma, uint32_t reg)
{
	uint32_t value = 0;

	for (unsigned int i = 0; i < 2 * xdma->count; i++) {
		const bool *flag = common_flag(&xdma->channels[i % 2][i / 2], reg);

		if (flag && *flag)
			value |= BIT(i % 2 * 16 + i / 2);
	}
	return value;
}

static void write_common(struct xdma *xdma, uint32_t reg, uint32_t value)
{
	value = write_triple(read_common(xdma, reg), reg % 0x10, value);

	for (unsigned int i = 0; i < 2 * xdma->count; i++) {
		struct xdma_channel *channel = &xdma->channels[i % 2][i / 2];
		bool *flag = common_flag(channel, reg);

		if (!flag)
			return;
		*flag = value & BIT(i % 2 * 16 + i / 2);
		if (!channel->state.credit_mode)
			channel->state.credits = 0;
		pthread_cond_broadcast(&channel->wake);
	}
}

static uint32_t read_irq(const struct xdma *xdma, uint32_t reg)
{
	const struct irq_sources *user = &xdma->user_irq, *channel = &xdma->channel_irq;

	switch (reg) {
	case 0x04 ... 0x0c:
		return user->enabled;
	case 0x10 ... 0x18:
		return channel->enabled;
	case 0x40:
		return user->lines & user->enabled;
	case 0x44:
		return channel->lines & channel->enabled;
	case 0x48:
		return user->lines;
	case 0x4c:
		return channel->lines;
	case 0x80 ... 0x8c:
		return user->vectors[(reg - 0x80) / 4];
	case 0xa0 ... 0xa4:
		return channel->vectors[(reg - 0xa0) / 4];
	default:
		return 0;
	}
}

static void write_irq(struct xdma *xdma, uint32_t reg, uint32_t value)
{
	struct irq_sources *user = &xdma->user_irq, *channel = &xdma->channel_irq;

	switch (reg) {
	case 0x04 ... 0x0c:
		user->enabled = write_triple(user->enabled, reg - 0x04, value) % BIT(USER_LINES);
		break;
	case 0x10 ... 0x18:
		channel->enabled =
			write_triple(channel->enabled, reg - 0x10, value) % BIT(2 * xdma->count);
		break;
	case 0x80 ... 0x8c:
		user->vectors[(reg - 0x80) / 4] = value & 0x1f1f1f1f;
		break;
	case 0xa0 ... 0xa4:
		channel->vectors[(reg - 0xa0) / 4] = value & 0x1f1f1f1f;
		break;
	default:
		break;
	}
}

static uint32_t read_config(const struct board *board, uint32_t reg)
{
	switch (reg) {
	case 0x0c:
		return pci_read_request_code(&board->pci);
	case 0x10:
		return 0xff01; /* system ID */
	case 0x14:
		return board->pci.vectors[0] >= 0 ? BIT(board->settings.irq == IRQ_MSIX) : 0;
	case 0x18:
		return 3; /* a 512-bit datapath */
	default:
		return 0;
	}
}

/* Returns whether the block at the offset exists, and its channel if it has one. */
static bool decode(struct xdma *xdma, uint32_t offset, struct xdma_channel **channel)
{
	unsigned int target = offset >> 12, index = offset >> 8 & 0xf;

	*channel = NULL;
	switch (target) {
	case TARGET_H2C:
	case TARGET_C2H:
	case TARGET_H2C_SGDMA:
	case TARGET_C2H_SGDMA:
		if (index < xdma->count)
			*channel = &xdma->channels[target % 2][index];
		return *channel;
	default:
		return target <= TARGET_SGDMA_COMMON && !index;
	}
}

static uint32_t xdma_read(void *self, uint32_t offset)
{
	struct xdma *xdma = self;
	uint32_t reg = offset & 0xff, value;
	struct xdma_channel *channel;

	if (!decode(xdma, offset, &channel))
		return 0;
	if (!reg)
		return CORE_ID << 20 | offset >> 12 << 16 | (offset & 0xf00) | CORE_VERSION;

	switch (offset >> 12) {
	case TARGET_IRQ:
		return read_irq(xdma, reg);
	case TARGET_CONFIG:
		return read_config(xdma->board, reg);
	case TARGET_SGDMA_COMMON:
		return read_common(xdma, reg);
	case TARGET_H2C_SGDMA:
	case TARGET_C2H_SGDMA:
		return read_sgdma(channel, reg);
	default:
		value = read_channel(channel, reg);
		xdma_update_interrupts(xdma->board);
		return value;
	}
}

static void xdma_write(void *self, uint32_t offset, uint32_t value)
{
	struct xdma *xdma = self;
	struct xdma_channel *channel;
	uint32_t reg = offset & 0xff;

	if (!decode(xdma, offset, &channel))
		return;

	switch (offset >> 12) {
	case TARGET_IRQ:
		write_irq(xdma, reg, value);
		break;
	case TARGET_CONFIG:
		break;
	case TARGET_SGDMA_COMMON:
		write_common(xdma, reg, value);
		break;
	case TARGET_H2C_SGDMA:
	case TARGET_C2H_SGDMA:
		write_sgdma(channel, reg, value);
		break;
	default:
		write_channel(channel, reg, value);
		break;
	}
	xdma_update_interrupts(xdma->board);
}

const struct block_ops xdma_ops = {
	.read = xdma_read,
	.write = xdma_write,
	.reset = xdma_reset,
	.set_inputs = xdma_set_user_lines,
};
