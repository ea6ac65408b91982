// SPDX-License-Identifier: MIT
/* Describes the kernels in Vitis's kernel.xml, with the extensions that mfpga reads. */
#include <err.h>
#include <libxml/tree.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define CONTROL_PORT "s_axi_control"
/* A host keeps each component of a hidden vector in a size_t. */
#define COMPONENT_SIZE 8

static const char *const protocols[] = {
	[MFPGA_DESC_HLS_HS] = "ap_ctrl_hs",
	[MFPGA_DESC_HLS_CHAIN] = "ap_ctrl_chain",
	[MFPGA_DESC_CSR_V4] = "intel_csr_v4",
	[MFPGA_DESC_CSR_V5] = "intel_csr_v5",
};

static const char *const hidden_names[] = {
	[MFPGA_DESC_ROLE_WORK_DIM] = "work_dim",
	[MFPGA_DESC_ROLE_GLOBAL_OFFSET] = "global_offset",
	[MFPGA_DESC_ROLE_LOCAL_SIZE] = "local_size",
	[MFPGA_DESC_ROLE_NUM_GROUPS] = "num_groups",
	[MFPGA_DESC_ROLE_GROUP_ID] = "group_id",
};

static xmlNode *add(xmlNode *parent, const char *name)
{
	xmlNode *node = xmlNewChild(parent, NULL, BAD_CAST name, NULL);

	if (!node)
		errx(EXIT_FAILURE, "no memory for the kernels' XML");
	return node;
}

static void set(xmlNode *node, const char *name, const char *value)
{
	if (!xmlNewProp(node, BAD_CAST name, BAD_CAST value))
		errx(EXIT_FAILURE, "no memory for the kernels' XML");
}

static void set_owned(xmlNode *node, const char *name, char *value)
{
	set(node, name, value);
	free(value);
}

static void set_decimal(xmlNode *node, const char *name, unsigned int value)
{
	set_owned(node, name, format("%u", value));
}

static void set_hex(xmlNode *node, const char *name, unsigned int value)
{
	set_owned(node, name, format("0x%X", value));
}

static void set_port(xmlNode *node, const char *name, const struct arg *arg)
{
	if (is_buffer(arg))
		set_owned(node, name, format("m_axi_%s", arg->bundle));
	else
		set(node, name, CONTROL_PORT);
}

static bool is_first_of_port(const struct kernel *kernel, const struct arg *arg)
{
	for (const struct arg *other = kernel->args; other < arg; other++)
		if (is_buffer(other) && !strcmp(other->bundle, arg->bundle))
			return false;
	return true;
}

static void add_ports(xmlNode *ports, const struct kernel *kernel)
{
	xmlNode *port = add(ports, "port");

	set(port, "name", CONTROL_PORT);
	set(port, "mode", "slave");
	set_hex(port, "range", CIRCUIT_WINDOW);
	for (unsigned int i = 0; i < kernel->parameter_count; i++) {
		const struct arg *arg = &kernel->args[i];

		if (!is_buffer(arg) || !is_first_of_port(kernel, arg))
			continue;
		port = add(ports, "port");
		set_port(port, "name", arg);
		set(port, "mode", "master");
		if (arg->bank)
			set_decimal(port, "banks", __builtin_ctz(arg->bank));
	}
}

static void add_arg(xmlNode *args, const struct kernel *kernel, unsigned int index)
{
	const struct arg *arg = &kernel->args[index];
	bool hidden = index >= kernel->parameter_count;
	xmlNode *node = add(args, "arg");

	set(node, "name", hidden ? hidden_names[arg->role] : arg->name);
	set_decimal(node, "addressQualifier", arg->qualifier);
	if (hidden)
		set(node, "id", "");
	else
		set_decimal(node, "id", index);
	set_port(node, "port", arg);
	set_hex(node, "size", roundup(arg->size, 4U));
	set_hex(node, "offset", arg->offset);
	set_hex(node, "hostOffset", arg->dimension * COMPONENT_SIZE);
	set_hex(node, "hostSize", arg->size);
	set(node, "type", hidden ? "uint" : arg->type);
	if (is_buffer(arg))
		set(node, "access", arg->read_only ? "read" : "read_write");
}

static void add_group_size(xmlNode *node, const struct kernel *kernel)
{
	const unsigned int *size = kernel->group_size;

	set_decimal(node, "workGroupSize",
		    size[0] ? size[0] * size[1] * size[2] : CIRCUIT_GROUP_ITEMS);
	if (!size[0])
		return;
	node = add(node, "compileWorkGroupSize");
	set_decimal(node, "x", size[0]);
	set_decimal(node, "y", size[1]);
	set_decimal(node, "z", size[2]);
}

static void add_kernel(xmlNode *root, const struct kernel *kernel, unsigned int index)
{
	/* The range of a CSR is at known offsets, and is not listed. */
	bool csr = kernel->protocol >= MFPGA_DESC_CSR_V4;
	xmlNode *node = add(root, "kernel"), *child;

	set(node, "name", kernel->name);
	set(node, "language", kernel->language == CIRCUIT_OPENCL ? "clc" : "c");
	set(node, "hwControlProtocol", protocols[kernel->protocol]);
	set(node, "interrupt", "true");
	set(node, "nullIsOnes", "true");
	set(node, "attributes", kernel->attributes ?: "");
	set_decimal(node, "localMemory", kernel->local_bytes);
	add_ports(add(node, "ports"), kernel);
	child = add(node, "args");
	for (unsigned int i = 0; i < (csr ? kernel->parameter_count : kernel->arg_count); i++)
		add_arg(child, kernel, i);
	add_group_size(node, kernel);

	child = add(node, "instance");
	set_owned(child, "name", format("%s_1", kernel->name));
	set_hex(add(child, "addrRemap"), "base", index * CIRCUIT_WINDOW);
}

void xml_write(const char *path, const struct design *design)
{
	xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
	xmlNode *root = add((xmlNode *)document, "root");
	FILE *out = open_output(path, "we");

	for (unsigned int i = 0; i < design->kernel_count; i++)
		add_kernel(root, &design->kernels[i], i);
	if (xmlDocFormatDump(out, document, true) < 0)
		errx(EXIT_FAILURE, "%s cannot be written", path);
	close_output(out);
	xmlFreeDoc(document);
}
