// SPDX-License-Identifier: MIT
/* Reads a region image. Whether it fits a board is for the driver to say. */
#include <stdio.h>

#include "error.h"
#include "part.h"
#include "records.h"

static int read_kernel(struct design *design, struct pool *pool,
		       const struct mfpga_desc_kernel *record, struct span rest)
{
	unsigned int protocol = le16toh(record->protocol), count = 0;
	struct kernel *kernel = &design->kernels[design->kernel_count];
	union record next;

	if (design->kernel_count == MFPGA_DESC_MAX_KERNELS)
		return fail(-EINVAL, "more than %d kernels", MFPGA_DESC_MAX_KERNELS);
	if (!protocol || protocol >= PROTOCOL_COUNT ||
	    le16toh(record->reset) > MFPGA_DESC_RESET_SOFT)
		return fail(-EOPNOTSUPP, "the protocol or reset of kernel %s needs a newer mfpga",
			    record->name);
	while (records_next(&rest, &next) == MFPGA_DESC_ARG)
		count++;
	if (count > MFPGA_DESC_MAX_ARGS)
		return fail(-EINVAL, "kernel %s has more than %d arguments", record->name,
			    MFPGA_DESC_MAX_ARGS);

	*kernel = (struct kernel){
		.name = pool_text(pool, record->name, sizeof(record->name)),
		.protocol = protocol_names[protocol],
		.interrupt = le16toh(record->irq) != MFPGA_DESC_NO_IRQ,
		.soft_reset = le16toh(record->reset) == MFPGA_DESC_RESET_SOFT,
		.one_group = le32toh(record->record.flags) & MFPGA_DESC_KERNEL_ONE_GROUP,
		.max_group_size = le32toh(record->max_group_size),
		.args = pool_alloc(pool, count, sizeof(*kernel->args)),
		.instances = pool_alloc(pool, 1, sizeof(*kernel->instances)),
		.instance_count = 1,
	};
	if (!kernel->name || !kernel->args || !kernel->instances)
		return -ENOMEM;
	for (size_t i = 0; i < ARRAY_SIZE(kernel->group_size); i++)
		kernel->group_size[i] = le32toh(record->group_size[i]);
	*kernel->instances = (struct instance){ kernel->name, le64toh(record->window.offset),
						le32toh(record->window.size) };
	design->kernel_count++;
	return 0;
}

static const char *list_banks(struct pool *pool, uint32_t mask)
{
	char list[MFPGA_DESC_MAX_BANKS * sizeof(",31")] = "";
	int length = 0;

	for (unsigned int i = 0; i < MFPGA_DESC_MAX_BANKS; i++)
		if (mask >> i & 1)
			length += sprintf(list + length, "%s%u", length ? "," : "", i);
	return pool_text(pool, list, sizeof(list));
}

static int read_arg(struct design *design, struct pool *pool, const struct mfpga_desc_arg *record)
{
	struct arg arg = {
		.name = pool_text(pool, record->name, sizeof(record->name)),
		.banks = list_banks(pool, le32toh(record->banks)),
		.role = le16toh(record->role),
		.dimension = le16toh(record->dimension),
		.offset = le16toh(record->offset),
		.size = le16toh(record->size),
		.access = le32toh(record->record.flags),
	};
	struct kernel *kernel;

	if (!arg.name || !arg.banks)
		return -ENOMEM;
	if (!design->kernel_count)
		return fail(-EINVAL, "argument %s comes before any kernel", arg.name);
	if (arg.role >= ROLE_COUNT)
		return fail(-EOPNOTSUPP, "the role of argument %s needs a newer mfpga", arg.name);
	kernel = &design->kernels[design->kernel_count - 1];

	if (arg.role == MFPGA_DESC_ROLE_LOCAL_MEMORY)
		arg.kind = ARG_LOCAL;
	else if (arg.access)
		arg.kind = ARG_GLOBAL;
	for (unsigned int i = 0; i < kernel->arg_count; i++)
		arg.id += kernel->args[i].id != NO_ID;
	if (arg.role >= MFPGA_DESC_ROLE_WORK_DIM)
		arg.id = NO_ID;
	kernel->args[kernel->arg_count++] = arg;
	return 0;
}

static int read_kernels(struct design *design, struct pool *pool, struct span records)
{
	union record record;
	int type, error = 0;

	design->kernels = pool_alloc(pool, MFPGA_DESC_MAX_KERNELS, sizeof(*design->kernels));
	if (!design->kernels)
		return -ENOMEM;
	while (!error && (type = records_next(&records, &record))) {
		if (type == MFPGA_DESC_KERNEL)
			error = read_kernel(design, pool, &record.kernel, records);
		else if (type == MFPGA_DESC_ARG)
			error = read_arg(design, pool, &record.arg);
		else if (type > 0)
			error = fail(-EINVAL, "a region image cannot have a record of type %d",
				     type);
		else
			error = type;
	}
	return error;
}

static int check_bitstream(const struct part *part, size_t start)
{
	uint32_t size = le32toh(part->image.bitstream_size), crc;

	if (!size || size % sizeof(uint32_t) || size > MFPGA_DESC_MAX_BITSTREAM)
		return fail(-EINVAL, "a bitstream cannot have %u bytes", size);
	if (part->span.size != start + size)
		return fail(-EINVAL, "the region image is %s: expected %zu bytes, found %zu",
			    part->span.size < start + size ? "truncated" : "too long", start + size,
			    part->span.size);
	crc = checksum(span_from(part->span, start));
	if (crc != le32toh(part->image.bitstream_crc))
		return fail(-EINVAL, "the bitstream is damaged: expected CRC 0x%08x, found 0x%08x",
			    le32toh(part->image.bitstream_crc), crc);
	return 0;
}

int part_read(struct part *part, struct pool *pool, struct span span)
{
	struct span records;
	union record record;
	int type, error = records_open(span, &records);

	if (error)
		return error;
	type = records_next(&records, &record);
	if (type < 0)
		return type;
	if (type != MFPGA_DESC_IMAGE)
		return fail(-EINVAL, "a board's description, not an image");
	*part = (struct part){ span, record.image };
	if (le32toh(part->image.region) >= MFPGA_DESC_MAX_REGIONS)
		return fail(-EINVAL, "no shell has a region %u", le32toh(part->image.region));

	error = read_kernels(&part->design, pool, records);
	return error ?: check_bitstream(part, records.bytes + records.size - span.bytes);
}

/* In an image file and in the store alike. */
void part_file_name(const struct part *part, char name[PART_FILE_NAME_SIZE])
{
	char uuid[UUID_TEXT_SIZE];

	format_uuid(uuid, part->image.shell);
	snprintf(name, PART_FILE_NAME_SIZE, "%s-%u.bin", uuid, le32toh(part->image.region));
}

/* Orders by shell and region. */
int part_compare(const struct part *a, const struct part *b)
{
	int order = memcmp(a->image.shell, b->image.shell, UUID_SIZE);

	return order ?: (int)le32toh(a->image.region) - (int)le32toh(b->image.region);
}
