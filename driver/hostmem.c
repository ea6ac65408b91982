// SPDX-License-Identifier: GPL-2.0-only
/* The far end of DMA, whoever owns it: TTM, user space, the driver or another device. */
#include <linux/dma-map-ops.h>
#include <linux/highmem.h>
#include <linux/io.h>
#include <linux/iommu.h>
#include <linux/mm.h>

#include <drm/drm_drv.h>

#include "device.h"
#include "hostmem.h"

/* Each job syncs just the bytes that it moves, since the CPU may be using the rest. */
#define MAP_ATTRS DMA_ATTR_SKIP_CPU_SYNC

#define PIN_BATCH 4096UL

static struct mfpga_hostmem *hostmem_create(struct mfpga_device *mdev, u64 size,
					    enum dma_data_direction direction)
{
	struct mfpga_hostmem *mem = kzalloc_obj(*mem, GFP_KERNEL_ACCOUNT);

	if (mem) {
		kref_init(&mem->ref);
		mem->mdev = mdev;
		mem->size = size;
		mem->direction = direction;
		INIT_LIST_HEAD(&mem->mapped_node);
	}
	return mem;
}

static int map_for_board(struct mfpga_hostmem *mem, phys_addr_t bar_start)
{
	struct mfpga_memory *memory = &mem->mdev->memory;
	struct device *dev = mem->mdev->drm.dev;
	int ret, cookie;

	if (!drm_dev_enter(&mem->mdev->drm, &cookie))
		return -ENODEV;
	if (bar_start) {
		mem->extents->address =
			dma_map_resource(dev, bar_start, mem->size, mem->direction, MAP_ATTRS);
		ret = dma_mapping_error(dev, mem->extents->address);
	} else {
		ret = dma_map_sgtable(dev, &mem->table, mem->direction,
				      MAP_ATTRS | DMA_ATTR_NO_WARN);
	}
	if (!ret) {
		guard(mutex)(&memory->mapped_lock);
		list_add(&mem->mapped_node, &memory->mapped);
	}
	drm_dev_exit(cookie);
	return ret ? -ENOMEM : 0;
}

static int alloc_extents(struct mfpga_hostmem *mem, unsigned int count)
{
	mem->extent_count = count;
	mem->extents = kvzalloc_objs(*mem->extents, count + 1, GFP_KERNEL_ACCOUNT);
	return mem->extents ? 0 : -ENOMEM;
}

static int index_table(struct mfpga_hostmem *mem, const struct sg_table *table)
{
	struct scatterlist *sg;
	u64 offset = 0;
	int ret, i;

	ret = alloc_extents(mem, table->nents);
	if (ret)
		return ret;
	for_each_sgtable_dma_sg(table, sg, i) {
		mem->extents[i] = (struct mfpga_extent){ offset, sg_dma_address(sg) };
		offset += sg_dma_len(sg);
	}
	mem->extents[i].offset = offset;
	return offset < mem->size ? -EINVAL : 0;
}

static int map_pages(struct mfpga_hostmem *mem, struct page **pages, unsigned long count,
		     unsigned int first_offset)
{
	struct device *dev = mem->mdev->drm.dev;
	size_t max_segment = min_t(size_t, dma_max_mapping_size(dev), SZ_1G);
	int ret;

	ret = sg_alloc_table_from_pages_segment(&mem->table, pages, count, first_offset, mem->size,
						max_segment, GFP_KERNEL);
	if (ret)
		return ret;
	ret = map_for_board(mem, 0) ?: index_table(mem, &mem->table);
	for (unsigned int i = 0; !ret && i < mem->extent_count; i++)
		mem->need_sync |= dma_need_sync(dev, mem->extents[i].address);
	return ret;
}

static struct mfpga_hostmem *hostmem_or_error(struct mfpga_hostmem *mem, int error)
{
	if (!error)
		return mem;
	mfpga_hostmem_put(mem);
	return ERR_PTR(error);
}

/* Maps pages that the caller keeps. */
struct mfpga_hostmem *mfpga_hostmem_map(struct mfpga_device *mdev, struct page **pages,
					unsigned long count)
{
	struct mfpga_hostmem *mem =
		hostmem_create(mdev, (u64)count << PAGE_SHIFT, DMA_BIDIRECTIONAL);

	return hostmem_or_error(mem, mem ? map_pages(mem, pages, count, 0) : -ENOMEM);
}

static int map_bar(struct mfpga_hostmem *mem, phys_addr_t start)
{
	int ret = alloc_extents(mem, 1);

	if (ret)
		return ret;
	mem->extents[1].offset = mem->size;
	return map_for_board(mem, start);
}

