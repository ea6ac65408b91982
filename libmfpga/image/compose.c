// SPDX-License-Identifier: MIT
/* Turns a design's kernels into records, and refuses what could not run in the region. */
#include <stdio.h>
#include <sys/param.h>

#include "compose.h"
#include "error.h"
#include "records.h"

#define WORD sizeof(uint32_t)
/* Before it are the control, interrupt enable and status registers. */
#define HLS_FIRST_ARG 0x10
#define CSR_V4_LAUNCH_BLOCK 0x30
#define CSR_V5_LAUNCH_BLOCK 0x38

/* The registers through which Intel's kernels take their range. */
static const struct {
	enum mfpga_desc_role role;
	uint32_t offset, size;
} launch_block[] = {
	{ MFPGA_DESC_ROLE_WORK_DIM, 0x00, 4 },	  { MFPGA_DESC_ROLE_GROUP_ITEMS, 0x04, 4 },
	{ MFPGA_DESC_ROLE_GLOBAL_SIZE, 0x08, 4 }, { MFPGA_DESC_ROLE_NUM_GROUPS, 0x14, 4 },
	{ MFPGA_DESC_ROLE_LOCAL_SIZE, 0x20, 4 },  { MFPGA_DESC_ROLE_GLOBAL_OFFSET, 0x30, 8 },
};

struct composer {
	const struct target *target;
	uint8_t *records;
	size_t size, room;
	struct placed {
		const struct instance *instance;
		uint64_t offset, size;
	} placed[MFPGA_DESC_MAX_KERNELS];
	unsigned int count;

	/* Of the instance at hand. */
	const struct kernel *kernel;
	const struct instance *instance;
	uint32_t first_offset, end_offset;
	unsigned int arg_count;
	const char *word_owners[MFPGA_DESC_MAX_ARG_END / WORD];
};

/* The text, if any, follows the @size bytes of the record. */
static int emit(struct composer *composer, struct mfpga_desc_record *record, uint16_t type,
		size_t size, const char *text)
{
	size_t total = roundup(size + (text ? strlen(text) + 1 : 0), sizeof(uint64_t));
	uint8_t *out = composer->records + composer->size;

	if (total > composer->room - composer->size)
		return fail(-EFBIG, "the kernels' records take more than %d KiB",
			    MFPGA_DESC_MAX_SIZE >> 10);
	record->type = htole16(type);
	record->size = htole16(total);
	memset(out, 0, total);
	memcpy(out, record, size);
	if (text)
		memcpy(out + size, text, strlen(text) + 1);
	composer->size += total;
	return 0;
}

/* There is no note without a text. */
static int emit_note(struct composer *composer, enum mfpga_desc_topic topic, const char *text)
{
	struct mfpga_desc_note note = { .topic = htole32(topic) };

	return text ? emit(composer, &note.record, MFPGA_DESC_NOTE, sizeof(note), text) : 0;
}

static int emit_full_name(struct composer *composer, const char *name)
{
	return emit_note(composer, MFPGA_DESC_FULL_NAME,
			 strlen(name) < MFPGA_DESC_NAME_SIZE ? NULL : name);
}

/* The readers have put '?' for what is not ASCII. */
static int set_name(char field[MFPGA_DESC_NAME_SIZE], const char *name)
{
	if (!*name || strpbrk(name, " ?"))
		return fail(-EINVAL, "a name has only ASCII characters, and no spaces");
	memcpy(field, name, strnlen(name, MFPGA_DESC_NAME_SIZE - 1));
	return 0;
}

static int claim_registers(struct composer *composer, const struct arg *arg)
{
	uint64_t end = roundup((uint64_t)arg->offset + arg->size, WORD);

	if (arg->offset % WORD || !arg->size)
		return fail(-EINVAL, "expected bytes at a multiple of 4, found %u at 0x%x",
			    arg->size, arg->offset);
	if (arg->offset < composer->first_offset || end > composer->end_offset)
		return fail(
			-EINVAL,
			"it is outside the argument registers: expected 0x%x to 0x%x, found 0x%x to 0x%jx",
			composer->first_offset, composer->end_offset, arg->offset, (uintmax_t)end);
	for (size_t word = arg->offset / WORD; word < end / WORD; word++) {
		if (composer->word_owners[word])
			return fail(-EINVAL, "it overlaps %s at 0x%zx", composer->word_owners[word],
				    word * WORD);
		composer->word_owners[word] = arg->name;
	}
	return 0;
}

