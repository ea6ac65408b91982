// SPDX-License-Identifier: MIT
/* Kernels: their instances on a context's boards, and the arguments of their next launch. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

static enum mfpga_arg_kind kind_of(const struct kernel_arg *arg)
{
	if (arg->role == MFPGA_DESC_ROLE_LOCAL_MEMORY)
		return MFPGA_ARG_LOCAL;
	return arg->access ? MFPGA_ARG_BUFFER : MFPGA_ARG_VALUE;
}

static const struct kernel_info *find_named(const struct design *design, const char *name)
{
	for (unsigned int i = 0; i < design->kernel_count; i++)
		if (!strcmp(design->kernels[i].name, name))
			return &design->kernels[i];
	return NULL;
}

static bool same_signature(const struct kernel_info *a, const struct kernel_info *b)
{
	if (strcmp(a->name, b->name) != 0 || a->arg_count != b->arg_count)
		return false;
	for (unsigned int i = 0; i < a->arg_count; i++)
		if (strcmp(a->args[i].name, b->args[i].name) != 0 ||
		    a->args[i].access != b->args[i].access || a->args[i].role != b->args[i].role ||
		    (kind_of(&a->args[i]) == MFPGA_ARG_VALUE && a->args[i].size != b->args[i].size))
			return false;
	return true;
}

/* The instance is its function's @ordinal, from 1. */
static bool is_chosen(const char *chosen, const struct kernel_info *instance, unsigned int ordinal)
{
	const char *name = instance->instance ?: instance->name;
	char suffix[16] = ",";

	if (!instance->instance)
		snprintf(suffix, sizeof(suffix), "_%u,", ordinal);
	for (const char *at = chosen; (at = strchr(at, ',')); at++)
		if (!strncmp(at + 1, name, strlen(name)) &&
		    !strncmp(at + 1 + strlen(name), suffix, strlen(suffix)))
			return true;
	return false;
}

static uint64_t instances_in(const struct design *design, const struct mfpga_kernel *kernel)
{
	unsigned int ordinal = 0;
	uint64_t instances = 0;

	for (unsigned int i = 0; i < design->kernel_count; i++)
		if (same_signature(kernel->info, &design->kernels[i]) &&
		    (!kernel->chosen || is_chosen(kernel->chosen, &design->kernels[i], ++ordinal)))
			instances |= UINT64_C(1) << i;
	return instances;
}

/* Returns the most instances that any one board or open part has. */
static unsigned int find_instances(struct mfpga_kernel *kernel)
{
	int most = 0;

	for (unsigned int i = 0; i < kernel->context->site_count; i++) {
		const struct part *parts = kernel->image ? kernel->image->parts[i] : NULL;

		if (!parts)
			kernel->instances[i] =
				instances_in(kernel->context->sites[i].board->design, kernel);
		most = MAX(most, __builtin_popcountll(kernel->instances[i]));
		for (unsigned int region = 0; parts && region < MFPGA_DESC_MAX_REGIONS; region++)
			if (parts[region].handle)
				most = MAX(most, __builtin_popcountll(instances_in(
							 parts[region].design, kernel)));
	}
	return most;
}

static bool has_printf_arg(const struct kernel_info *info)
{
	return info->arg_count && info->args[info->arg_count - 1].access &&
	       !strcmp(info->args[info->arg_count - 1].name, MFPGA_PRINTF_ARG);
}

static void describe(struct mfpga_kernel *kernel)
{
	const struct kernel_info *info = kernel->info;
	const bool prints = has_printf_arg(info);

	kernel->about = (struct mfpga_kernel_info){
		.name = info->name,
		.attributes = info->attributes ?: "",
		.arg_count = info->arg_count - prints,
		.prints = prints,
		.max_group_size = grid_largest_group(info),
		.local_bytes = info->local_bytes,
	};
	memcpy(kernel->about.group_size, info->group_size, sizeof(info->group_size));
	if (prints)
		kernel->values[info->arg_count - 1].set = true;

	for (unsigned int i = 0; i < info->arg_count; i++) {
		const struct kernel_arg *arg = &info->args[i];

		kernel->values[i].about = (struct mfpga_arg_info){
			.name = arg->name,
			.type = arg->type,
			.kind = kind_of(arg),
			.size = arg->size,
			.constant = arg->constant,
		};
	}
}

