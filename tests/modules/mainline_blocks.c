// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the emulated shells with drivers that were written for real blocks. It
 * walks each card's ROM, hands one block at a time to mainline's driver for it,
 * and counts the blocks that did their job.
 */
#include <linux/crc32.h>
#include <linux/dma-mapping.h>
#include <linux/dmaengine.h>
#include <linux/fpga/fpga-bridge.h>
#include <linux/fpga/fpga-mgr.h>
#include <linux/module.h>
#include <linux/random.h>

#include "mainline_nodes.h"

#define ROM_SIZE SZ_64K
#define BRIDGE_BAR 2
#define MEMORY_BAR 4
#define XDMA_USER_IRQ_ENABLE 0x2004
#define CRA_IRQ_ENABLE 0x50

#define TRANSFER_SIZE (SZ_32K + 5)
#define CARD_SOURCE 3
#define CARD_DESTINATION (SZ_64K + 1)

/* An .rbf of the emulated device, by words: it has no kernels, and its CRC comes last. */
#define RBF_WORDS 256
#define RBF_ID 71
#define RBF_SIZE 72
#define RBF_REGION 73

static unsigned int msgdmas, cdmas, pr_loads, freeze_bridges, decouplers, shutdown_managers;
module_param(msgdmas, uint, 0444);
module_param(cdmas, uint, 0444);
module_param(pr_loads, uint, 0444);
module_param(freeze_bridges, uint, 0444);
module_param(decouplers, uint, 0444);
module_param(shutdown_managers, uint, 0444);

struct card {
	struct pci_dev *pdev;
	void __iomem *registers;
	void __iomem *irq_enable;
	void __iomem *memory;
	u8 *host;
	dma_addr_t host_address;

	/* What the records so far have said. */
	u64 host_base;
	const struct mfpga_desc_shell *shell;
	const struct mfpga_desc_loader *loader;
	unsigned int region_count;
};

static bool belongs_to(struct dma_chan *chan, void *dev)
{
	return chan->device->dev == dev;
}

static void transfer_done(void *done)
{
	complete(done);
}

static int run_memcpy(struct dma_chan *chan, u64 to, u64 from)
{
	struct dma_async_tx_descriptor *tx;
	DECLARE_COMPLETION_ONSTACK(done);

	tx = dmaengine_prep_dma_memcpy(chan, to, from, TRANSFER_SIZE, DMA_PREP_INTERRUPT);
	if (!tx)
		return -ENOMEM;
	tx->callback = transfer_done;
	tx->callback_param = &done;
	dmaengine_submit(tx);
	dma_async_issue_pending(chan);
	return wait_for_completion_timeout(&done, 30 * HZ) ? 0 : -ETIMEDOUT;
}

/* The card's side is filled and checked through the memory BAR. */
static int copy_and_compare(const struct card *card, struct dma_chan *chan, u16 direction)
{
	u8 *sent __free(kfree) = kmalloc(TRANSFER_SIZE, GFP_KERNEL);
	const u64 host = card->host_base + card->host_address;
	int ret;

	if (!sent)
		return -ENOMEM;
	get_random_bytes(sent, TRANSFER_SIZE);
	if (direction == MFPGA_DESC_TO_BOARD)
		memcpy(card->host, sent, TRANSFER_SIZE);
	else
		memcpy_toio(card->memory + CARD_SOURCE, sent, TRANSFER_SIZE);

	ret = run_memcpy(chan, direction == MFPGA_DESC_FROM_BOARD ? host : CARD_DESTINATION,
			 direction == MFPGA_DESC_TO_BOARD ? host : CARD_SOURCE);
	if (direction != MFPGA_DESC_FROM_BOARD)
		memcpy_fromio(card->host, card->memory + CARD_DESTINATION, TRANSFER_SIZE);
	return ret ?: memcmp(sent, card->host, TRANSFER_SIZE) ? -EILSEQ : 0;
}