static int check_arg(const struct arg *arg)
{
	if (arg->kind == ARG_STREAM)
		return fail(-EOPNOTSUPP, "streams are not supported");
	if (arg->id == NO_ID && arg->role < MFPGA_DESC_ROLE_WORK_DIM)
		return fail(-EOPNOTSUPP,
			    "it has no id, and is no hidden argument that mfpga can set");
	if ((arg->access || arg->role) && arg->size != sizeof(uint32_t) &&
	    arg->size != sizeof(uint64_t))
		return fail(-EINVAL, "expected 4 or 8 bytes, found %u", arg->size);
	return 0;
}

static int compose_arg(struct composer *composer, const struct arg *arg)
{
	struct mfpga_desc_arg record = {
		.record.flags = htole32(arg->access),
		.offset = htole16(arg->offset),
		.size = htole16(arg->size),
		.role = htole16(arg->role),
		.dimension = htole16(arg->dimension),
	};
	uint32_t banks = 0;
	int error;

	if (composer->arg_count++ == MFPGA_DESC_MAX_ARGS)
		return fail(-EFBIG, "more than %d arguments", MFPGA_DESC_MAX_ARGS);
	error = check_arg(arg);
	error = error ?: set_name(record.name, arg->name);
	error = error ?: claim_registers(composer, arg);
	if (!error && arg->access)
		error = wiring_find_banks(composer->target, composer->kernel, composer->instance,
					  arg, &banks);
	if (error)
		return fail_in(error, "argument %s", arg->name);
	record.banks = htole32(banks);
	error = emit(composer, &record.record, MFPGA_DESC_ARG, sizeof(record), NULL);
	if (error || arg->id == NO_ID)
		return error;
	error = emit_full_name(composer, arg->name);
	error = error ?: emit_note(composer, MFPGA_DESC_TYPE, arg->type);
	return error ?:
		       emit_note(composer, MFPGA_DESC_CONSTANT,
				 arg->kind == ARG_CONSTANT ? "" : NULL);
}

/* A program's arguments are numbered by the order of their records. */
static int compose_args(struct composer *composer)
{
	const struct arg *args = composer->kernel->args, *end = args + composer->kernel->arg_count;
	int count = 0, error = 0;

	for (const struct arg *arg = args; arg < end; arg++)
		count += arg->id != NO_ID;
	for (int id = 0; id < count && !error; id++) {
		const struct arg *arg = args;

		while (arg < end && arg->id != id)
			arg++;
		if (arg == end)
			return fail(-EINVAL,
				    "expected arguments with ids 0 to %d, found none with %d",
				    count - 1, id);
		error = compose_arg(composer, arg);
	}
	for (const struct arg *arg = args; arg < end && !error; arg++)
		if (arg->id == NO_ID)
			error = compose_arg(composer, arg);
	return error;
}

static int compose_launch_block(struct composer *composer)
{
	int error = 0;

	for (size_t i = 0; i < ARRAY_SIZE(launch_block); i++) {
		const struct role_info *role = &roles[launch_block[i].role];
		struct arg arg = {
			.name = role->name,
			.id = NO_ID,
			.role = launch_block[i].role,
			.offset = composer->first_offset + launch_block[i].offset,
			.size = launch_block[i].size,
		};

		for (; arg.dimension < (role->has_dimension ? 3 : 1) && !error; arg.dimension++) {
			error = compose_arg(composer, &arg);
			arg.offset += arg.size;
		}
	}
	return error;
}

static int place(struct composer *composer, struct mfpga_desc_window *window)
{
	const struct instance *instance = composer->instance;
	const struct target *target = composer->target;
	uint64_t offset = instance->address - target->base;
	uint64_t size = instance->size ?: MFPGA_DESC_MAX_ARG_END;
	uint32_t room = le32toh(target->region->window.size);

	if (composer->count == MFPGA_DESC_MAX_KERNELS)
		return fail(-EFBIG, "more than %d kernels", MFPGA_DESC_MAX_KERNELS);
	if (instance->address < target->base || offset > room || size > room - offset)
		return fail(
			-EINVAL,
			"it is outside the window of region %s: expected 0x%jx to 0x%jx, found 0x%jx to 0x%jx",
			target->region->name, (uintmax_t)target->base,
			(uintmax_t)(target->base + room), (uintmax_t)instance->address,
			(uintmax_t)(instance->address + size));
	if (offset % WORD || size < HLS_FIRST_ARG)
		return fail(-EINVAL, "its registers are misaligned or too few");
	for (const struct placed *old = composer->placed; old < composer->placed + composer->count;
	     old++)
		if (offset < old->offset + old->size && old->offset < offset + size)
			return fail(
				-EINVAL,
				"it overlaps %s at 0x%jx; each instance needs an addrRemap of its own",
				old->instance->name, (uintmax_t)old->instance->address);

	composer->placed[composer->count++] = (struct placed){ instance, offset, size };
	composer->end_offset = MIN(size, MFPGA_DESC_MAX_ARG_END);
	*window = (struct mfpga_desc_window){ htole64(offset), htole32(size) };
	return 0;
}

