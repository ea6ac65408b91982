// SPDX-License-Identifier: GPL-2.0-only
/* Turns the operations that user space submits into a job, and checks each of them. */
#include <linux/uaccess.h>

#include "banks.h"
#include "bo.h"
#include "hostmem.h"
#include "job.h"
#include "ops.h"
#include "queue.h"

#define MAX_STRIDE 4096

/* A pattern is repeated over this much host memory, and that over the buffer. */
#define PATTERN_BLOCK (8 * PAGE_SIZE)

/* Copies are read in batches: each access to user memory costs more than its bytes. */
#define COPY_BATCH 16

#define USE_NEAR BIT(0)
#define USE_WRITE BIT(1)

#define reject(file, error, reason)                          \
	({                                                   \
		drm_dbg(&(file)->mdev->drm, "%s\n", reason); \
		error;                                       \
	})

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

/* The result is valid until the next call. */
static struct mfpga_use *find_use(struct mfpga_file *file, struct mfpga_job *job, u32 handle,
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
	struct mfpga_use *use = find_use(file, job, handle, how & USE_NEAR);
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

static int parse_writes(struct mfpga_file *file, const struct mfpga_kernel_info *info,
			const struct drm_mfpga_array *array, u32 *words)
{
	struct drm_mfpga_write write;
	int ret;

	if (array->count > info->word_count)
		return reject(file, -EINVAL, "more writes than the kernel has registers");

	for (u32 i = 0; i < array->count; i++) {
		ret = mfpga_array_read(array, i, &write, sizeof(write));
		if (ret)
			return ret;
		if (write.reg % sizeof(u32) || write.reg / sizeof(u32) >= info->word_count ||
		    !test_bit(write.reg / sizeof(u32), info->scalar_words))
			return reject(file, -EINVAL, "not a register of a scalar argument");
		words[write.reg / sizeof(u32)] = write.value;
	}
	return 0;
}

static int parse_reloc(struct mfpga_file *file, struct mfpga_job *job,
		       const struct mfpga_kernel_info *info, const struct drm_mfpga_reloc *reloc,
		       u32 *words)
{
	const struct mfpga_port *port = info->ports, *end = port + info->port_count;
	struct mfpga_pointer *pointer;
	struct mfpga_use *use;

	while (port != end && port->reg != reloc->reg)
		port++;
	if (port == end)
		return reject(file, -EINVAL, "not a buffer argument");
	pointer = &job->pointers[job->pointer_count + (port - info->ports)];
	if (pointer->bo)
		return reject(file, -EINVAL, "a buffer argument is set twice");

	use = find_use(file, job, reloc->handle, true);
	if (IS_ERR(use))
		return PTR_ERR(use);
	use->reads |= !!(port->access & MFPGA_DESC_ARG_READ);
	use->writes |= !!(port->access & MFPGA_DESC_ARG_WRITE);
	if (use->banks & ~port->banks) {
		use->banks &= port->banks;
		if (use->bo->size >
		    mfpga_banks_largest(file->mdev, use->banks, use->bo->aperture_only))
			return reject(file, -ENOSPC,
				      "the buffer fits no bank that the port reaches");
	}

	*pointer = (struct mfpga_pointer){ words + port->reg / sizeof(u32), port->wide, use->bo };
	pointer->words[0] = lower_32_bits(reloc->offset);
	if (port->wide)
		pointer->words[1] = upper_32_bits(reloc->offset);
	return 0;
}

static int parse_launch(struct mfpga_file *file, struct mfpga_job *job,
			const struct mfpga_kernel_info *info, const struct drm_mfpga_launch *op)
{
	u32 *words = job->words + job->op_count++ * info->word_count;
	struct drm_mfpga_reloc reloc;
	int ret;

	if (op->image || op->kernel != job->queue->engine->index)
		return reject(file, -EINVAL, "the queue's engine does not have this kernel");
	if (op->relocs.count != info->port_count)
		return reject(file, -EINVAL, "each buffer argument needs one relocation");

	ret = parse_writes(file, info, &op->writes, words);
	for (u32 i = 0; !ret && i < info->port_count; i++)
		ret = mfpga_array_read(&op->relocs, i, &reloc, sizeof(reloc)) ?:
			      parse_reloc(file, job, info, &reloc, words);
	job->pointer_count += info->port_count;
	return ret;
}

static int parse_launches(struct mfpga_file *file, struct mfpga_job *job,
			  const struct drm_mfpga_array *array)
{
	const struct mfpga_kernel_info *info =
		file->mdev->desc.records.kernels[job->queue->engine->index];
	struct drm_mfpga_launch op;
	int ret = 0;

	job->words =
		kvzalloc_objs(*job->words, array->count * info->word_count, GFP_KERNEL_ACCOUNT);
	job->pointers =
		kvzalloc_objs(*job->pointers, array->count * info->port_count, GFP_KERNEL_ACCOUNT);
	if (!job->words || !job->pointers)
		return -ENOMEM;

	for (u32 i = 0; !ret && i < array->count; i++)
		ret = mfpga_array_read(array, i, &op, sizeof(op)) ?:
			      parse_launch(file, job, info, &op);
	return ret;
}

static int parse_ops(struct mfpga_file *file, struct mfpga_job *job,
		     const struct drm_mfpga_job *args)
{
	unsigned int engine = job->queue->engine->type;

	if (args->type == DRM_MFPGA_JOB_COPY && engine != DRM_MFPGA_ENGINE_COMPUTE)
		return parse_copies(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_FILL && engine == DRM_MFPGA_ENGINE_TO_BOARD)
		return parse_fills(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_LAUNCH && engine == DRM_MFPGA_ENGINE_COMPUTE)
		return parse_launches(file, job, &args->ops);
	if (args->type == DRM_MFPGA_JOB_FAIL && !args->ops.count) {
		job->error = -ECANCELED;
		return 0;
	}
	return reject(file, -EINVAL, "the queue's engine cannot run such a job");
}

struct mfpga_job *mfpga_ops_parse(struct mfpga_file *file, struct mfpga_queue *queue,
				  const struct drm_mfpga_job *args)
{
	bool is_dma = queue->engine->type != DRM_MFPGA_ENGINE_COMPUTE;
	struct mfpga_job *job;
	int ret;

	if (args->ops.count > DRM_MFPGA_MAX_OPS)
		return ERR_PTR(-E2BIG);
	job = mfpga_job_create(queue, is_dma ? args->ops.count : 0);
	if (!job)
		return ERR_PTR(-ENOMEM);

	ret = parse_ops(file, job, args);
	if (!ret)
		return job;
	mfpga_job_release(job);
	return ERR_PTR(ret);
}
