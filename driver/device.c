// SPDX-License-Identifier: GPL-2.0-only
/* A board's arrival and removal. */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/pci.h>

#include <drm/drm_drv.h>

#include "compute.h"
#include "device.h"
#include "dma.h"
#include "hostmem.h"

/* Maps one block's registers, and no more of the BAR, until the board is unbound. */
void __iomem *mfpga_device_map(struct mfpga_device *mdev, const struct mfpga_window *window)
{
	struct pci_dev *pdev = to_pci_dev(mdev->drm.dev);
	struct resource range = DEFINE_RES_MEM(
		pci_resource_start(pdev, window->bar) + window->offset, window->size);

	return devm_ioremap_resource(&pdev->dev, &range);
}

static int mfpga_enable(struct pci_dev *pdev)
{
	int ret;

	ret = pcim_enable_device(pdev);
	if (ret)
		return ret;

	/* An engine that the last driver left running must not reach host memory. */
	pci_clear_master(pdev);
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	return dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
}

/* Jobs end first: a fault handler may be waiting for one inside drm_dev_enter(). */
static void mfpga_stop(struct mfpga_device *mdev)
{
	mfpga_sched_shutdown(&mdev->sched);
	if (mdev->drm.registered)
		drm_dev_unplug(&mdev->drm);
	mfpga_hostmem_unmap_all(mdev);
}

static int mfpga_start(struct mfpga_device *mdev)
{
	int ret;

	ret = mfpga_xdma_probe(mdev);
	if (ret)
		return ret;
	ret = mfpga_dma_init(mdev);
	if (ret)
		return ret;
	ret = mfpga_compute_init(mdev);
	if (ret)
		return ret;
	ret = mfpga_memory_start(mdev);
	if (ret)
		return ret;
	ret = mfpga_claim_init(mdev);
	if (ret)
		return ret;
	return drm_dev_register(&mdev->drm, 0);
}

static int mfpga_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct mfpga_device *mdev;
	int ret;

	mdev = devm_drm_dev_alloc(&pdev->dev, &mfpga_drm_driver, struct mfpga_device, drm);
	if (IS_ERR(mdev))
		return PTR_ERR(mdev);
	pci_set_drvdata(pdev, mdev);

	ret = mfpga_description_load(mdev);
	if (ret)
		return ret;
	ret = mfpga_enable(pdev);
	if (ret)
		return ret;
	ret = mfpga_sched_init(mdev);
	if (ret)
		return ret;
	ret = mfpga_memory_init(mdev);
	if (ret)
		return ret;

	ret = mfpga_start(mdev);
	if (ret)
		mfpga_stop(mdev);
	return ret;
}

static void mfpga_remove(struct pci_dev *pdev)
{
	mfpga_stop(pci_get_drvdata(pdev));
}

static void mfpga_shutdown(struct pci_dev *pdev)
{
	struct mfpga_device *mdev = pci_get_drvdata(pdev);

	mfpga_sched_shutdown(&mdev->sched);
}

/* Designers choose their own device IDs. Only a card with a description is taken. */
static const struct pci_device_id mfpga_ids[] = { { PCI_DEVICE(PCI_VENDOR_ID_XILINX, PCI_ANY_ID) },
						  {} };
MODULE_DEVICE_TABLE(pci, mfpga_ids);

static struct pci_driver mfpga_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = mfpga_ids,
	.probe = mfpga_probe,
	.remove = mfpga_remove,
	.shutdown = mfpga_shutdown,
};
module_pci_driver(mfpga_pci_driver);

MODULE_DESCRIPTION("FPGA boards built from stock vendor blocks");
MODULE_LICENSE("GPL");
