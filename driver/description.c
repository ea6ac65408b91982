// SPDX-License-Identifier: GPL-2.0-only
/* Finds a board's description and checks it. Nothing here touches the card. */
#include <linux/crc32.h>
#include <linux/ctype.h>
#include <linux/firmware.h>
#include <linux/pci.h>

#include <drm/drm_managed.h>

#include "device.h"

/* A kernel's arguments follow its control, interrupt enable and status registers. */
#define FIRST_ARG_OFFSET 0x10
#define USER_IRQ_LINES 16

/* Each parser returns NULL, or what is wrong with the record. */
typedef const char *parse_fn(struct mfpga_device *mdev, const void *record);

static bool name_is_valid(const char name[MFPGA_DESC_NAME_SIZE])
{
	size_t length = strnlen(name, MFPGA_DESC_NAME_SIZE);

	for (size_t i = 0; i < length; i++)
		if (!isascii(name[i]) || !isgraph(name[i]))
			return false;
	return length && length < MFPGA_DESC_NAME_SIZE;
}

static bool overlap(u64 a, u64 a_size, u64 b, u64 b_size)
{
	return a < b ? b - a < a_size : a - b < b_size;
}

static bool windows_overlap(const struct mfpga_window *a, const struct mfpga_window *b)
{
	return a->bar == b->bar && a->size && overlap(a->offset, a->size, b->offset, b->size);
}

static const char *parse_window(struct mfpga_device *mdev, const struct mfpga_desc_window *in,
				struct mfpga_window *out)
{
	const struct mfpga_description *desc = &mdev->desc;
	struct pci_dev *pdev = to_pci_dev(mdev->drm.dev);
	struct mfpga_window window = {
		.offset = le64_to_cpu(in->offset),
		.size = le32_to_cpu(in->size),
		.bar = le32_to_cpu(in->bar),
	};

	if (window.bar >= PCI_STD_NUM_BARS ||
	    !(pci_resource_flags(pdev, window.bar) & IORESOURCE_MEM))
		return "the card has no such memory BAR";
	if (window.offset % sizeof(u32) || window.size < FIRST_ARG_OFFSET)
		return "the registers are misaligned or too few";
	if (window.offset > pci_resource_len(pdev, window.bar) ||
	    window.size > pci_resource_len(pdev, window.bar) - window.offset)
		return "the registers lie outside their BAR";
	if (windows_overlap(&desc->dma, &window))
		return "the registers overlap the DMA engine's";
	for (unsigned int i = 0; i < desc->kernel_count; i++)
		if (windows_overlap(&desc->kernels[i]->window, &window))
			return "the registers overlap a kernel's";

	*out = window;
	return NULL;
}

static const char *parse_board(struct mfpga_device *mdev, const void *record)
{
	struct pci_dev *pdev = to_pci_dev(mdev->drm.dev);
	const struct mfpga_desc_board *board = record;

	if (mdev->desc.name)
		return "a second board";
	if (le16_to_cpu(board->vendor) != pdev->vendor ||
	    le16_to_cpu(board->device) != pdev->device)
		return "it describes a card with another PCI ID";
	if (board->pad || !name_is_valid(board->name))
		return "bad name or padding";
	mdev->desc.name = board->name;
	return NULL;
}

static const char *parse_dma(struct mfpga_device *mdev, const void *record)
{
	const struct mfpga_desc_dma *dma = record;

	if (mdev->desc.dma.size)
		return "a second DMA engine";
	if (le32_to_cpu(dma->kind) != MFPGA_DESC_DMA_XDMA || dma->pad)
		return "unknown kind of DMA engine";
	return parse_window(mdev, &dma->window, &mdev->desc.dma);
}