static int compose_kernel_notes(struct composer *composer)
{
	const struct kernel *kernel = composer->kernel;
	const char *instance = composer->instance->name;
	char bytes[sizeof("4294967295")];
	int error = emit_full_name(composer, kernel->name);

	snprintf(bytes, sizeof(bytes), "%u", kernel->local_bytes);
	if (!error && strcmp(instance, kernel->name) != 0)
		error = emit_note(composer, MFPGA_DESC_INSTANCE, instance);
	error = error ?: emit_note(composer, MFPGA_DESC_ATTRIBUTES, kernel->attributes);
	return error ?:
		       emit_note(composer, MFPGA_DESC_LOCAL_BYTES,
				 kernel->local_bytes ? bytes : NULL);
}

static int compose_instance(struct composer *composer)
{
	static const uint32_t first_offsets[PROTOCOL_COUNT] = {
		[MFPGA_DESC_HLS_HS] = HLS_FIRST_ARG,
		[MFPGA_DESC_HLS_CHAIN] = HLS_FIRST_ARG,
		[MFPGA_DESC_CSR_V4] = CSR_V4_LAUNCH_BLOCK,
		[MFPGA_DESC_CSR_V5] = CSR_V5_LAUNCH_BLOCK,
	};
	const struct kernel *kernel = composer->kernel;
	enum mfpga_desc_protocol protocol = kernel_protocol(kernel);
	struct mfpga_desc_kernel record = {
		.record.flags =
			htole32((kernel->one_group ? MFPGA_DESC_KERNEL_ONE_GROUP : 0) |
				(kernel->null_is_ones ? MFPGA_DESC_KERNEL_NULL_IS_ONES : 0)),
		.protocol = htole16(protocol),
		.reset =
			htole16(kernel->soft_reset ? MFPGA_DESC_RESET_SOFT : MFPGA_DESC_RESET_NONE),
		.irq = htole16(kernel->interrupt ? 0 : MFPGA_DESC_NO_IRQ),
		.max_group_size = htole32(kernel->max_group_size),
	};
	int error;

	if (kernel->undescribed)
		return fail(-EINVAL, "the metadata does not give its arguments");
	if (!protocol)
		return fail(
			-EOPNOTSUPP,
			"expected the protocol ap_ctrl_hs, ap_ctrl_chain, intel_csr_v4 or intel_csr_v5, found %s",
			kernel->protocol);
	for (size_t i = 0; i < ARRAY_SIZE(record.group_size); i++)
		record.group_size[i] = htole32(kernel->group_size[i]);
	composer->first_offset = first_offsets[protocol];
	composer->arg_count = 0;
	memset((void *)composer->word_owners, 0, sizeof(composer->word_owners));

	error = set_name(record.name, kernel->name);
	error = error ?: place(composer, &record.window);
	error = error ?: emit(composer, &record.record, MFPGA_DESC_KERNEL, sizeof(record), NULL);
	error = error ?: compose_kernel_notes(composer);
	error = error ?: compose_args(composer);
	return !error && protocol_is_csr(protocol) ? compose_launch_block(composer) : error;
}

/* Returns the bytes that the records take, or a negative errno. */
int compose_kernels(const struct target *target, const struct design *design, uint8_t *records,
		    size_t room)
{
	struct composer composer = { .target = target, .records = records, .room = room };

	if (!design->kernel_count)
		return fail(-EINVAL, "it describes no kernel");
	for (unsigned int i = 0; i < design->kernel_count; i++) {
		composer.kernel = &design->kernels[i];
		for (unsigned int j = 0; j < composer.kernel->instance_count; j++) {
			int error;

			composer.instance = &composer.kernel->instances[j];
			error = compose_instance(&composer);
			if (error)
				return fail_in(error, "kernel %s", composer.instance->name);
		}
	}
	return (int)composer.size;
}
