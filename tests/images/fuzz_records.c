// SPDX-License-Identifier: MIT
/*
 * Image files, region images, board descriptions and connections. Checksums would stop
 * nearly every mutation at the door, so each input is tried again with them mended.
 */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include <mfpga_description.h>

#include "fuzz_common.h"

#define TAR_BLOCK 512
#define TAR_CHECKSUM 148
#define TAR_CHECKSUM_SIZE 8
#define TAR_MAGIC 257

static void mend_tar_header(uint8_t *block)
{
	unsigned int sum = 0;

	memset(block + TAR_CHECKSUM, ' ', TAR_CHECKSUM_SIZE);
	for (int i = 0; i < TAR_BLOCK; i++)
		sum += block[i];
	snprintf((char *)block + TAR_CHECKSUM, TAR_CHECKSUM_SIZE, "%06o", sum);
}

static void mend_description(uint8_t *bytes, size_t room)
{
	struct mfpga_desc_header header;
	size_t size;

	memcpy(&header, bytes, sizeof(header));
	size = le32toh(header.size);
	if (le32toh(header.magic) != MFPGA_DESC_MAGIC || size < sizeof(header) || size > room)
		return;
	header.crc = htole32(crc32_z(0, bytes + sizeof(header), size - sizeof(header)));
	memcpy(bytes, &header, sizeof(header));
}

static void try_records(const uint8_t *bytes, size_t size)
{
	struct mfpga_image_shell *shell;
	struct inputs inputs = good;

	try_file(bytes, size);
	if (mfpga_image_shell_create(bytes, size, &shell))
		return;
	mfpga_image_shell_region(shell, "1");
	inputs.shell = shell;
	try_packing(&inputs);
	mfpga_image_shell_free(shell);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = strndup((const char *)bytes, size);
	uint8_t *mended = malloc(size);
	struct inputs inputs = good;

	if (!text || !mended)
		abort();
	inputs.connection = text;
	if (size < TAR_BLOCK && strlen(text) == size)
		try_packing(&inputs);
	try_records(bytes, size);

	memcpy(mended, bytes, size);
	for (size_t at = 0; at + sizeof(struct mfpga_desc_header) <= size; at += TAR_BLOCK) {
		if (size - at >= TAR_BLOCK && !memcmp(mended + at + TAR_MAGIC, "ustar", 5))
			mend_tar_header(mended + at);
		mend_description(mended + at, size - at);
	}
	try_records(mended, size);
	free(mended);
	free(text);
	return 0;
}
