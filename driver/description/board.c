// SPDX-License-Identifier: GPL-2.0-only
/* The records of the card itself, its DMA and its memory. */
#include <linux/pci.h>

#include "device.h"
#include "parser.h"

#define MIN_LENGTH SZ_1K

const char *mfpga_parse_board(struct mfpga_parser *parser, const void *record)
{
	struct pci_dev *pdev = to_pci_dev(parser->mdev->drm.dev);
	const struct mfpga_desc_board *board = record;

	if (parser->records->name)
		return "a second board";
	if (le16_to_cpu(board->vendor) != pdev->vendor ||
	    le16_to_cpu(board->device) != pdev->device)
		return "it describes a card with another PCI ID";
	parser->records->name = board->name;
	return board->pad ? "bad padding" : mfpga_check_name(board->name);
}

const char *mfpga_parse_dma(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_dma_info *dma = &parser->mdev->desc.dma;
	const struct mfpga_desc_dma *in = record;

	if (dma->kind)
		return "a second DMA engine";
	dma->kind = le32_to_cpu(in->kind);
	dma->host_bits = le32_to_cpu(in->host_bits);
	dma->host_base = le64_to_cpu(in->host_base);

	if (dma->kind == MFPGA_DESC_DMA_XDMA) {
		if (dma->host_bits || dma->host_base)
			return "XDMA has no port for host addresses";
		return mfpga_parse_window(parser, &in->window, MFPGA_XDMA_SIZE, &dma->window);
	}
	if (dma->kind != MFPGA_DESC_DMA_AVMM)
		return "unknown kind of DMA engine";
	if (dma->host_bits < 32 || dma->host_bits > 63 ||
	    dma->host_base & DMA_BIT_MASK(dma->host_bits))
		return "the port for host addresses is misaligned, or not 32 to 63 bits wide";
	return mfpga_parse_window(parser, &in->window, MFPGA_AVMM_SIZE, &dma->window);
}

static const char *parse_cdma(struct mfpga_parser *parser, const struct mfpga_desc_channel *in,
			      struct mfpga_channel_info *channel)
{
	if (le16_to_cpu(in->direction) != MFPGA_DESC_ON_BOARD || channel->depth || in->feed.size ||
	    in->response.size)
		return "a CDMA copies only on the board, and has only a control window";
	return mfpga_parse_window(parser, &in->control, MFPGA_CDMA_SIZE, &channel->control);
}

static const char *parse_msgdma(struct mfpga_parser *parser, const struct mfpga_desc_channel *in,
				struct mfpga_channel_info *channel)
{
	u32 feed_size = channel->kind == MFPGA_DESC_MSGDMA ? MFPGA_MSGDMA_DESCRIPTOR_SIZE :
							     MFPGA_MSGDMA_SIZE;
	const char *problem;

	if (parser->mdev->desc.dma.kind != MFPGA_DESC_DMA_AVMM)
		return "an mSGDMA needs an Avalon-MM bridge before it";
	if (channel->depth < 2)
		return "the descriptor FIFO is too small";
	problem = mfpga_parse_window(parser, &in->control, MFPGA_MSGDMA_SIZE, &channel->control);
	if (!problem)
		problem = mfpga_parse_window(parser, &in->feed, feed_size, &channel->feed);
	if (problem)
		return problem;
	return mfpga_parse_optional_window(parser, &in->response, sizeof(u64), &channel->response);
}

const char *mfpga_parse_channel(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_channel *in = record;
	unsigned int direction = le16_to_cpu(in->direction);
	struct mfpga_channel_info *channel;
	const char *problem;

	if (direction >= MFPGA_DIRECTIONS || in->pad)
		return "unknown direction, or bad padding";
	if (desc->channel_count[direction] == MFPGA_MAX_CHANNELS)
		return "too many channels";

	channel = &desc->channels[direction][desc->channel_count[direction]++];
	channel->kind = le16_to_cpu(in->kind);
	channel->depth = le16_to_cpu(in->depth);
	channel->max_length = le32_to_cpu(in->max_length);
	if (channel->max_length < MIN_LENGTH)
		return "the longest transfer is too short";
	problem = mfpga_parse_irq(parser, in->irq, false, &channel->irq);
	if (problem)
		return problem;

	switch (channel->kind) {
	case MFPGA_DESC_CDMA:
		return parse_cdma(parser, in, channel);
	case MFPGA_DESC_MSGDMA:
	case MFPGA_DESC_MSGDMA_PREFETCHER:
		return parse_msgdma(parser, in, channel);
	default:
		return "unknown kind of channel";
	}
}