/* Maps part of another board's memory BAR, which the caller knows to be in reach. */
struct mfpga_hostmem *mfpga_hostmem_map_bar(struct mfpga_device *mdev, phys_addr_t start, u64 size,
					    void __iomem *flush)
{
	struct mfpga_hostmem *mem = hostmem_create(mdev, size, DMA_BIDIRECTIONAL);

	if (mem)
		mem->flush = flush;
	return hostmem_or_error(mem, mem ? map_bar(mem, start) : -ENOMEM);
}

/* Indexes what an exporter has mapped. Keeping that coherent is the exporter's job. */
struct mfpga_hostmem *mfpga_hostmem_index(struct mfpga_device *mdev, const struct sg_table *table,
					  u64 size)
{
	struct mfpga_hostmem *mem = hostmem_create(mdev, size, DMA_BIDIRECTIONAL);

	return hostmem_or_error(mem, mem ? index_table(mem, table) : -ENOMEM);
}

static int map_kernel_memory(struct mfpga_hostmem *mem, void *cpu)
{
	unsigned long count = PFN_UP(mem->size);
	struct page **pages = kvmalloc_objs(*pages, count, GFP_KERNEL_ACCOUNT);
	int ret;

	if (!pages)
		return -ENOMEM;
	for (unsigned long i = 0; i < count; i++, cpu += PAGE_SIZE)
		pages[i] = is_vmalloc_addr(cpu) ? vmalloc_to_page(cpu) : virt_to_page(cpu);
	ret = map_pages(mem, pages, count, 0);
	kvfree(pages);
	return ret;
}

/* Maps memory that the caller has filled and keeps, for the board to read. */
struct mfpga_hostmem *mfpga_hostmem_map_vmalloc(struct mfpga_device *mdev, void *cpu, size_t size)
{
	struct mfpga_hostmem *mem = hostmem_create(mdev, size, DMA_TO_DEVICE);

	flush_kernel_vmap_range(cpu, size);
	return hostmem_or_error(mem, mem ? map_kernel_memory(mem, cpu) : -ENOMEM);
}

static int alloc_and_map(struct mfpga_hostmem *mem)
{
	mem->cpu = alloc_pages_exact(mem->size, GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	return mem->cpu ? map_kernel_memory(mem, mem->cpu) : -ENOMEM;
}

/* Allocates a few contiguous pages of zeros. */
struct mfpga_hostmem *mfpga_hostmem_alloc(struct mfpga_device *mdev, size_t size,
					  enum dma_data_direction direction)
{
	struct mfpga_hostmem *mem = hostmem_create(mdev, size, direction);

	return hostmem_or_error(mem, mem ? alloc_and_map(mem) : -ENOMEM);
}

static int pin_and_map(struct mfpga_hostmem *mem, unsigned long start, unsigned int gup_flags)
{
	unsigned long count = PFN_UP(offset_in_page(start) + mem->size);

	if (mem->direction != DMA_TO_DEVICE)
		gup_flags |= FOLL_WRITE;
	mem->pinned = kvmalloc_objs(*mem->pinned, count, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!mem->pinned)
		return -ENOMEM;

	while (mem->pinned_count < count) {
		int got = pin_user_pages_fast((start & PAGE_MASK) + mem->pinned_count * PAGE_SIZE,
					      min(count - mem->pinned_count, PIN_BATCH), gup_flags,
					      mem->pinned + mem->pinned_count);

		if (got <= 0)
			return got ?: -EFAULT;
		mem->pinned_count += got;
		cond_resched();
	}
	return map_pages(mem, mem->pinned, count, offset_in_page(start));
}

/* Pins the caller's memory. This takes the mmap lock, so no reservation may be held. */
struct mfpga_hostmem *mfpga_hostmem_pin(struct mfpga_device *mdev, u64 pointer, u64 size,
					enum dma_data_direction direction, unsigned int gup_flags)
{
	struct mfpga_hostmem *mem = hostmem_create(mdev, size, direction);

	return hostmem_or_error(mem, mem ? pin_and_map(mem, pointer, gup_flags) : -ENOMEM);
}

static void unmap_locked(struct mfpga_hostmem *mem)
{
	struct device *dev = mem->mdev->drm.dev;

	lockdep_assert_held(&mem->mdev->memory.mapped_lock);

	if (list_empty(&mem->mapped_node))
		return;
	if (mem->flush)
		dma_unmap_resource(dev, mem->extents->address, mem->size, mem->direction,
				   MAP_ATTRS);
	else
		dma_unmap_sgtable(dev, &mem->table, mem->direction, MAP_ATTRS);
	list_del_init(&mem->mapped_node);
}

static void hostmem_free(struct kref *ref)
{
	struct mfpga_hostmem *mem = container_of(ref, struct mfpga_hostmem, ref);

	scoped_guard(mutex, &mem->mdev->memory.mapped_lock)
		unmap_locked(mem);
	sg_free_table(&mem->table);
	if (mem->pinned_count)
		unpin_user_pages_dirty_lock(mem->pinned, mem->pinned_count,
					    mem->direction != DMA_TO_DEVICE);
	if (mem->cpu)
		free_pages_exact(mem->cpu, mem->size);
	kvfree(mem->pinned);
	kvfree(mem->extents);
	kfree(mem);
}

void mfpga_hostmem_put(struct mfpga_hostmem *mem)
{
	if (mem)
		kref_put(&mem->ref, hostmem_free);
}

void mfpga_hostmem_put_list(struct list_head *list)
{
	struct mfpga_hostmem *mem, *next;

	list_for_each_entry_safe(mem, next, list, owner_node)
		mfpga_hostmem_put(mem);
}

/* Buffers outlive an unbind, but their mappings must not. */
void mfpga_hostmem_unmap_all(struct mfpga_device *mdev)
{
	struct mfpga_hostmem *mem, *next;

	guard(mutex)(&mdev->memory.mapped_lock);
	list_for_each_entry_safe(mem, next, &mdev->memory.mapped, mapped_node)
		unmap_locked(mem);
}

/* A dma-buf's users never sync its mappings, so one that bounces would be a stale copy. */
bool mfpga_mapping_bounces(struct device *dev, const struct sg_table *table)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);
	struct scatterlist *sg;
	int i;

	/* An IOMMU bounces no whole page, though dma_need_sync() may say so of every address. */
	if (domain && iommu_is_dma_domain(domain))
		return false;
	for_each_sgtable_dma_sg(table, sg, i)
		if (dev_is_dma_coherent(dev) && dma_need_sync(dev, sg_dma_address(sg)))
			return true;
	return false;
}

