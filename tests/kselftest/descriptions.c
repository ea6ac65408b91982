// SPDX-License-Identifier: GPL-2.0-only
/* The driver takes only a card whose description is right, and says what is wrong with it. */
#include <fcntl.h>
#include <zlib.h>

#include <mfpga_description.h>

#include "fixture.h"

/* The start of the description that the lab installs for a board with one bank. */
struct description {
	struct mfpga_desc_header header;
	struct mfpga_desc_board board;
	struct mfpga_desc_dma dma;
	struct mfpga_desc_bank bank;
	struct mfpga_desc_kernel saxpy;
	struct mfpga_desc_arg a, x, y, n;
	struct mfpga_desc_kernel vadd;
	uint8_t rest[4096];
};

FIXTURE(described)
{
	char path[64];
	struct description good, bad;
	int log;
};

static void seal(struct description *description)
{
	description->header.crc = crc32(0, (const Bytef *)&description->board,
					description->header.size - sizeof(description->header));
}

static bool binds_with(const char *path, const void *bytes, size_t size)
{
	int file = creat(path, 0644);

	must(write(file, bytes, size) == (ssize_t)size && !close(file));
	return lab_bind(MUTE);
}

FIXTURE_SETUP(described)
{
	int file;

	snprintf(self->path, sizeof(self->path), "/lib/firmware/mfpga/%s.bin", lab_slot(MUTE));
	file = open(self->path, O_RDONLY);
	ASSERT_GT(read(file, &self->good, sizeof(self->good)), 0);
	self->bad = self->good;
	self->log = open_log();
	lab_unbind(MUTE);
}

FIXTURE_TEARDOWN(described)
{
	EXPECT_TRUE(binds_with(self->path, &self->good, self->good.header.size));
}

#define EXPECT_REFUSED(field, value, reason)                                              \
	do {                                                                              \
		self->bad = self->good;                                                   \
		self->bad.field = (value);                                                \
		seal(&self->bad);                                                         \
		ASSERT_FALSE(binds_with(self->path, &self->bad, self->good.header.size)); \
		EXPECT_TRUE(logged(self->log, reason));                                   \
	} while (0)

TEST_F(described, without_one_the_card_is_not_touched)
{
	struct lab_counters before = lab_counters(MUTE), used;

	ASSERT_EQ(0, unlink(self->path));
	ASSERT_FALSE(lab_bind(MUTE));
	EXPECT_TRUE(logged(self->log, "no description"));
	used = lab_counters_since(MUTE, &before);
	EXPECT_EQ(0, used.reads + used.writes);
}

TEST_F(described, each_mistake_is_named_before_the_card_is_touched)
{
	struct lab_counters before = lab_counters(MUTE), used;

	EXPECT_REFUSED(header.magic, 0, "not a description");
	EXPECT_REFUSED(header.version, 2, "unknown version");
	EXPECT_REFUSED(header.size, 64, "its size");
	EXPECT_REFUSED(board.record.size, 0, "bad record size");
	EXPECT_REFUSED(board.record.size, 0xfff8, "bad record size");
	EXPECT_REFUSED(board.record.size, 16, "too short");
	EXPECT_REFUSED(board.record.type, 99, "unknown record");
	EXPECT_REFUSED(board.record.type, MFPGA_DESC_OPTIONAL, "it lacks");
	EXPECT_REFUSED(board.record.flags, 1, "unknown flags");
	EXPECT_REFUSED(board.device, 0x7021, "another PCI ID");
	EXPECT_REFUSED(board.name[1], '\n', "bad name");
	EXPECT_REFUSED(dma.kind, 3, "unknown kind of DMA");
	EXPECT_REFUSED(dma.window.bar, 4, "no such memory BAR");
	EXPECT_REFUSED(dma.window.bar, 6, "no such memory BAR");
	EXPECT_REFUSED(dma.window.offset, 4, "outside their BAR");
	EXPECT_REFUSED(dma.window.offset, UINT64_MAX - 3, "outside their BAR");
	EXPECT_REFUSED(bank.size, 0, "empty");
	EXPECT_REFUSED(bank.address, UINT64_MAX - 4095, "wraps around");
	EXPECT_REFUSED(bank.address, 1, "whole pages");
	EXPECT_REFUSED(bank.record.flags, 0, "not managed");
	EXPECT_REFUSED(saxpy.record.type, MFPGA_DESC_OPTIONAL, "before any kernel");
	EXPECT_REFUSED(saxpy.protocol, 5, "unknown control protocol");
	EXPECT_REFUSED(saxpy.reset, 2, "unknown kind of reset");
	EXPECT_REFUSED(saxpy.irq, 16, "no such interrupt line");
	EXPECT_REFUSED(saxpy.window.bar, 2, "overlap another block's");
	EXPECT_REFUSED(vadd.window.offset, 4, "overlap another block's");
	EXPECT_REFUSED(a.offset, 0, "outside the argument registers");
	EXPECT_REFUSED(a.offset, 4096, "outside the argument registers");
	EXPECT_REFUSED(a.banks, 1, "a scalar has banks");
	EXPECT_REFUSED(x.offset, 0x10, "overlaps another");
	EXPECT_REFUSED(x.size, 2, "4 or 8 bytes");
	EXPECT_REFUSED(x.banks, 2, "does not exist");

	used = lab_counters_since(MUTE, &before);
	EXPECT_EQ(0, used.reads + used.writes);
}

TEST_F(described, damage_is_caught)
{
	self->bad.saxpy.name[0] = 'S';
	ASSERT_FALSE(binds_with(self->path, &self->bad, self->good.header.size));
	EXPECT_TRUE(logged(self->log, "wrong checksum"));
	ASSERT_FALSE(binds_with(self->path, &self->good, 7));
	EXPECT_TRUE(logged(self->log, "not a description"));
}

TEST_F(described, a_description_that_does_not_match_the_card_is_caught)
{
	EXPECT_REFUSED(bank.address, GIB, "did not come back");
	EXPECT_REFUSED(dma.window.size, 4096, "too few");
}

TEST_F(described, optional_records_are_skipped)
{
	const struct mfpga_desc_record optional = { MFPGA_DESC_OPTIONAL | 7, sizeof(optional),
						    ~0U };

	memcpy((char *)&self->bad + self->bad.header.size, &optional, sizeof(optional));
	self->bad.header.size += sizeof(optional);
	seal(&self->bad);
	ASSERT_TRUE(binds_with(self->path, &self->bad, self->bad.header.size));
	EXPECT_TRUE(round_trip_works(lab_open(MUTE)));
	lab_unbind(MUTE);
}

TEST_F(described, memory_outside_the_banks_is_left_alone)
{
	int fd;

	self->bad.bank.address = 32 * MIB;
	self->bad.bank.size = 32 * MIB;
	seal(&self->bad);
	ASSERT_TRUE(binds_with(self->path, &self->good, self->good.header.size));
	fd = lab_open(MUTE);
	ASSERT_EQ(0, try_write(fd, board_buffer(fd, MIB), 0, random_bytes(1, MIB), MIB));
	lab_unbind(MUTE);

	ASSERT_TRUE(binds_with(self->path, &self->bad, self->bad.header.size));
	ASSERT_EQ(0, try_claim(lab_open(MUTE), 0));
	EXPECT_GE(lab_counters(MUTE).ddr_resident, MIB);
	lab_unbind(MUTE);
}

TEST_HARNESS_MAIN
