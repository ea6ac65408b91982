// SPDX-License-Identifier: MIT
/* Vivado's hardware handoff. It places blocks, but does not say how kernels are called. */
#include "error.h"
#include "xml.h"

#define MAX_BLOCKS 1024

static void read_range(struct xml *xml, const xmlNode *node)
{
	struct mfpga_image_file *file = xml->file;
	uint64_t base = xml_required_number(xml, node, "BASEVALUE", UINT64_MAX);
	uint64_t last = xml_required_number(xml, node, "HIGHVALUE", UINT64_MAX);
	struct block block = { xml_required_text(xml, node, "INSTANCE"), base, last - base + 1 };

	if (last < base)
		xml_fail(xml, node, -EINVAL, "the range of %s ends before it starts", block.name);
	/* Each master that reaches a block lists it. */
	for (const struct block *old = file->blocks; old < file->blocks + file->block_count; old++)
		if (old->address == base && !strcmp(old->name, block.name))
			return;
	if (file->block_count == MAX_BLOCKS)
		xml_fail(xml, node, -EFBIG, "more than %d address ranges", MAX_BLOCKS);
	else
		file->blocks[file->block_count++] = block;
}

/* Masters are modules, or ports of the design. */
static void read_masters(struct xml *xml, const xmlNode *parent, const char *name)
{
	for (const xmlNode *master = xml_child(parent, name); master; master = xml_next(master))
		for (const xmlNode *node = xml_child(xml_child(master, "MEMORYMAP"), "MEMRANGE");
		     node && !xml->error; node = xml_next(node))
			read_range(xml, node);
}

void hwh_read(struct xml *xml, const xmlNode *system)
{
	const xmlNode *info = xml_child(system, "SYSTEMINFO");
	struct mfpga_image_file *file = xml->file;

	file->format = MFPGA_IMAGE_HWH;
	file->design_name = xml_text(xml, info, "NAME");
	file->device = xml_text(xml, info, "DEVICE");
	file->blocks = xml_alloc(xml, MAX_BLOCKS, sizeof(*file->blocks));
	read_masters(xml, xml_child(system, "EXTERNALINTERFACES"), "BUSINTERFACE");
	read_masters(xml, xml_child(system, "MODULES"), "MODULE");
}
