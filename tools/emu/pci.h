/* SPDX-License-Identifier: MIT */
#ifndef EMU_PCI_H
#define EMU_PCI_H

#include <linux/pci_regs.h>
#include <stdbool.h>
#include <stdint.h>

#include "settings.h"

#define PCI_MAX_VECTORS 32

struct pci {
	uint8_t config[PCI_CFG_SPACE_EXP_SIZE];
	uint8_t writable[PCI_CFG_SPACE_EXP_SIZE];
	uint64_t bar_size[PCI_STD_NUM_BARS];
	/* An eventfd for each vector that the guest has enabled, or -1. */
	int vectors[PCI_MAX_VECTORS];
};

void pci_init(struct pci *pci, uint16_t vendor, uint16_t device, const struct settings *settings);
void pci_define_bar(struct pci *pci, unsigned int bar, uint64_t size, bool prefetchable);
bool pci_bar_holds(const struct pci *pci, unsigned int bar, uint64_t address, uint64_t *offset);
uint16_t pci_vendor(const struct pci *pci);
bool pci_decodes_memory(const struct pci *pci);
bool pci_config_write(struct pci *pci, unsigned int offset, const uint8_t *data, unsigned int size);
bool pci_is_bus_master(const struct pci *pci);
unsigned int pci_read_request_code(const struct pci *pci);
void pci_set_vector(struct pci *pci, unsigned int vector, int fd);
bool pci_send_message(struct pci *pci, unsigned int vector);

#endif
