// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for a GPU or a network card that imports a dma-buf, in each way that they do. */
#include <linux/dma-buf.h>
#include <linux/dma-resv.h>
#include <linux/iommu.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "importer.h"

/* The dma-buf's reservation covers all but the attachment. */
struct importer {
	struct dma_buf_attachment *attachment;
	struct sg_table *table;
	bool pinned;
	u32 invalidations;
};

static void unmap(struct importer *importer)
{
	if (importer->table)
		dma_buf_unmap_attachment(importer->attachment, importer->table, DMA_BIDIRECTIONAL);
	importer->table = NULL;
}

static void invalidate(struct dma_buf_attachment *attachment)
{
	struct importer *importer = attachment->importer_priv;

	importer->invalidations++;
	unmap(importer);
}

static const struct dma_buf_attach_ops host_ops = { .invalidate_mappings = invalidate };

static const struct dma_buf_attach_ops peer_ops = {
	.allow_peer2peer = true,
	.invalidate_mappings = invalidate,
};

static int attach_device(struct importer *importer, struct dma_buf *dmabuf, struct device *dev,
			 u32 flags)
{
	const struct dma_buf_attach_ops *ops = flags & IMPORTER_PEER_TO_PEER ? &peer_ops :
									       &host_ops;
	struct dma_buf_attachment *attachment;
	int ret;

	attachment = dma_buf_dynamic_attach(dmabuf, dev, flags ? ops : NULL, importer);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);
	get_dma_buf(dmabuf);
	importer->attachment = attachment;
	if (!(flags & IMPORTER_PINS))
		return 0;

	dma_resv_lock(dmabuf->resv, NULL);
	ret = dma_buf_pin(attachment);
	importer->pinned = !ret;
	dma_resv_unlock(dmabuf->resv);
	return ret;
}

static int attach(struct importer *importer, void __user *user)
{
	struct importer_attach args;
	struct dma_buf *dmabuf;
	struct device *dev;
	int ret;

	if (importer->attachment || copy_from_user(&args, user, sizeof(args)))
		return -EINVAL;
	args.slot[sizeof(args.slot) - 1] = 0;
	dmabuf = dma_buf_get(args.fd);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);

	dev = bus_find_device_by_name(&pci_bus_type, NULL, args.slot);
	ret = dev ? attach_device(importer, dmabuf, dev, args.flags) : -ENODEV;
	put_device(dev);
	dma_buf_put(dmabuf);
	return ret;
}

static phys_addr_t translate(struct importer *importer, u64 offset)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(importer->attachment->dev);
	struct scatterlist *sg = importer->table->sgl;

	for (; offset >= sg_dma_len(sg); sg = sg_next(sg))
		offset -= sg_dma_len(sg);
	offset += sg_dma_address(sg);
	return domain ? iommu_iova_to_phys(domain, offset) : offset;
}

static int peek_locked(struct importer *importer, struct importer_peek *args)
{
	struct sg_table *table;
	phys_addr_t address;
	u32 *word;

	table = importer->table ?: dma_buf_map_attachment(importer->attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(table))
		return PTR_ERR(table);
	importer->table = table;
	dma_resv_wait_timeout(importer->attachment->dmabuf->resv, DMA_RESV_USAGE_WRITE, false,
			      MAX_SCHEDULE_TIMEOUT);

	address = translate(importer, args->offset);
	args->in_bar = !page_is_ram(PHYS_PFN(address));
	word = memremap(address, sizeof(*word), args->in_bar ? MEMREMAP_WC : MEMREMAP_WB);
	if (!word)
		return -ENOMEM;
	args->word = *word;
	memunmap(word);
	return 0;
}

static int peek(struct importer *importer, void __user *user)
{
	struct importer_peek args;
	struct dma_buf *dmabuf;
	int ret;

	if (!importer->attachment || copy_from_user(&args, user, sizeof(args)))
		return -EINVAL;
	dmabuf = importer->attachment->dmabuf;
	if (args.offset >= dmabuf->size || args.offset % sizeof(u32))
		return -EINVAL;

	dma_resv_lock(dmabuf->resv, NULL);
	args.invalidations = importer->invalidations;
	ret = peek_locked(importer, &args);
	dma_resv_unlock(dmabuf->resv);
	return copy_to_user(user, &args, sizeof(args)) ? -EFAULT : ret;
}

static long importer_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	if (command == IMPORTER_ATTACH)
		return attach(file->private_data, (void __user *)argument);
	return command == IMPORTER_PEEK ? peek(file->private_data, (void __user *)argument) :
					  -ENOTTY;
}

static int importer_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc_obj(struct importer, GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static int importer_release(struct inode *inode, struct file *file)
{
	struct importer *importer = file->private_data;

	if (importer->attachment) {
		struct dma_buf *dmabuf = importer->attachment->dmabuf;

		dma_resv_lock(dmabuf->resv, NULL);
		unmap(importer);
		if (importer->pinned)
			dma_buf_unpin(importer->attachment);
		dma_resv_unlock(dmabuf->resv);
		dma_buf_detach(dmabuf, importer->attachment);
		dma_buf_put(dmabuf);
	}
	kfree(importer);
	return 0;
}

static const struct file_operations importer_fops = {
	.owner = THIS_MODULE,
	.open = importer_open,
	.release = importer_release,
	.unlocked_ioctl = importer_ioctl,
};

static struct miscdevice importer_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &importer_fops,
};
module_misc_device(importer_device);

MODULE_IMPORT_DMA_BUF();
MODULE_DESCRIPTION("Imports dma-bufs for mfpga's tests");
MODULE_LICENSE("GPL");
