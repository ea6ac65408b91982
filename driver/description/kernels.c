// SPDX-License-Identifier: GPL-2.0-only
/* The records of kernels and their arguments, in a board's design or in an image. */
#include "device.h"
#include "parser.h"

/* Arguments follow the control registers, which a launch must not write. */
static const u16 first_arg_offsets[] = {
	[MFPGA_DESC_HLS_HS] = 0x10,
	[MFPGA_DESC_HLS_CHAIN] = 0x10,
	[MFPGA_DESC_CSR_V4] = 0x30,
	[MFPGA_DESC_CSR_V5] = 0x38,
};

const char *mfpga_parse_kernel(struct mfpga_parser *parser, const void *record)
{
	struct mfpga_records *records = parser->records;
	const struct mfpga_desc_kernel *in = record;
	struct mfpga_kernel_info *kernel;
	const char *problem;

	if (records->kernel_count == MFPGA_DESC_MAX_KERNELS)
		return "too many kernels";
	kernel = kzalloc_obj(*kernel, GFP_KERNEL_ACCOUNT);
	if (!kernel) {
		parser->error = -ENOMEM;
		return "out of memory";
	}
	records->kernels[records->kernel_count++] = kernel;

	kernel->name = in->name;
	kernel->protocol = le16_to_cpu(in->protocol);
	kernel->reset = le16_to_cpu(in->reset);
	kernel->one_group = le32_to_cpu(in->record.flags) & MFPGA_DESC_KERNEL_ONE_GROUP;
	kernel->null_is_ones = le32_to_cpu(in->record.flags) & MFPGA_DESC_KERNEL_NULL_IS_ONES;
	if (in->pad)
		return "bad padding";
	if (!kernel->protocol || kernel->protocol >= ARRAY_SIZE(first_arg_offsets))
		return "unknown control protocol";
	if (kernel->reset > MFPGA_DESC_RESET_SOFT ||
	    (kernel->reset && kernel->protocol > MFPGA_DESC_HLS_CHAIN))
		return "unknown kind of reset";

	problem = mfpga_check_name(in->name);
	if (!problem)
		problem = mfpga_parse_irq(parser, in->irq, true, &kernel->irq);
	if (problem)
		return problem;
	return mfpga_parse_window(parser, &in->window, first_arg_offsets[kernel->protocol],
				  &kernel->window);
}

static const char *add_port(struct mfpga_parser *parser, struct mfpga_kernel_info *kernel,
			    const struct mfpga_desc_arg *arg)
{
	const struct mfpga_description *desc = &parser->mdev->desc;
	unsigned long banks = le32_to_cpu(arg->banks);
	unsigned int size = le16_to_cpu(arg->size);
	const char *problem;
	unsigned int i;

	if (size != sizeof(u32) && size != sizeof(u64))
		return "a buffer's address takes 4 or 8 bytes";
	if (arg->role || arg->dimension)
		return "a buffer has a role";
	problem = mfpga_check_banks(desc, banks);
	if (problem)
		return problem;
	if (parser->region && banks & ~parser->region->banks)
		return "it reaches a bank that the region is not wired to";
	for_each_set_bit(i, &banks, desc->bank_count)
		if (size == sizeof(u32) && desc->banks[i].address + desc->banks[i].size > SZ_4G)
			return "a 32-bit address does not reach all of the bank";

	kernel->ports[kernel->port_count++] = (struct mfpga_port){
		.reg = le16_to_cpu(arg->offset),
		.wide = size == sizeof(u64),
		.access = le32_to_cpu(arg->record.flags),
		.banks = banks,
	};
	return NULL;
}

static const char *add_scalar(struct mfpga_kernel_info *kernel, const struct mfpga_desc_arg *arg)
{
	unsigned int role = le16_to_cpu(arg->role), dimension = le16_to_cpu(arg->dimension);
	unsigned int size = le16_to_cpu(arg->size);
	struct mfpga_counter *counter;

	if (arg->banks)
		return "a scalar has banks";
	if (role > MFPGA_DESC_ROLE_ZERO || dimension >= MFPGA_DIMENSIONS)
		return "unknown role or dimension";
	if (role != MFPGA_DESC_ROLE_USER && size != sizeof(u32) && size != sizeof(u64))
		return "an argument with a role takes 4 or 8 bytes";
	if (role != MFPGA_DESC_ROLE_GROUP_ID && role != MFPGA_DESC_ROLE_GLOBAL_ID)
		return NULL;

	counter = &(role == MFPGA_DESC_ROLE_GROUP_ID ? kernel->group_id :
						       kernel->global_id)[dimension];
	if (counter->reg)
		return "a second argument with this role";
	*counter = (struct mfpga_counter){ le16_to_cpu(arg->offset), size == sizeof(u64) };
	return NULL;
}

const char *mfpga_parse_arg(struct mfpga_parser *parser, const void *record)
{
	const struct mfpga_records *records = parser->records;
	const struct mfpga_desc_arg *arg = record;
	unsigned int offset = le16_to_cpu(arg->offset);
	unsigned int first = offset / sizeof(u32);
	unsigned int end = first + DIV_ROUND_UP(le16_to_cpu(arg->size), sizeof(u32));
	struct mfpga_kernel_info *kernel;

	if (!records->kernel_count)
		return "an argument before any kernel";
	kernel = records->kernels[records->kernel_count - 1];

	if (kernel->arg_count++ == MFPGA_DESC_MAX_ARGS)
		return "too many arguments";
	if (arg->pad || mfpga_check_name(arg->name))
		return "bad name or padding";
	if (offset % sizeof(u32) || offset < first_arg_offsets[kernel->protocol] || end == first ||
	    end > min_t(u64, MFPGA_ARG_WORDS, kernel->window.size / sizeof(u32)))
		return "the argument is empty, misaligned or outside the argument registers";
	if (find_next_bit(kernel->arg_words, end, first) < end)
		return "the argument overlaps another";

	bitmap_set(kernel->arg_words, first, end - first);
	kernel->word_count = max(kernel->word_count, end);
	if (arg->record.flags)
		return add_port(parser, kernel, arg);
	bitmap_set(kernel->scalar_words, first, end - first);
	return add_scalar(kernel, arg);
}
