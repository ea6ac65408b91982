// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the emulator with a driver that was written for real cards: this gives
 * mainline's XDMA driver its platform device, and sends data through each pair
 * of channels. It counts the pairs that brought every byte back.
 *
 * It then writes to another board's memory BAR and reads it back, by the bus
 * address and by one that the IOMMU translates, and counts the routes that work.
 */
#include <linux/dma-mapping.h>
#include <linux/dmaengine.h>
#include <linux/module.h>
#include <linux/pci-p2pdma.h>
#include <linux/pci.h>
#include <linux/platform_data/amd_xdma.h>
#include <linux/platform_device.h>
#include <linux/random.h>
#include <linux/vmalloc.h>

#define XDMA_BAR 2
#define PEER_DEVICE 0x9038
#define PEER_BAR 4
#define PEER_SIZE (SZ_256K + 5)
#define MAX_CHANNELS 4
/* Needs more descriptors than the driver gives the engine at once. */
#define LONG_SIZE (17 * SZ_1M + 1)
#define CARD_ADDRESS (5ULL * SZ_1G + 3)

static unsigned int pairs_checked;
module_param(pairs_checked, uint, 0444);
static unsigned int routes_checked;
module_param(routes_checked, uint, 0444);

static void transfer_done(void *done)
{
	complete(done);
}

static int run_table(struct dma_chan *chan, struct sg_table *table, u64 card,
		     enum dma_transfer_direction direction)
{
	struct dma_slave_config config = { .src_addr = card, .dst_addr = card };
	struct dma_async_tx_descriptor *tx;
	DECLARE_COMPLETION_ONSTACK(done);
	int ret;

	ret = dmaengine_slave_config(chan, &config);
	if (ret)
		return ret;
	tx = dmaengine_prep_slave_sg(chan, table->sgl, table->nents, direction, 0);
	if (!tx)
		return -ENOMEM;

	tx->callback = transfer_done;
	tx->callback_param = &done;
	dmaengine_submit(tx);
	dma_async_issue_pending(chan);
	if (wait_for_completion_timeout(&done, 30 * HZ))
		return 0;
	dmaengine_terminate_sync(chan);
	return -ETIMEDOUT;
}

/* Uses one descriptor for each page, so that long transfers chain many blocks. */
static int transfer(struct pci_dev *pdev, struct dma_chan *chan, u8 *data, size_t size, u64 card,
		    enum dma_transfer_direction direction)
{
	struct scatterlist *sg;
	struct sg_table table;
	int ret, i;

	ret = sg_alloc_table(&table, DIV_ROUND_UP(size, PAGE_SIZE), GFP_KERNEL);
	if (ret)
		return ret;
	for_each_sgtable_sg(&table, sg, i)
		sg_set_page(sg, vmalloc_to_page(data + i * PAGE_SIZE),
			    min(size - i * PAGE_SIZE, PAGE_SIZE), 0);

	ret = dma_map_sgtable(&pdev->dev, &table, DMA_BIDIRECTIONAL, 0);
	if (!ret) {
		ret = run_table(chan, &table, card, direction);
		dma_unmap_sgtable(&pdev->dev, &table, DMA_BIDIRECTIONAL, 0);
	}
	sg_free_table(&table);
	return ret;
}

static int round_trip(struct pci_dev *pdev, struct dma_chan *h2c, struct dma_chan *c2h, size_t size)
{
	u8 *sent = vmalloc(size), *received = vzalloc(size);
	int ret = -ENOMEM;

	if (sent && received) {
		get_random_bytes(sent, size);
		ret = transfer(pdev, h2c, sent, size, CARD_ADDRESS, DMA_MEM_TO_DEV);
	}
	ret = ret ?: transfer(pdev, c2h, received, size, CARD_ADDRESS, DMA_DEV_TO_MEM);
	if (!ret && memcmp(sent, received, size))
		ret = -EILSEQ;
	vfree(sent);
	vfree(received);
	return ret;
}

/* The bytes go from the host to the card, to the peer, elsewhere on the card, and back. */
static int trip_through_peer(struct pci_dev *pdev, struct dma_chan *h2c, struct dma_chan *c2h,
			     dma_addr_t address, const void __iomem *seen_by_cpu)
{
	u8 *sent = vmalloc(PEER_SIZE), *received = vzalloc(PEER_SIZE);
	struct scatterlist sg;
	struct sg_table table = { .sgl = &sg, .nents = 1 };
	int ret = -ENOMEM;

	sg_init_table(&sg, 1);
	sg_dma_address(&sg) = address;
	sg_dma_len(&sg) = PEER_SIZE;
	if (sent && received) {
		get_random_bytes(sent, PEER_SIZE);
		ret = transfer(pdev, h2c, sent, PEER_SIZE, CARD_ADDRESS, DMA_MEM_TO_DEV);
	}
	ret = ret ?: run_table(c2h, &table, CARD_ADDRESS, DMA_DEV_TO_MEM);
	ret = ret ?: run_table(h2c, &table, 0, DMA_MEM_TO_DEV);
	ret = ret ?: transfer(pdev, c2h, received, PEER_SIZE, 0, DMA_DEV_TO_MEM);
	if (!ret && (memcmp(sent, received, PEER_SIZE) || readl(seen_by_cpu) != *(u32 *)sent))
		ret = -EILSEQ;
	vfree(sent);
	vfree(received);
	routes_checked += !ret;
	return ret;
}

