// SPDX-License-Identifier: MIT
/* An open board, and what its description says. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "board.h"

int board_query(const struct mfpga_board *board, uint32_t type, uint32_t index, void *answer,
		uint32_t *size)
{
	struct drm_mfpga_dev_query args = { type, *size, (uintptr_t)answer, index };
	int ret = board_ioctl(board, DEV_QUERY, &args);

	*size = args.size;
	return ret ? fail(ret, "cannot read board %s: %s", board->slot, error_cause(ret)) : 0;
}

static int query_info(const struct mfpga_board *board, struct drm_mfpga_info *info)
{
	return board_query(board, DRM_MFPGA_QUERY_INFO, 0, info, &(uint32_t){ sizeof(*info) });
}

int board_check_region(const struct mfpga_board *board, int64_t region)
{
	if (region >= 0 && region < board->design->region_count)
		return 0;
	return fail(-ENODEV, "board %s has %u regions, so none with index %jd", board->slot,
		    board->design->region_count, (intmax_t)region);
}

int board_query_region(const struct mfpga_board *board, unsigned int region,
		       struct drm_mfpga_region_info *info)
{
	*info = (struct drm_mfpga_region_info){};
	return board_query(board, DRM_MFPGA_QUERY_REGION, region, info,
			   &(uint32_t){ sizeof(*info) });
}

static int load(struct mfpga_board *board)
{
	board->fd = open(board->node, O_RDWR | O_CLOEXEC);
	if (board->fd < 0) {
		int ret = -errno;

		return fail(ret, "cannot open %s: %s", board->node, error_cause(ret));
	}
	return query_info(board, &board->info) ?:
		       design_read(board, DRM_MFPGA_QUERY_DESCRIPTION, 0, &board->design);
}

int board_open(const char *slot, const char *node, struct mfpga_board **result)
{
	struct mfpga_board *board = calloc(1, sizeof(*board));
	int ret;

	if (!board)
		return fail_no_memory();
	snprintf(board->slot, sizeof(board->slot), "%s", slot);
	snprintf(board->node, sizeof(board->node), "%s", node);

	ret = load(board);
	if (ret)
		board_free(board);
	else
		*result = board;
	return ret;
}

void board_free(struct mfpga_board *board)
{
	if (board->fd >= 0)
		close(board->fd);
	design_free(board->design);
	free(board);
}

static int explain_busy(const struct mfpga_board *board)
{
	struct drm_mfpga_info info = {};

	query_info(board, &info);
	if (info.flags & DRM_MFPGA_INFO_EXCLUSIVE)
		return fail(-EBUSY, "board %s is reserved by process %u of user %u", board->slot,
			    info.owner_pid, info.owner_uid);
	if (info.flags & DRM_MFPGA_INFO_HUNG)
		return fail(-EBUSY, "board %s still runs a kernel that cannot be reset",
			    board->slot);
	if (info.flags & DRM_MFPGA_INFO_CLAIMED)
		return fail(-EBUSY, "board %s is in use by user %u", board->slot, info.owner_uid);
	return fail(-EBUSY, "board %s was in use", board->slot);
}

int board_claim(struct mfpga_board *board, bool exclusive)
{
	struct drm_mfpga_claim args = { .flags = exclusive ? DRM_MFPGA_CLAIM_EXCLUSIVE : 0 };
	int ret = board_ioctl(board, CLAIM, &args);

	if (ret == -EBUSY)
		return explain_busy(board);
	return ret ? fail(ret, "cannot use board %s: %s", board->slot, error_cause(ret)) : 0;
}

/* Returns what became of a claimed board that another has lost sight of. */
int board_fate(const struct mfpga_board *board)
{
	/* Only after a reset does a board work again. */
	return board_ioctl(board, CLAIM, &(struct drm_mfpga_claim){}) ?: -ECONNRESET;
}

const char *mfpga_board_text(const struct mfpga_board *board, enum mfpga_board_text which)
{
	const char *const texts[] = {
		[MFPGA_BOARD_NAME] = board->design->name,
		[MFPGA_BOARD_SLOT] = board->slot,
		[MFPGA_BOARD_NODE] = board->node,
	};

	return which <= MFPGA_BOARD_NODE ? texts[which] : NULL;
}

static enum mfpga_board_state state_of(const struct drm_mfpga_info *info)
{
	if (info->flags & DRM_MFPGA_INFO_FAILED)
		return MFPGA_BOARD_FAILED;
	return info->flags & DRM_MFPGA_INFO_HUNG ? MFPGA_BOARD_HUNG : MFPGA_BOARD_READY;
}

/* The driver looks at the caller's rights before it looks at the bytes. */
static bool may_load_raw(const struct mfpga_board *board)
{
	return board_ioctl(board, IMAGE_CREATE, &(struct drm_mfpga_image_create){}) != -EPERM;
}

int mfpga_board_value(const struct mfpga_board *board, enum mfpga_board_value which, int64_t *value)
{
	struct drm_mfpga_info info = {};
	int ret = query_info(board, &info);
	const int64_t values[] = {
		[MFPGA_BOARD_MEMORY] = (int64_t)info.memory_size,
		[MFPGA_BOARD_MEMORY_USED] = (int64_t)info.memory_used,
		[MFPGA_BOARD_BANKS] = board->design->bank_count,
		[MFPGA_BOARD_CHANNELS_TO] = info.engines[DRM_MFPGA_ENGINE_TO_BOARD],
		[MFPGA_BOARD_CHANNELS_FROM] = info.engines[DRM_MFPGA_ENGINE_FROM_BOARD],
		[MFPGA_BOARD_OWNER] =
			info.flags & DRM_MFPGA_INFO_CLAIMED ? (int64_t)info.owner_uid : -1,
		[MFPGA_BOARD_STATE] = state_of(&info),
		[MFPGA_BOARD_BANK_SIZE] = (int64_t)board->design->largest_bank,
		[MFPGA_BOARD_LOADS_RAW] = which == MFPGA_BOARD_LOADS_RAW && may_load_raw(board),
		[MFPGA_BOARD_VENDOR] = board->design->vendor,
	};

	if (which > MFPGA_BOARD_VENDOR)
		return fail(-EINVAL, "a board has no value number %u", which);
	if (!ret)
		*value = values[which];
	return ret;
}

const void *mfpga_board_description(const struct mfpga_board *board, size_t *size)
{
	*size = board->design->size;
	return board->design->records;
}

const char *mfpga_board_kernel(const struct mfpga_board *board, unsigned int index)
{
	return index < board->design->kernel_count ? board->design->kernels[index].name : NULL;
}

const char *mfpga_board_kernel_arg(const struct mfpga_board *board, unsigned int index,
				   unsigned int arg)
{
	if (index >= board->design->kernel_count || arg >= board->design->kernels[index].arg_count)
		return NULL;
	return board->design->kernels[index].args[arg].name;
}

const char *mfpga_board_region(const struct mfpga_board *board, unsigned int index)
{
	return index < board->design->region_count ? board->design->regions[index] : NULL;
}

int mfpga_board_region_state(const struct mfpga_board *board, unsigned int index,
			     char image[MFPGA_NAME_SIZE], uint64_t *loads)
{
	struct drm_mfpga_region_info info;
	int ret = board_check_region(board, index) ?: board_query_region(board, index, &info);

	if (ret)
		return ret;
	if (image)
		snprintf(image, MFPGA_NAME_SIZE, "%s", info.name);
	if (loads)
		*loads = info.loads;
	return 0;
}