const char *mfpga_parse_intc(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_intc *in = record;
	const char *problem;

	if (desc->intc.size)
		return "a second interrupt controller";
	if (le16_to_cpu(in->irq) == MFPGA_DESC_NO_IRQ || memchr_inv(in->pad, 0, sizeof(in->pad)))
		return "no interrupt line, or bad padding";
	problem = mfpga_parse_irq(parser, in->irq, false, &desc->intc_irq);
	if (problem)
		return problem;
	return mfpga_parse_window(parser, &in->window, MFPGA_INTC_SIZE, &desc->intc);
}

const char *mfpga_parse_bank(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_bank *in = record;
	struct mfpga_bank bank = { le64_to_cpu(in->address), le64_to_cpu(in->size) };

	if (desc->bank_count == MFPGA_DESC_MAX_BANKS)
		return "too many banks";
	if (!bank.size || bank.size > U64_MAX - bank.address)
		return "the bank is empty or wraps around";
	for (unsigned int i = 0; i < desc->bank_count; i++)
		if (mfpga_overlap(bank.address, bank.size, desc->banks[i].address,
				  desc->banks[i].size))
			return "the bank overlaps another";

	if (le32_to_cpu(in->record.flags) & MFPGA_DESC_BANK_MANAGED) {
		if (!PAGE_ALIGNED(bank.address | bank.size) || bank.size > 256ULL * SZ_1G)
			return "a managed bank must be whole pages, and at most 256 GiB";
		desc->managed_banks |= BIT(desc->bank_count);
	}
	desc->banks[desc->bank_count++] = bank;
	return mfpga_check_name(in->name);
}

static bool is_managed(const struct mfpga_description *desc, u64 address)
{
	for (unsigned int i = 0; i < desc->bank_count; i++)
		if (address - desc->banks[i].address < desc->banks[i].size)
			return desc->managed_banks & BIT(i);
	return false;
}

/* Firmware often has no room for a large BAR. The board then works with less, or none. */
const char *mfpga_parse_aperture(struct mfpga_parser *parser, const void *record)
{
	struct pci_dev *pdev = to_pci_dev(parser->mdev->drm.dev);
	struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_aperture *in = record;
	struct mfpga_window window = {
		.offset = le64_to_cpu(in->offset),
		.size = le64_to_cpu(in->size),
		.bar = le32_to_cpu(in->bar),
	};
	u64 room = 0;

	if (desc->aperture.size)
		return "a second aperture";
	desc->aperture_address = le64_to_cpu(in->address);
	if (window.bar >= PCI_STD_NUM_BARS || in->pad)
		return "no such BAR, or bad padding";
	if (!window.size || !PAGE_ALIGNED(desc->aperture_address | window.offset | window.size))
		return "the aperture must be whole pages";
	if (!is_managed(desc, desc->aperture_address))
		return "the aperture does not start in a managed bank";

	if (pci_resource_flags(pdev, window.bar) & IORESOURCE_MEM &&
	    pdev->resource[window.bar].parent)
		room = pci_resource_len(pdev, window.bar) & PAGE_MASK;
	window.size = min(window.size, room - min(room, window.offset));
	desc->aperture = window;
	return window.size ? mfpga_add_window(parser, &window) : NULL;
}

static bool overlaps_a_bank(const struct mfpga_description *desc, u64 address, u64 size)
{
	for (unsigned int i = 0; size && i < desc->bank_count; i++)
		if (mfpga_overlap(address, size, desc->banks[i].address, desc->banks[i].size))
			return true;
	return false;
}

/* Checks what no single record shows. */
const char *mfpga_check_board(const struct mfpga_description *desc)
{
	if (!desc->records.name || !desc->dma.kind || !desc->managed_banks)
		return "it lacks the board, the DMA engine or a managed bank";
	if (desc->dma.kind == MFPGA_DESC_DMA_AVMM) {
		if (!desc->channel_count[MFPGA_DESC_TO_BOARD] ||
		    !desc->channel_count[MFPGA_DESC_FROM_BOARD])
			return "it lacks a channel each way";
		if (overlaps_a_bank(desc, desc->dma.host_base, BIT_ULL(desc->dma.host_bits)))
			return "a bank overlaps the port for host addresses";
	}
	if (desc->region_count && (!desc->shell || !desc->loader.kind))
		return "it has regions, but lacks the shell or the loader";
	if (overlaps_a_bank(desc, desc->loader.data_address, desc->loader.data_size))
		return "a bank overlaps the loader's data port";
	return NULL;
}