static int check_peer(struct pci_dev *pdev, struct dma_chan *h2c, struct dma_chan *c2h)
{
	struct pci_dev *peer __free(pci_dev_put) =
		pci_get_device(PCI_VENDOR_ID_XILINX, PEER_DEVICE, NULL);
	dma_addr_t translated;
	void __iomem *memory;
	int ret;

	if (!peer || pci_p2pdma_distance(peer, &pdev->dev, true) < 0)
		return 0;
	ret = pci_enable_device(peer);
	if (ret)
		return ret;

	ret = -ENOMEM;
	memory = pci_iomap(peer, PEER_BAR, PAGE_SIZE);
	if (!memory)
		goto disable;
	translated = dma_map_resource(&pdev->dev, pci_resource_start(peer, PEER_BAR), PEER_SIZE,
				      DMA_BIDIRECTIONAL, 0);
	if (dma_mapping_error(&pdev->dev, translated))
		goto unmap;

	ret = trip_through_peer(pdev, h2c, c2h, pci_bus_address(peer, PEER_BAR), memory);
	ret = ret ?: trip_through_peer(pdev, h2c, c2h, translated, memory);
	dma_unmap_resource(&pdev->dev, translated, PEER_SIZE, DMA_BIDIRECTIONAL, 0);
unmap:
	pci_iounmap(peer, memory);
disable:
	pci_disable_device(peer);
	return ret;
}

static struct dma_slave_map channel_map[2 * MAX_CHANNELS];
static struct xdma_chan_info to_card = { DMA_MEM_TO_DEV }, from_card = { DMA_DEV_TO_MEM };

/* Holds each pair while it checks the next, which makes the driver hand out another. */
static int check_channels(struct pci_dev *pdev)
{
	static const size_t sizes[] = { 1, 4096, 33 * 4096 + 5 };
	struct dma_chan *held[2 * MAX_CHANNELS];
	unsigned int count = 0;
	int ret = 0;

	while (!ret && count < ARRAY_SIZE(held)) {
		held[count] = dma_request_chan(&pdev->dev, channel_map[count].slave);
		if (IS_ERR(held[count]))
			break;
		if (++count % 2)
			continue;
		for (int i = 0; !ret && i < ARRAY_SIZE(sizes); i++)
			ret = round_trip(pdev, held[count - 2], held[count - 1], sizes[i]);
		pairs_checked += !ret;
	}
	if (!ret && count >= 2) {
		ret = round_trip(pdev, held[0], held[1], LONG_SIZE);
		ret = ret ?: check_peer(pdev, held[0], held[1]);
	}
	while (count)
		dma_release_channel(held[--count]);
	return ret;
}

static struct platform_device *add_xdma_device(struct pci_dev *pdev, int vectors)
{
	static const char *const names[] = { "h2c0", "c2h0", "h2c1", "c2h1",
					     "h2c2", "c2h2", "h2c3", "c2h3" };
	const struct resource resources[] = {
		DEFINE_RES_MEM(pci_resource_start(pdev, XDMA_BAR),
			       pci_resource_len(pdev, XDMA_BAR)),
		DEFINE_RES_NAMED(pci_irq_vector(pdev, 0), vectors, NULL, IORESOURCE_IRQ),
	};
	const struct xdma_platdata data = {
		.max_dma_channels = MAX_CHANNELS,
		.device_map = channel_map,
		.device_map_cnt = ARRAY_SIZE(channel_map),
	};

	for (int i = 0; i < ARRAY_SIZE(channel_map); i++)
		channel_map[i] =
			(struct dma_slave_map){ pci_name(pdev), names[i],
						XDMA_FILTER_PARAM(i % 2 ? &from_card : &to_card) };
	return platform_device_register_resndata(&pdev->dev, "xdma", PLATFORM_DEVID_AUTO, resources,
						 ARRAY_SIZE(resources), &data, sizeof(data));
}

static int check_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct platform_device *xdma;
	int ret;

	ret = pcim_enable_device(pdev) ?: dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (ret)
		return ret;
	pci_set_master(pdev);
	ret = pci_alloc_irq_vectors(pdev, 2 * MAX_CHANNELS, 2 * MAX_CHANNELS, PCI_IRQ_MSIX);
	if (ret < 0)
		return ret;

	xdma = add_xdma_device(pdev, ret);
	if (IS_ERR(xdma))
		return PTR_ERR(xdma);
	ret = check_channels(pdev);
	platform_device_unregister(xdma);
	return ret;
}

static const struct pci_device_id check_ids[] = { { PCI_DEVICE(PCI_VENDOR_ID_XILINX, 0x903f) },
						  {} };

static struct pci_driver check_driver = {
	.name = KBUILD_MODNAME,
	.id_table = check_ids,
	.probe = check_probe,
};
module_pci_driver(check_driver);

MODULE_DESCRIPTION("Drives mainline's XDMA driver against an emulated board");
MODULE_LICENSE("GPL");
