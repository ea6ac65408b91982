// SPDX-License-Identifier: GPL-2.0-only
/* The records of a shell and its regions, and the one that ties an image to them. */
#include "device.h"
#include "parser.h"

/* The top four bits are the revision of the silicon. */
#define IDCODE_DEVICE GENMASK(27, 0)

const char *mfpga_parse_shell(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_shell *shell = record;

	if (desc->shell)
		return "a second shell";
	desc->shell = shell;
	if (shell->pad)
		return "bad padding";
	return mfpga_check_name(shell->part) ?: mfpga_check_name(shell->toolchain);
}

const char *mfpga_parse_loader(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_loader_info *loader = &parser->mdev->desc.loader;
	const struct mfpga_desc_loader *in = record;
	bool is_icap;

	if (loader->kind)
		return "a second loader";
	loader->kind = le32_to_cpu(in->kind);
	loader->data_address = le64_to_cpu(in->data_address);
	loader->data_size = le32_to_cpu(in->data_size);
	if (!loader->kind || loader->kind > MFPGA_DESC_PR_STRATIX10)
		return "unknown kind of loader";

	if (loader->kind != MFPGA_DESC_HBICAP) {
		if (loader->data_address || loader->data_size)
			return "only HBICAP has a data port";
	} else if (loader->data_size < SZ_4K || !is_power_of_2(loader->data_size) ||
		   loader->data_address & (loader->data_size - 1)) {
		return "the data port is too small or misaligned";
	}
	is_icap = loader->kind <= MFPGA_DESC_HBICAP;
	return mfpga_parse_window(parser, &in->window, is_icap ? MFPGA_ICAP_SIZE : MFPGA_PR_SIZE,
				  &loader->window);
}

const char *mfpga_parse_region(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_region *in = record;
	struct mfpga_region_info *region;
	const char *problem;
	u32 isolator_size;

	if (desc->region_count == MFPGA_DESC_MAX_REGIONS)
		return "too many regions";
	region = &desc->regions[desc->region_count++];
	region->name = in->name;
	region->isolator_kind = le16_to_cpu(in->isolator_kind);
	region->banks = le32_to_cpu(in->banks);
	if (!region->isolator_kind || region->isolator_kind > MFPGA_DESC_FREEZE_CONTROLLER)
		return "unknown kind of isolator";
	isolator_size = region->isolator_kind == MFPGA_DESC_FREEZE_CONTROLLER ? MFPGA_FREEZE_SIZE :
										sizeof(u32);

	problem = mfpga_check_name(in->name);
	if (!problem)
		problem = mfpga_check_banks(desc, region->banks);
	if (!problem)
		problem = mfpga_parse_irq(parser, in->irq, false, &region->irq);
	if (!problem)
		problem = mfpga_parse_window(parser, &in->window, sizeof(u32), &region->window);
	if (!problem)
		problem =
			mfpga_parse_window(parser, &in->isolator, isolator_size, &region->isolator);
	if (problem)
		return problem;
	return mfpga_parse_optional_window(parser, &in->firewall, MFPGA_FIREWALL_SIZE,
					   &region->firewall);
}

static __printf(2, 3) const char *mismatch(struct mfpga_parser *parser, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(parser->text, sizeof(parser->text), format, args);
	va_end(args);
	parser->error = -ENOEXEC;
	return parser->text;
}

const char *mfpga_parse_image(struct mfpga_parser *parser, const void *record)
{
	const struct mfpga_description *desc = &parser->mdev->desc;
	const struct mfpga_desc_image *image = record;
	u32 idcode = le32_to_cpu(image->idcode), region = le32_to_cpu(image->region);
	u32 size = le32_to_cpu(image->bitstream_size);

	if (parser->image)
		return "a second image";
	if (!desc->region_count)
		return mismatch(parser, "the board has no regions");
	if ((idcode ^ le32_to_cpu(desc->shell->idcode)) & IDCODE_DEVICE)
		return mismatch(parser, "expected device %08x (%s), found %08x",
				le32_to_cpu(desc->shell->idcode), desc->shell->part, idcode);
	if (memcmp(image->shell, desc->shell->uuid, sizeof(image->shell)))
		return mismatch(parser, "expected shell %16phN, found %16phN", desc->shell->uuid,
				image->shell);
	if (region >= desc->region_count)
		return mismatch(parser, "expected a region below %u, found %u", desc->region_count,
				region);
	if (!size || size % sizeof(u32) || size > MFPGA_DESC_MAX_BITSTREAM)
		return "the bitstream is empty, not whole words, or larger than 512 MiB";

	parser->image = image;
	parser->region = &desc->regions[region];
	parser->records->name = image->name;
	return mfpga_check_name(image->name);
}
