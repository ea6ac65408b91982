// SPDX-License-Identifier: GPL-2.0-only
/* Finds a board's description, and walks the records of that or of an image. */
#include <linux/crc32.h>
#include <linux/firmware.h>
#include <linux/pci.h>

#include <drm/drm_managed.h>

#include "device.h"
#include "parser.h"

#define RECORD(name, ...) { mfpga_parse_##name, sizeof(struct mfpga_desc_##name), __VA_ARGS__ }

static const struct {
	mfpga_parse_fn *parse;
	size_t size;
	u32 flags;
} record_types[] = {
	[MFPGA_DESC_BOARD] = RECORD(board),
	[MFPGA_DESC_DMA] = RECORD(dma),
	[MFPGA_DESC_BANK] = RECORD(bank, MFPGA_DESC_BANK_MANAGED),
	[MFPGA_DESC_KERNEL] = RECORD(kernel, MFPGA_DESC_KERNEL_FLAGS),
	[MFPGA_DESC_ARG] = RECORD(arg, MFPGA_DESC_ARG_READ | MFPGA_DESC_ARG_WRITE),
	[MFPGA_DESC_APERTURE] = RECORD(aperture),
	[MFPGA_DESC_CHANNEL] = RECORD(channel),
	[MFPGA_DESC_INTC] = RECORD(intc),
	[MFPGA_DESC_SHELL] = RECORD(shell),
	[MFPGA_DESC_LOADER] = RECORD(loader),
	[MFPGA_DESC_REGION] = RECORD(region),
	[MFPGA_DESC_IMAGE] = RECORD(image),
};

static bool belongs(const struct mfpga_parser *parser, unsigned int type)
{
	if (type == MFPGA_DESC_IMAGE)
		return parser->for_image;
	if (type == MFPGA_DESC_KERNEL || type == MFPGA_DESC_ARG)
		return !parser->for_image || parser->image;
	return !parser->for_image;
}

static const char *parse_record(struct mfpga_parser *parser, const struct mfpga_desc_record *record,
				size_t room)
{
	unsigned int type, size;

	if (room < sizeof(*record))
		return "a record is cut short";
	type = le16_to_cpu(record->type);
	size = le16_to_cpu(record->size);
	if (!size || size % sizeof(u64) || size > room)
		return "bad record size";

	if (type & MFPGA_DESC_OPTIONAL)
		return NULL;
	if (type >= ARRAY_SIZE(record_types) || !record_types[type].parse)
		return "unknown record, which may need a newer driver";
	if (!belongs(parser, type))
		return "such a record does not belong here";
	if (size < record_types[type].size)
		return "the record is too short for its type";
	if (le32_to_cpu(record->flags) & ~record_types[type].flags)
		return "unknown flags, which may need a newer driver";
	return record_types[type].parse(parser, record);
}

static const char *check_header(const struct mfpga_desc_header *header, size_t size)
{
	if (size < sizeof(*header) || le32_to_cpu(header->magic) != MFPGA_DESC_MAGIC)
		return "not a description";
	if (le32_to_cpu(header->version) != MFPGA_DESC_VERSION)
		return "unknown version, which may need a newer driver";
	if (le32_to_cpu(header->size) > MFPGA_DESC_MAX_SIZE)
		return "larger than 256 KiB";
	if (le32_to_cpu(header->size) != size)
		return "its size is not the one in its header";
	if (le32_to_cpu(header->crc) !=
	    ~crc32_le(~0, (const u8 *)(header + 1), size - sizeof(*header)))
		return "wrong checksum";
	return NULL;
}

static const char *walk(struct mfpga_parser *parser, size_t *at)
{
	const struct mfpga_records *records = parser->records;
	const struct mfpga_desc_record *record;
	const char *problem;

	problem = check_header(records->bytes, records->size);
	if (problem)
		return problem;
	for (*at = sizeof(struct mfpga_desc_header); *at < records->size;
	     *at += le16_to_cpu(record->size)) {
		record = records->bytes + *at;
		problem = parse_record(parser, record, records->size - *at);
		if (problem)
			return problem;
	}
	if (parser->for_image)
		return parser->image ? NULL : "it does not say what it was built for";
	return mfpga_check_board(&parser->mdev->desc);
}