static bool lay_out(struct mfpga_kernel *kernel)
{
	const struct kernel_info *info = kernel->info;
	size_t words = 0;

	kernel->words = calloc(1, MFPGA_DESC_MAX_ARG_END);
	for (unsigned int i = 0; kernel->words && i < info->arg_count; i++) {
		kernel->values[i].words = kernel->words + words;
		if (info->args[i].access)
			kernel->buffer_count++;
		else
			words += howmany(info->args[i].size, WORD);
	}
	return kernel->words;
}

/* It takes the lock itself. */
static int create(struct mfpga_context *context, struct mfpga_image *image,
		  const struct kernel_info *info, struct mfpga_kernel **kernel)
{
	struct mfpga_kernel *made =
		calloc(1, sizeof(*made) + info->arg_count * sizeof(made->values[0]));

	if (!made)
		return fail_no_memory();
	made->context = context;
	made->image = image;
	made->info = info;
	if (!lay_out(made)) {
		free(made);
		return fail_no_memory();
	}
	describe(made);

	context_lock(context);
	made->about.instance_count = find_instances(made);
	if (image)
		image->refs++;
	LIST_INSERT_HEAD(&context->kernels, made, link);
	context_unlock(context);
	*kernel = made;
	return 0;
}

int mfpga_kernel_create(struct mfpga_context *context, const char *name,
			struct mfpga_kernel **kernel)
{
	for (unsigned int i = 0; i < context->site_count; i++) {
		const struct kernel_info *info = find_named(context->sites[i].board->design, name);

		if (info)
			return create(context, NULL, info, kernel);
	}
	return fail(-ENOENT, "no board has a kernel named '%s'", name);
}

/* Parts may have different kernels. With @error it opens them, and keeps the first failure. */
static const struct kernel_info *find_in_image(struct mfpga_image *image, const char *name,
					       int *error)
{
	const struct kernel_info *info = NULL;

	for (unsigned int i = 0; !info && i < image->context->site_count; i++) {
		for (uint32_t left = image->regions[i]; !info && left; left &= left - 1) {
			struct part *part = &image->parts[i][__builtin_ctz(left)];
			int ret = error ? part_open(part) : 0;

			if (ret && ret != -ENOENT && !*error)
				*error = ret;
			if (part->handle)
				info = find_named(part->design, name);
		}
	}
	return info;
}

int mfpga_kernel_create_from(struct mfpga_image *image, const char *name,
			     struct mfpga_kernel **kernel)
{
	const struct kernel_info *info;
	int error = 0;

	context_lock(image->context);
	info = find_in_image(image, name, NULL) ?: find_in_image(image, name, &error);
	context_unlock(image->context);
	if (info)
		return create(image->context, image, info, kernel);
	if (error)
		return fail(error, "image %s has no kernel named '%s' in the parts that open: %s",
			    image->name, name, mfpga_error());
	return fail(-ENOENT, "image %s has no kernel named '%s'", image->name, name);
}

void mfpga_kernel_free(struct mfpga_kernel *kernel)
{
	if (!kernel)
		return;
	context_lock(kernel->context);
	LIST_REMOVE(kernel, link);
	for (unsigned int i = 0; i < kernel->info->arg_count; i++)
		buffer_put(kernel->values[i].access.buffer);
	image_put(kernel->image);
	context_unlock(kernel->context);
	free(kernel->chosen);
	free(kernel->words);
	free(kernel);
}

const struct mfpga_kernel_info *mfpga_kernel_info(const struct mfpga_kernel *kernel)
{
	return &kernel->about;
}

const struct mfpga_arg_info *mfpga_kernel_arg_info(const struct mfpga_kernel *kernel,
						   unsigned int index)
{
	return index < kernel->about.arg_count ? &kernel->values[index].about : NULL;
}

int mfpga_kernel_choose(struct mfpga_kernel *kernel, const char *instances)
{
	unsigned int wanted = 1, found;
	char *chosen, *before;

	if (asprintf(&chosen, ",%s,", instances) < 0)
		return fail_no_memory();
	for (const char *at = instances; (at = strchr(at, ',')); at++)
		wanted++;

	context_lock(kernel->context);
	before = kernel->chosen;
	kernel->chosen = chosen;
	found = find_instances(kernel);
	if (found < wanted)
		kernel->chosen = before;
	kernel->about.instance_count = find_instances(kernel);
	memset(kernel->lacking, 0, sizeof(kernel->lacking));
	memset(kernel->numbers, 0, sizeof(kernel->numbers));
	context_unlock(kernel->context);

	free(found < wanted ? chosen : before);
	if (found < wanted)
		return fail(-ENOENT, "kernel %s has %u of the instances '%s'", kernel->info->name,
			    found, instances);
	return 0;
}

