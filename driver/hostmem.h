/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_HOSTMEM_H_
#define _MFPGA_HOSTMEM_H_

#include <linux/dma-direction.h>
#include <linux/kref.h>
#include <linux/scatterlist.h>

struct mfpga_device;

/**
 * struct mfpga_extent - Bytes that are contiguous on the bus
 * @offset: Where they start in the memory.
 * @address: Their bus address.
 */
struct mfpga_extent {
	u64 offset;
	dma_addr_t address;
};

/**
 * struct mfpga_hostmem - Memory across the bus that a board can reach
 * @ref: Held by its owner, and by jobs if the owner may drop it while they run.
 * @mdev: The board.
 * @size: In bytes.
 * @direction: Of the mapping.
 * @need_sync: The mapping bounces, or is not coherent.
 * @table: The mapping, if it is of pages.
 * @extent_count: Entries of @extents.
 * @extents: An index into the mapping, with one more entry that marks the end.
 * @flush: If it is in another board's BAR, a word there.
 * @mapped_node: In &mfpga_memory.mapped, or empty once it has been unmapped.
 * @owner_node: For the owner.
 * @cpu: The memory, if mfpga_hostmem_alloc() made it.
 * @pinned: The pages, if mfpga_hostmem_pin() made it.
 * @pinned_count: Entries of @pinned.
 */
struct mfpga_hostmem {
	struct kref ref;
	struct mfpga_device *mdev;
	u64 size;
	enum dma_data_direction direction;
	bool need_sync;
	struct sg_table table;
	unsigned int extent_count;
	struct mfpga_extent *extents;
	void __iomem *flush;
	struct list_head mapped_node;
	struct list_head owner_node;
	void *cpu;
	struct page **pinned;
	unsigned long pinned_count;
};

struct mfpga_hostmem *mfpga_hostmem_map(struct mfpga_device *mdev, struct page **pages,
					unsigned long count);
struct mfpga_hostmem *mfpga_hostmem_map_vmalloc(struct mfpga_device *mdev, void *cpu, size_t size);
struct mfpga_hostmem *mfpga_hostmem_map_bar(struct mfpga_device *mdev, phys_addr_t start, u64 size,
					    void __iomem *flush);
struct mfpga_hostmem *mfpga_hostmem_index(struct mfpga_device *mdev, const struct sg_table *table,
					  u64 size);
struct mfpga_hostmem *mfpga_hostmem_alloc(struct mfpga_device *mdev, size_t size,
					  enum dma_data_direction direction);
struct mfpga_hostmem *mfpga_hostmem_pin(struct mfpga_device *mdev, u64 pointer, u64 size,
					enum dma_data_direction direction, unsigned int gup_flags);
void mfpga_hostmem_put(struct mfpga_hostmem *mem);
void mfpga_hostmem_put_list(struct list_head *list);
void mfpga_hostmem_unmap_all(struct mfpga_device *mdev);

bool mfpga_mapping_bounces(struct device *dev, const struct sg_table *table);
dma_addr_t mfpga_hostmem_lookup(const struct mfpga_hostmem *mem, u64 *offset, u64 *size,
				unsigned int *extent);
void mfpga_hostmem_sync(const struct mfpga_hostmem *mem, u64 offset, u64 size, bool for_cpu);

#endif
