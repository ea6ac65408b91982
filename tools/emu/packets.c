// SPDX-License-Identifier: MIT
/* What lies behind the ICAP of 7-series and UltraScale devices: it walks a bitstream's packets. */
#include <endian.h>

#include "board.h"
#include "circuit.h"
#include "packets.h"
#include "util.h"

#define SYNC_WORD 0xaa995566
#define TYPE(header) ((header) >> 29)
#define OPERATION(header) ((header) >> 27 & 3)
#define TYPE1_REGISTER(header) ((header) >> 13 & BITS(4, 0))
#define TYPE1_WORDS BITS(10, 0)
#define TYPE2_WORDS BITS(26, 0)

enum operation { OPERATION_NONE, OPERATION_READ, OPERATION_WRITE };

enum config_register {
	REG_CRC = 0,
	REG_FAR = 1,
	REG_FDRI = 2,
	REG_CMD = 4,
	REG_STAT = 7,
	REG_IDCODE = 12,
};

enum config_command { CMD_START = 5, CMD_RCRC = 7, CMD_DESYNC = 13, CMD_IPROG = 15 };

#define STAT_CRC_ERROR BIT(0)
#define STAT_ID_ERROR BIT(15)
/* End of start-up, the global signals, INIT and DONE: a configured device. */
#define STAT_CONFIGURED (BITS(7, 2) | BITS(14, 11))

/* The top four bits give the silicon's revision. */
#define IDCODE_PART BITS(27, 0)
/* Outside a readback the port shows its own status byte. */
#define PORT_STATUS 0xffffffdb

/* CRC-32C, least significant bit first, over each word and then its register's 5 bits. */
#define CRC_POLYNOMIAL 0x82f63b78

static uint32_t crc_shift(uint32_t crc, unsigned int bits)
{
	while (bits--)
		crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
	return crc;
}

void packets_init(struct packets *packets, struct board *board)
{
	packets->board = board;
	for (unsigned int i = 0; i < ARRAY_SIZE(packets->byte_steps); i++)
		packets->byte_steps[i] = crc_shift(i, 8);
	for (unsigned int i = 0; i < ARRAY_SIZE(packets->register_steps); i++)
		packets->register_steps[i] = crc_shift(i, 5);
}

static void add_to_crc(struct packets *packets, uint32_t word)
{
	uint32_t crc = packets->crc ^ word;

	for (size_t i = 0; i < sizeof(word); i++)
		crc = crc >> 8 ^ packets->byte_steps[crc & 0xff];
	packets->crc = crc >> 5 ^ packets->register_steps[(crc ^ packets->run.target) & BITS(4, 0)];
}

/* Everything up to the next sync word is ignored. */
static void end_run(struct packets *packets)
{
	load_abandon(&packets->load);
	packets->run = (struct packet_run){};
}

/* What follows is another bitstream. */
void packets_abort(struct packets *packets)
{
	end_run(packets);
	packets->spoiled = NULL;
}

static void fail(struct packets *packets, uint32_t error)
{
	struct region *region = packets->load.region ?: region_isolated_last(packets->board);

	if (error == STAT_CRC_ERROR && region->isolated) {
		region->broken = true;
		packets->spoiled = region;
	}
	packets->errors |= error;
	end_run(packets);
}

static void execute(struct packets *packets, uint32_t command)
{
	switch (command) {
	case CMD_RCRC:
		packets->crc = 0;
		packets->errors = 0;
		break;
	case CMD_START:
		packets->run.started = true;
		break;
	case CMD_DESYNC:
		/* A vendor's bitstream writes frames in several runs, and starts up in one. */
		if (packets->load.region && packets->load.region != packets->spoiled) {
			packets->board->counters.loads += packets->run.started;
			load_finish(&packets->load);
		}
		end_run(packets);
		break;
	case CMD_IPROG:
		board_violation(packets->board, "IPROG would take the card off the bus");
	default:
		break;
	}
}

/*
 * A circuit's frame address names its region. A vendor's frames are laid out for
 * some other design, and go to the region that was made ready for them.
 */
static void begin_frames(struct packets *packets, uint32_t first)
{
	struct board *board = packets->board;
	unsigned int row = packets->frame_address >> CIRCUIT_FAR_ROW_SHIFT & CIRCUIT_FAR_ROW_MASK;
	const bool is_circuit = htobe32(first) == CIRCUIT_MAGIC;

	load_begin(&packets->load, board, is_circuit ? row : region_isolated_last(board)->index);
	/* A circuit is all of its region, and comes in a bitstream's first run. */
	if (is_circuit && packets->load.region == packets->spoiled)
		packets->spoiled = NULL;
	packets->run.fault = board_take_load_fault(board);
	packets->run.fault_at = packets->run.words_to_write / 2;
}

static void write_frames(struct packets *packets, uint32_t word)
{
	struct packet_run *run = &packets->run;

	if (!run->identified) {
		fail(packets, STAT_ID_ERROR);
		return;
	}
	if (!packets->load.region)
		begin_frames(packets, word);
	if (run->fault && run->words_to_write == run->fault_at) {
		run->stalled = run->fault == LOAD_STALL;
		run->fault = LOAD_SOUND;
		word ^= 1;
	}
	add_to_crc(packets, word);
	load_append(&packets->load, htobe32(word));
}

static void write_register(struct packets *packets, uint32_t word)
{
	const uint32_t expected_crc = packets->crc;

	add_to_crc(packets, word);
	switch (packets->run.target) {
	case REG_CRC:
		packets->crc = 0;
		if (word != expected_crc)
			fail(packets, STAT_CRC_ERROR);
		break;
	case REG_FAR:
		packets->frame_address = word;
		break;
	case REG_CMD:
		execute(packets, word);
		break;
	case REG_IDCODE:
		packets->run.identified = true;
		if ((word ^ packets->board->settings.idcode) & IDCODE_PART)
			fail(packets, STAT_ID_ERROR);
		break;
	default:
		break;
	}
}

static void take_header(struct packet_run *run, uint32_t header)
{
	const uint32_t words = header & (TYPE(header) == 1 ? TYPE1_WORDS : TYPE2_WORDS);

	if ((TYPE(header) != 1 && TYPE(header) != 2) || OPERATION(header) == OPERATION_NONE)
		return;
	if (TYPE(header) == 1)
		run->target = TYPE1_REGISTER(header);
	run->words_to_write = OPERATION(header) == OPERATION_WRITE ? words : 0;
	run->words_to_read = OPERATION(header) == OPERATION_READ ? words : 0;
}

/* Returns whether the word was taken, which after a stall none is until an abort. */
bool packets_write(struct packets *packets, uint32_t word)
{
	struct packet_run *run = &packets->run;

	if (run->stalled)
		return false;

	if (!run->synced) {
		run->synced = word == SYNC_WORD;
	} else if (!run->words_to_write) {
		take_header(run, word);
	} else {
		run->words_to_write--;
		if (run->target == REG_FDRI)
			write_frames(packets, word);
		else
			write_register(packets, word);
	}
	return true;
}

uint32_t packets_read(struct packets *packets)
{
	if (!packets->run.words_to_read)
		return PORT_STATUS;
	packets->run.words_to_read--;

	switch (packets->run.target) {
	case REG_STAT:
		return STAT_CONFIGURED | packets->errors;
	case REG_IDCODE:
		return packets->board->settings.idcode;
	case REG_FAR:
		return packets->frame_address;
	default:
		return 0;
	}
}
