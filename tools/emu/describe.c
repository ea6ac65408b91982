// SPDX-License-Identifier: MIT
/* Writes the description that an administrator would install for a board. */
#include <endian.h>
#include <err.h>
#include <stdlib.h>
#include <zlib.h>

#include <mfpga_description.h>

#include "board.h"
#include "describe.h"
#include "hls.h"
#include "kernels.h"
#include "util.h"

static void emit(FILE *out, struct mfpga_desc_record *record, uint16_t type, size_t size)
{
	record->type = htole16(type);
	record->size = htole16(size);
	fwrite(record, size, 1, out);
}

static struct mfpga_desc_window window(uint32_t bar, uint64_t offset, uint32_t size)
{
	return (struct mfpga_desc_window){ htole64(offset), htole32(size), htole32(bar) };
}

static void emit_arg(FILE *out, const struct settings *settings, const struct kernel_arg *arg)
{
	uint32_t banks = arg->last_bank ? BIT(settings->banks) / 2 : BIT(settings->banks) - 1;
	struct mfpga_desc_arg record = {
		.record.flags = htole32((arg->use & ARG_READ ? MFPGA_DESC_ARG_READ : 0) |
					(arg->use & ARG_WRITE ? MFPGA_DESC_ARG_WRITE : 0)),
		.offset = htole16(arg->offset),
		.size = htole16(arg->size),
		.banks = htole32(arg->use == ARG_SCALAR ? 0 : banks),
	};

	snprintf(record.name, sizeof(record.name), "%s", arg->name);
	emit(out, &record.record, MFPGA_DESC_ARG, sizeof(record));
}

static void emit_kernel(FILE *out, const struct settings *settings, unsigned int index)
{
	const struct kernel *kernel = &kernels[index];
	int irq = board_kernel_irq(settings, index);
	struct mfpga_desc_kernel record = {
		.window = window(USER_BAR, (uint64_t)index * HLS_WINDOW, HLS_WINDOW),
		.protocol = htole16(kernel->chain ? MFPGA_DESC_HLS_CHAIN : MFPGA_DESC_HLS_HS),
		.reset =
			htole16(kernel->soft_reset ? MFPGA_DESC_RESET_SOFT : MFPGA_DESC_RESET_NONE),
		.irq = htole16(irq < 0 ? MFPGA_DESC_NO_IRQ : irq),
	};

	snprintf(record.name, sizeof(record.name), "%s", kernel->name);
	emit(out, &record.record, MFPGA_DESC_KERNEL, sizeof(record));
	for (const struct kernel_arg *arg = kernel->args; arg->name; arg++)
		emit_arg(out, settings, arg);
}

static void emit_records(FILE *out, const struct settings *settings)
{
	struct mfpga_desc_board board = {
		.vendor = htole16(BOARD_VENDOR),
		.device = htole16(BOARD_DEVICE),
		.name = "xdma",
	};
	struct mfpga_desc_dma dma = {
		.window = window(XDMA_BAR, 0, XDMA_BAR_SIZE),
		.kind = htole32(MFPGA_DESC_DMA_XDMA),
	};

	emit(out, &board.record, MFPGA_DESC_BOARD, sizeof(board));
	emit(out, &dma.record, MFPGA_DESC_DMA, sizeof(dma));
	for (unsigned int i = 0; i < settings->banks; i++) {
		struct mfpga_desc_bank bank = {
			.record.flags = htole32(MFPGA_DESC_BANK_MANAGED),
			.address = htole64(i * settings->ddr),
			.size = htole64(settings->ddr),
		};

		snprintf(bank.name, sizeof(bank.name), "ddr%u", i);
		emit(out, &bank.record, MFPGA_DESC_BANK, sizeof(bank));
	}
	for (unsigned int i = 0; i < kernel_count; i++)
		emit_kernel(out, settings, i);
}

void describe_board(const struct settings *settings, const char *path)
{
	struct mfpga_desc_header header = {
		.magic = htole32(MFPGA_DESC_MAGIC),
		.version = htole32(MFPGA_DESC_VERSION),
	};
	char *records;
	size_t size;
	FILE *out;

	out = open_memstream(&records, &size);
	if (!out)
		err(EXIT_FAILURE, "open_memstream");
	emit_records(out, settings);
	if (fclose(out))
		err(EXIT_FAILURE, "describing a board");
	header.size = htole32(sizeof(header) + size);
	header.crc = htole32(crc32(0, (const Bytef *)records, size));

	out = fopen(path, "we");
	if (!out || !fwrite(&header, sizeof(header), 1, out) || !fwrite(records, size, 1, out) ||
	    fclose(out))
		err(EXIT_FAILURE, "%s", path);
	free(records);
}
