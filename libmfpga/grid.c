// SPDX-License-Identifier: MIT
/* A launch's range of work-items, and what a kernel's hidden arguments are told of it. */
#include <sys/param.h>

#include "grid.h"

/* For a kernel that states no limit. */
#define DEFAULT_GROUP_ITEMS 256

int grid_init(struct grid *grid, unsigned int dimensions, const uint64_t *offset,
	      const uint64_t *size, const uint64_t *group_size)
{
	if (!dimensions || dimensions > DIMENSIONS || !size)
		return fail(-EINVAL, "a range needs sizes for 1 to %d dimensions, not %u",
			    DIMENSIONS, size ? dimensions : 0);
	*grid = (struct grid){ dimensions, .size = { 1, 1, 1 } };
	for (unsigned int i = 0; group_size && i < DIMENSIONS; i++)
		grid->group[i] = i < dimensions ? group_size[i] : 1;

	for (unsigned int i = 0; i < dimensions; i++) {
		grid->offset[i] = offset ? offset[i] : 0;
		grid->size[i] = size[i];
		if (!size[i] || (group_size && !group_size[i]))
			return fail(-EINVAL, "a range or its groups are empty in dimension %u", i);
		if (size[i] > UINT64_MAX - grid->offset[i])
			return fail(-ERANGE, "a range ends past 64 bits in dimension %u", i);
	}
	return 0;
}

uint32_t grid_largest_group(const struct kernel_info *kernel)
{
	const uint32_t *required = kernel->group_size;

	if (required[0])
		return required[0] * required[1] * required[2];
	return kernel->max_group_size				 ?:
		       kernel->hidden_count || kernel->one_group ? DEFAULT_GROUP_ITEMS :
								   1;
}

/* Large groups take fewer starts. */
static void choose_group(struct grid *grid, const struct kernel_info *kernel)
{
	uint64_t room = MIN(kernel->max_group_size ?: DEFAULT_GROUP_ITEMS, UINT16_MAX);

	for (int i = 0; i < DIMENSIONS; i++) {
		uint64_t items = MIN(room, grid->size[i]);

		while (items > 1 && grid->size[i] % items)
			items--;
		room /= MAX(items, 1);
		grid->group[i] = kernel->group_size[i] ?: items;
	}
}

static int check_group(const struct grid *grid, const struct kernel_info *kernel)
{
	const uint32_t *required = kernel->group_size;
	uint64_t room = kernel->max_group_size ?: UINT32_MAX;

	for (int i = 0; i < DIMENSIONS; i++) {
		if (required[i] && grid->group[i] != required[i])
			return fail(-EINVAL, "kernel %s requires groups of %u x %u x %u",
				    kernel->name, required[0], required[1], required[2]);
		if (grid->size[i] % grid->group[i])
			return fail(
				-EINVAL,
				"groups of %ju do not divide the %ju work-items of kernel %s in dimension %d",
				(uintmax_t)grid->group[i], (uintmax_t)grid->size[i], kernel->name,
				i);
		room /= grid->group[i];
	}
	if (!room)
		return fail(-EINVAL, "a group of kernel %s has at most %u work-items", kernel->name,
			    kernel->max_group_size ?: UINT32_MAX);
	return 0;
}

uint64_t grid_value(const struct grid *grid, const struct kernel_arg *arg)
{
	switch (arg->role) {
	case MFPGA_DESC_ROLE_WORK_DIM:
		return grid->dimensions;
	case MFPGA_DESC_ROLE_GROUP_ITEMS:
		return grid->group[0] * grid->group[1] * grid->group[2];
	case MFPGA_DESC_ROLE_GLOBAL_SIZE:
		return grid->size[arg->dimension];
	case MFPGA_DESC_ROLE_GLOBAL_OFFSET:
	case MFPGA_DESC_ROLE_GLOBAL_ID:
		return grid->offset[arg->dimension];
	case MFPGA_DESC_ROLE_LOCAL_SIZE:
		return grid->group[arg->dimension];
	case MFPGA_DESC_ROLE_NUM_GROUPS:
		return grid->size[arg->dimension] / grid->group[arg->dimension];
	default:
		return 0;
	}
}

static int too_large(const struct kernel_info *kernel)
{
	return fail(-ERANGE, "the range is too large for the 32-bit registers of kernel %s",
		    kernel->name);
}

static int check_registers(const struct grid *grid, const struct kernel_info *kernel)
{
	for (unsigned int i = 0; i < kernel->hidden_count; i++) {
		const struct kernel_arg *arg = &kernel->hidden[i];
		uint64_t largest = grid_value(grid, arg);

		/* The driver counts this one up. */
		if (arg->role == MFPGA_DESC_ROLE_GLOBAL_ID)
			largest += grid->size[arg->dimension] - 1;
		if (arg->size == WORD && largest > UINT32_MAX)
			return too_large(kernel);
	}
	return 0;
}

/* Chooses the groups if the user has not, checks them, and tells the driver how to step. */
int grid_fit(struct grid *grid, const struct kernel_info *kernel, struct drm_mfpga_launch *launch)
{
	int ret;

	if (!grid->group[0])
		choose_group(grid, kernel);
	ret = check_group(grid, kernel) ?: check_registers(grid, kernel);

	for (int i = 0; !ret && i < DIMENSIONS; i++) {
		uint64_t groups = grid->size[i] / grid->group[i];

		if (kernel->one_group) {
			ret = groups > UINT32_MAX ? too_large(kernel) : 0;
			launch->groups[i] = groups;
			launch->group_size[i] = grid->group[i];
		} else if (!kernel->hidden_count && grid->size[i] > (kernel->group_size[i] ?: 1)) {
			ret = fail(-EINVAL, "kernel %s runs once, and cannot be given a range",
				   kernel->name);
		}
	}
	return ret;
}
