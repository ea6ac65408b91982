// SPDX-License-Identifier: GPL-2.0-only
/* Turns the operations that user space submits into a job, and checks each of them. */
#include <linux/uaccess.h>

#include "bo.h"
#include "hostmem.h"
#include "job.h"
#include "launch.h"
#include "ops.h"
#include "queue.h"

#define MAX_STRIDE 4096

/* A pattern is repeated over this much host memory, and that over the buffer. */
#define PATTERN_BLOCK (8 * PAGE_SIZE)

/* Copies are read in batches: each access to user memory costs more than its bytes. */
#define COPY_BATCH 16

#define USE_NEAR BIT(0)
#define USE_WRITE BIT(1)

/* Every element has had one size so far, so a shorter stride is a mistake. */
int mfpga_array_read(const struct drm_mfpga_array *array, u32 index, void *element, size_t size)
{
	if (array->stride < size)
		return -EINVAL;
	if (array->stride > MAX_STRIDE)
		return -E2BIG;
	return copy_struct_from_user(element, size,
				     u64_to_user_ptr(array->pointer + (u64)index * array->stride),
				     array->stride);
}

/* Finds or adds a buffer of a job. The result is valid until the next call. */
struct mfpga_use *mfpga_ops_use(struct mfpga_file *file, struct mfpga_job *job, u32 handle,
				bool near)
{
	struct mfpga_use *use = job->uses, *end = use + job->use_count;
	struct mfpga_bo *bo;

	while (use != end && use->handle != handle)
		use++;
	if (use == end) {
		bo = mfpga_bo_lookup(file, handle);
		if (!bo)
			return ERR_PTR(reject(file, -ENOENT, "no such buffer"));
		use = mfpga_job_add_use(job, bo);
		if (IS_ERR(use)) {
			mfpga_bo_put(bo);
			return use;
		}
		use->handle = handle;
		use->banks = near ? bo->banks : 0;
	}
	if (near && !mfpga_bo_is_board(use->named))
		return ERR_PTR(reject(file, -EINVAL, "not a board buffer of this board"));
	if (near != !!use->banks)
		return ERR_PTR(reject(file, -EINVAL, "a buffer is both a near and a far end"));
	return use;
}

static struct mfpga_bo *use_range(struct mfpga_file *file, struct mfpga_job *job, u32 handle,
				  unsigned int how, u64 offset, u64 size)
{
	struct mfpga_use *use = mfpga_ops_use(file, job, handle, how & USE_NEAR);
	bool writes = how & USE_WRITE;

	if (IS_ERR(use))
		return ERR_CAST(use);
	if (!mfpga_bo_contains(use->bo, offset, size))
		return ERR_PTR(reject(file, -ERANGE, "past the end of a buffer"));
	if (writes && use->bo->kind == MFPGA_BO_REGISTERED &&
	    use->bo->far->direction == DMA_TO_DEVICE)
		return ERR_PTR(reject(file, -EACCES, "the buffer is read-only"));

	use->reads |= size && !writes;
	use->writes |= size && writes;
	use->replaces |= writes && size == use->bo->size;
	return use->named;
}

static int parse_copy(struct mfpga_file *file, struct mfpga_job *job,
		      const struct drm_mfpga_copy *op)
{
	const unsigned int engine = job->queue->engine->type;
	const bool from_board = engine == DRM_MFPGA_ENGINE_FROM_BOARD;
	struct mfpga_bo *src, *dst;

	src = use_range(file, job, op->src, engine == DRM_MFPGA_ENGINE_TO_BOARD ? 0 : USE_NEAR,
			op->src_offset, op->size);
	if (IS_ERR(src))
		return PTR_ERR(src);
	dst = use_range(file, job, op->dst, (from_board ? 0 : USE_NEAR) | USE_WRITE, op->dst_offset,
			op->size);
	if (IS_ERR(dst))
		return PTR_ERR(dst);
	if (src == dst && abs_diff(op->src_offset, op->dst_offset) < op->size)
		return reject(file, -EINVAL, "the ranges overlap");

	if (op->size)
		job->spans[job->op_count++] = (struct mfpga_span){
			.far_bo = from_board ? dst : src,
			.far_offset = from_board ? op->dst_offset : op->src_offset,
			.board_bo = from_board ? src : dst,
			.card = from_board ? op->src_offset : op->dst_offset,
			.size = op->size,
		};
	return 0;
}

static int parse_copies(struct mfpga_file *file, struct mfpga_job *job,
			const struct drm_mfpga_array *array)
{
	struct drm_mfpga_copy ops[COPY_BATCH];
	u32 count;
	int ret = 0;

	for (u32 i = 0; !ret && i < array->count; i += count) {
		if (array->stride == sizeof(*ops)) {
			count = min(array->count - i, COPY_BATCH);
			if (copy_from_user(ops, u64_to_user_ptr(array->pointer + i * sizeof(*ops)),
					   count * sizeof(*ops)))
				return -EFAULT;
		} else {
			count = 1;
			ret = mfpga_array_read(array, i, ops, sizeof(*ops));
		}
		for (u32 j = 0; !ret && j < count; j++)
			ret = parse_copy(file, job, &ops[j]);
	}
	return ret;
}

