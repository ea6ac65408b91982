// SPDX-License-Identifier: MIT
/*
 * Chooses the region for a launch or a load. The driver loads whatever a job needs, so
 * a choice made on old knowledge can cost a load, but never a wrong result.
 */
#include "event.h"
#include "part.h"

/* How long launches trust that no other context has taken their image's region. */
#define TRUST_NS (INT64_C(100) * 1000 * 1000)

/* The driver does not know of commands that the library holds, so those count first. */
static int survey(struct site *site, struct drm_mfpga_region_info *infos)
{
	for (unsigned int i = 0; i < site->board->design->region_count; i++) {
		struct tenancy *tenancy = &site->regions[i];
		int ret = board_query_region(site->board, i, &infos[i]);

		if (ret)
			return ret;
		if (!tenancy->commands)
			tenancy->image = infos[i].next_image;
		tenancy->used_ns = MAX(tenancy->used_ns, infos[i].used_ns);
		tenancy->busy = tenancy->commands || infos[i].jobs;
	}
	site->trusted_until = now_ns() + TRUST_NS;
	return 0;
}

/* Has the next choice ask the driver. */
void region_forget(struct site *site)
{
	site->trusted_until = 0;
}

/* Queues take turns where several regions hold an image. */
static struct part *find_resident(struct part *parts, uint32_t regions, unsigned int turn)
{
	struct part *found[MFPGA_DESC_MAX_REGIONS];
	unsigned int count = 0;

	for (; regions; regions &= regions - 1) {
		struct part *part = &parts[__builtin_ctz(regions)];

		if (part->handle && part->id == part->site->regions[part->region].image)
			found[count++] = part;
	}
	return count ? found[turn % count] : NULL;
}

/* Only an open part has an id to compare. An image that is on its way has no name yet. */
static struct part *find_lookalike(struct part *parts, uint32_t regions,
				   const struct drm_mfpga_region_info *infos)
{
	for (; regions; regions &= regions - 1) {
		struct part *part = &parts[__builtin_ctz(regions)];
		const struct drm_mfpga_region_info *info = &infos[part->region];
		uint64_t image = part->site->regions[part->region].image;

		if (!part->handle && image &&
		    (image != info->image || part_may_be_named(part, info->name)))
			return part;
	}
	return NULL;
}

/* Such work may be a hung kernel, whereas the queue's own must be waited for anyway. */
static bool is_busy_for_others(const struct tenancy *tenancy, unsigned int turn)
{
	return tenancy->busy && !(tenancy->commands && tenancy->turn == turn);
}

static bool is_better_victim(const struct tenancy *a, const struct tenancy *b, unsigned int turn)
{
	if (a->busy != b->busy)
		return b->busy;
	if (is_busy_for_others(a, turn) != is_busy_for_others(b, turn))
		return is_busy_for_others(b, turn);
	if (!a->image != !b->image)
		return !a->image;
	return is_busy_for_others(a, turn) ? a->used_ns > b->used_ns : a->used_ns < b->used_ns;
}

static struct part *find_victim(struct part *parts, uint32_t regions, unsigned int turn)
{
	const struct tenancy *tenancies = parts->site->regions;
	int best = __builtin_ctz(regions);

	for (; regions; regions &= regions - 1)
		if (is_better_victim(&tenancies[__builtin_ctz(regions)], &tenancies[best], turn))
			best = __builtin_ctz(regions);
	return &parts[best];
}

/*
 * Gives an open part for one of the allowed regions. It may drop the lock. Sets no
 * message for -ESRCH, which means that the image has parts only for other regions.
 */
int region_choose(struct mfpga_image *image, struct site *site, uint32_t allowed, unsigned int turn,
		  struct part **result)
{
	struct drm_mfpga_region_info infos[MFPGA_DESC_MAX_REGIONS];
	struct part *parts = image->parts[site->index];
	uint32_t regions = image->regions[site->index] & allowed;

	*result = now_ns() < site->trusted_until ? find_resident(parts, regions, turn) : NULL;
	if (*result)
		return 0;

	while ((regions = image->regions[site->index] & allowed)) {
		int ret = survey(site, infos);

		if (ret)
			return ret;
		*result = find_resident(parts, regions, turn) ?:
								find_lookalike(parts, regions, infos);
		if (!*result)
			*result = find_victim(parts, regions, turn);
		if ((*result)->handle)
			return 0;
		ret = part_open(*result);
		if (ret && ret != -ENOENT)
			return ret;
	}
	return image->regions[site->index] ? -ESRCH : image_explain_misfit(image, site);
}

/* A command has been queued that needs the part. */
void region_hold(struct part *part, unsigned int turn)
{
	struct tenancy *tenancy = &part->site->regions[part->region];

	part->image->refs++;
	tenancy->image = part->id;
	tenancy->used_ns = now_ns();
	tenancy->commands++;
	tenancy->turn = turn;
}

void region_release(struct part *part)
{
	part->site->regions[part->region].commands--;
	image_put(part->image);
}
