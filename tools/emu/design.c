// SPDX-License-Identifier: MIT
/* The kinds of board: which blocks each has, where, and the description that says so. */
#include <endian.h>

#include "board.h"
#include "cdma.h"
#include "design.h"
#include "hls.h"
#include "kernels.h"
#include "rom.h"
#include "util.h"
#include "xdma.h"

#define XDMA_DEVICE 0x903f
#define AMD_DEVICE 0x9038

#define XDMA_USER_BAR_SIZE MIB

/* The user BAR of a full shell. */
#define SHELL_BAR_SIZE (8 * MIB)
#define ROM_SIZE 0x10000
#define CHANNELS_AT 0x10000
#define KERNELS_AT 0x100000
#define BLOCK_SIZE 0x1000

/* The fixed kernels have the user lines below these. */
#define COPY_IRQ 6

static struct window user_window(uint32_t offset, uint32_t size)
{
	return (struct window){ USER_BAR, offset, size };
}

static void add_identity(struct board *board, uint16_t vendor, uint16_t device,
			 uint64_t user_bar_size)
{
	pci_init(&board->pci, vendor, device, &board->settings);
	pci_define_bar(&board->pci, USER_BAR, user_bar_size, false);
	describe_board(&board->description, vendor, device, kind_names[board->settings.kind]);
}

static void add_xdma(struct board *board)
{
	const struct window window = { XDMA_BAR, 0, XDMA_BAR_SIZE };
	struct mfpga_desc_dma record = {
		.window = describe_window(window),
		.kind = htole32(MFPGA_DESC_DMA_XDMA),
	};

	pci_define_bar(&board->pci, XDMA_BAR, window.size, false);
	board->bridge = board_attach(board, &xdma_ops, xdma_create(board), window, NO_IRQ);
	describe(&board->description, MFPGA_DESC_DMA, &record);
}

static void add_memory(struct board *board)
{
	const struct settings *settings = &board->settings;
	struct mfpga_desc_aperture record = { .bar = htole32(MEMORY_BAR) };
	uint64_t size = settings->bar;

	for (unsigned int i = 0; i < settings->banks; i++)
		describe_bank(&board->description, i, settings->ddr);

	while (size > settings->ddr)
		size /= 2;
	if (!size)
		return;
	pci_define_bar(&board->pci, MEMORY_BAR, size, true);
	record.size = htole64(size);
	describe(&board->description, MFPGA_DESC_APERTURE, &record);
}

static unsigned int kernel_irq(const struct settings *settings, unsigned int kernel)
{
	if (settings->user_irq == USER_IRQ_NONE)
		return NO_IRQ;
	return settings->user_irq == USER_IRQ_SHARED ? 0 : kernel;
}

static void add_hls_kernels(struct board *board, uint32_t base)
{
	for (unsigned int i = 0; i < kernel_count; i++) {
		struct window window = user_window(base + i * HLS_WINDOW, HLS_WINDOW);
		const struct block *block = board_attach(board, &hls_ops, hls_create(board, i),
							 window, kernel_irq(&board->settings, i));

		describe_kernel(&board->description, block, &kernels[i], board->settings.banks);
	}
}

static void add_cdma(struct board *board)
{
	const struct window window = user_window(CHANNELS_AT, BLOCK_SIZE);
	struct mfpga_desc_channel record = {
		.control = describe_window(window),
		.kind = htole16(MFPGA_DESC_CDMA),
		.direction = htole16(MFPGA_DESC_ON_BOARD),
		.irq = htole16(COPY_IRQ),
		.max_length = htole32(CDMA_MAX_LENGTH),
	};

	board_attach(board, &cdma_ops, cdma_create(board), window, COPY_IRQ);
	describe(&board->description, MFPGA_DESC_CHANNEL, &record);
}

static void add_rom(struct board *board)
{
	board_attach(board, &rom_ops, board, user_window(0, ROM_SIZE), NO_IRQ);
}

static void build_xdma(struct board *board)
{
	add_identity(board, VENDOR_AMD, XDMA_DEVICE, XDMA_USER_BAR_SIZE);
	add_xdma(board);
	add_memory(board);
	add_hls_kernels(board, 0);
}

static void build_amd(struct board *board)
{
	add_identity(board, VENDOR_AMD, AMD_DEVICE, SHELL_BAR_SIZE);
	add_xdma(board);
	add_rom(board);
	add_memory(board);
	add_cdma(board);
	add_hls_kernels(board, KERNELS_AT);
}

void design_build(struct board *board)
{
	static void (*const builders[])(struct board *) = {
		[KIND_XDMA] = build_xdma,
		[KIND_AMD] = build_amd,
	};

	describe_begin(&board->description);
	builders[board->settings.kind](board);
	describe_end(&board->description);
}

/* Whether it has a ROM, and its subsystem ID says so. */
bool design_describes_itself(const struct board *board)
{
	return board->settings.kind != KIND_XDMA &&
	       board->settings.subsystem == ROM_SUBSYSTEM(pci_vendor(&board->pci));
}
