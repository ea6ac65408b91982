// SPDX-License-Identifier: MIT
/* Reads descriptions. They come from the driver, which has checked all but the notes. */
#include <endian.h>
#include <stdlib.h>
#include <sys/param.h>

#include "board.h"

static size_t max_args(uint32_t size)
{
	return size / sizeof(struct mfpga_desc_arg);
}

static void add_kernel(struct design *design, const struct mfpga_desc_kernel *record)
{
	struct kernel_info *kernel = &design->kernels[design->kernel_count++];
	const struct kernel_info *last = kernel == design->kernels ? NULL : kernel - 1;

	*kernel = (struct kernel_info){
		.name = record->name,
		.args = last ? last->args + last->arg_count : design->args,
		.hidden = last ? last->hidden + last->hidden_count :
				 design->args + max_args(design->size),
		.one_group = le32toh(record->record.flags) & MFPGA_DESC_KERNEL_ONE_GROUP,
		.max_group_size = le32toh(record->max_group_size),
	};
	for (int i = 0; i < DIMENSIONS; i++)
		kernel->group_size[i] = le32toh(record->group_size[i]);
}

static struct kernel_arg *add_arg(struct kernel_info *kernel, const struct mfpga_desc_arg *record)
{
	const struct kernel_arg arg = {
		.name = record->name,
		.reg = le16toh(record->offset),
		.size = le16toh(record->size),
		.access = le32toh(record->record.flags),
		.role = le16toh(record->role),
		.dimension = le16toh(record->dimension),
	};
	struct kernel_arg *place = arg.role >= MFPGA_DESC_ROLE_WORK_DIM ?
					   &kernel->hidden[kernel->hidden_count++] :
					   &kernel->args[kernel->arg_count++];

	*place = arg;
	if (!arg.access)
		kernel->word_count += howmany(arg.size, WORD);
	return place;
}

/* It is about the argument, or without one about the kernel. */
static void add_note(struct kernel_info *kernel, struct kernel_arg *arg,
		     const struct mfpga_desc_note *note)
{
	const size_t size = le16toh(note->record.size);
	uint32_t topic;

	if (size <= sizeof(*note) || ((const char *)note)[size - 1])
		return;
	topic = le32toh(note->topic);
	if (topic == MFPGA_DESC_FULL_NAME)
		*(arg ? &arg->name : &kernel->name) = note->text;
	else if (topic == MFPGA_DESC_INSTANCE)
		kernel->instance = note->text;
	else if (topic == MFPGA_DESC_ATTRIBUTES)
		kernel->attributes = note->text;
	else if (topic == MFPGA_DESC_LOCAL_BYTES)
		kernel->local_bytes = strtoul(note->text, NULL, 10);
	else if (topic == MFPGA_DESC_TYPE && arg)
		arg->type = note->text;
	else if (topic == MFPGA_DESC_CONSTANT && arg)
		arg->constant = true;
}

static void add_bank(struct design *design, const struct mfpga_desc_bank *bank)
{
	if (le32toh(bank->record.flags) & MFPGA_DESC_BANK_MANAGED) {
		design->managed_banks |= UINT32_C(1) << design->bank_count;
		design->largest_bank = MAX(design->largest_bank, le64toh(bank->size));
	}
	design->bank_count++;
}

/* *arg is the latest kernel's latest argument, if it has one. */
static void add_record(struct design *design, uint16_t type, const void *record,
		       struct kernel_arg **arg)
{
	struct kernel_info *kernel =
		design->kernel_count ? &design->kernels[design->kernel_count - 1] : NULL;

	switch (type) {
	case MFPGA_DESC_BOARD:
		design->name = ((const struct mfpga_desc_board *)record)->name;
		design->vendor = le16toh(((const struct mfpga_desc_board *)record)->vendor);
		break;
	case MFPGA_DESC_IMAGE:
		design->name = ((const struct mfpga_desc_image *)record)->name;
		break;
	case MFPGA_DESC_SHELL:
		design->shell = record;
		break;
	case MFPGA_DESC_BANK:
		add_bank(design, record);
		break;
	case MFPGA_DESC_REGION:
		design->regions[design->region_count++] =
			((const struct mfpga_desc_region *)record)->name;
		break;
	case MFPGA_DESC_KERNEL:
		add_kernel(design, record);
		*arg = NULL;
		break;
	case MFPGA_DESC_ARG:
		if (kernel)
			*arg = add_arg(kernel, record);
		break;
	case MFPGA_DESC_NOTE:
		if (kernel)
			add_note(kernel, *arg, record);
		break;
	default:
		break;
	}
}

static void add_records(struct design *design)
{
	struct kernel_arg *arg = NULL;

	for (size_t at = sizeof(struct mfpga_desc_header); at < design->size;) {
		const struct mfpga_desc_record *record = (void *)((char *)design->records + at);

		add_record(design, le16toh(record->type), record, &arg);
		at += le16toh(record->size);
	}
}

int design_read(const struct mfpga_board *board, uint32_t query, uint32_t index,
		struct design **result)
{
	struct design *design;
	uint32_t size = 0;
	int ret = board_query(board, query, index, NULL, &size);

	if (ret)
		return ret;
	/* Hidden arguments take the second half. */
	design = calloc(1, sizeof(*design) + 2 * max_args(size) * sizeof(design->args[0]));
	if (!design)
		return fail_no_memory();
	design->size = size;
	design->records = malloc(size);
	ret = design->records ? board_query(board, query, index, design->records, &size) :
				fail_no_memory();
	if (ret) {
		design_free(design);
		return ret;
	}
	add_records(design);
	*result = design;
	return 0;
}

void design_free(struct design *design)
{
	if (design)
		free(design->records);
	free(design);
}