static int check_channel(const struct card *card, const struct mfpga_desc_channel *channel)
{
	const struct block_spec msgdma = {
		.compatible = "altr,socfpga-msgdma",
		.windows = { &channel->control, &channel->feed, &channel->response },
		.window_names = { "csr", "desc", "resp" },
	};
	const struct block_spec cdma = {
		.compatible = "xlnx,axi-cdma-1.00.a",
		.channel_compatible = "xlnx,axi-cdma-channel",
		.windows = { &channel->control },
	};
	const bool is_cdma = le16_to_cpu(channel->kind) == MFPGA_DESC_CDMA;
	struct dma_chan *chan;
	dma_cap_mask_t mask;
	struct block block;
	int ret;

	ret = block_add(&block, card->pdev, is_cdma ? &cdma : &msgdma);
	if (ret)
		return ret;
	dma_cap_zero(mask);
	dma_cap_set(DMA_MEMCPY, mask);
	chan = dma_request_channel(mask, belongs_to, &block.device->dev);
	ret = chan ? 0 : -ENODEV;

	/* A second transfer shows that the first one's interrupt was cleared. */
	writel(BIT(le16_to_cpu(channel->irq)), card->irq_enable);
	for (int i = 0; !ret && i < 2; i++)
		ret = copy_and_compare(card, chan, le16_to_cpu(channel->direction));
	writel(0, card->irq_enable);

	if (chan)
		dma_release_channel(chan);
	block_remove(&block, card->pdev);
	*(is_cdma ? &cdmas : &msgdmas) += !ret;
	return ret;
}

/* A corrupt file must fail, and the sound one succeed after it. */
static int load_twice(const struct card *card, struct fpga_manager *manager)
{
	__le32 *rbf __free(kfree) = kcalloc(RBF_WORDS, sizeof(*rbf), GFP_KERNEL);
	struct fpga_image_info info = {
		.flags = FPGA_MGR_PARTIAL_RECONFIG,
		.buf = (const char *)rbf,
		.count = RBF_WORDS * sizeof(*rbf),
	};

	if (!rbf)
		return -ENOMEM;
	memcpy(&rbf[RBF_ID], card->shell->uuid, sizeof(*rbf));
	rbf[RBF_SIZE] = cpu_to_le32(info.count);
	rbf[RBF_REGION] = cpu_to_le32(card->region_count);
	if (fpga_mgr_load(manager, &info) != -EIO)
		return -EILSEQ;

	rbf[RBF_WORDS - 1] = cpu_to_le32(~crc32_le(~0, (u8 *)rbf, info.count - sizeof(*rbf)));
	return fpga_mgr_load(manager, &info);
}

static int check_load(const struct card *card)
{
	const struct block_spec spec = {
		.compatible = "altr,a10-pr-ip",
		.windows = { &card->loader->window },
	};
	struct fpga_manager *manager;
	struct block block;
	int ret;

	ret = block_add(&block, card->pdev, &spec);
	if (ret)
		return ret;
	manager = fpga_mgr_get(&block.device->dev);
	ret = PTR_ERR_OR_ZERO(manager);
	if (!ret) {
		ret = load_twice(card, manager);
		fpga_mgr_put(manager);
	}
	block_remove(&block, card->pdev);
	pr_loads += !ret;
	return ret;
}

/* Bit 0 of every isolator's first register says that the region is cut off. */
static int set_bridge(const struct card *card, const struct mfpga_desc_region *region,
		      struct fpga_bridge *bridge, bool enable)
{
	int ret = enable ? fpga_bridge_enable(bridge) : fpga_bridge_disable(bridge);
	bool isolated = readl(card->registers + le64_to_cpu(region->isolator.offset)) & 1;

	if (ret)
		return ret;
	return isolated != enable && bridge->br_ops->enable_show(bridge) == enable ? 0 : -EILSEQ;
}