static unsigned int find_extent(const struct mfpga_hostmem *mem, u64 offset)
{
	unsigned int low = 0, high = mem->extent_count;

	while (high - low > 1) {
		unsigned int middle = low + (high - low) / 2;

		if (mem->extents[middle].offset <= offset)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/**
 * mfpga_hostmem_lookup() - Translate an offset to a bus address
 * @mem: The memory.
 * @offset: The offset. Past the end it wraps around, which is how a fill repeats
 *	its pattern; the size must then be a power of two.
 * @size: Cut to the bytes that are contiguous from there.
 * @extent: Start with 0. It saves the search while the offset rises steadily.
 *
 * Return: The bus address.
 */
dma_addr_t mfpga_hostmem_lookup(const struct mfpga_hostmem *mem, u64 *offset, u64 *size,
				unsigned int *extent)
{
	const struct mfpga_extent *at = &mem->extents[*extent];

	if (*offset >= mem->size)
		*offset &= mem->size - 1;
	if (*offset == at[1].offset)
		at++;
	else if (*offset < at->offset || *offset > at[1].offset)
		at = &mem->extents[find_extent(mem, *offset)];

	*extent = at - mem->extents;
	*size = min(*size, at[1].offset - *offset);
	return at->address + (*offset - at->offset);
}

/* Goes page by page, since an IOMMU may have joined pages that lie apart. */
void mfpga_hostmem_sync(const struct mfpga_hostmem *mem, u64 offset, u64 size, bool for_cpu)
{
	struct device *dev = mem->mdev->drm.dev;
	unsigned int extent = 0;

	/* A write to a peer may still be on its way when the engine reports it done. */
	if (for_cpu && mem->flush) {
		rmb(); /* after that report */
		readl(mem->flush);
	}
	if (!mem->need_sync)
		return;

	for (u64 end = offset + size; offset < end; offset += size) {
		dma_addr_t address;

		size = end - offset;
		address = mfpga_hostmem_lookup(mem, &offset, &size, &extent);
		size = min_t(u64, size, PAGE_SIZE - offset_in_page(address));
		if (for_cpu)
			dma_sync_single_for_cpu(dev, address, size, mem->direction);
		else
			dma_sync_single_for_device(dev, address, size, mem->direction);
	}
}