static const char *parse_bank(struct mfpga_device *mdev, const void *record)
{
	struct mfpga_description *desc = &mdev->desc;
	const struct mfpga_desc_bank *in = record;
	struct mfpga_bank bank = { le64_to_cpu(in->address), le64_to_cpu(in->size) };

	if (desc->bank_count == MFPGA_DESC_MAX_BANKS)
		return "too many banks";
	if (!name_is_valid(in->name))
		return "bad name";
	if (!bank.size || bank.size > U64_MAX - bank.address)
		return "the bank is empty or wraps around";
	for (unsigned int i = 0; i < desc->bank_count; i++)
		if (overlap(bank.address, bank.size, desc->banks[i].address, desc->banks[i].size))
			return "the bank overlaps another";

	if (le32_to_cpu(in->record.flags) & MFPGA_DESC_BANK_MANAGED) {
		if (!PAGE_ALIGNED(bank.address | bank.size) || bank.size > 256ULL * SZ_1G)
			return "a managed bank must be whole pages, and at most 256 GiB";
		desc->managed_banks |= BIT(desc->bank_count);
	}
	desc->banks[desc->bank_count++] = bank;
	return NULL;
}

static const char *parse_kernel(struct mfpga_device *mdev, const void *record)
{
	struct mfpga_description *desc = &mdev->desc;
	const struct mfpga_desc_kernel *in = record;
	struct mfpga_kernel_info *kernel;
	const char *problem;

	if (desc->kernel_count == MFPGA_DESC_MAX_KERNELS)
		return "too many kernels";
	if (in->pad || !name_is_valid(in->name))
		return "bad name or padding";
	kernel = drmm_kzalloc(&mdev->drm, sizeof(*kernel), GFP_KERNEL);
	if (!kernel)
		return "out of memory";

	kernel->name = in->name;
	kernel->protocol = le16_to_cpu(in->protocol);
	kernel->reset = le16_to_cpu(in->reset);
	kernel->irq = le16_to_cpu(in->irq);
	if (kernel->protocol != MFPGA_DESC_HLS_HS && kernel->protocol != MFPGA_DESC_HLS_CHAIN)
		return "unknown control protocol";
	if (kernel->reset > MFPGA_DESC_RESET_SOFT)
		return "unknown kind of reset";
	if (kernel->irq >= USER_IRQ_LINES && kernel->irq != MFPGA_DESC_NO_IRQ)
		return "no such interrupt line";

	problem = parse_window(mdev, &in->window, &kernel->window);
	if (!problem)
		desc->kernels[desc->kernel_count++] = kernel;
	return problem;
}

static const char *add_port(const struct mfpga_description *desc, struct mfpga_kernel_info *kernel,
			    const struct mfpga_desc_arg *arg)
{
	unsigned long banks = le32_to_cpu(arg->banks);
	unsigned int size = le16_to_cpu(arg->size);
	unsigned int i;

	if (size != sizeof(u32) && size != sizeof(u64))
		return "a buffer's address takes 4 or 8 bytes";
	if (!banks || fls(banks) > desc->bank_count)
		return "the argument reaches no bank, or one that does not exist";
	if (banks & ~desc->managed_banks)
		return "the argument reaches a bank that is not managed, and so is never cleared";
	for_each_set_bit(i, &banks, desc->bank_count)
		if (size == sizeof(u32) && desc->banks[i].address + desc->banks[i].size > SZ_4G)
			return "a 32-bit address does not reach all of the bank";

	kernel->ports[kernel->port_count++] = (struct mfpga_port){
		.reg = le16_to_cpu(arg->offset),
		.wide = size == sizeof(u64),
		.access = le32_to_cpu(arg->record.flags),
		.banks = banks,
	};
	return NULL;
}

static const char *parse_arg(struct mfpga_device *mdev, const void *record)
{
	const struct mfpga_description *desc = &mdev->desc;
	const struct mfpga_desc_arg *arg = record;
	unsigned int offset = le16_to_cpu(arg->offset);
	unsigned int first = offset / sizeof(u32);
	unsigned int end = first + DIV_ROUND_UP(le16_to_cpu(arg->size), sizeof(u32));
	struct mfpga_kernel_info *kernel;

	if (!desc->kernel_count)
		return "an argument before any kernel";
	kernel = desc->kernels[desc->kernel_count - 1];

	if (kernel->arg_count++ == MFPGA_DESC_MAX_ARGS)
		return "too many arguments";
	if (!name_is_valid(arg->name))
		return "bad name";
	if (offset % sizeof(u32) || offset < FIRST_ARG_OFFSET || end == first ||
	    end > min(MFPGA_ARG_WORDS, kernel->window.size / sizeof(u32)))
		return "the argument is empty, misaligned or outside the argument registers";
	if (find_next_bit(kernel->arg_words, end, first) < end)
		return "the argument overlaps another";

	bitmap_set(kernel->arg_words, first, end - first);
	kernel->word_count = max(kernel->word_count, end);
	if (arg->record.flags)
		return add_port(desc, kernel, arg);
	bitmap_set(kernel->scalar_words, first, end - first);
	return arg->banks ? "a scalar has banks" : NULL;
}