static int check_arg(const struct mfpga_kernel *kernel, unsigned int index,
		     enum mfpga_arg_kind kind)
{
	static const char *const kinds[] = { "a scalar", "a buffer", "local memory" };
	const struct kernel_info *info = kernel->info;

	if (index >= info->arg_count)
		return fail(-ENOENT, "kernel %s has %u arguments, so none with index %u",
			    info->name, info->arg_count, index);
	if (kind_of(&info->args[index]) != kind)
		return fail(-EINVAL, "argument %s of kernel %s is %s", info->args[index].name,
			    info->name, kinds[kind_of(&info->args[index])]);
	return 0;
}

int mfpga_kernel_set_value_at(struct mfpga_kernel *kernel, unsigned int index, const void *value,
			      size_t size)
{
	int ret = check_arg(kernel, index, MFPGA_ARG_VALUE);
	const struct kernel_arg *arg;

	if (ret)
		return ret;
	arg = &kernel->info->args[index];
	if (size != arg->size)
		return fail(-EINVAL, "argument %s of kernel %s has %u bytes, not %zu", arg->name,
			    kernel->info->name, arg->size, size);

	context_lock(kernel->context);
	memcpy(kernel->values[index].words, value, size);
	kernel->values[index].set = true;
	context_unlock(kernel->context);
	return 0;
}

static int set_buffer(struct mfpga_kernel *kernel, unsigned int index, struct mfpga_buffer *buffer,
		      uint64_t offset, uint64_t size, bool may_write)
{
	/* A kernel may write only some of its range, so the rest must be there already. */
	struct access access = { buffer, offset, size, .reads = true };
	int ret = check_arg(kernel, index, MFPGA_ARG_BUFFER);

	if (!ret && buffer)
		ret = buffer_check(kernel->context, &access);
	if (ret)
		return ret;
	access.writes = may_write && kernel->info->args[index].access & MFPGA_DESC_ARG_WRITE;

	context_lock(kernel->context);
	if (buffer)
		buffer->refs++;
	buffer_put(kernel->values[index].access.buffer);
	kernel->values[index].access = access;
	kernel->values[index].set = true;
	context_unlock(kernel->context);
	return 0;
}

int mfpga_kernel_set_buffer_at(struct mfpga_kernel *kernel, unsigned int index,
			       struct mfpga_buffer *buffer, uint64_t offset, uint64_t size)
{
	return set_buffer(kernel, index, buffer, offset, size, true);
}

int mfpga_kernel_set_input_at(struct mfpga_kernel *kernel, unsigned int index,
			      struct mfpga_buffer *buffer, uint64_t offset, uint64_t size)
{
	return set_buffer(kernel, index, buffer, offset, size, false);
}

int mfpga_kernel_set_local_at(struct mfpga_kernel *kernel, unsigned int index, uint64_t size)
{
	int ret = check_arg(kernel, index, MFPGA_ARG_LOCAL);

	if (ret)
		return ret;
	if (!size || size > UINT32_MAX)
		return fail(-EINVAL, "argument %s of kernel %s cannot have %ju bytes",
			    kernel->info->args[index].name, kernel->info->name, (uintmax_t)size);

	context_lock(kernel->context);
	kernel->values[index].size = size;
	kernel->values[index].set = true;
	context_unlock(kernel->context);
	return 0;
}

static int find_arg(const struct mfpga_kernel *kernel, const char *name)
{
	for (unsigned int i = 0; i < kernel->info->arg_count; i++)
		if (!strcmp(kernel->info->args[i].name, name))
			return (int)i;
	return fail(-ENOENT, "kernel %s has no argument named '%s'", kernel->info->name, name);
}

int mfpga_kernel_set_value(struct mfpga_kernel *kernel, const char *name, const void *value,
			   size_t size)
{
	int index = find_arg(kernel, name);

	return index < 0 ? index : mfpga_kernel_set_value_at(kernel, index, value, size);
}

