// SPDX-License-Identifier: MIT
/* AMD's bitstreams: the header of a .bit file, and the 32-bit configuration packets. */
#include "error.h"
#include "file.h"

#define BIT_MAGIC "\x00\x09\x0f\xf0\x0f\xf0\x0f\xf0\x0f\xf0\x00\x00\x01"
#define BIT_MAGIC_SIZE (sizeof(BIT_MAGIC) - 1)

#define WORD sizeof(uint32_t)
#define DUMMY_WORD 0xffffffff
#define BUS_WIDTH_WORD_1 0x000000bb
#define BUS_WIDTH_WORD_2 0x11220044
#define SYNC_WORD 0xaa995566

#define PACKET_TYPE(header) ((header) >> 29)
#define PACKET_WRITES(header) (((header) >> 27 & 3) == 2)
#define TYPE_1_REGISTER(header) ((header) >> 13 & 0x1f)
#define TYPE_1_WORDS(header) ((header) & 0x7ff)
#define TYPE_2_WORDS(header) ((header) & 0x7ffffff)

enum { REG_CMD = 4, REG_IDCODE = 12, REG_COR1 = 14, REG_TIMER = 17 };
enum { CMD_START = 5, CMD_SWITCH = 9, CMD_SHUTDOWN = 11, CMD_DESYNC = 13 };

struct walk {
	uint32_t idcode;
	unsigned int reg;
	bool synced, ever_synced, shut_down;
	/* It has set up the device's own boot, which only a full bitstream does. */
	bool boots;
};

static int note_write(struct walk *walk, uint32_t value)
{
	if (walk->reg == REG_IDCODE) {
		if (walk->idcode && walk->idcode != value)
			return fail(-EINVAL, "the bitstream has two IDCODEs, 0x%08x and 0x%08x",
				    walk->idcode, value);
		walk->idcode = value;
	} else if (walk->reg == REG_COR1 || walk->reg == REG_TIMER) {
		walk->boots = true;
	} else if (walk->reg == REG_CMD) {
		walk->boots |= value == CMD_SWITCH;
		walk->synced = value != CMD_DESYNC;
		if (value == CMD_SHUTDOWN || value == CMD_START)
			walk->shut_down = value == CMD_SHUTDOWN;
	}
	return 0;
}

/* The streams of further dies are the data of a write, so their IDCODEs stay unseen. */
static int walk_packets(struct walk *walk, struct span span)
{
	for (size_t at = 0; span.size - at >= WORD;) {
		uint32_t header = get_be32(span.bytes + at);
		size_t size;
		int error;

		at += WORD;
		if (header == SYNC_WORD)
			walk->synced = walk->ever_synced = true;
		if (!walk->synced || header == SYNC_WORD || header == DUMMY_WORD)
			continue;

		if (PACKET_TYPE(header) == 1) {
			walk->reg = TYPE_1_REGISTER(header);
			size = TYPE_1_WORDS(header) * WORD;
		} else if (PACKET_TYPE(header) == 2) {
			size = TYPE_2_WORDS(header) * WORD;
		} else {
			return fail(
				-EINVAL,
				"0x%08x at byte %zu of the bitstream is no packet: it is damaged, encrypted, or for a Spartan-6 or older",
				header, at - WORD);
		}
		if (!PACKET_WRITES(header) || !size)
			continue;
		if (size > span.size - at)
			return fail(
				-EINVAL,
				"the bitstream is truncated: expected at least %zu bytes, found %zu",
				at + size, span.size);
		error = note_write(walk, get_be32(span.bytes + at));
		if (error)
			return error;
		at += size;
	}
	return 0;
}

static int fail_unfinished(struct span span, const char *command)
{
	return fail(
		-EINVAL,
		"the bitstream is truncated: expected more than the %zu bytes found, as it ends before its %s",
		span.size, command);
}

