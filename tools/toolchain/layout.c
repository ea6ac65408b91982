// SPDX-License-Identifier: MIT
/* Gives arguments their registers, as the vendors' compilers do, and ports their banks. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define WORD 4U

/* Where the range starts in Intel's kernel CSR, and the rest from there. */
#define CSR_V4_RANGE 0x30
#define CSR_V5_RANGE 0x38
#define CSR_ARGS 0x48

static const struct {
	enum mfpga_desc_role role;
	unsigned int offset, size, dimensions;
} csr_range[] = {
	{ MFPGA_DESC_ROLE_WORK_DIM, 0x00, 4, 1 },    { MFPGA_DESC_ROLE_GROUP_ITEMS, 0x04, 4, 1 },
	{ MFPGA_DESC_ROLE_GLOBAL_SIZE, 0x08, 4, 3 }, { MFPGA_DESC_ROLE_NUM_GROUPS, 0x14, 4, 3 },
	{ MFPGA_DESC_ROLE_LOCAL_SIZE, 0x20, 4, 3 },  { MFPGA_DESC_ROLE_GLOBAL_OFFSET, 0x30, 8, 3 },
};

static struct arg *add_hidden(struct kernel *kernel, enum mfpga_desc_role role,
			      unsigned int dimension, unsigned int size)
{
	if (kernel->arg_count == MFPGA_DESC_MAX_ARGS)
		fail_at(kernel->location, "'%s' has more than %d arguments with the hidden ones",
			kernel->name, MFPGA_DESC_MAX_ARGS);
	kernel->args[kernel->arg_count] =
		(struct arg){ .role = role, .dimension = dimension, .size = size };
	return &kernel->args[kernel->arg_count++];
}

static unsigned int end_of(const struct arg *arg)
{
	return arg->offset + roundup(arg->size, WORD);
}

static void layout_csr(struct kernel *kernel, enum mfpga_desc_protocol protocol)
{
	unsigned int range = protocol == MFPGA_DESC_CSR_V4 ? CSR_V4_RANGE : CSR_V5_RANGE;
	unsigned int next = range + CSR_ARGS;

	kernel->protocol = protocol;
	for (unsigned int i = 0; i < kernel->parameter_count; i++) {
		kernel->args[i].offset = next;
		next = end_of(&kernel->args[i]);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(csr_range); i++)
		for (unsigned int d = 0; d < csr_range[i].dimensions; d++)
			add_hidden(kernel, csr_range[i].role, d, csr_range[i].size)->offset =
				range + csr_range[i].offset + d * csr_range[i].size;
}

/* Vitis HLS keeps a spare word after each argument. */
static const struct arg *find_overlap(const struct kernel *kernel, const struct arg *arg)
{
	for (const struct arg *other = kernel->args; other < kernel->args + kernel->arg_count;
	     other++)
		if (other != arg && other->offset && other->offset < end_of(arg) + WORD &&
		    arg->offset < end_of(other) + WORD)
			return other;
	return NULL;
}

static void place(struct kernel *kernel, struct arg *arg, unsigned int *next)
{
	const struct arg *other;

	if (arg->offset) {
		other = find_overlap(kernel, arg);
		if (other)
			fail_at(kernel->location, "the registers of '%s' and '%s' overlap",
				arg->name, other->name);
		return;
	}
	arg->offset = *next;
	while ((other = find_overlap(kernel, arg)))
		arg->offset = end_of(other) + WORD;
	*next = end_of(arg) + WORD;
}

static void place_vector(struct kernel *kernel, enum mfpga_desc_role role, unsigned int *next)
{
	for (unsigned int d = 0; d < 3; d++)
		place(kernel, add_hidden(kernel, role, d, WORD), next);
}

static bool is_task(const struct kernel *kernel)
{
	const unsigned int *size = kernel->group_size;

	return kernel->language == CIRCUIT_NATIVE ||
	       (size[0] * size[1] * size[2] == 1 && !symbols_use_work_items());
}

