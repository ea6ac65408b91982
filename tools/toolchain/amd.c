// SPDX-License-Identifier: MIT
/* Writes a partial .bit file, with the packets that Vivado gives one for UltraScale+ (UG570). */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define DUMMY 0xffffffff
#define BUS_WIDTH_SYNC 0x000000bb
#define BUS_WIDTH_DETECT 0x11220044
#define SYNC 0xaa995566
#define NOOP 0x20000000
#define TYPE1_WRITE(reg, count) (0x30000000 | (reg) << 13 | (count))
#define TYPE2_WRITE(count) (0x50000000 | (count))

enum reg { CRC = 0, FAR = 1, FDRI = 2, CMD = 4, CTL0 = 5, MASK = 6, IDCODE = 12 };

enum command {
	NUL = 0,
	WCFG = 1,
	DGHIGH = 3,
	START = 5,
	RCRC = 7,
	GRESTORE = 10,
	SHUTDOWN = 11,
	DESYNC = 13,
};

/* Where Vivado leaves the frame address: in no block. */
#define FAR_PARKED 0x07fc0000

#define CRC32C_POLYNOMIAL 0x82f63b78
#define REGISTER_BITS 5
#define FRAME_BYTES (CIRCUIT_FRAME_WORDS * sizeof(uint32_t))
/* More than the words around the frames, in one run. */
#define PACKET_WORDS 256

struct stream {
	uint32_t *words;
	size_t count;
	uint32_t crc;
	uint32_t by_byte[256], by_register[1 << REGISTER_BITS];
};

static uint32_t crc_shift(uint32_t crc, unsigned int bits)
{
	while (bits--)
		crc = crc >> 1 ^ (crc & 1 ? CRC32C_POLYNOMIAL : 0);
	return crc;
}

static void put(struct stream *stream, uint32_t word, unsigned int times)
{
	while (times--)
		stream->words[stream->count++] = htobe32(word);
}

/* The CRC takes each word and then its register's address, lowest bit first. */
static void put_data(struct stream *stream, enum reg reg, uint32_t word)
{
	uint32_t crc = stream->crc ^ word;

	for (unsigned int i = 0; i < sizeof(word); i++)
		crc = crc >> 8 ^ stream->by_byte[crc & 0xff];
	stream->crc = crc >> REGISTER_BITS ^
		      stream->by_register[(crc ^ reg) % ARRAY_SIZE(stream->by_register)];
	put(stream, word, 1);
}

static void put_register(struct stream *stream, enum reg reg, uint32_t value)
{
	put(stream, TYPE1_WRITE(reg, 1), 1);
	put_data(stream, reg, value);
	if (reg == CRC || (reg == CMD && value == RCRC))
		stream->crc = 0;
}

static void put_command(struct stream *stream, enum command command, unsigned int noops)
{
	put_register(stream, CMD, command);
	put(stream, NOOP, noops);
}

static void put_frames(struct stream *stream, const struct circuit *circuit, size_t count)
{
	uint32_t *frames;

	put_register(stream, FAR, circuit->region << CIRCUIT_FAR_ROW_SHIFT);
	put_command(stream, WCFG, 1);
	put(stream, TYPE1_WRITE(FDRI, 0), 1);
	put(stream, TYPE2_WRITE(count), 1);
	frames = memcpy(&stream->words[stream->count], circuit, circuit->size);
	for (size_t i = 0; i < count; i++)
		put_data(stream, FDRI, be32toh(frames[i]));
}

static void put_start(struct stream *stream, uint32_t idcode)
{
	put(stream, DUMMY, 16);
	put(stream, BUS_WIDTH_SYNC, 1);
	put(stream, BUS_WIDTH_DETECT, 1);
	put(stream, DUMMY, 2);
	put(stream, SYNC, 1);
	put(stream, NOOP, 2);
	put_command(stream, RCRC, 2);
	put_register(stream, IDCODE, idcode);
	put_command(stream, SHUTDOWN, 1);
	put_register(stream, CRC, stream->crc);
	put(stream, NOOP, 20);
	put_command(stream, NUL, 0);
	put_register(stream, MASK, 0x500);
	put_register(stream, CTL0, 0x500);
}

static void put_end(struct stream *stream)
{
	put_command(stream, GRESTORE, 1);
	put_register(stream, MASK, 0x100);
	put_register(stream, CTL0, 0);
	put_command(stream, DGHIGH, 20);
	put_command(stream, START, 1);
	put_register(stream, FAR, FAR_PARKED);
	put_register(stream, CRC, stream->crc);
	put_command(stream, DESYNC, 16);
}

static void write_field(FILE *out, char tag, const char *text)
{
	uint16_t size = htobe16(strlen(text) + 1);

	fputc(tag, out);
	fwrite(&size, sizeof(size), 1, out);
	fwrite(text, strlen(text) + 1, 1, out);
}

/* The date is fixed, so that the same sources give the same file. */
static void write_header(FILE *out, const struct shell *shell, uint32_t size)
{
	static const uint8_t start[] = { 0x00, 0x09, 0x0f, 0xf0, 0x0f, 0xf0, 0x0f,
					 0xf0, 0x0f, 0xf0, 0x00, 0x00, 0x01 };

	fwrite(start, sizeof(start), 1, out);
	write_field(out, 'a', "mfpga_emu;UserID=0XFFFFFFFF;PARTIAL=TRUE");
	write_field(out, 'b', shell->part);
	write_field(out, 'c', "1970/01/01");
	write_field(out, 'd', "00:00:00");
	fputc('e', out);
	fwrite(&(uint32_t){ htobe32(size) }, sizeof(size), 1, out);
}

void amd_write(FILE *out, const struct circuit *circuit, const struct shell *shell,
	       const struct options *options)
{
	/* The device stores a frame only when the next arrives, so one more follows. */
	size_t frames =
		MAX(howmany(circuit->size, FRAME_BYTES) + 1, howmany(options->pad, FRAME_BYTES));
	size_t count = frames * CIRCUIT_FRAME_WORDS;
	size_t packet_words = (size_t)options->runs * PACKET_WORDS;
	struct stream stream = { must_calloc(count + packet_words, sizeof(uint32_t)) };

	for (unsigned int i = 0; i < ARRAY_SIZE(stream.by_byte); i++)
		stream.by_byte[i] = crc_shift(i, 8);
	for (unsigned int i = 0; i < ARRAY_SIZE(stream.by_register); i++)
		stream.by_register[i] = crc_shift(i, REGISTER_BITS);

	for (unsigned int run = 0; run < options->runs; run++) {
		put_start(&stream, shell->idcode);
		if (!run)
			put_frames(&stream, circuit, count);
		put_end(&stream);
	}
	write_header(out, shell, stream.count * sizeof(uint32_t));
	fwrite(stream.words, sizeof(uint32_t), stream.count, out);
	free(stream.words);
}
