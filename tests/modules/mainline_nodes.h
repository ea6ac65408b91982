/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MAINLINE_NODES_H
#define MAINLINE_NODES_H

#include <linux/of.h>
#include <linux/pci.h>
#include <linux/platform_device.h>

#include <mfpga_description.h>

/* One block of a card, as a device tree would show it to a platform driver. */
struct block_spec {
	const char *compatible;
	/* That of a child node, for a driver that wants one for its channel. */
	const char *channel_compatible;
	const struct mfpga_desc_window *windows[3];
	const char *window_names[3];
};

struct block {
	struct of_changeset changes;
	struct irq_domain *domain;
	struct platform_device *device;
};

int block_add(struct block *block, struct pci_dev *pdev, const struct block_spec *spec);
void block_remove(struct block *block, struct pci_dev *pdev);
int block_add_clocks(struct pci_dev *pdev);

#endif
