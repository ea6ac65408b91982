// SPDX-License-Identifier: MIT
/* Writes a board's description, for its ROM or for an administrator to install. */
#include <endian.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "describe.h"
#include "kernels.h"
#include "util.h"

void describe_begin(struct description *description)
{
	const struct mfpga_desc_header room = {};

	description->out = open_memstream(&description->bytes, &description->size);
	if (!description->out)
		err(EXIT_FAILURE, "open_memstream");
	fwrite(&room, sizeof(room), 1, description->out);
}

void describe_record(struct description *description, uint16_t type,
		     struct mfpga_desc_record *record, size_t size)
{
	record->type = htole16(type);
	record->size = htole16(size);
	fwrite(record, size, 1, description->out);
}

struct mfpga_desc_window describe_window(struct window window)
{
	return (struct mfpga_desc_window){ htole64(window.offset), htole32(window.size),
					   htole32(window.bar) };
}

void describe_board(struct description *description, uint16_t vendor, uint16_t device,
		    const char *name)
{
	struct mfpga_desc_board record = { .vendor = htole16(vendor), .device = htole16(device) };

	snprintf(record.name, sizeof(record.name), "%s", name);
	describe(description, MFPGA_DESC_BOARD, &record);
}

void describe_bank(struct description *description, unsigned int index, uint64_t size)
{
	struct mfpga_desc_bank record = {
		.record.flags = htole32(MFPGA_DESC_BANK_MANAGED),
		.address = htole64(index * size),
		.size = htole64(size),
	};

	snprintf(record.name, sizeof(record.name), "ddr%u", index);
	describe(description, MFPGA_DESC_BANK, &record);
}

static void describe_arg(struct description *description, const struct kernel_arg *arg,
			 unsigned int banks)
{
	uint32_t mask = arg->last_bank ? BIT(banks) / 2 : BIT(banks) - 1;
	struct mfpga_desc_arg record = {
		.record.flags = htole32((arg->use & ARG_READ ? MFPGA_DESC_ARG_READ : 0) |
					(arg->use & ARG_WRITE ? MFPGA_DESC_ARG_WRITE : 0)),
		.offset = htole16(arg->offset),
		.size = htole16(arg->size),
		.banks = htole32(arg->use == ARG_SCALAR ? 0 : mask),
	};

	snprintf(record.name, sizeof(record.name), "%s", arg->name);
	describe(description, MFPGA_DESC_ARG, &record);
}

void describe_kernel(struct description *description, const struct block *block,
		     const struct kernel *kernel, unsigned int banks)
{
	struct mfpga_desc_kernel record = {
		.window = describe_window(block->window),
		.protocol = htole16(kernel->interface.protocol),
		.reset = htole16(kernel->interface.soft_reset ? MFPGA_DESC_RESET_SOFT :
								MFPGA_DESC_RESET_NONE),
		.irq = htole16(block->irq),
	};

	snprintf(record.name, sizeof(record.name), "%s", kernel->name);
	describe(description, MFPGA_DESC_KERNEL, &record);
	for (const struct kernel_arg *arg = kernel->args; arg->name; arg++)
		describe_arg(description, arg, banks);
}

void describe_end(struct description *description)
{
	struct mfpga_desc_header header = {
		.magic = htole32(MFPGA_DESC_MAGIC),
		.version = htole32(MFPGA_DESC_VERSION),
	};

	if (fclose(description->out))
		err(EXIT_FAILURE, "describing a board");
	header.size = htole32(description->size);
	header.crc = htole32(crc32(0, (const Bytef *)description->bytes + sizeof(header),
				   description->size - sizeof(header)));
	memcpy(description->bytes, &header, sizeof(header));
}

void describe_save(const struct description *description, const char *path)
{
	FILE *out = fopen(path, "we");

	if (!out || !fwrite(description->bytes, description->size, 1, out) || fclose(out))
		err(EXIT_FAILURE, "%s", path);
}