/* Real kernels have the first two vectors. The rest come last, so as to move nothing. */
static void layout_hls(struct kernel *kernel)
{
	unsigned int next = HLS_FIRST_ARG;

	if (!is_task(kernel)) {
		place_vector(kernel, MFPGA_DESC_ROLE_GROUP_ID, &next);
		place_vector(kernel, MFPGA_DESC_ROLE_GLOBAL_OFFSET, &next);
	}
	for (unsigned int i = 0; i < kernel->parameter_count; i++)
		place(kernel, &kernel->args[i], &next);
	if (!is_task(kernel)) {
		place(kernel, add_hidden(kernel, MFPGA_DESC_ROLE_WORK_DIM, 0, WORD), &next);
		place_vector(kernel, MFPGA_DESC_ROLE_LOCAL_SIZE, &next);
		place_vector(kernel, MFPGA_DESC_ROLE_NUM_GROUPS, &next);
	}
}

void layout_kernel(struct kernel *kernel, const struct shell *shell, const struct options *options)
{
	if (shell->altera)
		layout_csr(kernel, options->csr);
	else
		layout_hls(kernel);
	for (unsigned int i = 0; i < kernel->arg_count; i++)
		if (end_of(&kernel->args[i]) > MFPGA_DESC_MAX_ARG_END)
			fail_at(kernel->location, "'%s' needs more than %d bytes of registers",
				kernel->name, MFPGA_DESC_MAX_ARG_END);
}

/* A port goes by its bundle, or by any of its arguments. Returns whether there is one. */
static bool wire_port(struct kernel *kernel, const char *port, uint32_t bank)
{
	const struct arg *named = kernel_find_arg(kernel, port);
	const char *bundle = named && is_buffer(named) ? named->bundle : port;
	bool found = false;

	for (struct arg *arg = kernel->args; arg < kernel->args + kernel->parameter_count; arg++) {
		if (is_buffer(arg) && !strcmp(arg->bundle, bundle)) {
			arg->bank = bank;
			found = true;
		}
	}
	return found;
}

static void apply_wire(struct design *design, const struct shell *shell, const char *wire)
{
	char *copy = format("%s", wire), *rest = copy;
	const char *name = strsep(&rest, "."), *port = strsep(&rest, ":");
	bool found = false;
	uint32_t bank;

	if (!rest)
		errx(EX_USAGE, "--bank=%s: expected KERNEL.PORT:BANK", wire);
	bank = shell_find_bank(shell, rest);
	if (!bank)
		errx(EXIT_FAILURE, "--bank=%s: the board has no bank '%s'", wire, rest);
	for (unsigned int i = 0; i < design->kernel_count; i++)
		if (!strcmp(design->kernels[i].name, name))
			found = wire_port(&design->kernels[i], port, bank);
	if (!found)
		errx(EXIT_FAILURE, "--bank=%s: no kernel '%s' has a buffer or bundle '%s'", wire,
		     name, port);
	free(copy);
}

void layout_wire(struct design *design, const struct shell *shell, const struct options *options)
{
	for (unsigned int k = 0; k < design->kernel_count; k++) {
		struct kernel *kernel = &design->kernels[k];

		for (unsigned int i = 0; i < kernel->parameter_count; i++)
			if (is_buffer(&kernel->args[i]))
				kernel->args[i].bank =
					shell_find_bank(shell, kernel->args[i].bundle);
	}
	for (unsigned int i = 0; i < options->wires.count; i++)
		apply_wire(design, shell, options->wires.items[i]);
}

/* Returns why the region cannot take the design, or NULL. */
const char *layout_misfit(const struct design *design, const struct shell *shell,
			  const struct region *region)
{
	if (design->kernel_count > region->size / CIRCUIT_WINDOW)
		return format("it has room for %d kernels", (int)(region->size / CIRCUIT_WINDOW));

	for (unsigned int k = 0; k < design->kernel_count; k++) {
		const struct kernel *kernel = &design->kernels[k];

		for (unsigned int i = 0; i < kernel->parameter_count; i++) {
			const struct arg *arg = &kernel->args[i];

			if (is_buffer(arg) && !region->banks)
				return "it reaches no bank";
			if (arg->bank & ~region->banks)
				return format("it does not reach %s, which %s.%s is wired to",
					      shell->bank_names[__builtin_ctz(arg->bank)],
					      kernel->name, arg->name);
		}
	}
	return NULL;
}
