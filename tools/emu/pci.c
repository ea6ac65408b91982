// SPDX-License-Identifier: MIT
/* Configuration space and interrupt messages. QEMU keeps the MSI-X table and the masks. */
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "board.h"
#include "pci.h"

#define CAP_IRQ 0x48
#define CAP_EXPRESS 0x70
#define MSIX_TABLE 0x8000
#define MSIX_PENDING 0x8fe0
#define CLASS_ACCELERATOR 0x1200

static void define(struct pci *pci, unsigned int offset, unsigned int size, uint32_t value,
		   uint32_t writable)
{
	memcpy(pci->config + offset, &value, size);
	memcpy(pci->writable + offset, &writable, size);
}

static uint16_t config_word(const struct pci *pci, unsigned int offset)
{
	return pci->config[offset] | pci->config[offset + 1] << 8;
}

void pci_define_bar(struct pci *pci, unsigned int bar, uint64_t size, bool prefetchable)
{
	define(pci, PCI_BASE_ADDRESS_0 + 4 * bar, 4,
	       PCI_BASE_ADDRESS_MEM_TYPE_64 | (prefetchable ? PCI_BASE_ADDRESS_MEM_PREFETCH : 0),
	       -size);
	define(pci, PCI_BASE_ADDRESS_1 + 4 * bar, 4, 0, -size >> 32);
	pci->bar_size[bar] = size;
}

bool pci_bar_holds(const struct pci *pci, unsigned int bar, uint64_t address, uint64_t *offset)
{
	uint64_t base;

	memcpy(&base, &pci->config[PCI_BASE_ADDRESS_0 + 4 * bar], sizeof(base));
	base &= PCI_BASE_ADDRESS_MEM_MASK;
	*offset = address - base;
	return base && *offset < pci->bar_size[bar];
}

static void define_interrupts(struct pci *pci, enum irq_kind kind)
{
	define(pci, CAP_IRQ + PCI_CAP_LIST_NEXT, 1, CAP_EXPRESS, 0);
	if (kind == IRQ_MSI) {
		define(pci, CAP_IRQ, 1, PCI_CAP_ID_MSI, 0);
		define(pci, CAP_IRQ + PCI_MSI_FLAGS, 2, PCI_MSI_FLAGS_64BIT, PCI_MSI_FLAGS_ENABLE);
		return;
	}
	define(pci, CAP_IRQ, 1, PCI_CAP_ID_MSIX, 0);
	define(pci, CAP_IRQ + PCI_MSIX_FLAGS, 2, PCI_MAX_VECTORS - 1,
	       PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	define(pci, CAP_IRQ + PCI_MSIX_TABLE, 4, MSIX_TABLE | BRIDGE_BAR, 0);
	define(pci, CAP_IRQ + PCI_MSIX_PBA, 4, MSIX_PENDING | BRIDGE_BAR, 0);
}

/* An endpoint on a Gen3 x16 link. */
static void define_express(struct pci *pci)
{
	const uint32_t link = PCI_EXP_LNKSTA_CLS_8_0GB | 16 << PCI_EXP_LNKSTA_NLW_SHIFT;

	define(pci, CAP_EXPRESS, 1, PCI_CAP_ID_EXP, 0);
	define(pci, CAP_EXPRESS + PCI_EXP_FLAGS, 2, 2, 0);
	define(pci, CAP_EXPRESS + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_EXT_TAG | PCI_EXP_DEVCAP_FLR,
	       0);
	define(pci, CAP_EXPRESS + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_READRQ_512B,
	       (uint16_t)~PCI_EXP_DEVCTL_BCR_FLR);
	define(pci, CAP_EXPRESS + PCI_EXP_LNKCAP, 4, link, 0);
	define(pci, CAP_EXPRESS + PCI_EXP_LNKSTA, 2, link, 0);
}

void pci_init(struct pci *pci, uint16_t vendor, uint16_t device, const struct settings *settings)
{
	define(pci, PCI_VENDOR_ID, 2, vendor, 0);
	define(pci, PCI_DEVICE_ID, 2, device, 0);
	define(pci, PCI_COMMAND, 2, 0,
	       PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
	define(pci, PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	define(pci, PCI_CLASS_DEVICE, 2, CLASS_ACCELERATOR, 0);
	define(pci, PCI_SUBSYSTEM_VENDOR_ID, 4, settings->subsystem, 0);
	define(pci, PCI_CAPABILITY_LIST, 1, CAP_IRQ, 0);
	define_interrupts(pci, settings->irq);
	define_express(pci);
	memset(pci->vectors, -1, sizeof(pci->vectors));
}

/* Returns whether the write asks for a function-level reset. */
bool pci_config_write(struct pci *pci, unsigned int offset, const uint8_t *data, unsigned int size)
{
	bool reset = false;

	for (unsigned int at = offset; at < offset + size; at++, data++) {
		pci->config[at] ^= (pci->config[at] ^ *data) & pci->writable[at];
		if (at == CAP_EXPRESS + PCI_EXP_DEVCTL + 1)
			reset = *data & (PCI_EXP_DEVCTL_BCR_FLR >> 8);
	}
	return reset;
}

uint16_t pci_vendor(const struct pci *pci)
{
	return config_word(pci, PCI_VENDOR_ID);
}

bool pci_decodes_memory(const struct pci *pci)
{
	return config_word(pci, PCI_COMMAND) & PCI_COMMAND_MEMORY;
}

bool pci_is_bus_master(const struct pci *pci)
{
	return config_word(pci, PCI_COMMAND) & PCI_COMMAND_MASTER;
}

/* The largest read request is 128 << code bytes. */
unsigned int pci_read_request_code(const struct pci *pci)
{
	return (config_word(pci, CAP_EXPRESS + PCI_EXP_DEVCTL) & PCI_EXP_DEVCTL_READRQ) >> 12;
}

void pci_set_vector(struct pci *pci, unsigned int vector, int fd)
{
	if (pci->vectors[vector] >= 0)
		close(pci->vectors[vector]);
	pci->vectors[vector] = fd;
}

/* A message is a memory write, so it needs bus mastering. */
bool pci_send_message(struct pci *pci, unsigned int vector)
{
	return pci->vectors[vector] >= 0 && pci_is_bus_master(pci) &&
	       !eventfd_write(pci->vectors[vector], 1);
}
