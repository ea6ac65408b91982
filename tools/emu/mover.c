// SPDX-License-Identifier: MIT
/*
 * Moves data for any DMA engine: between the card and host memory or another
 * board's memory BAR, or within the card. Callers hold the board's lock, which is
 * dropped during the copy. No thread ever holds the locks of two boards.
 */
#include <inttypes.h>
#include <string.h>

#include "board.h"
#include "icap.h"
#include "mover.h"
#include "util.h"

/* The link and the bank change hands after at most this much. */
#define SLICE (256 * KIB)
/* The configuration port takes its words with the lock held. */
#define PORT_SLICE (32 * KIB)

/* One step over the bus. */
struct slice {
	uint64_t bus;
	uint64_t card;
	uint64_t size;
	/* When the other end is done with it, if that is a board. */
	uint64_t peer_end;
};

void mover_init(struct mover *mover, struct board *board, enum direction direction,
		unsigned int index)
{
	static const char *const names[] = { "H2C", "C2H", "copy engine" };

	*mover = (struct mover){ .board = board, .direction = direction };
	snprintf(mover->name, sizeof(mover->name), "%s %u", names[direction], index);
}

static _Noreturn void forbid_unmapped(const struct mover *mover, const char *what, uint64_t address,
				      bool write)
{
	mover_forbid(mover, "%s at %#" PRIx64 ", which is not mapped for %s", what, address,
		     write ? "writing" : "reading");
}

/* As host_memory_get(), for what must be in host memory. */
uint8_t *mover_host_get(const struct mover *mover, const char *what, uint64_t address,
			uint64_t *size, bool write)
{
	uint8_t *memory = host_memory_get(&mover->board->host, address, size, write);

	if (!memory)
		forbid_unmapped(mover, what, address, write);
	return memory;
}

/* What the settings have in store for the next descriptor. */
enum fault mover_take_fault(const struct mover *mover)
{
	struct settings *settings = &mover->board->settings;
	enum fault fault = settings->fault[mover->direction];

	if (fault && settings->fault_after) {
		settings->fault_after--;
		return FAULT_NONE;
	}
	settings->fault[mover->direction] = FAULT_NONE;
	return fault;
}

static bool copy_with_host(const struct mover *mover, struct slice *slice)
{
	struct board *board = mover->board;
	uint8_t *memory =
		host_memory_get(&board->host, slice->bus, &slice->size, mover->direction == C2H);

	if (!memory)
		return false;
	if (mover->direction == H2C)
		ddr_write(&board->ddr, slice->card, memory, slice->size);
	else
		ddr_read(&board->ddr, slice->card, memory, slice->size);
	host_memory_put(&board->host);
	return true;
}

/* Returns the board whose memory BAR holds the address, locked, or NULL. */
static struct board *lock_peer_at(const struct board *board, uint64_t address, uint64_t *offset)
{
	for (struct board *const *peer = board->peers; *peer; peer++) {
		if (*peer == board)
			continue;
		pthread_mutex_lock(&(*peer)->lock);
		if (pci_bar_holds(&(*peer)->pci, MEMORY_BAR, address, offset))
			return *peer;
		pthread_mutex_unlock(&(*peer)->lock);
	}
	return NULL;
}

/* Unlocks the peer. */
static enum move_result copy_with_peer(const struct mover *mover, struct slice *slice,
				       struct board *peer, uint64_t offset)
{
	struct ddr *own = &mover->board->ddr;
	uint64_t link_end, bank_end;

	slice->size = MIN(slice->size, peer->pci.bar_size[MEMORY_BAR] - offset);
	if (!pci_decodes_memory(&peer->pci)) {
		pthread_mutex_unlock(&peer->lock);
		return MOVE_BUS_ERROR;
	}
	link_end = pace_link(peer, mover->direction == H2C ? C2H : H2C, mover->clock, slice->size);
	bank_end = pace_bank(peer, offset, mover->clock, slice->size);
	slice->peer_end = MAX(link_end, bank_end);
	pthread_mutex_unlock(&peer->lock);

	if (mover->direction == H2C)
		ddr_copy(own, slice->card, &peer->ddr, offset, slice->size);
	else
		ddr_copy(&peer->ddr, offset, own, slice->card, slice->size);
	return MOVED;
}

/* Only QEMU knows where the IOMMU sends the address, so the other end is not paced. */
static enum move_result copy_by_message(const struct mover *mover, struct slice *slice)
{
	struct board *board = mover->board;
	const bool write = mover->direction == C2H;
	uint8_t data[BUS_MESSAGE_MAX];

	slice->size = MIN(slice->size, sizeof(data));
	if (write)
		ddr_read(&board->ddr, slice->card, data, slice->size);
	if (!bus_messages_transfer(&board->messages, slice->bus, data, slice->size, write))
		return MOVE_BUS_ERROR;
	if (!write)
		ddr_write(&board->ddr, slice->card, data, slice->size);
	return MOVED;
}

static enum move_result copy_with_device(const struct mover *mover, struct slice *slice,
					 const struct settings *settings)
{
	struct board *board = mover->board;
	const bool write = mover->direction == C2H;
	bool mapped = host_memory_is_device(&board->host, slice->bus, &slice->size, write);
	struct board *peer;
	uint64_t offset;

	/* A switch without ACS routes by address, and the IOMMU never sees the request. */
	if (mapped || !settings->iommu || settings->behind_switch) {
		peer = lock_peer_at(board, slice->bus, &offset);
		if (peer)
			return copy_with_peer(mover, slice, peer, offset);
	}
	if (!mapped || !settings->iommu)
		forbid_unmapped(mover, "data", slice->bus, write);
	return copy_by_message(mover, slice);
}

