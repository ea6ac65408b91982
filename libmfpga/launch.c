// SPDX-License-Identifier: MIT
/* The commands that run on a kernel's or a region's engine: launches and loads. */
#include "kernel.h"
#include "lane.h"
#include "queue.h"

static int use_engine(struct mfpga_queue *queue, struct mfpga_event *event, unsigned int kernel)
{
	const struct part *part = event->part;

	return lane_get(queue, queue->site,
			part ? DRM_MFPGA_ENGINE_REGION : DRM_MFPGA_ENGINE_COMPUTE,
			part ? part->region : kernel, queue->fenced, &event->lane);
}

/* An event that it returns after a failure is for enqueue_commit() to free. */
static int new_launch(struct mfpga_queue *queue, struct mfpga_kernel *kernel, struct grid *grid,
		      struct mfpga_event *const *after, struct mfpga_event **event)
{
	struct drm_mfpga_write *writes;
	struct instance instance;
	struct launch *launch;
	int ret = kernel_choose_instance(kernel, queue->site, queue->turn, &instance);

	ret = ret   ?:
		      enqueue_begin(queue, LAUNCH, kernel->buffer_count,
				    sizeof(*launch) +
					    kernel->buffer_count * sizeof(launch->relocs[0]) +
					    instance.info->word_count * sizeof(*writes),
				    after, event);
	if (ret)
		return ret;
	(*event)->kernel_name = kernel->info->name;
	(*event)->part = instance.part;

	launch = (*event)->payload;
	writes = (void *)(launch->relocs + kernel->buffer_count);
	launch->op = (struct drm_mfpga_launch){
		.image = instance.part ? instance.part->handle : 0,
		.kernel = instance.number,
		.writes = DRM_MFPGA_ARRAY(writes, instance.info->word_count),
		.relocs = DRM_MFPGA_ARRAY(launch->relocs, kernel->buffer_count),
	};
	ret = grid_fit(grid, instance.info, &launch->op);
	ret = ret   ?:
		      kernel_snapshot(kernel, instance.info, grid, writes, launch->relocs,
				      (*event)->accesses);
	if (ret < 0)
		return ret;
	(*event)->access_count = ret;
	return use_engine(queue, *event, instance.number);
}

static int enqueue_grid(struct mfpga_queue *queue, struct mfpga_kernel *kernel, struct grid *grid,
			struct mfpga_event *const *after, struct mfpga_event **event)
{
	struct mfpga_event *made = NULL;
	int ret;

	if (!kernel || kernel->context != queue->context)
		return fail(-EINVAL, "the kernel is NULL or belongs to another context");
	context_lock(queue->context);
	ret = new_launch(queue, kernel, grid, after, &made);
	return enqueue_commit(queue, made, ret, after, event);
}

int mfpga_enqueue_launch(struct mfpga_queue *queue, struct mfpga_kernel *kernel,
			 struct mfpga_event *const *after, struct mfpga_event **event)
{
	struct grid grid = { 1, .size = { 1, 1, 1 }, .group = { 1, 1, 1 } };

	return enqueue_grid(queue, kernel, &grid, after, event);
}

int mfpga_enqueue_range(struct mfpga_queue *queue, struct mfpga_kernel *kernel,
			unsigned int dimensions, const uint64_t *offset, const uint64_t *size,
			const uint64_t *group_size, struct mfpga_event *const *after,
			struct mfpga_event **event)
{
	struct grid grid;

	return grid_init(&grid, dimensions, offset, size, group_size) ?:
		       enqueue_grid(queue, kernel, &grid, after, event);
}

static int choose_for_load(struct mfpga_queue *queue, struct mfpga_image *image, int region,
			   struct part **part)
{
	const struct mfpga_board *board = queue->site->board;
	int ret = region == MFPGA_ANY_REGION ? 0 : board_check_region(board, region);

	if (ret)
		return ret;
	region_forget(queue->site);
	ret = region_choose(image, queue->site, region < 0 ? UINT32_MAX : region_bit(region),
			    queue->turn, part);
	if (ret != -ESRCH)
		return ret;
	return fail(-ENOEXEC, "image %s does not fit board %s: expected region %d, found %d",
		    image->name, board->slot, region,
		    __builtin_ctz(image->regions[queue->site->index]));
}

int mfpga_enqueue_load(struct mfpga_queue *queue, struct mfpga_image *image, int region,
		       struct mfpga_event *const *after, struct mfpga_event **event)
{
	struct mfpga_event *made = NULL;
	struct part *part = NULL;
	int ret;

	if (!image || image->context != queue->context)
		return fail(-EINVAL, "the image is NULL or belongs to another context");
	context_lock(queue->context);
	ret = choose_for_load(queue, image, region, &part) ?:
		      enqueue_begin(queue, LOAD, 0, sizeof(struct drm_mfpga_load), after, &made);
	if (!ret) {
		*(struct drm_mfpga_load *)made->payload = (struct drm_mfpga_load){ part->handle };
		made->kernel_name = image->name;
		made->part = part;
		region = (int)part->region;
		ret = use_engine(queue, made, 0);
	}
	return enqueue_commit(queue, made, ret, after, event) ?: region;
}
