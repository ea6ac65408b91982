// SPDX-License-Identifier: MIT
/* Vitis's account of kernels: a kernel.xml, or the metadata of a linked design. */
#include "error.h"
#include "xml.h"

#define MAX_PORTS 256
#define DIMENSIONS 3

struct port {
	const char *name, *mode, *banks;
	uint64_t range;
};

struct ports {
	struct port items[MAX_PORTS];
	unsigned int count;
};

/* A kernel.xml wraps in <ports> and <args> what linked metadata has in the kernel itself. */
static const xmlNode *wrapper(const xmlNode *kernel, const char *name)
{
	return xml_child(kernel, name) ?: kernel;
}

static bool is(const char *text, const char *word)
{
	return text && !strcasecmp(text, word);
}

static void read_ports(struct xml *xml, const xmlNode *kernel, struct ports *ports)
{
	ports->count = 0;
	for (const xmlNode *node = xml_child(wrapper(kernel, "ports"), "port"); node;
	     node = xml_next(node)) {
		struct port *port = &ports->items[ports->count];

		if (ports->count == MAX_PORTS) {
			xml_fail(xml, node, -EFBIG, "more than %d ports", MAX_PORTS);
			return;
		}
		port->name = xml_required_text(xml, node, "name");
		port->mode = xml_text(xml, node, "mode");
		port->banks = xml_text(xml, node, "banks");
		port->range = is(port->mode, "slave") ? xml_number(xml, node, "range", UINT64_MAX) :
							0;
		ports->count++;
	}
}

static const struct port *find_port(const struct ports *ports, const char *name)
{
	static const struct port none;

	for (unsigned int i = 0; i < ports->count; i++)
		if (is(name, ports->items[i].name))
			return &ports->items[i];
	return &none;
}

/* True of "const int*" and "int const *", but not of "int *const" or "vector<const int>*". */
static bool points_to_const(const char *type)
{
	const char *star = type ? strchr(type, '*') : NULL;
	int depth = 0;

	if (!star || strchr(star + 1, '*'))
		return false;
	for (const char *at = type; at < star; at++) {
		size_t length = strcspn(at, " <>*");

		if (!depth && length == strlen("const") && !strncmp(at, "const", length))
			return true;
		at += length;
		depth += (*at == '<') - (*at == '>');
	}
	return false;
}

static uint32_t read_access(struct xml *xml, const xmlNode *node, const struct arg *arg,
			    const struct port *port)
{
	const char *text = xml_text(xml, node, "access");

	for (uint32_t access = MFPGA_DESC_ARG_READ; access <= ACCESS_BOTH; access++)
		if (is(text, access_names[access]))
			return access;
	if (text)
		xml_fail(xml, node, -EINVAL,
			 "access: expected read, write or read_write, found '%s'", text);
	if (arg->kind == ARG_CONSTANT || points_to_const(arg->type) || is(port->mode, "read_only"))
		return MFPGA_DESC_ARG_READ;
	return is(port->mode, "write_only") ? MFPGA_DESC_ARG_WRITE : ACCESS_BOTH;
}

/* The components of a hidden vector share its name, and come in the order x, y, z. */
static void assign_role(struct xml *xml, const xmlNode *node, struct arg *arg, unsigned int *seen)
{
	for (unsigned int role = MFPGA_DESC_ROLE_WORK_DIM; role < ROLE_COUNT; role++) {
		if (!is(arg->name, roles[role].name))
			continue;
		arg->role = role;
		if (roles[role].has_dimension)
			arg->dimension = seen[role]++;
		if (arg->dimension >= DIMENSIONS)
			xml_fail(xml, node, -EINVAL, "%s has more than three dimensions",
				 arg->name);
	}
}

static void read_arg(struct xml *xml, const xmlNode *node, const struct ports *ports,
		     struct arg *arg)
{
	const struct port *port = find_port(ports, xml_text(xml, node, "port"));

	arg->name = xml_required_text(xml, node, "name");
	arg->type = xml_text(xml, node, "type");
	arg->id = xml_text(xml, node, "id") ? (int)xml_number(xml, node, "id", MAX_ARGS) : NO_ID;
	arg->kind = xml_required_number(xml, node, "addressQualifier", ARG_KINDS - 1);
	if (arg->kind == ARG_STREAM)
		return;
	arg->offset = xml_required_number(xml, node, "offset", UINT32_MAX);
	arg->size = xml_required_number(xml, node, "size", UINT32_MAX);
	/* A value may be narrower than its registers. */
	if (arg->kind == ARG_SCALAR && arg->id != NO_ID) {
		uint32_t host_size = xml_number(xml, node, "hostSize", UINT32_MAX);

		if (host_size && host_size < arg->size)
			arg->size = host_size;
	}
	if (arg->kind == ARG_LOCAL)
		arg->role = MFPGA_DESC_ROLE_LOCAL_MEMORY;
	if (arg->kind == ARG_GLOBAL || arg->kind == ARG_CONSTANT) {
		arg->port = xml_text(xml, node, "port");
		arg->access = read_access(xml, node, arg, port);
		arg->banks = xml_text(xml, node, "banks") ?: port->banks;
	}
}

static void read_args(struct xml *xml, const xmlNode *parent, const struct ports *ports,
		      struct kernel *kernel)
{
	unsigned int count = xml_count(parent, "arg"), seen[ROLE_COUNT] = {};