static int read_payload(struct mfpga_image_file *file, struct span span, struct walk *walk)
{
	int error = walk_packets(walk, span);

	if (error)
		return error;
	if (!walk->ever_synced)
		return fail(-EINVAL, "the bitstream has no sync word");
	if (walk->synced)
		return fail_unfinished(span, "DESYNC");
	file->bitstream.payload = span;
	file->bitstream.idcode = walk->idcode;
	return 0;
}

/* Returns the first word that is not padding, in either byte order. */
static uint32_t first_word(struct span span)
{
	for (size_t at = 0; span.size - at >= WORD; at += WORD) {
		uint32_t word = get_be32(span.bytes + at), swapped = __builtin_bswap32(word);

		if (word != DUMMY_WORD && word != BUS_WIDTH_WORD_1 && word != BUS_WIDTH_WORD_2 &&
		    swapped != BUS_WIDTH_WORD_1 && swapped != BUS_WIDTH_WORD_2)
			return word;
	}
	return 0;
}

bool bin_matches(struct span span)
{
	uint32_t word = first_word(span);

	return word == SYNC_WORD || word == __builtin_bswap32(SYNC_WORD);
}

int bin_read(struct mfpga_image_file *file, struct span span)
{
	struct walk walk = {};
	int error;

	if (first_word(span) != SYNC_WORD)
		return fail(
			-EOPNOTSUPP,
			"the bitstream's bytes are swapped, as for a Zynq's processor; use the .bit file");
	error = read_payload(file, span, &walk);
	if (error)
		return error;
	/* No header gives the size, and a bitstream may have several runs up to a DESYNC. */
	if (walk.shut_down)
		return fail_unfinished(span, "START");
	file->bitstream.partial = !walk.boots;
	return 0;
}

bool bit_matches(struct span span)
{
	return span_has(span, 0, BIT_MAGIC, BIT_MAGIC_SIZE);
}

/* A field is a letter, a big-endian length, and that many bytes. */
static int read_field(struct span span, size_t *at, uint8_t tag, size_t length_size,
		      struct span *field)
{
	size_t start = *at + 1 + length_size, size = 0;

	if (span.size < start)
		return fail_truncated("the .bit header", start, span.size);
	if (span.bytes[*at] != tag)
		return fail(-EINVAL, "the .bit header lacks its field '%c'", tag);
	for (size_t i = *at + 1; i < start; i++)
		size = size << 8 | span.bytes[i];
	if (size > span.size - start)
		return fail_truncated(tag == 'e' ? "the .bit file" : "the .bit header",
				      (uint64_t)start + size, span.size);
	*field = (struct span){ span.bytes + start, size };
	*at = start + size;
	return 0;
}

int bit_read(struct mfpga_image_file *file, struct span span)
{
	enum { DESIGN, DEVICE, DATE, TIME, TEXTS };
	size_t at = BIT_MAGIC_SIZE;
	struct walk walk = {};
	char *texts[TEXTS];
	struct span field;
	int error;

	for (int i = 0; i < TEXTS; i++) {
		error = read_field(span, &at, 'a' + i, sizeof(uint16_t), &field);
		if (error)
			return error;
		texts[i] = pool_text(&file->pool, field.bytes, field.size);
		if (!texts[i])
			return -ENOMEM;
	}
	error = read_field(span, &at, 'e', sizeof(uint32_t), &field);
	if (error)
		return error;
	/* Its 16-bit packets can pass for truncated 32-bit ones. */
	if (!strncmp(texts[DEVICE], "6s", 2) || !strncmp(texts[DEVICE], "xc6s", 4))
		return fail(-EOPNOTSUPP, "a bitstream for a Spartan-6 (%s), which is not supported",
			    texts[DEVICE]);

	file->bitstream.partial = strcasestr(texts[DESIGN], ";PARTIAL=TRUE");
	*strchrnul(texts[DESIGN], ';') = 0;
	file->design_name = texts[DESIGN];
	file->device = texts[DEVICE];
	file->date = pool_printf(&file->pool, "%s %s", texts[DATE], texts[TIME]);
	return file->date ? read_payload(file, field, &walk) : -ENOMEM;
}
