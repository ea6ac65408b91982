// SPDX-License-Identifier: MIT
/* Altera's Partial Reconfiguration Controller, and the device's reading of an .rbf. */
#include <string.h>
#include <zlib.h>

#include "board.h"
#include "circuit.h"
#include "pr_controller.h"
#include "util.h"

#define REG_DATA 0x00
#define REG_CONTROL 0x04
#define REG_VERSION 0x08
#define REG_BITSTREAM_ID 0x0c

#define CONTROL_START BIT(0)
#define VERSION 0xaa500003
#define STRATIX10_BUSY (1 << 1)
/* Counted, not timed, so that a driver that does not wait is always caught. */
#define BUSY_READS 2

enum pr_status { PR_RESET, PR_LOADING, PR_SUCCESS, PR_CRC_ERROR, PR_INCOMPATIBLE, PR_ERROR };

struct pr_controller {
	struct board *board;
	struct load load;

	struct pr_state {
		enum pr_status status;
		enum load_fault fault;
		unsigned int busy_reads;
		uint32_t received;
		uint32_t size;
		uint32_t crc;
	} state;
};

static uint32_t bitstream_id(const struct board *board)
{
	uint32_t id;

	memcpy(&id, board->shell, sizeof(id));
	return id;
}

static void become_busy(struct pr_controller *pr)
{
	if (pr->board->settings.loader == MFPGA_DESC_PR_STRATIX10)
		pr->state.busy_reads = BUSY_READS;
}

static uint32_t read_status(struct pr_controller *pr)
{
	static const uint32_t arria10[] = {
		[PR_ERROR] = 1,	  [PR_CRC_ERROR] = 2, [PR_INCOMPATIBLE] = 3,
		[PR_LOADING] = 4, [PR_SUCCESS] = 5,
	};
	static const uint32_t stratix10[] = {
		[PR_LOADING] = 2,   [PR_SUCCESS] = 3,	   [PR_ERROR] = 4,
		[PR_CRC_ERROR] = 4, [PR_INCOMPATIBLE] = 4,
	};

	if (pr->state.busy_reads) {
		pr->state.busy_reads--;
		return STRATIX10_BUSY;
	}
	if (pr->board->settings.loader == MFPGA_DESC_PR_ARRIA10)
		return arria10[pr->state.status] << 2;
	return stratix10[pr->state.status] << 1;
}

static enum pr_status take_header_word(struct pr_controller *pr, uint32_t offset, uint32_t word)
{
	switch (offset) {
	case CIRCUIT_RBF_ID:
		return word == bitstream_id(pr->board) ? PR_LOADING : PR_INCOMPATIBLE;
	case CIRCUIT_RBF_SIZE:
		pr->state.size = word;
		return word > CIRCUIT_RBF_START && word % sizeof(word) == 0 ? PR_LOADING : PR_ERROR;
	case CIRCUIT_RBF_REGION:
		load_begin(&pr->load, pr->board, word);
		pr->state.fault = board_take_load_fault(pr->board);
		return PR_LOADING;
	default:
		return PR_LOADING;
	}
}

/* Returns the status that the word leads to. */
static enum pr_status take_word(struct pr_controller *pr, uint32_t word)
{
	struct pr_state *state = &pr->state;
	const uint32_t offset = state->received, expected_crc = state->crc;

	if (state->fault && offset >= state->size / 2)
		return state->fault == LOAD_STALL ? PR_LOADING : PR_CRC_ERROR;
	state->received += sizeof(word);
	state->crc = crc32(state->crc, (const Bytef *)&word, sizeof(word));
	if (offset < CIRCUIT_RBF_START)
		return take_header_word(pr, offset, word);
	if (state->received < state->size) {
		load_append(&pr->load, word);
		return PR_LOADING;
	}

	if (word != expected_crc)
		return PR_CRC_ERROR;
	load_finish(&pr->load);
	pr->board->counters.loads++;
	return PR_SUCCESS;
}

static uint32_t pr_read(void *self, uint32_t offset)
{
	struct pr_controller *pr = self;

	switch (offset) {
	case REG_CONTROL:
		return read_status(pr);
	case REG_VERSION:
		return VERSION;
	case REG_BITSTREAM_ID:
		return bitstream_id(pr->board);
	default:
		return 0;
	}
}

static void pr_reset(void *self)
{
	struct pr_controller *pr = self;

	load_abandon(&pr->load);
	pr->state = (struct pr_state){};
	become_busy(pr);
}

static void start(struct pr_controller *pr)
{
	if (pr->state.busy_reads)
		board_violation(pr->board, "PR controller: it was started while it was busy");
	load_abandon(&pr->load);
	pr->state = (struct pr_state){ .status = PR_LOADING };
}

static void pr_write(void *self, uint32_t offset, uint32_t value)
{
	struct pr_controller *pr = self;

	if (offset == REG_CONTROL && value & CONTROL_START) {
		start(pr);
	} else if (offset == REG_DATA && pr->state.status == PR_LOADING) {
		pr->state.status = take_word(pr, value);
		if (pr->state.status != PR_LOADING)
			become_busy(pr);
	} else if (offset == REG_DATA &&
		   (pr->state.status == PR_RESET || pr->state.status == PR_SUCCESS)) {
		board_violation(pr->board, "PR controller: data came without a start");
	}
}

const struct block_ops pr_controller_ops = {
	.read = pr_read,
	.write = pr_write,
	.reset = pr_reset,
};

struct pr_controller *pr_controller_create(struct board *board)
{
	struct pr_controller *pr = must_calloc(1, sizeof(*pr));

	pr->board = board;
	become_busy(pr);
	return pr;
}
