// SPDX-License-Identifier: MIT
/* The board that is built from Altera's blocks. */
#include "avalon.h"
#include "csr.h"
#include "design_parts.h"
#include "isolators.h"
#include "msgdma.h"
#include "pr_controller.h"

#define ALTERA_DEVICE 0x5052
#define PART "10AX115S2F45I1SG"

/* An mSGDMA's ports, within its block. */
#define PORT_SIZE 0x20
#define FEED_AT 0x100
#define RESPONSE_AT 0x200
#define RESPONSE_SIZE 8

/* The mSGDMAs have the lines from COPY_IRQ up to this. */
#define FIRST_REGION_IRQ 12

static void add_bridge(struct board *board)
{
	const struct window window = { BRIDGE_BAR, 0, CRA_SIZE };
	struct mfpga_desc_dma record = {
		.window = describe_window(window),
		.kind = htole32(MFPGA_DESC_DMA_AVMM),
		.host_bits = htole32(TXS_BITS),
		.host_base = htole64(TXS_BASE),
	};

	pci_define_bar(&board->pci, BRIDGE_BAR, window.size, false);
	board->bridge = board_attach(board, &cra_ops, cra_create(board), window, NO_IRQ);
	describe(&board->description, MFPGA_DESC_DMA, &record);
}

static void add_msgdma(struct board *board, enum direction direction, unsigned int index)
{
	static const uint16_t directions[] = {
		[H2C] = MFPGA_DESC_TO_BOARD,
		[C2H] = MFPGA_DESC_FROM_BOARD,
		[ON_CARD] = MFPGA_DESC_ON_BOARD,
	};
	const unsigned int slot = direction == ON_CARD ? 0 : 1 + 2 * index + direction;
	const uint32_t base = CHANNELS_AT + slot * BLOCK_SIZE;
	const struct window control = user_window(base, 0, PORT_SIZE);
	const struct window feed = user_window(base + FEED_AT, 0, PORT_SIZE);
	const struct window response = user_window(base + RESPONSE_AT, 0, RESPONSE_SIZE);
	struct msgdma *dma = msgdma_create(board, direction, index);
	struct mfpga_desc_channel record = {
		.control = describe_window(control),
		.feed = describe_window(feed),
		.direction = htole16(directions[direction]),
		.irq = htole16(COPY_IRQ + slot),
		.depth = htole16(MSGDMA_DEPTH),
		.max_length = htole32(MSGDMA_MAX_LENGTH),
	};

	board_attach(board, &msgdma_control_ops, dma, control, COPY_IRQ + slot);
	if (board->settings.prefetcher) {
		board_attach(board, &msgdma_prefetcher_ops, dma, feed, NO_IRQ);
		record.kind = htole16(MFPGA_DESC_MSGDMA_PREFETCHER);
	} else {
		board_attach(board, &msgdma_descriptor_ops, dma, feed, NO_IRQ);
		record.kind = htole16(MFPGA_DESC_MSGDMA);
	}
	if (!board->settings.prefetcher && board->settings.response_port) {
		board_attach(board, &msgdma_response_ops, dma, response, NO_IRQ);
		record.response = describe_window(response);
	}
	describe(&board->description, MFPGA_DESC_CHANNEL, &record);
}

/* The same function with its arguments packed. Between them the kernels have both versions. */
static const struct kernel *behind_csr(const struct kernel *hls)
{
	struct kernel *kernel = must_calloc(1, sizeof(*kernel));
	const bool older = hls->interface.protocol == MFPGA_DESC_HLS_CHAIN;
	unsigned int offset;

	*kernel = *hls;
	kernel->interface =
		(struct kernel_interface){ older ? MFPGA_DESC_CSR_V4 : MFPGA_DESC_CSR_V5 };
	offset = csr_first_argument(kernel->interface.protocol);
	for (struct kernel_arg *arg = kernel->args; arg->name; arg++) {
		arg->offset = roundup(offset, arg->size);
		offset = arg->offset + arg->size;
	}
	return kernel;
}

static void add_regions(struct board *board)
{
	const struct window window = user_window(LOADER_AT, 0, BLOCK_SIZE);
	struct mfpga_desc_loader loader = {
		.window = describe_window(window),
		.kind = htole32(board->settings.loader),
	};

	design_add_shell(board, PART);
	board_attach(board, &pr_controller_ops, pr_controller_create(board), window, NO_IRQ);
	describe(&board->description, MFPGA_DESC_LOADER, &loader);

	for (unsigned int i = 0; i < board->settings.regions; i++) {
		struct region *region = &board->regions[i];
		const struct block *isolator =
			board_attach(board, &freeze_ops, freeze_create(region),
				     user_window(ISOLATORS_AT, i, BLOCK_SIZE), NO_IRQ);
		const struct block *inside = board_attach(board, &region_ops, region,
							  user_window(REGIONS_AT, i, REGION_SIZE),
							  FIRST_REGION_IRQ + i);

		design_describe_region(board, i, inside, isolator, (struct window){});
	}
}

void design_build_altera(struct board *board)
{
	design_add_identity(board, VENDOR_ALTERA, ALTERA_DEVICE, SHELL_BAR_SIZE);
	add_bridge(board);
	design_add_rom(board);
	design_add_memory(board);
	for (unsigned int i = 0; i < board->settings.channels; i++) {
		add_msgdma(board, H2C, i);
		add_msgdma(board, C2H, i);
	}
	add_msgdma(board, ON_CARD, 0);
	for (unsigned int i = 0; i < kernel_count; i++)
		design_add_kernel(board, behind_csr(&kernels[i]), KERNELS_AT);
	if (board->settings.regions)
		add_regions(board);
}
