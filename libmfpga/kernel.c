// SPDX-License-Identifier: MIT
/* Kernels: their instances on a context's boards, and the arguments of their next launch. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

#define WORD sizeof(uint32_t)

static const struct kernel_info *find_first(const struct mfpga_context *context, const char *name)
{
	for (unsigned int i = 0; i < context->site_count; i++) {
		const struct mfpga_board *board = context->sites[i].board;

		for (unsigned int k = 0; k < board->kernel_count; k++)
			if (!strcmp(board->kernels[k].name, name))
				return &board->kernels[k];
	}
	return NULL;
}

static bool same_signature(const struct kernel_info *a, const struct kernel_info *b)
{
	if (strcmp(a->name, b->name) != 0 || a->arg_count != b->arg_count)
		return false;
	for (unsigned int i = 0; i < a->arg_count; i++)
		if (strcmp(a->args[i].name, b->args[i].name) != 0 ||
		    a->args[i].access != b->args[i].access ||
		    (!a->args[i].access && a->args[i].size != b->args[i].size))
			return false;
	return true;
}

static bool lay_out(struct mfpga_kernel *kernel)
{
	const struct mfpga_context *context = kernel->context;
	const struct kernel_info *info = kernel->info;

	for (unsigned int i = 0; i < context->site_count; i++)
		for (unsigned int k = 0; k < context->sites[i].board->kernel_count; k++)
			if (same_signature(info, &context->sites[i].board->kernels[k]))
				kernel->instances[i] |= UINT64_C(1) << k;

	kernel->words = calloc(1, MFPGA_DESC_MAX_ARG_END);
	for (unsigned int i = 0; kernel->words && i < info->arg_count; i++) {
		kernel->values[i].words = kernel->words + kernel->word_count;
		if (info->args[i].access)
			kernel->buffer_count++;
		else
			kernel->word_count += howmany(info->args[i].size, WORD);
	}
	return kernel->words;
}

int mfpga_kernel_create(struct mfpga_context *context, const char *name,
			struct mfpga_kernel **kernel)
{
	const struct kernel_info *info = find_first(context, name);
	struct mfpga_kernel *made;

	if (!info)
		return fail(-ENOENT, "no board has a kernel named '%s'", name);
	made = calloc(1, sizeof(*made) + info->arg_count * sizeof(made->values[0]));
	if (!made)
		return fail_no_memory();
	made->context = context;
	made->info = info;
	if (!lay_out(made)) {
		free(made);
		return fail_no_memory();
	}

	context_lock(context);
	LIST_INSERT_HEAD(&context->kernels, made, link);
	context_unlock(context);
	*kernel = made;
	return 0;
}

void mfpga_kernel_free(struct mfpga_kernel *kernel)
{
	if (!kernel)
		return;
	context_lock(kernel->context);
	LIST_REMOVE(kernel, link);
	for (unsigned int i = 0; i < kernel->info->arg_count; i++)
		buffer_put(kernel->values[i].access.buffer);
	context_unlock(kernel->context);
	free(kernel->words);
	free(kernel);
}

static int check_arg(const struct mfpga_kernel *kernel, unsigned int index, bool is_buffer)
{
	const struct kernel_info *info = kernel->info;

	if (index >= info->arg_count)
		return fail(-ENOENT, "kernel %s has %u arguments, so none with index %u",
			    info->name, info->arg_count, index);
	if (!!info->args[index].access != is_buffer)
		return fail(-EINVAL, "argument %s of kernel %s is a %s", info->args[index].name,
			    info->name, is_buffer ? "scalar" : "buffer");
	return 0;
}

int mfpga_kernel_set_value_at(struct mfpga_kernel *kernel, unsigned int index, const void *value,
			      size_t size)
{
	int ret = check_arg(kernel, index, false);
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

int mfpga_kernel_set_buffer_at(struct mfpga_kernel *kernel, unsigned int index,
			       struct mfpga_buffer *buffer, uint64_t offset, uint64_t size)
{
	/* A kernel may write only some of its range, so the rest must be there already. */
	struct access access = { buffer, offset, size, .reads = true };
	int ret = check_arg(kernel, index, true) ?: buffer_check(kernel->context, &access);

	if (ret)
		return ret;
	access.writes = kernel->info->args[index].access & MFPGA_DESC_ARG_WRITE;

	context_lock(kernel->context);
	buffer->refs++;
	buffer_put(kernel->values[index].access.buffer);
	kernel->values[index].access = access;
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

/* Returns the number of an instance on the site, or a negative errno. */
int kernel_choose_instance(const struct mfpga_kernel *kernel, const struct site *site,
			   unsigned int turn)
{
	uint64_t instances = kernel->instances[site->index];

	if (!instances)
		return fail(-ENOENT, "board %s has no kernel %s with these arguments",
			    site->board->slot, kernel->info->name);
	for (turn %= __builtin_popcountll(instances); turn; turn--)
		instances &= instances - 1;
	return __builtin_ctzll(instances);
}

/* Fills word_count writes, and buffer_count accesses and relocations without targets. */
int kernel_snapshot(const struct mfpga_kernel *kernel, const struct kernel_info *instance,
		    struct drm_mfpga_write *writes, struct drm_mfpga_reloc *relocs,
		    struct access *accesses)
{
	for (unsigned int i = 0; i < instance->arg_count; i++) {
		const struct arg_value *value = &kernel->values[i];
		const struct kernel_arg *arg = &instance->args[i];

		if (!value->set)
			return fail(-EINVAL, "argument %s of kernel %s is not set", arg->name,
				    instance->name);
		if (arg->access) {
			*relocs++ = (struct drm_mfpga_reloc){ arg->reg };
			*accesses++ = value->access;
			continue;
		}
		for (uint32_t at = 0; at < arg->size; at += WORD)
			*writes++ = (struct drm_mfpga_write){ arg->reg + at,
							      le32toh(value->words[at / WORD]) };
	}
	return 0;
}