static int check_region(const struct card *card, const struct mfpga_desc_region *region)
{
	static const struct {
		const char *compatible;
		unsigned int *count;
	} kinds[] = {
		[MFPGA_DESC_DECOUPLER] = { "xlnx,pr-decoupler", &decouplers },
		[MFPGA_DESC_SHUTDOWN_MANAGER] = { "xlnx,dfx-axi-shutdown-manager",
						  &shutdown_managers },
		[MFPGA_DESC_FREEZE_CONTROLLER] = { "altr,freeze-bridge-controller",
						   &freeze_bridges },
	};
	const u16 kind = le16_to_cpu(region->isolator_kind);
	const struct block_spec spec = {
		.compatible = kinds[kind].compatible,
		.windows = { &region->isolator },
	};
	struct fpga_bridge *bridge;
	struct block block;
	int ret;

	ret = block_add(&block, card->pdev, &spec);
	if (ret)
		return ret;
	bridge = fpga_bridge_get(&block.device->dev, NULL);
	ret = PTR_ERR_OR_ZERO(bridge);
	if (!ret) {
		ret = set_bridge(card, region, bridge, false);
		if (!ret && kind == MFPGA_DESC_FREEZE_CONTROLLER)
			ret = check_load(card);
		ret = ret ?: set_bridge(card, region, bridge, true);
		fpga_bridge_put(bridge);
	}
	block_remove(&block, card->pdev);
	*kinds[kind].count += !ret;
	return ret;
}

static int take_record(struct card *card, const void *record, u16 type)
{
	int ret = 0;

	switch (type) {
	case MFPGA_DESC_DMA:
		card->host_base = le64_to_cpu(((const struct mfpga_desc_dma *)record)->host_base);
		break;
	case MFPGA_DESC_SHELL:
		card->shell = record;
		break;
	case MFPGA_DESC_LOADER:
		card->loader = record;
		break;
	case MFPGA_DESC_CHANNEL:
		ret = check_channel(card, record);
		break;
	case MFPGA_DESC_REGION:
		ret = check_region(card, record);
		card->region_count++;
		break;
	}
	return ret;
}

static int walk_rom(struct card *card)
{
	const size_t size =
		min(readl(card->registers + offsetof(struct mfpga_desc_header, size)), ROM_SIZE);
	void *rom __free(kfree) = kmalloc(size, GFP_KERNEL);
	int ret = 0;

	if (!rom)
		return -ENOMEM;
	__ioread32_copy(rom, card->registers, size / sizeof(u32));
	for (size_t at = sizeof(struct mfpga_desc_header); !ret && at < size;) {
		const struct mfpga_desc_record *record = rom + at;

		ret = take_record(card, record, le16_to_cpu(record->type));
		at += le16_to_cpu(record->size);
	}
	return ret;
}

static int check_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct card card = { .pdev = pdev };
	void __iomem *bridge;
	int ret;

	ret = pcim_enable_device(pdev) ?: dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(48));
	ret = ret ?: block_add_clocks(pdev);
	if (ret)
		return ret;
	pci_set_master(pdev);
	ret = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSI | PCI_IRQ_MSIX);
	if (ret < 0)
		return ret;

	card.registers = pcim_iomap(pdev, 0, 0);
	card.memory = pcim_iomap(pdev, MEMORY_BAR, SZ_1M);
	bridge = pcim_iomap(pdev, BRIDGE_BAR, 0);
	card.host = dmam_alloc_coherent(&pdev->dev, TRANSFER_SIZE, &card.host_address, GFP_KERNEL);
	if (!card.registers || !card.memory || !bridge || !card.host)
		return -ENOMEM;
	card.irq_enable = bridge + id->driver_data;
	return walk_rom(&card);
}

static const struct pci_device_id check_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_XILINX, 0x9038), .driver_data = XDMA_USER_IRQ_ENABLE },
	{ PCI_DEVICE(0x1172, 0x5052), .driver_data = CRA_IRQ_ENABLE },
	{}
};

static struct pci_driver check_driver = {
	.name = KBUILD_MODNAME,
	.id_table = check_ids,
	.probe = check_probe,
};
module_pci_driver(check_driver);

MODULE_DESCRIPTION("Drives mainline's DMA and FPGA drivers against the emulated shells");
MODULE_LICENSE("GPL");