static struct mfpga_hostmem *make_pattern(struct mfpga_file *file, struct mfpga_job *job,
					  const u8 *pattern, u32 pattern_size, u64 fill_size)
{
	size_t size = roundup_pow_of_two(clamp_t(u64, fill_size, PAGE_SIZE, PATTERN_BLOCK));
	struct mfpga_hostmem *host;

	if (!memchr_inv(pattern, 0, pattern_size))
		return file->mdev->memory.zeros;

	host = mfpga_hostmem_alloc(file->mdev, size, DMA_TO_DEVICE);
	if (IS_ERR(host))
		return host;
	list_add(&host->owner_node, &job->patterns);
	memcpy(host->cpu, pattern, pattern_size);
	for (size_t filled = pattern_size; filled < size; filled *= 2)
		memcpy(host->cpu + filled, host->cpu, filled);
	return host;
}

static int parse_fill(struct mfpga_file *file, struct mfpga_job *job,
		      const struct drm_mfpga_fill *op)
{
	struct mfpga_span span = { .card = op->offset, .size = op->size };
	u8 pattern[DRM_MFPGA_MAX_PATTERN];

	if (op->pattern_size > sizeof(pattern))
		return reject(file, -E2BIG, "the pattern is too long");
	if (!is_power_of_2(op->pattern_size))
		return reject(file, -EINVAL, "the pattern's size is not a power of two");
	if (copy_from_user(pattern, u64_to_user_ptr(op->pattern), op->pattern_size))
		return -EFAULT;

	span.board_bo = use_range(file, job, op->dst, USE_NEAR | USE_WRITE, op->offset, op->size);
	if (IS_ERR(span.board_bo) || !op->size)
		return PTR_ERR_OR_ZERO(span.board_bo);
	span.far = make_pattern(file, job, pattern, op->pattern_size, op->size);
	if (IS_ERR(span.far))
		return PTR_ERR(span.far);
	job->spans[job->op_count++] = span;
	return 0;
}

static int parse_fills(struct mfpga_file *file, struct mfpga_job *job,
		       const struct drm_mfpga_array *array)
{
	struct drm_mfpga_fill op;
	int ret = 0;

	for (u32 i = 0; !ret && i < array->count; i++)
		ret = mfpga_array_read(array, i, &op, sizeof(op)) ?: parse_fill(file, job, &op);
	return ret;
}

static int parse_losses(struct mfpga_file *file, struct mfpga_job *job,
			const struct drm_mfpga_array *array)
{
	struct drm_mfpga_loss op;
	struct mfpga_use *use;
	int ret;

	job->is_failure = true;
	job->error = -ECANCELED;
	for (u32 i = 0; i < array->count; i++) {
		ret = mfpga_array_read(array, i, &op, sizeof(op));
		if (ret || op.pad)
			return ret ?: -EINVAL;
		use = mfpga_ops_use(file, job, op.handle, false);
		if (IS_ERR(use))
			return PTR_ERR(use);
		use->writes = true;
	}
	return 0;
}

static int parse_ops(struct mfpga_file *file, struct mfpga_job *job,
		     const struct drm_mfpga_job *args)
{
	bool computes = mfpga_engine_computes(job->queue->engine);
	unsigned int engine = job->queue->engine->type;

	if (args->type == DRM_MFPGA_JOB_COPY && !computes)
		return parse_copies(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_FILL && engine == DRM_MFPGA_ENGINE_TO_BOARD)
		return parse_fills(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_LAUNCH && computes)
		return mfpga_launches_parse(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_LOAD && engine == DRM_MFPGA_ENGINE_REGION)
		return mfpga_load_parse(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_FAIL)
		return parse_losses(file, job, &args->ops);
	return reject(file, -EINVAL, "the queue's engine cannot run such a job");
}

struct mfpga_job *mfpga_ops_parse(struct mfpga_file *file, struct mfpga_queue *queue,
				  const struct drm_mfpga_job *args)
{
	struct mfpga_job *job;
	int ret;

	if (args->ops.count > DRM_MFPGA_MAX_OPS)
		return ERR_PTR(-E2BIG);
	job = mfpga_job_create(queue, mfpga_engine_computes(queue->engine) ? 0 : args->ops.count);
	if (!job)
		return ERR_PTR(-ENOMEM);

	ret = parse_ops(file, job, args);
	if (!ret)
		return job;
	mfpga_job_release(job);
	return ERR_PTR(ret);
}
