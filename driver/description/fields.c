// SPDX-License-Identifier: GPL-2.0-only
/* Checks the fields that several kinds of record have: names, windows and interrupts. */
#include <linux/ctype.h>
#include <linux/pci.h>

#include "device.h"
#include "parser.h"

const char *mfpga_check_name(const char name[MFPGA_DESC_NAME_SIZE])
{
	size_t length = strnlen(name, MFPGA_DESC_NAME_SIZE);

	for (size_t i = 0; i < length; i++)
		if (!isascii(name[i]) || !isgraph(name[i]))
			return "bad name";
	return length && length < MFPGA_DESC_NAME_SIZE ? NULL : "bad name";
}

const char *mfpga_add_window(struct mfpga_parser *parser, const struct mfpga_window *window)
{
	for (unsigned int i = 0; i < parser->window_count; i++) {
		const struct mfpga_window *other = &parser->windows[i];

		if (other->bar == window->bar &&
		    mfpga_overlap(other->offset, other->size, window->offset, window->size))
			return "the registers overlap another block's";
	}
	if (parser->window_count == ARRAY_SIZE(parser->windows))
		return "too many blocks";
	parser->windows[parser->window_count++] = *window;
	return NULL;
}

const char *mfpga_parse_window(struct mfpga_parser *parser, const struct mfpga_desc_window *in,
			       u32 min_size, struct mfpga_window *out)
{
	struct pci_dev *pdev = to_pci_dev(parser->mdev->drm.dev);
	struct mfpga_window window = {
		.offset = le64_to_cpu(in->offset),
		.size = le32_to_cpu(in->size),
		.bar = le32_to_cpu(in->bar),
	};
	u64 room;

	if (parser->region)
		room = window.bar ? 0 : parser->region->window.size;
	else if (window.bar < PCI_STD_NUM_BARS &&
		 pci_resource_flags(pdev, window.bar) & IORESOURCE_MEM)
		room = pci_resource_len(pdev, window.bar);
	else
		return "the card has no such memory BAR";

	if (window.offset % sizeof(u32) || window.size < min_size)
		return "the registers are misaligned or too few";
	if (window.offset > room || window.size > room - window.offset)
		return parser->region ? "the registers lie outside the region's window" :
					"the registers lie outside their BAR";
	*out = window;
	return mfpga_add_window(parser, &window);
}

const char *mfpga_parse_optional_window(struct mfpga_parser *parser,
					const struct mfpga_desc_window *in, u32 min_size,
					struct mfpga_window *out)
{
	return memchr_inv(in, 0, sizeof(*in)) ? mfpga_parse_window(parser, in, min_size, out) :
						NULL;
}

const char *mfpga_parse_irq(struct mfpga_parser *parser, __le16 in, bool shared, u16 *out)
{
	struct mfpga_description *desc = &parser->mdev->desc;
	const u16 irq = le16_to_cpu(in);
	u64 bit;

	*out = irq;
	if (irq == MFPGA_DESC_NO_IRQ)
		return NULL;
	if (parser->region)
		return irq ? "a kernel in a region can only drive the region's interrupt" : NULL;

	if (irq < MFPGA_USER_IRQS)
		bit = BIT_ULL(irq);
	else if (desc->intc.size && irq >= MFPGA_DESC_INTC_IRQ(0) &&
		 irq < MFPGA_DESC_INTC_IRQ(MFPGA_INTC_IRQS))
		bit = BIT_ULL(32 + irq - MFPGA_DESC_INTC_IRQ(0));
	else
		return "no such interrupt line";

	if (parser->private_irqs & bit || (!shared && parser->shared_irqs & bit))
		return "only kernels can share an interrupt line";
	*(shared ? &parser->shared_irqs : &parser->private_irqs) |= bit;
	desc->user_irqs |= lower_32_bits(bit);
	return NULL;
}

/* Checks the banks that a circuit is wired to. */
const char *mfpga_check_banks(const struct mfpga_description *desc, u32 banks)
{
	if (!banks || fls(banks) > desc->bank_count)
		return "it reaches no bank, or one that does not exist";
	if (banks & ~desc->managed_banks)
		return "it reaches a bank that is not managed, and so is never cleared";
	return NULL;
}
