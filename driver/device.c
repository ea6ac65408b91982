// SPDX-License-Identifier: GPL-2.0-only
/* A board's arrival, reset and removal. */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/pci.h>

#include <drm/drm_drv.h>
#include <drm/drm_managed.h>

#include "bo.h"
#include "compute.h"
#include "dma.h"
#include "export.h"
#include "hostmem.h"
#include "image.h"
#include "import.h"
#include "irq.h"
#include "peer.h"
#include "region.h"

/* Maps one block's registers until the board is unbound. Returns NULL if it is absent. */
void __iomem *mfpga_device_map(struct mfpga_device *mdev, const struct mfpga_window *window)
{
	struct pci_dev *pdev = to_pci_dev(mdev->drm.dev);
	struct resource range = DEFINE_RES_MEM(
		pci_resource_start(pdev, window->bar) + window->offset, window->size);

	return window->size ? devm_ioremap_resource(&pdev->dev, &range) : NULL;
}

static int mfpga_enable(struct pci_dev *pdev)
{
	int ret;

	ret = pcim_enable_device(pdev);
	if (ret)
		return ret;

	/* An engine that the last driver left running must not reach host memory. */
	pci_clear_master(pdev);
	/* A write-back must not overtake the data that it announces. */
	pcie_capability_clear_word(pdev, PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_RELAX_EN);
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	return dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
}

/* No design promises that DDR outlasts a reset. */
static void lose_if_in_ddr(struct mfpga_bo *bo)
{
	if (!mfpga_bo_is_in_ddr(bo))
		return;
	mfpga_bo_lose(bo, mfpga_clock_tick());
	ttm_bo_unmap_virtual(&bo->ttm);
	mfpga_export_invalidate(bo, false);
}

static void part_with(struct mfpga_bo *bo)
{
	if (bo->kind == MFPGA_BO_FOREIGN)
		mfpga_import_unmap(bo);
	else
		lose_if_in_ddr(bo);
}

/* Jobs end first: a fault handler may be waiting for one inside drm_dev_enter(). */
static void mfpga_stop(struct mfpga_device *mdev)
{
	WRITE_ONCE(mdev->sched.leaving, true);
	mfpga_sched_stop(&mdev->sched, -ENODEV);
	if (mdev->drm.registered)
		drm_dev_unplug(&mdev->drm);
	mfpga_bo_for_each(mdev, part_with);
	mfpga_hostmem_unmap_all(mdev);
}

static int add_intc(struct mfpga_device *mdev)
{
	struct mfpga_combiner *intc;

	if (!mdev->desc.intc.size)
		return 0;
	intc = mfpga_intc_probe(mdev);
	if (IS_ERR(intc))
		return PTR_ERR(intc);

	guard(spinlock_irqsave)(&mdev->sched.lock);
	mdev->intc = intc;
	mfpga_irq_listen(mdev, mdev->desc.intc_irq, true);
	return 0;
}

static int mfpga_start(struct mfpga_device *mdev)
{
	static int (*const steps[])(struct mfpga_device *mdev) = {
		mfpga_bridge_probe, add_intc,		mfpga_dma_init,	 mfpga_compute_init,
		mfpga_regions_init, mfpga_memory_start, mfpga_peer_init,
	};
	int ret = 0;

	for (int i = 0; !ret && i < ARRAY_SIZE(steps); i++)
		ret = steps[i](mdev);
	ret = ret ?: mfpga_sched_start(&mdev->sched);
	ret = ret ?: mfpga_claim_init(mdev);
	return ret ?: drm_dev_register(&mdev->drm, 0);
}

static int mfpga_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct mfpga_device *mdev;
	int ret;

	mdev = devm_drm_dev_alloc(&pdev->dev, &mfpga_drm_driver, struct mfpga_device, drm);
	if (IS_ERR(mdev))
		return PTR_ERR(mdev);
	pci_set_drvdata(pdev, mdev);

	INIT_LIST_HEAD(&mdev->images);
	ret = drmm_mutex_init(&mdev->drm, &mdev->images_lock);
	if (ret)
		return ret;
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

	mfpga_sched_stop(&mdev->sched, -ENODEV);
}

static void mfpga_reset_prepare(struct pci_dev *pdev)
{
	struct mfpga_device *mdev = pci_get_drvdata(pdev);

	mfpga_sched_stop(&mdev->sched, -ECONNRESET);
	mfpga_bo_for_each(mdev, lose_if_in_ddr);
}

static void mfpga_reset_done(struct pci_dev *pdev)
{
	struct mfpga_device *mdev = pci_get_drvdata(pdev);

	WRITE_ONCE(mdev->resets, mdev->resets + 1);
	mfpga_claim_after_reset(mdev);
	if (mdev->bridge.start(mdev) || mfpga_sched_start(&mdev->sched)) {
		drm_err(&mdev->drm, "the board has not come back from its reset\n");
		mfpga_sched_stop(&mdev->sched, -EIO);
	}
}

static const struct pci_error_handlers mfpga_error_handlers = {
	.reset_prepare = mfpga_reset_prepare,
	.reset_done = mfpga_reset_done,
};

/* Designers choose their own device IDs. Only a card with a description is taken. */
static const struct pci_device_id mfpga_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_XILINX, PCI_ANY_ID) },
	{ PCI_DEVICE(PCI_VENDOR_ID_ALTERA, PCI_ANY_ID) },
	{},
};
MODULE_DEVICE_TABLE(pci, mfpga_ids);

static struct pci_driver mfpga_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = mfpga_ids,
	.probe = mfpga_probe,
	.remove = mfpga_remove,
	.shutdown = mfpga_shutdown,
	.dev_groups = mfpga_image_groups,
	.err_handler = &mfpga_error_handlers,
};
module_pci_driver(mfpga_pci_driver);

MODULE_DESCRIPTION("FPGA boards built from stock vendor blocks");
MODULE_LICENSE("GPL");
