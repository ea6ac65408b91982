// SPDX-License-Identifier: MIT
/* Tells in JSON what a file holds. */
#include <stdio.h>

#include "describe.h"
#include "file.h"

static void describe_arg(struct json_object *out, const struct arg *arg)
{
	static const char *const kinds[ARG_KINDS] = { "scalar", "buffer", "buffer", "local",
						      "stream" };

	put_text(out, "name", arg->name);
	if (arg->id != NO_ID)
		put_number(out, "id", arg->id);
	else
		put_text(out, "role", arg->role ? roles[arg->role].name : "unknown");
	if (roles[arg->role].has_dimension)
		put_number(out, "dimension", arg->dimension);
	put_text(out, "kind", kinds[arg->kind]);
	put_text(out, "type", arg->type);
	put_number(out, "offset", arg->offset);
	put_number(out, "size", arg->size);
	put_text(out, "access", access_names[arg->access]);
	put_text(out, "banks", arg->banks);
}

static void describe_instance(struct json_object *out, const struct design *design,
			      const struct instance *instance)
{
	struct json_object *wires;

	put_text(out, "name", instance->name);
	put_number(out, "address", instance->address);
	put_number(out, "size", instance->size);
	wires = put_array(out, "connections");
	for (const struct wire *wire = instance->wires; wire; wire = wire->next) {
		struct json_object *item = put_object(wires, NULL);

		put_number(item, "argument", (unsigned int)wire->arg_id);
		put_number(item, "bank", wire->memory - design->memories);
	}
}

static void describe_kernel(struct json_object *out, const struct design *design,
			    const struct kernel *kernel)
{
	struct json_object *array;

	put_text(out, "name", kernel->name);
	put_text(out, "protocol", kernel_protocol_name(kernel));
	put_flag(out, "interrupt", kernel->interrupt);
	put_flag(out, "soft_reset", kernel->soft_reset);
	put_flag(out, "one_group", kernel->one_group);
	array = put_array(out, "group_size");
	for (size_t i = 0; i < ARRAY_SIZE(kernel->group_size); i++)
		put_number(array, NULL, kernel->group_size[i]);
	put_number(out, "max_group_size", kernel->max_group_size);
	array = put_array(out, "arguments");
	for (unsigned int i = 0; i < kernel->arg_count; i++)
		describe_arg(put_object(array, NULL), &kernel->args[i]);
	array = put_array(out, "instances");
	for (unsigned int i = 0; i < kernel->instance_count; i++)
		describe_instance(put_object(array, NULL), design, &kernel->instances[i]);
}

static void describe_kernels(struct json_object *out, const struct design *design)
{
	struct json_object *array = put_array(out, "kernels");

	for (unsigned int i = 0; i < design->kernel_count; i++)
		describe_kernel(put_object(array, NULL), design, &design->kernels[i]);
}

static struct json_object *put_range(struct json_object *array, const char *name, uint64_t address,
				     uint64_t size)
{
	struct json_object *item = put_object(array, NULL);

	put_text(item, "name", name);
	put_number(item, "address", address);
	put_number(item, "size", size);
	return item;
}

static void describe_memories(struct json_object *out, const struct design *design)
{
	struct json_object *array = put_array(out, "banks");

	for (unsigned int i = 0; i < design->memory_count; i++) {
		const struct memory *memory = &design->memories[i];
		struct json_object *item =
			put_range(array, memory->name, memory->address, memory->size);

		put_text(item, "type", memory->type);
		put_flag(item, "used", memory->used);
	}
}

static void describe_blocks(struct json_object *out, const struct mfpga_image_file *file)
{
	struct json_object *array = put_array(out, "blocks");

	for (unsigned int i = 0; i < file->block_count; i++)
		put_range(array, file->blocks[i].name, file->blocks[i].address,
			  file->blocks[i].size);
}

static void describe_bitstream(struct json_object *out, const struct mfpga_image_file *file)
{
	if (!file->bitstream.payload.size)
		return;
	put_number(out, "bitstream_size", file->bitstream.payload.size);
	if (file->bitstream.idcode)
		put_number(out, "idcode", file->bitstream.idcode);
	if (file->format != MFPGA_IMAGE_RBF)
		put_flag(out, "partial", file->bitstream.partial);
}

void describe_part(struct json_object *out, const struct part *part)
{
	char uuid[UUID_TEXT_SIZE];

	format_uuid(uuid, part->image.shell);
	put_text(out, "name", part->image.name);
	put_text(out, "shell", uuid);
	put_number(out, "region", le32toh(part->image.region));
	put_number(out, "idcode", le32toh(part->image.idcode));
	put_number(out, "bitstream_size", le32toh(part->image.bitstream_size));
	describe_kernels(out, &part->design);
}

int mfpga_image_file_describe(const struct mfpga_image_file *file, char **json)
{
	static const char *const formats[] = {
		[MFPGA_IMAGE_PACKED] = "mfpga", [MFPGA_IMAGE_XCLBIN] = "xclbin",
		[MFPGA_IMAGE_BIT] = "bit",	[MFPGA_IMAGE_BIN] = "bin",
		[MFPGA_IMAGE_RBF] = "rbf",	[MFPGA_IMAGE_KERNEL_XML] = "kernel-xml",
		[MFPGA_IMAGE_HWH] = "hwh",
	};
	struct json_object *out = json_begin(json_type_object);

	put_text(out, "format", formats[file->format]);
	put_flag(out, "gzipped", file->gzipped);
	put_text(out, "version", file->version);
	put_text(out, "uuid", file->uuid);
	put_text(out, "platform", file->platform);
	put_text(out, "design", file->design_name);
	put_text(out, "date", file->date);
	put_text(out, "device", file->device);
	put_text(out, "aws_image", file->aws_image);
	describe_bitstream(out, file);

	if (file->format == MFPGA_IMAGE_XCLBIN)
		describe_memories(out, &file->design);
	if (file->format == MFPGA_IMAGE_XCLBIN || file->format == MFPGA_IMAGE_KERNEL_XML)
		describe_kernels(out, &file->design);
	if (file->format == MFPGA_IMAGE_HWH)
		describe_blocks(out, file);
	if (file->format == MFPGA_IMAGE_PACKED) {
		struct json_object *parts = put_array(out, "parts");

		for (unsigned int i = 0; i < file->part_count; i++)
			describe_part(put_object(parts, NULL), &file->parts[i]);
	}
	return json_end(out, json);
}
