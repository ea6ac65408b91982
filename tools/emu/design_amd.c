// SPDX-License-Identifier: MIT
/* The boards that are built from AMD's blocks: a user's plain design, and a full shell. */
#include "cdma.h"
#include "design_parts.h"
#include "firewall.h"
#include "icap.h"
#include "intc.h"
#include "isolators.h"
#include "xdma.h"

#define XDMA_DEVICE 0x903f
#define AMD_DEVICE 0x9038
#define PART "xcvu9p-flga2104-2L-e"

#define XDMA_USER_BAR_SIZE MIB
#define INTC_IRQ (COPY_IRQ + 1)

static void add_xdma(struct board *board)
{
	const struct window window = { BRIDGE_BAR, 0, XDMA_BAR_SIZE };
	struct mfpga_desc_dma record = {
		.window = describe_window(window),
		.kind = htole32(MFPGA_DESC_DMA_XDMA),
	};

	pci_define_bar(&board->pci, BRIDGE_BAR, window.size, false);
	board->bridge = board_attach(board, &xdma_ops, xdma_create(board), window, NO_IRQ);
	describe(&board->description, MFPGA_DESC_DMA, &record);
}

static void add_cdma(struct board *board)
{
	const struct window window = user_window(CHANNELS_AT, 0, BLOCK_SIZE);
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

static void add_kernels(struct board *board, uint32_t base)
{
	for (unsigned int i = 0; i < kernel_count; i++)
		design_add_kernel(board, &kernels[i], base);
}

static void add_intc(struct board *board)
{
	const struct window window = user_window(INTC_AT, 0, BLOCK_SIZE);
	struct mfpga_desc_intc record = {
		.window = describe_window(window),
		.irq = htole16(INTC_IRQ),
	};

	board->intc = board_attach(board, &intc_ops, intc_create(board, board->settings.regions),
				   window, INTC_IRQ);
	describe(&board->description, MFPGA_DESC_INTC, &record);
}

static void add_icap(struct board *board)
{
	const struct window window = user_window(LOADER_AT, 0, BLOCK_SIZE);
	struct icap *icap = icap_create(board);
	struct mfpga_desc_loader record = {
		.window = describe_window(window),
		.kind = htole32(board->settings.loader),
	};

	board_attach(board, &icap_ops, icap, window, NO_IRQ);
	if (board->settings.loader == MFPGA_DESC_HBICAP) {
		board->hbicap = icap;
		record.data_address = htole64(HBICAP_DATA);
		record.data_size = htole32(HBICAP_DATA_SIZE);
	}
	describe(&board->description, MFPGA_DESC_LOADER, &record);
}

static void add_region(struct board *board, unsigned int index)
{
	const bool decoupler = board->settings.isolator == MFPGA_DESC_DECOUPLER;
	const struct window guard = user_window(FIREWALLS_AT, index, BLOCK_SIZE);
	struct region *region = &board->regions[index];
	struct firewall *firewall = firewall_create(region);
	const struct block *isolator, *inside;

	isolator = board_attach(board, decoupler ? &decoupler_ops : &shutdown_manager_ops, region,
				user_window(ISOLATORS_AT, index, BLOCK_SIZE), NO_IRQ);
	board_attach(board, &firewall_ops, firewall, guard, NO_IRQ);
	inside = board_attach(board, &firewall_passage_ops, firewall,
			      user_window(REGIONS_AT, index, REGION_SIZE),
			      MFPGA_DESC_INTC_IRQ(index));
	design_describe_region(board, index, inside, isolator, guard);
}

void design_build_xdma(struct board *board)
{
	design_add_identity(board, VENDOR_AMD, XDMA_DEVICE, XDMA_USER_BAR_SIZE);
	add_xdma(board);
	design_add_memory(board);
	add_kernels(board, 0);
}

void design_build_amd(struct board *board)
{
	design_add_identity(board, VENDOR_AMD, AMD_DEVICE, SHELL_BAR_SIZE);
	add_xdma(board);
	design_add_rom(board);
	design_add_memory(board);
	add_cdma(board);
	add_kernels(board, KERNELS_AT);
	if (!board->settings.regions)
		return;

	design_add_shell(board, PART);
	add_intc(board);
	add_icap(board);
	for (unsigned int i = 0; i < board->settings.regions; i++)
		add_region(board, i);
}