	if (count > MAX_ARGS)
		xml_fail(xml, parent, -EFBIG, "more than %d arguments", MAX_ARGS);
	kernel->args = xml_alloc(xml, count, sizeof(*kernel->args));
	for (const xmlNode *node = xml_child(parent, "arg"); node && !xml->error;
	     node = xml_next(node)) {
		struct arg *arg = &kernel->args[kernel->arg_count++];

		read_arg(xml, node, ports, arg);
		if (arg->id == NO_ID && arg->kind == ARG_SCALAR)
			assign_role(xml, node, arg, seen);
	}
	kernel->one_group = seen[MFPGA_DESC_ROLE_GROUP_ID] || seen[MFPGA_DESC_ROLE_GLOBAL_ID];
}

/* Returns their product. An element that gives only some sizes leaves the others 1. */
static uint32_t read_sizes(struct xml *xml, const xmlNode *node, uint32_t sizes[DIMENSIONS])
{
	static const char *const names[DIMENSIONS] = { "x", "y", "z" };
	uint32_t items = !!node;

	for (int i = 0; node && i < DIMENSIONS; i++) {
		sizes[i] = xml_text(xml, node, names[i]) ?
				   xml_number(xml, node, names[i], UINT32_MAX) :
				   1;
		if (__builtin_mul_overflow(items, sizes[i], &items))
			xml_fail(xml, node, -EINVAL, "the work-group is too large");
	}
	if (!items)
		memset(sizes, 0, DIMENSIONS * sizeof(*sizes));
	return items;
}

static void read_groups(struct xml *xml, const xmlNode *node, struct kernel *kernel)
{
	uint32_t items =
		read_sizes(xml, xml_child(node, "compileWorkGroupSize"), kernel->group_size);
	bool opencl = is(xml_text(xml, node, "language"), "clc");
	uint32_t limits[DIMENSIONS];

	kernel->max_group_size = read_sizes(xml, xml_child(node, "maxWorkGroupSize"), limits);
	if (!kernel->max_group_size)
		kernel->max_group_size = xml_number(xml, node, "workGroupSize", UINT32_MAX);
	if (kernel->max_group_size && kernel->max_group_size < items)
		kernel->max_group_size = items;
	kernel->one_group = xml_flag(xml, node, "oneGroup",
				     (opencl || kernel->one_group) &&
					     !protocol_is_csr(kernel_protocol(kernel)));
}

static uint64_t control_range(const struct ports *ports)
{
	for (unsigned int i = 0; i < ports->count; i++)
		if (ports->items[i].range)
			return ports->items[i].range;
	return 0;
}

static void read_instances(struct xml *xml, const xmlNode *parent, const struct ports *ports,
			   struct kernel *kernel)
{
	const xmlNode *node = xml_child(parent, "instance");

	kernel->instance_count = xml_count(parent, "instance") ?: 1;
	kernel->instances = xml_alloc(xml, kernel->instance_count, sizeof(*kernel->instances));
	for (unsigned int i = 0; i < kernel->instance_count && !xml->error; i++) {
		const xmlNode *remap = xml_child(node, "addrRemap");
		struct instance *instance = &kernel->instances[i];

		instance->name = xml_text(xml, node, "name") ?: kernel->name;
		instance->address = xml_number(xml, remap, "base", UINT64_MAX);
		instance->size = control_range(ports) ?:
							xml_number(xml, remap, "range", UINT64_MAX);
		node = node ? xml_next(node) : NULL;
	}
}

static void read_kernel(struct xml *xml, const xmlNode *node, struct kernel *kernel)
{
	struct ports ports;

	kernel->name = xml_required_text(xml, node, "name");
	kernel->protocol = xml_text(xml, node, "hwControlProtocol");
	kernel->interrupt = xml_flag(xml, node, "interrupt", false);
	kernel->soft_reset = xml_flag(xml, node, "swReset", false);
	kernel->null_is_ones = xml_flag(xml, node, "nullIsOnes", false);
	kernel->attributes = xml_text(xml, node, "attributes");
	kernel->local_bytes = xml_number(xml, node, "localMemory", UINT32_MAX);
	read_ports(xml, node, &ports);
	read_args(xml, wrapper(node, "args"), &ports, kernel);
	read_groups(xml, node, kernel);
	read_instances(xml, node, &ports, kernel);
}

/* There is room for MAX_INSTANCES kernels, as an xclbin's other sections may add some. */
static void read_kernels(struct xml *xml, const xmlNode *parent)
{
	struct design *design = &xml->file->design;
	unsigned int instances = 0;

	design->kernels = xml_alloc(xml, MAX_INSTANCES, sizeof(*design->kernels));
	for (const xmlNode *node = xml_child(parent, "kernel"); node && !xml->error;
	     node = xml_next(node)) {
		instances += xml_count(node, "instance") ?: 1;
		if (instances > MAX_INSTANCES)
			xml_fail(xml, node, -EFBIG, "more than %d kernels", MAX_INSTANCES);
		else
			read_kernel(xml, node, &design->kernels[design->kernel_count++]);
	}
}

void kernel_xml_read(struct xml *xml, const xmlNode *root)
{
	if (!xml_child(root, "kernel"))
		xml_fail(xml, root, -EINVAL, "<root> has no <kernel>");
	read_kernels(xml, root);
}

void linked_xml_read(struct xml *xml, const xmlNode *project)
{
	const xmlNode *device = xml_child(xml_child(project, "platform"), "device");

	xml->file->design_name = xml_text(xml, project, "name");
	xml->file->device = xml_text(xml, device, "fpgaDevice");
	xml->file->design.linked = true;
	read_kernels(xml, xml_child(device, "core"));
}
