/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_HOSTMEM_H_
#define _MFPGA_HOSTMEM_H_

#include <linux/dma-direction.h>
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
 * struct mfpga_hostmem - Host memory that a board can reach
 * @mdev: The board.
 * @size: In bytes.
 * @direction: Of the mapping.
 * @need_sync: The mapping bounces, or is not coherent.
 * @table: The mapping.
 * @extents: An index into it, with one more entry that marks the end.
 * @mapped_node: In &mfpga_memory.mapped, or empty once it has been unmapped.
 * @owner_node: For the owner.
 * @cpu: The memory, if mfpga_hostmem_alloc() made it.
 * @pinned: The pages, if mfpga_hostmem_pin() made it.
 * @pinned_count: Entries of @pinned.
 */
struct mfpga_hostmem {
	struct mfpga_device *mdev;
	u64 size;
	enum dma_data_direction direction;
	bool need_sync;
	struct sg_table table;
	struct mfpga_extent *extents;
	struct list_head mapped_node;
	struct list_head owner_node;
	void *cpu;
	struct page **pinned;
	unsigned long pinned_count;
};

struct mfpga_hostmem *mfpga_hostmem_map(struct mfpga_device *mdev, struct page **pages,
					unsigned long count);
struct mfpga_hostmem *mfpga_hostmem_alloc(struct mfpga_device *mdev, size_t size,
					  enum dma_data_direction direction);
struct mfpga_hostmem *mfpga_hostmem_pin(struct mfpga_device *mdev, u64 pointer, u64 size,
					enum dma_data_direction direction, unsigned int gup_flags);
void mfpga_hostmem_free(struct mfpga_hostmem *mem);
void mfpga_hostmem_free_list(struct list_head *list);
void mfpga_hostmem_unmap_all(struct mfpga_device *mdev);

dma_addr_t mfpga_hostmem_lookup(const struct mfpga_hostmem *mem, u64 *offset, u64 *size,
				unsigned int *extent);
void mfpga_hostmem_sync(const struct mfpga_hostmem *mem, u64 offset, u64 size, bool for_cpu);

#endif