static const struct {
	parse_fn *parse;
	size_t size;
	u32 flags;
} record_types[] = {
	[MFPGA_DESC_BOARD] = { parse_board, sizeof(struct mfpga_desc_board) },
	[MFPGA_DESC_DMA] = { parse_dma, sizeof(struct mfpga_desc_dma) },
	[MFPGA_DESC_BANK] = { parse_bank, sizeof(struct mfpga_desc_bank), MFPGA_DESC_BANK_MANAGED },
	[MFPGA_DESC_KERNEL] = { parse_kernel, sizeof(struct mfpga_desc_kernel) },
	[MFPGA_DESC_ARG] = { parse_arg, sizeof(struct mfpga_desc_arg),
			     MFPGA_DESC_ARG_READ | MFPGA_DESC_ARG_WRITE },
};

static const char *parse_record(struct mfpga_device *mdev, const struct mfpga_desc_record *record,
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
	if (size < record_types[type].size)
		return "the record is too short for its type";
	if (le32_to_cpu(record->flags) & ~record_types[type].flags)
		return "unknown flags, which may need a newer driver";
	return record_types[type].parse(mdev, record);
}

static const char *check_header(const struct mfpga_desc_header *header, size_t size)
{
	if (size < sizeof(*header) || le32_to_cpu(header->magic) != MFPGA_DESC_MAGIC)
		return "not a board description";
	if (le32_to_cpu(header->version) != MFPGA_DESC_VERSION)
		return "unknown version, which may need a newer driver";
	if (size > MFPGA_DESC_MAX_SIZE)
		return "larger than 256 KiB";
	if (le32_to_cpu(header->size) != size)
		return "its size is not the one in its header";
	if (le32_to_cpu(header->crc) !=
	    ~crc32_le(~0, (const u8 *)(header + 1), size - sizeof(*header)))
		return "wrong checksum";
	return NULL;
}

static const char *parse(struct mfpga_device *mdev, const struct firmware *file, size_t *at)
{
	struct mfpga_description *desc = &mdev->desc;
	const struct mfpga_desc_record *record;
	const char *problem;

	problem = check_header((const void *)file->data, file->size);
	if (problem)
		return problem;
	desc->size = file->size;
	desc->bytes = drmm_kmalloc(&mdev->drm, desc->size, GFP_KERNEL);
	if (!desc->bytes)
		return "out of memory";
	memcpy(desc->bytes, file->data, desc->size);

	for (*at = sizeof(struct mfpga_desc_header); *at < desc->size;
	     *at += le16_to_cpu(record->size)) {
		record = desc->bytes + *at;
		problem = parse_record(mdev, record, desc->size - *at);
		if (problem)
			return problem;
	}
	if (!desc->name || !desc->dma.size || !desc->managed_banks)
		return "it lacks the board, the DMA engine or a managed bank";
	return NULL;
}

/**
 * mfpga_description_load() - Read the description installed for a board's slot
 * @mdev: The board.
 *
 * Return: 0, -ENODEV if there is none, or -EINVAL with the cause in the log.
 */
int mfpga_description_load(struct mfpga_device *mdev)
{
	struct device *dev = mdev->drm.dev;
	const struct firmware *file;
	const char *problem;
	char name[48];
	size_t at = 0;

	snprintf(name, sizeof(name), "mfpga/%s.bin", dev_name(dev));
	if (request_firmware_direct(&file, name, dev)) {
		dev_info(dev, "no description %s; leaving the card alone\n", name);
		return -ENODEV;
	}

	problem = parse(mdev, file, &at);
	release_firmware(file);
	if (problem)
		return dev_err_probe(dev, -EINVAL, "%s, byte %zu: %s\n", name, at, problem);
	return 0;
}