static int parse(struct mfpga_parser *parser, char *text)
{
	const char *problem;
	size_t at = 0;

	parser->error = -EINVAL;
	problem = walk(parser, &at);
	if (!problem)
		return 0;
	if (parser->error == -EINVAL)
		snprintf(text, MFPGA_PROBLEM_SIZE, "byte %zu: %s", at, problem);
	else
		strscpy(text, problem, MFPGA_PROBLEM_SIZE);
	return parser->error;
}

void mfpga_records_free(struct mfpga_records *records)
{
	for (unsigned int i = 0; i < records->kernel_count; i++)
		kfree(records->kernels[i]);
	kvfree(records->bytes);
}

/**
 * mfpga_description_parse_image() - Check a region image's description against a board
 * @mdev: The board.
 * @records: Has the bytes, and receives the kernels.
 * @image: Returns its first record.
 * @problem: %MFPGA_PROBLEM_SIZE bytes, which receive the cause of a failure.
 *
 * Return: 0; -ENOEXEC if it is for another device, shell or region; -EINVAL; or -ENOMEM.
 */
int mfpga_description_parse_image(struct mfpga_device *mdev, struct mfpga_records *records,
				  const struct mfpga_desc_image **image, char *problem)
{
	struct mfpga_parser *parser __free(kfree) = kzalloc_obj(*parser, GFP_KERNEL);
	int ret;

	if (!parser)
		return -ENOMEM;
	parser->mdev = mdev;
	parser->records = records;
	parser->for_image = true;
	ret = parse(parser, problem);
	*image = parser->image;
	return ret;
}

static int read_file(struct mfpga_parser *parser, const char *name)
{
	struct mfpga_records *records = parser->records;
	const struct firmware *file;

	if (request_firmware_direct(&file, name, parser->mdev->drm.dev))
		return -ENOENT;
	/* One byte too many is enough to have it refused. */
	records->size = min(file->size, MFPGA_DESC_MAX_SIZE + 1);
	records->bytes = kvmemdup(file->data, records->size, GFP_KERNEL);
	release_firmware(file);
	return records->bytes ? 0 : -ENOMEM;
}

static int read_rom(struct mfpga_parser *parser)
{
	struct pci_dev *pdev = to_pci_dev(parser->mdev->drm.dev);
	struct mfpga_records *records = parser->records;
	int ret;

	if (pdev->subsystem_vendor != pdev->vendor ||
	    pdev->subsystem_device != MFPGA_DESC_ROM_SUBSYSTEM)
		return -ENOENT;
	ret = mfpga_rom_read(pdev, &records->bytes, &records->size);
	if (!ret)
		mfpga_add_window(parser, &(struct mfpga_window){ .size = records->size });
	return ret;
}

static void description_fini(struct drm_device *drm, void *data)
{
	mfpga_records_free(data);
}

/**
 * mfpga_description_load() - Read the description of a board's slot, or its ROM
 * @mdev: The board.
 *
 * Return: 0, -ENODEV if there is none, or -EINVAL with the cause in the log.
 */
int mfpga_description_load(struct mfpga_device *mdev)
{
	struct mfpga_parser *parser __free(kfree) = kzalloc_obj(*parser, GFP_KERNEL);
	char name[48], problem[MFPGA_PROBLEM_SIZE];
	struct device *dev = mdev->drm.dev;
	const char *source = name;
	int ret;

	if (!parser)
		return -ENOMEM;
	parser->mdev = mdev;
	parser->records = &mdev->desc.records;
	ret = drmm_add_action(&mdev->drm, description_fini, parser->records);
	if (ret)
		return ret;

	snprintf(name, sizeof(name), "mfpga/%s.bin", dev_name(dev));
	ret = read_file(parser, name);
	if (ret == -ENOENT) {
		source = "the ROM";
		ret = read_rom(parser);
	}
	if (ret == -ENOENT) {
		dev_info(dev, "no description %s; leaving the card alone\n", name);
		return -ENODEV;
	}
	if (ret)
		return ret;

	ret = parse(parser, problem);
	return ret ? dev_err_probe(dev, ret, "%s, %s\n", source, problem) : 0;
}