int mfpga_kernel_set_buffer(struct mfpga_kernel *kernel, const char *name,
			    struct mfpga_buffer *buffer, uint64_t offset, uint64_t size)
{
	int index = find_arg(kernel, name);

	return index < 0 ? index : mfpga_kernel_set_buffer_at(kernel, index, buffer, offset, size);
}

int mfpga_kernel_set_local(struct mfpga_kernel *kernel, const char *name, uint64_t size)
{
	int index = find_arg(kernel, name);

	return index < 0 ? index : mfpga_kernel_set_local_at(kernel, index, size);
}

static int choose_fixed(const struct mfpga_kernel *kernel, const struct site *site,
			unsigned int turn, struct instance *instance)
{
	uint64_t instances = kernel->instances[site->index];
	unsigned int number;

	if (!instances)
		return -ESRCH;
	for (turn %= __builtin_popcountll(instances); turn; turn--)
		instances &= instances - 1;
	number = __builtin_ctzll(instances);
	*instance = (struct instance){ &site->board->design->kernels[number], number };
	return 0;
}

/* A region runs one kernel at a time, so a part's first instance is as good as any. */
static int choose_in_region(struct mfpga_kernel *kernel, struct site *site, unsigned int turn,
			    struct instance *instance)
{
	uint32_t *lacking = &kernel->lacking[site->index];
	struct part *part;
	int ret;

	while (!(ret = region_choose(kernel->image, site, ~*lacking, turn, &part))) {
		uint8_t *found = &kernel->numbers[site->index][part->region];

		*found = *found ?: ffsll((long long)instances_in(part->design, kernel));
		if (*found) {
			*instance = (struct instance){ &part->design->kernels[*found - 1],
						       *found - 1, part };
			return 0;
		}
		*lacking |= region_bit(part->region);
	}
	return ret;
}

/* It may drop the lock. */
int kernel_choose_instance(struct mfpga_kernel *kernel, struct site *site, unsigned int turn,
			   struct instance *instance)
{
	int ret = kernel->image ? choose_in_region(kernel, site, turn, instance) :
				  choose_fixed(kernel, site, turn, instance);

	if (ret != -ESRCH)
		return ret;
	return fail(-ENOENT, "board %s has no kernel %s with these arguments", site->board->slot,
		    kernel->info->name);
}

static struct drm_mfpga_write *write_number(struct drm_mfpga_write *writes,
					    const struct kernel_arg *arg, uint64_t number)
{
	for (uint32_t at = 0; at < arg->size; at += WORD, number >>= 32)
		*writes++ = (struct drm_mfpga_write){ arg->reg + at, (uint32_t)number };
	return writes;
}

/*
 * Fills the instance's writes, and buffer_count relocations without targets, of which the
 * null pointers come last. Each of the others gets an access. Returns how many do.
 */
int kernel_snapshot(const struct mfpga_kernel *kernel, const struct kernel_info *instance,
		    const struct grid *grid, struct drm_mfpga_write *writes,
		    struct drm_mfpga_reloc *relocs, struct access *accesses)
{
	struct drm_mfpga_reloc *nulls = relocs + kernel->buffer_count;
	int count = 0;

	for (unsigned int i = 0; i < instance->arg_count; i++) {
		const struct arg_value *value = &kernel->values[i];
		const struct kernel_arg *arg = &instance->args[i];

		if (!value->set)
			return fail(-EINVAL, "argument %s of kernel %s is not set", arg->name,
				    instance->name);
		if (value->access.buffer) {
			relocs[count] = (struct drm_mfpga_reloc){ arg->reg };
			accesses[count++] = value->access;
		} else if (kind_of(arg) == MFPGA_ARG_BUFFER) {
			*--nulls = (struct drm_mfpga_reloc){ arg->reg };
		} else if (kind_of(arg) == MFPGA_ARG_LOCAL) {
			writes = write_number(writes, arg, value->size);
		} else {
			for (uint32_t at = 0; at < arg->size; at += WORD)
				*writes++ = (struct drm_mfpga_write){
					arg->reg + at, le32toh(value->words[at / WORD])
				};
		}
	}
	for (unsigned int i = 0; i < instance->hidden_count; i++)
		writes = write_number(writes, &instance->hidden[i],
				      grid_value(grid, &instance->hidden[i]));
	return count;
}
