// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives one block of a PCI card a device-tree node and a platform device. The
 * node's parent is an interrupt controller that passes the card's first vector on.
 */
#include <linux/clk-provider.h>
#include <linux/clkdev.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdomain.h>
#include <linux/of_platform.h>

#include "mainline_nodes.h"

static struct device_node *add_bus(struct of_changeset *changes, const char *name)
{
	struct device_node *root __free(device_node) = of_find_node_by_path("/");
	struct device_node *bus = root ? of_changeset_create_node(changes, root, name) : NULL;

	if (!bus || of_changeset_add_prop_u32(changes, bus, "#address-cells", 2) ||
	    of_changeset_add_prop_u32(changes, bus, "#size-cells", 2) ||
	    of_changeset_add_prop_bool(changes, bus, "ranges") ||
	    of_changeset_add_prop_u32(changes, bus, "#interrupt-cells", 1) ||
	    of_changeset_add_prop_bool(changes, bus, "interrupt-controller"))
		return NULL;
	return bus;
}

static int add_windows(struct of_changeset *changes, struct device_node *node, struct pci_dev *pdev,
		       const struct block_spec *spec)
{
	u32 cells[ARRAY_SIZE(spec->windows)][4] = {};
	unsigned int count;

	for (count = 0; count < ARRAY_SIZE(spec->windows) && spec->windows[count]; count++) {
		const struct mfpga_desc_window *window = spec->windows[count];
		u64 address = pci_resource_start(pdev, le32_to_cpu(window->bar)) +
			      le64_to_cpu(window->offset);

		cells[count][0] = upper_32_bits(address);
		cells[count][1] = lower_32_bits(address);
		cells[count][3] = le32_to_cpu(window->size);
	}
	if (spec->window_names[0] && of_changeset_add_prop_string_array(changes, node, "reg-names",
									spec->window_names, count))
		return -ENOMEM;
	return of_changeset_add_prop_u32_array(changes, node, "reg", (u32 *)cells, 4 * count);
}

static struct device_node *add_node(struct of_changeset *changes, struct device_node *parent,
				    const char *compatible)
{
	struct device_node *node = of_changeset_create_node(changes, parent, "block");

	if (!node || of_changeset_add_prop_string(changes, node, "compatible", compatible) ||
	    of_changeset_add_prop_u32(changes, node, "interrupts", 0))
		return NULL;
	return node;
}

static int add_channel(struct of_changeset *changes, struct device_node *node,
		       const char *compatible)
{
	struct device_node *channel = add_node(changes, node, compatible);

	if (!channel || of_changeset_add_prop_u32(changes, node, "xlnx,addrwidth", 64) ||
	    of_changeset_add_prop_u32(changes, channel, "xlnx,datawidth", 64))
		return -ENOMEM;
	return of_changeset_add_prop_bool(changes, channel, "xlnx,include-dre");
}

static struct device_node *apply_nodes(struct of_changeset *changes, struct pci_dev *pdev,
				       const struct block_spec *spec)
{
	struct device_node *bus = add_bus(changes, spec->compatible);
	struct device_node *node = bus ? add_node(changes, bus, spec->compatible) : NULL;

	if (!node || add_windows(changes, node, pdev, spec) ||
	    (spec->channel_compatible && add_channel(changes, node, spec->channel_compatible)) ||
	    of_changeset_apply(changes))
		return NULL;
	return node;
}

static int map_irq(struct irq_domain *domain, unsigned int irq, irq_hw_number_t line)
{
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	return 0;
}

static const struct irq_domain_ops domain_ops = {
	.map = map_irq,
	.xlate = irq_domain_xlate_onecell,
};

static irqreturn_t pass_on(int irq, void *domain)
{
	generic_handle_domain_irq(domain, 0);
	return IRQ_HANDLED;
}

/* Succeeds only if a driver has taken the device. */
int block_add(struct block *block, struct pci_dev *pdev, const struct block_spec *spec)
{
	struct device_node *node;
	int ret = -ENOMEM;

	of_changeset_init(&block->changes);
	node = apply_nodes(&block->changes, pdev, spec);
	if (!node)
		goto destroy_changes;
	block->domain =
		irq_domain_create_linear(of_fwnode_handle(node->parent), 1, &domain_ops, NULL);
	if (!block->domain)
		goto revert_changes;
	ret = request_irq(pci_irq_vector(pdev, 0), pass_on, IRQF_SHARED, KBUILD_MODNAME,
			  block->domain);
	if (ret)
		goto remove_domain;

	block->device = of_platform_device_create(node, NULL, &pdev->dev);
	if (block->device && block->device->dev.driver)
		return 0;
	block_remove(block, pdev);
	return -ENODEV;

remove_domain:
	irq_domain_remove(block->domain);
revert_changes:
	of_changeset_revert(&block->changes);
destroy_changes:
	of_changeset_destroy(&block->changes);
	return ret;
}

void block_remove(struct block *block, struct pci_dev *pdev)
{
	if (block->device)
		of_platform_device_destroy(&block->device->dev, NULL);
	free_irq(pci_irq_vector(pdev, 0), block->domain);
	irq_dispose_mapping(irq_find_mapping(block->domain, 0));
	irq_domain_remove(block->domain);
	of_changeset_revert(&block->changes);
	of_changeset_destroy(&block->changes);
}

/* AMD's drivers ask for their clocks by these names. */
int block_add_clocks(struct pci_dev *pdev)
{
	static const char *const names[] = { "aclk", "s_axi_lite_aclk", "m_axi_aclk" };
	struct clk_hw *clock =
		devm_clk_hw_register_fixed_rate(&pdev->dev, pci_name(pdev), NULL, 0, 250000000);
	int ret = PTR_ERR_OR_ZERO(clock);

	for (int i = 0; !ret && i < ARRAY_SIZE(names); i++)
		ret = devm_clk_hw_register_clkdev(&pdev->dev, clock, names[i], NULL);
	return ret;
}
