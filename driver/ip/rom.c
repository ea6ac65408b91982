// SPDX-License-Identifier: GPL-2.0-only
/* A description ROM: block memory at the start of BAR 0, behind AXI-Lite or Avalon. */
#include <linux/pci.h>

#include <mfpga_description.h>

#include "ip.h"

/* Beyond the header, nothing is read unless that looks right. */
static size_t rom_size(const void __iomem *rom, size_t room)
{
	const struct mfpga_desc_header __iomem *header = rom;
	size_t size;

	if (readl(&header->magic) != MFPGA_DESC_MAGIC)
		return sizeof(*header);
	size = readl(&header->size);
	return size < sizeof(*header) || size > room ? sizeof(*header) : size;
}

/* Returns the bytes, which the caller checks and frees with kvfree(). */
int mfpga_rom_read(struct pci_dev *pdev, void **bytes, size_t *size)
{
	size_t room = min_t(u64, pci_resource_len(pdev, 0), MFPGA_DESC_MAX_SIZE);
	void __iomem *rom;
	int ret;

	if (!(pci_resource_flags(pdev, 0) & IORESOURCE_MEM))
		return -ENOENT;
	ret = pci_enable_device_mem(pdev);
	if (ret)
		return ret;

	rom = pci_iomap(pdev, 0, room);
	if (rom) {
		*size = rom_size(rom, room);
		*bytes = kvzalloc(*size, GFP_KERNEL);
		if (*bytes)
			__ioread32_copy(*bytes, rom, *size / sizeof(u32));
		pci_iounmap(pdev, rom);
	}
	pci_disable_device(pdev);
	return *bytes ? 0 : -ENOMEM;
}
