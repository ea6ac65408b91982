// SPDX-License-Identifier: MIT
/*
 * AMD's AXI HWICAP (PG134) and AXI HBICAP (PG349). Their registers are alike, but
 * the HBICAP's FIFOs are behind a data port for DMA, and it is told beforehand
 * how many words will come. Neither's interrupt is wired.
 */
#include "board.h"
#include "icap.h"
#include "packets.h"
#include "util.h"

#define REG_WRITE_FIFO 0x100
#define REG_READ_FIFO 0x104
#define REG_SIZE 0x108
#define REG_CONTROL 0x10c
#define REG_STATUS 0x110
#define REG_VACANCY 0x114
#define REG_OCCUPANCY 0x118

#define CONTROL_WRITE BIT(0)
#define CONTROL_READ BIT(1)
#define CONTROL_CLEAR BIT(2)
#define CONTROL_RESET BIT(3)
#define CONTROL_ABORT BIT(4)
#define STATUS_DONE BIT(0)
#define STATUS_END_OF_STARTUP BIT(2)

#define SIZE_BITS BITS(29, 0)
#define WRITE_DEPTH 1023
#define READ_DEPTH 255

#define forbid(icap, ...) board_violation((icap)->board, "ICAP: " __VA_ARGS__)

struct icap {
	struct board *board;
	bool high_bandwidth;
	struct packets packets;

	struct icap_state {
		/* Words still to come through the data port, or to be read. */
		uint32_t size;
		/* The device has stopped taking words. */
		bool stalled;
		uint32_t written[WRITE_DEPTH];
		unsigned int written_count;
		uint32_t read[READ_DEPTH];
		unsigned int read_count;
		unsigned int read_next;
	} state;
};

static bool is_sending(const struct icap *icap)
{
	return icap->state.stalled || pace_port_is_busy(icap->board);
}

static void send_words(struct icap *icap, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		icap->state.stalled |= !packets_write(&icap->packets, words[i]);
}

static uint32_t pop_word(struct icap *icap)
{
	if (icap->state.read_next == icap->state.read_count)
		forbid(icap, "the read FIFO was read while it was empty");
	return icap->state.read[icap->state.read_next++];
}

void hbicap_write_data(struct icap *icap, const uint32_t *words, size_t count)
{
	if (count > icap->state.size)
		forbid(icap, "more words came than the size register had announced");
	icap->state.size -= count;
	send_words(icap, words, count);
}

void hbicap_read_data(struct icap *icap, uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		words[i] = pop_word(icap);
		if (icap->board->settings.refuse & REFUSE_HBICAP_READBACK)
			words[i] = 0;
	}
}

static void read_back(struct icap *icap)
{
	struct icap_state *state = &icap->state;

	if (state->size > READ_DEPTH || state->read_next != state->read_count)
		forbid(icap, "a readback of %u words has no room in the read FIFO", state->size);
	state->read_next = 0;
	for (state->read_count = 0; state->read_count < state->size; state->read_count++)
		state->read[state->read_count] = packets_read(&icap->packets);
	if (icap->high_bandwidth)
		state->size = 0;
}

/* A reset is the core's own. Only an abort gets the device out of a packet. */
static void write_control(struct icap *icap, uint32_t control)
{
	struct icap_state *state = &icap->state;

	if (control & CONTROL_ABORT)
		packets_abort(&icap->packets);
	if (control & (CONTROL_ABORT | CONTROL_RESET)) {
		*state = (struct icap_state){};
	} else if (control & CONTROL_CLEAR) {
		state->written_count = 0;
		state->read_next = state->read_count;
	} else if (control & CONTROL_READ) {
		read_back(icap);
	} else if (control & CONTROL_WRITE) {
		send_words(icap, state->written, state->written_count);
		pace_port(icap->board, now_ns(), state->written_count * sizeof(uint32_t));
		state->written_count = 0;
	}
}

static void check_fifo_register(const struct icap *icap)
{
	if (icap->high_bandwidth)
		forbid(icap, "an HBICAP has no FIFO registers");
}

static uint32_t icap_read(void *self, uint32_t offset)
{
	struct icap *icap = self;
	const struct icap_state *state = &icap->state;

	switch (offset) {
	case REG_READ_FIFO:
		check_fifo_register(icap);
		return pop_word(icap);
	case REG_CONTROL:
		return !icap->high_bandwidth && is_sending(icap) ? CONTROL_WRITE : 0;
	case REG_STATUS:
		if (is_sending(icap) || (icap->high_bandwidth && state->size))
			return STATUS_END_OF_STARTUP;
		return STATUS_END_OF_STARTUP | STATUS_DONE;
	case REG_VACANCY:
		return WRITE_DEPTH - state->written_count;
	case REG_OCCUPANCY:
		return state->read_count - state->read_next;
	default:
		return 0;
	}
}

static void icap_write(void *self, uint32_t offset, uint32_t value)
{
	struct icap *icap = self;
	struct icap_state *state = &icap->state;

	switch (offset) {
	case REG_WRITE_FIFO:
		check_fifo_register(icap);
		if (state->written_count == WRITE_DEPTH)
			forbid(icap, "the write FIFO was written while it was full");
		state->written[state->written_count++] = value;
		break;
	case REG_SIZE:
		if (icap->high_bandwidth && state->size)
			forbid(icap, "a size was written with %u words still to come", state->size);
		state->size = value & SIZE_BITS;
		break;
	case REG_CONTROL:
		write_control(icap, value);
		break;
	default:
		break;
	}
}

static void icap_reset(void *self)
{
	write_control(self, CONTROL_ABORT);
}

const struct block_ops icap_ops = { .read = icap_read, .write = icap_write, .reset = icap_reset };

struct icap *icap_create(struct board *board)
{
	struct icap *icap = must_calloc(1, sizeof(*icap));

	icap->board = board;
	icap->high_bandwidth = board->settings.loader == MFPGA_DESC_HBICAP;
	packets_init(&icap->packets, board);
	return icap;
}