static enum move_result step_over_bus(struct mover *mover, struct slice *slice)
{
	struct board *board = mover->board;
	const struct settings settings = board->settings;
	uint64_t *counter = &board->counters.bytes[mover->direction];
	enum move_result result = MOVED;
	uint64_t link_end, bank_end;

	if (!pci_is_bus_master(&board->pci))
		return MOVE_BUS_ERROR;

	pthread_mutex_unlock(&board->lock);
	if (!copy_with_host(mover, slice)) {
		result = copy_with_device(mover, slice, &settings);
		counter = &board->counters.peer_bytes;
	}
	pthread_mutex_lock(&board->lock);
	if (result != MOVED)
		return result;

	*counter += slice->size;
	link_end = pace_link(board, mover->direction, mover->clock, slice->size);
	bank_end = pace_bank(board, slice->card, mover->clock, slice->size);
	mover->clock = MAX(MAX(link_end, bank_end), slice->peer_end);
	return MOVED;
}

static void step_on_card(struct mover *mover, uint64_t to, uint64_t from, uint64_t size)
{
	struct board *board = mover->board;
	uint64_t read_end, write_end;

	pthread_mutex_unlock(&board->lock);
	ddr_copy(&board->ddr, to, &board->ddr, from, size);
	pthread_mutex_lock(&board->lock);

	board->counters.bytes[ON_CARD] += size;
	read_end = pace_bank(board, from, mover->clock, size);
	write_end = pace_bank(board, to, mover->clock, size);
	mover->clock = MAX(read_end, write_end);
}

/* The words may lie at any alignment, and so across mappings. */
static void exchange_with_host(const struct mover *mover, uint64_t address, uint8_t *data,
			       uint64_t size)
{
	const bool write = mover->direction == C2H;

	for (uint64_t done = 0, part; done < size; done += part) {
		uint8_t *memory;

		part = size - done;
		memory = mover_host_get(mover, "data", address + done, &part, write);
		memcpy(write ? memory : data + done, write ? data + done : memory, part);
		host_memory_put(&mover->board->host);
	}
	mover->board->counters.bytes[mover->direction] += size;
}

/* The other end is in host memory, or for a copy on the card in DDR. */
static enum move_result step_with_port(struct mover *mover, bool to_port, uint64_t other,
				       uint64_t size)
{
	uint32_t words[PORT_SLICE / sizeof(uint32_t)];
	struct board *board = mover->board;
	uint64_t other_end, port_end;

	if (mover->direction != ON_CARD && !pci_is_bus_master(&board->pci))
		return MOVE_BUS_ERROR;

	if (!to_port)
		hbicap_read_data(board->hbicap, words, size / sizeof(*words));
	if (mover->direction != ON_CARD) {
		exchange_with_host(mover, other, (uint8_t *)words, size);
		other_end = pace_link(board, mover->direction, mover->clock, size);
	} else {
		if (to_port)
			ddr_read(&board->ddr, other, (uint8_t *)words, size);
		else
			ddr_write(&board->ddr, other, (uint8_t *)words, size);
		other_end = pace_bank(board, other, mover->clock, size);
	}
	if (to_port)
		hbicap_write_data(board->hbicap, words, size / sizeof(*words));

	port_end = pace_port(board, mover->clock, size);
	mover->clock = MAX(other_end, port_end);
	/* Registers get their turn even if the board is not paced. */
	pthread_mutex_unlock(&board->lock);
	sched_yield();
	pthread_mutex_lock(&board->lock);
	return MOVED;
}

static bool is_port(const struct board *board, uint64_t address)
{
	return board->hbicap && address - HBICAP_DATA < HBICAP_DATA_SIZE;
}

static bool card_contains(const struct mover *mover, uint64_t address, uint64_t size)
{
	if (!is_port(mover->board, address))
		return ddr_contains(&mover->board->ddr, address, size);
	if ((address | size) % sizeof(uint32_t))
		mover_forbid(mover, "the HBICAP's data port takes only whole words");
	return size <= HBICAP_DATA + HBICAP_DATA_SIZE - address;
}

/* Judges the card addresses of a whole transfer, before its first step. */
enum move_result mover_check(const struct mover *mover, uint64_t to, uint64_t from, uint64_t size)
{
	if (mover->direction != C2H && !card_contains(mover, to, size))
		return MOVE_CARD_ERROR;
	if (mover->direction != H2C && !card_contains(mover, from, size))
		return MOVE_CARD_ERROR;
	if (mover->direction == ON_CARD && is_port(mover->board, to) && is_port(mover->board, from))
		return MOVE_CARD_ERROR;
	/* Reads run ahead of writes by an amount that depends on the build. */
	if (mover->direction == ON_CARD && to < from + size && from < to + size)
		mover_forbid(mover, "the source and the destination overlap");
	return MOVED;
}

/* Moves the first bytes of a transfer, and cuts *size to how many. It moves the clock too. */
enum move_result mover_step(struct mover *mover, uint64_t to, uint64_t from, uint64_t *size)
{
	struct slice slice = {
		.bus = mover->direction == H2C ? from : to,
		.card = mover->direction == H2C ? to : from,
		.size = MIN(*size, SLICE),
	};
	const bool to_port = mover->direction != C2H && is_port(mover->board, to);
	enum move_result result = MOVED;

	if (to_port || (mover->direction != H2C && is_port(mover->board, from))) {
		slice.size = MIN(slice.size, PORT_SLICE);
		result = step_with_port(mover, to_port, to_port ? from : to, slice.size);
	} else if (mover->direction == ON_CARD) {
		step_on_card(mover, to, from, slice.size);
	} else {
		result = step_over_bus(mover, &slice);
	}
	*size = slice.size;
	return result;
}
