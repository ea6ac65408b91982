// SPDX-License-Identifier: GPL-2.0-only
/* The records that only full shells have. A file for the slot overrides the ROM. */
#include <zlib.h>

#include "loadable.h"

struct description {
	struct mfpga_desc_header header;
	uint64_t records[2048];
};

FIXTURE(shell)
{
	char path[64];
	struct description good, bad;
	int log;
};
FIXTURE_VARIANT(shell)
{
	unsigned int board;
};
ON_BOARD(shell, AMD);
ON_BOARD(shell, ALTERA);

FIXTURE_SETUP(shell)
{
	struct drm_mfpga_dev_query args = { DRM_MFPGA_QUERY_DESCRIPTION, sizeof(self->good),
					    (uintptr_t)&self->good };

	ASSERT_EQ(0, try_ioctl(lab_open(variant->board), DEV_QUERY, &args));
	self->bad = self->good;
	run("mkdir -p /lib/firmware/mfpga");
	snprintf(self->path, sizeof(self->path), "/lib/firmware/mfpga/%s.bin",
		 lab_slot(variant->board));
	self->log = open_log();
	lab_unbind(variant->board);
}

FIXTURE_TEARDOWN(shell)
{
	EXPECT_EQ(0, unlink(self->path));
	ASSERT_TRUE(lab_bind(variant->board));
	permit_raw_images(variant->board, true);
}

static void *first_of(struct description *description, unsigned int type)
{
	struct mfpga_desc_record *record = (void *)description->records;

	for (; record->type != type; record += record->size / sizeof(*record))
		must(record->size);
	return record;
}

static bool binds_with(unsigned int board, const char *path, struct description *description)
{
	const size_t size = description->header.size;
	int file = creat(path, 0644);

	description->header.crc =
		crc32(0, (const Bytef *)description->records, size - sizeof(description->header));
	must(write(file, description, size) == (ssize_t)size && !close(file));
	return lab_bind(board);
}

#define RECORD(name, type) ((struct mfpga_desc_##name *)first_of(&self->bad, MFPGA_DESC_##type))

#define EXPECT_REFUSED(change, reason)                                            \
	do {                                                                      \
		self->bad = self->good;                                           \
		change;                                                           \
		ASSERT_FALSE(binds_with(variant->board, self->path, &self->bad)); \
		EXPECT_TRUE(logged(self->log, reason));                           \
	} while (0)

TEST_F(shell, each_mistake_is_named)
{
	EXPECT_REFUSED(RECORD(aperture, APERTURE)->address = GIB, "not start in a managed bank");
	EXPECT_REFUSED(RECORD(aperture, APERTURE)->size = 1, "whole pages");
	EXPECT_REFUSED(RECORD(aperture, APERTURE)->bar = 0, "overlap");
	EXPECT_REFUSED(RECORD(channel, CHANNEL)->kind = 9, "unknown kind of channel");
	EXPECT_REFUSED(RECORD(channel, CHANNEL)->direction = 3, "unknown direction");
	EXPECT_REFUSED(RECORD(channel, CHANNEL)->max_length = 1, "too short");
	EXPECT_REFUSED(RECORD(channel, CHANNEL)->irq = RECORD(kernel, KERNEL)->irq,
		       "only kernels can share");
	EXPECT_REFUSED(RECORD(loader, LOADER)->kind = 9, "unknown kind of loader");
	EXPECT_REFUSED(RECORD(loader, LOADER)->data_size = 100, "data port");
	EXPECT_REFUSED(RECORD(shell, SHELL)->record.type |= MFPGA_DESC_OPTIONAL, "lacks the shell");
	EXPECT_REFUSED(RECORD(region, REGION)->isolator_kind = 0, "unknown kind of isolator");
	EXPECT_REFUSED(RECORD(region, REGION)->banks = 4, "does not exist");
	EXPECT_REFUSED(RECORD(region, REGION)->window = RECORD(loader, LOADER)->window, "overlap");
	EXPECT_REFUSED(RECORD(region, REGION)->record.type = MFPGA_DESC_IMAGE, "does not belong");
	if (is_altera(variant->board))
		EXPECT_REFUSED(RECORD(dma, DMA)->host_base = 0, "a bank overlaps the port");
	else
		EXPECT_REFUSED(RECORD(loader, LOADER)->data_address = 0,
			       "a bank overlaps the loader");
}

TEST_F(shell, a_bar_that_is_smaller_than_described_or_missing_still_works)
{
	const uint64_t assigned = RECORD(aperture, APERTURE)->size;

	RECORD(aperture, APERTURE)->size = 64 * GIB;
	for (int missing = 0; missing < 2; missing++) {
		int fd;

		ASSERT_TRUE(binds_with(variant->board, self->path, &self->bad));
		fd = lab_open(variant->board);
		EXPECT_EQ(missing ? 0 : assigned, query_info(fd).aperture_size);
		EXPECT_TRUE(round_trip_works(fd));
		lab_unbind(variant->board);
		/* This is the upper half of a 64-bit BAR, and so no resource. */
		RECORD(aperture, APERTURE)->bar = 5;
	}
}

TEST_HARNESS_MAIN
