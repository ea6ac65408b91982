// SPDX-License-Identifier: GPL-2.0-only
/*
 * Board memory is TTM_PL_VRAM: one manager, in which each bank is a range of pages,
 * because TTM has fewer memory types than HBM has banks. So is the aperture.
 */
#include <linux/io.h>
#include <linux/pci.h>

#include <drm/ttm/ttm_placement.h>

#include "banks.h"
#include "device.h"

static bool is_managed(const struct mfpga_description *desc, unsigned int bank)
{
	return desc->managed_banks & BIT(bank);
}

u64 mfpga_banks_card_address(const struct mfpga_device *mdev, const struct ttm_resource *resource)
{
	const struct mfpga_description *desc = &mdev->desc;
	u64 offset = (u64)resource->start << PAGE_SHIFT;
	unsigned int i;

	for (i = 0; !is_managed(desc, i) || offset >= desc->banks[i].size; i++)
		if (is_managed(desc, i))
			offset -= desc->banks[i].size;
	return desc->banks[i].address + offset;
}

/* Returns where the memory BAR shows a resource, or 0 unless it shows all of it. */
phys_addr_t mfpga_banks_bar_address(const struct mfpga_device *mdev,
				    const struct ttm_resource *resource)
{
	const struct mfpga_aperture *aperture = &mdev->memory.aperture;

	if (resource->mem_type != TTM_PL_VRAM || resource->start < aperture->first_page ||
	    resource->start + PFN_UP(resource->size) > aperture->end_page)
		return 0;
	return aperture->start + PFN_PHYS(resource->start - aperture->first_page);
}

/* Fills one place for each run of @banks that is contiguous on the card too. */
static unsigned int find_runs(const struct mfpga_description *desc, u32 banks,
			      struct ttm_place *places)
{
	unsigned int count = 0;
	u64 page = 0, end = 0;

	for (unsigned int i = 0; i < desc->bank_count; i++) {
		const struct mfpga_bank *bank = &desc->banks[i];

		if (!is_managed(desc, i))
			continue;
		if (banks & BIT(i)) {
			if (!count || places[count - 1].lpfn != page || end != bank->address)
				places[count++] =
					(struct ttm_place){ .fpfn = page, .mem_type = TTM_PL_VRAM };
			places[count - 1].lpfn = page + (bank->size >> PAGE_SHIFT);
			end = bank->address + bank->size;
		}
		page += bank->size >> PAGE_SHIFT;
	}
	return count;
}

/**
 * mfpga_banks_to_places() - Tell TTM where a buffer may go
 * @mdev: The board.
 * @banks: Mask of banks.
 * @aperture: Only where the memory BAR shows them.
 * @places: Room for %MFPGA_DESC_MAX_BANKS.
 *
 * Return: The number of places, which may be 0.
 */
unsigned int mfpga_banks_to_places(const struct mfpga_device *mdev, u32 banks, bool aperture,
				   struct ttm_place *places)
{
	const struct mfpga_aperture *visible = &mdev->memory.aperture;
	unsigned int runs = find_runs(&mdev->desc, banks, places), count = 0;

	for (unsigned int i = 0; i < runs; i++) {
		struct ttm_place place = places[i];

		if (aperture) {
			place.fpfn = max(place.fpfn, visible->first_page);
			place.lpfn = min(place.lpfn, visible->end_page);
		} else if (visible->end_page) {
			/* An aperture shows the start of memory, so that is filled last. */
			place.flags = TTM_PL_FLAG_TOPDOWN;
		}
		if (place.fpfn < place.lpfn)
			places[count++] = place;
	}
	return count;
}

/* Returns the size of the largest buffer that those places could hold. */
u64 mfpga_banks_largest(const struct mfpga_device *mdev, u32 banks, bool aperture)
{
	struct ttm_place places[MFPGA_DESC_MAX_BANKS];
	unsigned int count = mfpga_banks_to_places(mdev, banks, aperture, places);
	u64 pages = 0;

	while (count--)
		pages = max_t(u64, pages, places[count].lpfn - places[count].fpfn);
	return pages << PAGE_SHIFT;
}

/* The aperture counts as far as the run of managed banks that it starts in. */
static void find_aperture(struct mfpga_device *mdev)
{
	struct mfpga_aperture *aperture = &mdev->memory.aperture;
	const struct mfpga_description *desc = &mdev->desc;
	struct ttm_place runs[MFPGA_DESC_MAX_BANKS];
	unsigned int count = find_runs(desc, desc->managed_banks, runs);

	for (const struct ttm_place *run = runs; run < runs + count; run++) {
		u64 address = mfpga_banks_card_address(
			mdev, &(struct ttm_resource){ .start = run->fpfn });
		u64 skip = PFN_DOWN(desc->aperture_address - address);

		if (skip < run->lpfn - run->fpfn) {
			aperture->first_page = run->fpfn + skip;
			aperture->end_page =
				min_t(u64, run->lpfn,
				      aperture->first_page + PFN_DOWN(desc->aperture.size));
		}
	}
	aperture->size = PFN_PHYS(aperture->end_page - aperture->first_page);
}

int mfpga_banks_init(struct mfpga_device *mdev)
{
	struct mfpga_aperture *aperture = &mdev->memory.aperture;
	const struct mfpga_description *desc = &mdev->desc;
	struct pci_dev *pdev = to_pci_dev(mdev->drm.dev);

	for (unsigned int i = 0; i < desc->bank_count; i++)
		if (is_managed(desc, i))
			mdev->memory.size += desc->banks[i].size;
	if (!desc->aperture.size)
		return 0;

	find_aperture(mdev);
	aperture->start = pci_resource_start(pdev, desc->aperture.bar) + desc->aperture.offset;
	if (!devm_request_mem_region(&pdev->dev, aperture->start, aperture->size, KBUILD_MODNAME))
		return -EBUSY;
	/* Without this, mappings are merely slower. */
	devm_arch_io_reserve_memtype_wc(&pdev->dev, aperture->start, aperture->size);
	aperture->first_word = devm_ioremap_wc(&pdev->dev, aperture->start, PAGE_SIZE);
	return aperture->first_word ? 0 : -ENOMEM;
}
