// SPDX-License-Identifier: GPL-2.0-only
/* Checks the launches and loads that user space submits, and steps through work-groups. */
#include <linux/nospec.h>

#include "banks.h"
#include "bo.h"
#include "compute.h"
#include "image.h"
#include "job.h"
#include "launch.h"
#include "ops.h"
#include "queue.h"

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
	if (pointer->words)
		return reject(file, -EINVAL, "a buffer argument is set twice");
	*pointer = (struct mfpga_pointer){ words + port->reg / sizeof(u32), port->wide };

	if (!reloc->handle) {
		mfpga_words_add(pointer->words, port->wide, info->null_is_ones ? -1 : 0);
		return reloc->offset ? reject(file, -EINVAL, "a null pointer has an offset") : 0;
	}
	use = mfpga_ops_use(file, job, reloc->handle, true);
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

	pointer->bo = use->bo;
	mfpga_words_add(pointer->words, port->wide, reloc->offset);
	return 0;
}

static int parse_grid(struct mfpga_file *file, struct mfpga_launch *launch,
		      const struct drm_mfpga_launch *op)
{
	for (int i = 0; i < MFPGA_DIMENSIONS; i++) {
		if (op->groups[i] > 1 && !launch->kernel->info->one_group)
			return reject(file, -EINVAL, "the kernel does not run one group per start");
		launch->groups[i] = op->groups[i] ?: 1;
		launch->group_size[i] = op->group_size[i] ?: 1;
	}
	return 0;
}

static int parse_launch(struct mfpga_file *file, struct mfpga_job *job, struct mfpga_launch *launch,
			const struct drm_mfpga_launch *op)
{
	const struct mfpga_kernel_info *info = launch->kernel->info;
	struct drm_mfpga_reloc reloc;
	int ret;

	if (op->relocs.count != info->port_count)
		return reject(file, -EINVAL, "each buffer argument needs one relocation");

	ret = parse_grid(file, launch, op) ?: parse_writes(file, info, &op->writes, launch->words);
	for (u32 i = 0; !ret && i < info->port_count; i++) {
		ret = mfpga_array_read(&op->relocs, i, &reloc, sizeof(reloc));
		if (!ret)
			ret = parse_reloc(file, job, info, &reloc, launch->words);
	}
	job->pointer_count += info->port_count;
	return ret;
}

static int take_image(struct mfpga_file *file, struct mfpga_job *job, u32 handle)
{
	job->image = mfpga_image_lookup(file, handle);
	if (!job->image)
		return reject(file, -ENOENT, "no such image");
	if (job->image->region != job->queue->engine->index)
		return reject(file, -ENOEXEC, "the image is for another region");
	return 0;
}

static struct mfpga_kernel *find_kernel(const struct mfpga_job *job, u32 number)
{
	struct mfpga_engine *engine = job->queue->engine;
	unsigned int count;

	if (!job->image)
		return number == engine->index ? mfpga_compute_kernel(engine) : NULL;
	count = job->image->records.kernel_count;
	return number < count ? job->image->kernels[array_index_nospec(number, count)] : NULL;
}

/* The launches may be of different kernels, so their sizes are known only once all are read. */
static int find_kernels(struct mfpga_file *file, struct mfpga_job *job,
			const struct drm_mfpga_launch *ops)
{
	size_t words = 0, pointers = 0;

	for (unsigned int i = 0; i < job->op_count; i++) {
		struct mfpga_kernel *kernel = find_kernel(job, ops[i].kernel);

		if (ops[i].image != (job->image ? ops->image : 0) || !kernel)
			return reject(file, -EINVAL,
				      "the engine or the job's image lacks the kernel");
		job->launches[i].kernel = kernel;
		words += kernel->info->word_count;
		pointers += kernel->info->port_count;
	}
	job->words = kvzalloc_objs(*job->words, words, GFP_KERNEL_ACCOUNT);
	job->pointers = kvzalloc_objs(*job->pointers, pointers, GFP_KERNEL_ACCOUNT);
	return job->words && job->pointers ? 0 : -ENOMEM;
}

static int parse_launches(struct mfpga_file *file, struct mfpga_job *job,
			  const struct drm_mfpga_launch *ops)
{
	u32 *words;
	int ret = 0;

	if (job->queue->engine->type == DRM_MFPGA_ENGINE_REGION)
		ret = take_image(file, job, ops->image);
	ret = ret ?: find_kernels(file, job, ops);

	words = job->words;
	for (unsigned int i = 0; !ret && i < job->op_count; i++) {
		job->launches[i].words = words;
		words += job->launches[i].kernel->info->word_count;
		ret = parse_launch(file, job, &job->launches[i], &ops[i]);
	}
	return ret;
}

int mfpga_launches_parse(struct mfpga_file *file, struct mfpga_job *job,
			 const struct drm_mfpga_array *array)
{
	struct drm_mfpga_launch *ops;
	int ret;

	if (!array->count)
		return 0;
	job->op_count = array->count;
	job->launches = kvzalloc_objs(*job->launches, array->count, GFP_KERNEL_ACCOUNT);
	ops = kvmalloc_objs(*ops, array->count, GFP_KERNEL_ACCOUNT);

	ret = job->launches && ops ? 0 : -ENOMEM;
	for (u32 i = 0; !ret && i < array->count; i++)
		ret = mfpga_array_read(array, i, &ops[i], sizeof(*ops));
	ret = ret ?: parse_launches(file, job, ops);
	kvfree(ops);
	return ret;
}

int mfpga_load_parse(struct mfpga_file *file, struct mfpga_job *job,
		     const struct drm_mfpga_array *array)
{
	struct drm_mfpga_load op;
	int ret;

	if (array->count != 1)
		return array->count ? reject(file, -EINVAL, "a job has one load") : 0;
	ret = mfpga_array_read(array, 0, &op, sizeof(op));
	if (ret)
		return ret;
	if (op.pad)
		return -EINVAL;
	job->op_count = 1;
	return op.image ? take_image(file, job, op.image) : 0;
}

static void count(struct mfpga_launch *launch, const struct mfpga_counter *counter, s64 change)
{
	if (counter->reg)
		mfpga_words_add(launch->words + counter->reg / sizeof(u32), counter->wide, change);
}

/* Readies the registers for the next work-group, x fastest. Returns false after the last. */
bool mfpga_launch_step(struct mfpga_launch *launch)
{
	const struct mfpga_kernel_info *info = launch->kernel->info;

	for (int i = 0; info->one_group && i < MFPGA_DIMENSIONS; i++) {
		bool wraps = launch->group[i] + 1 == launch->groups[i];
		s64 change = wraps ? -(s64)launch->group[i] : 1;

		launch->group[i] += change;
		count(launch, &info->group_id[i], change);
		count(launch, &info->global_id[i], change * launch->group_size[i]);
		if (!wraps)
			return true;
	}
	return false;
}
