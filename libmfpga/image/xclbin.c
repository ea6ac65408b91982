// SPDX-License-Identifier: MIT
/* Vitis's container. Any of its sections may be missing. */
#include <sys/param.h>

#include "error.h"
#include "file.h"

#define MAGIC "xclbin2"
#define AWS_PREFIX "agfi-"

enum {
	HEADER_LENGTH = 304,
	HEADER_PATCH = 328,
	HEADER_MAJOR = 330,
	HEADER_MINOR = 331,
	HEADER_INTERFACE_UUID = 336,
	HEADER_PLATFORM = 352,
	HEADER_UUID = 416,
	HEADER_SECTION_COUNT = 448,
	HEADER_SIZE = 456,
	NAME_SIZE = 64,
};

enum { SECTION_OFFSET = 24, SECTION_LENGTH = 32, SECTION_SIZE = 40 };
enum {
	BITSTREAM = 0,
	CLEARING_BITSTREAM = 1,
	METADATA = 2,
	MEM_TOPOLOGY = 6,
	CONNECTIVITY = 7,
	IP_LAYOUT = 8,
	KINDS
};
enum { MEMORY_USED = 1, MEMORY_KIB = 8, MEMORY_BASE = 16, MEMORY_TAG = 24, MEMORY_SIZE = 40 };
enum { MEMORY_STREAM = 3, MEMORY_STREAM_CONNECTION = 9 };
enum { WIRE_IP = 4, WIRE_MEMORY = 8, WIRE_SIZE = 12 };
enum { IP_PROPERTIES = 4, IP_PROTOCOL = 5, IP_BASE = 8, IP_NAME = 16, IP_SIZE = 80 };

#define IP_TYPE_KERNEL 1
#define IP_HAS_INTERRUPT 1
#define MAX_IPS 4096

struct table {
	const uint8_t *entries;
	uint32_t count;
};

/* A table is a count, and then its entries at their natural alignment. */
static int read_table(struct span section, const char *name, size_t entry_size, uint32_t limit,
		      struct table *table)
{
	size_t start = entry_size % sizeof(uint64_t) ?: sizeof(uint64_t);

	*table = (struct table){};
	if (!section.size)
		return 0;
	if (section.size < sizeof(uint32_t))
		return fail_truncated(name, sizeof(uint32_t), section.size);
	table->count = get_le32(section.bytes);
	if (!table->count)
		return 0;
	if (table->count > limit)
		return fail(-EFBIG, "%s has %u entries, and the limit is %u", name, table->count,
			    limit);
	if (section.size < start + table->count * entry_size)
		return fail_truncated(name, start + table->count * entry_size, section.size);
	table->entries = section.bytes + start;
	return 0;
}

static int read_memories(struct mfpga_image_file *file, struct span section)
{
	static const char *const types[] = {
		"ddr3", "ddr4", "dram", "stream", "preallocated", "are",
		"hbm",	"bram", "uram", "stream", "host",
	};
	struct design *design = &file->design;
	struct table table;
	int error = read_table(section, "MEM_TOPOLOGY", MEMORY_SIZE, MAX_MEMORIES, &table);

	if (error)
		return error;
	design->memories = pool_alloc(&file->pool, table.count, sizeof(*design->memories));
	if (!design->memories)
		return -ENOMEM;
	design->memory_count = table.count;

	for (size_t i = 0; i < table.count; i++) {
		const uint8_t *entry = table.entries + i * MEMORY_SIZE;
		struct memory *memory = &design->memories[i];

		memory->name = pool_text(&file->pool, entry + MEMORY_TAG, MEMORY_SIZE - MEMORY_TAG);
		if (!memory->name)
			return -ENOMEM;
		memory->type = *entry < ARRAY_SIZE(types) ? types[*entry] : "unknown";
		memory->used = entry[MEMORY_USED];
		/* A stream has its route and flow in these fields. */
		if (*entry == MEMORY_STREAM || *entry == MEMORY_STREAM_CONNECTION)
			continue;
		memory->address = get_le64(entry + MEMORY_BASE);
		if (__builtin_mul_overflow(get_le64(entry + MEMORY_KIB), 1024, &memory->size))
			return fail(-EINVAL, "memory %s has an impossible size", memory->name);
	}
	return 0;
}

/* An IP's name is KERNEL:INSTANCE, or in old files one of the two. */
static bool is_instance(const char *ip, const struct kernel *kernel,
			const struct instance *instance)
{
	const char *colon = strrchr(ip, ':');

	if (colon)
		return !strcmp(colon + 1, instance->name) &&
		       !strncmp(ip, kernel->name, colon - ip) && !kernel->name[colon - ip];
	return !strcmp(ip, instance->name) ||
	       (kernel->instance_count == 1 && !strcmp(ip, kernel->name));
}

static struct kernel *find_instance(const struct design *design, const char *ip,
				    struct instance **instance)
{
	for (struct kernel *kernel = design->kernels;
	     kernel < design->kernels + design->kernel_count; kernel++) {
		for (unsigned int i = 0; i < kernel->instance_count; i++) {
			*instance = &kernel->instances[i];
			if (is_instance(ip, kernel, *instance))
				return kernel;
		}
	}
	return NULL;
}

static int read_kernel_ip(struct mfpga_image_file *file, const uint8_t *entry,
			  struct instance **instance)
{
	static const char *const protocols[] = { "ap_ctrl_hs", "ap_ctrl_chain", "ap_ctrl_none" };
	char *name = pool_text(&file->pool, entry + IP_NAME, NAME_SIZE), *colon;
	struct design *design = &file->design;
	struct kernel *kernel;

	if (!name)
		return -ENOMEM;
	kernel = find_instance(design, name, instance);
	if (!kernel) {
		if (design->kernel_count == MAX_INSTANCES)
			return fail(-EFBIG, "more than %d kernels", MAX_INSTANCES);
		*instance = pool_alloc(&file->pool, 1, sizeof(**instance));
		if (!*instance)
			return -ENOMEM;
		colon = strrchr(name, ':');
		if (colon)
			*colon = 0;
		(*instance)->name = colon ? colon + 1 : name;
		kernel = &design->kernels[design->kernel_count++];
		*kernel = (struct kernel){
			.name = name,
			.interrupt = entry[IP_PROPERTIES] & IP_HAS_INTERRUPT,
			.undescribed = true,
			.instances = *instance,
			.instance_count = 1,
		};
	}
	(*instance)->address = get_le64(entry + IP_BASE);
	if (!kernel->protocol)
		kernel->protocol = entry[IP_PROTOCOL] < ARRAY_SIZE(protocols) ?
					   protocols[entry[IP_PROTOCOL]] :
					   "other";
	return 0;
}

/* Backwards, so that each instance's list is in the file's order. */
static int read_wires(struct mfpga_image_file *file, struct span section,
		      struct instance **instances, uint32_t ip_count)
{
	struct table table;
	struct wire *wires;
	int error = read_table(section, "CONNECTIVITY", WIRE_SIZE, MAX_WIRES, &table);

	if (error)
		return error;
	wires = pool_alloc(&file->pool, table.count, sizeof(*wires));
	if (!wires)
		return -ENOMEM;
	for (size_t i = table.count; i--;) {
		const uint8_t *entry = table.entries + i * WIRE_SIZE;
		uint32_t ip = get_le32(entry + WIRE_IP), memory = get_le32(entry + WIRE_MEMORY);

		if (ip >= ip_count || memory >= file->design.memory_count)
			return fail(
				-EINVAL,
				"connection %zu joins IP %u to memory %u, but there are %u IPs and %u memories",
				i, ip, memory, ip_count, file->design.memory_count);
		if (!instances[ip])
			continue;
		wires[i] = (struct wire){ instances[ip]->wires, &file->design.memories[memory],
					  (int)get_le32(entry) };
		instances[ip]->wires = &wires[i];
	}
	return 0;
}

static int read_layout(struct mfpga_image_file *file, const struct span *sections)
{
	struct design *design = &file->design;
	struct instance **instances;
	struct table ips;
	int error = read_table(sections[IP_LAYOUT], "IP_LAYOUT", IP_SIZE, MAX_IPS, &ips);

	if (error)
		return error;
	if (!design->kernels)
		design->kernels = pool_alloc(&file->pool, MAX_INSTANCES, sizeof(*design->kernels));
	instances = (struct instance **)pool_alloc(&file->pool, ips.count, sizeof(*instances));
	if (!design->kernels || !instances)
		return -ENOMEM;
	for (size_t i = 0; i < ips.count && !error; i++)
		if (get_le32(ips.entries + i * IP_SIZE) == IP_TYPE_KERNEL)
			error = read_kernel_ip(file, ips.entries + i * IP_SIZE, &instances[i]);
	return error ?: read_wires(file, sections[CONNECTIVITY], instances, ips.count);
}

static int read_metadata(struct mfpga_image_file *file, struct span section)
{
	int error;

	if (!section.size)
		return 0;
	section.size = strnlen((const char *)section.bytes, section.size);
	error = xml_read(file, section);
	file->format = MFPGA_IMAGE_XCLBIN;
	return error ? fail_in(error, "EMBEDDED_METADATA") : 0;
}

static int read_bitstream(struct mfpga_image_file *file, struct span section)
{
	int error;

	if (!section.size)
		return 0;
	if (span_has(section, 0, AWS_PREFIX, strlen(AWS_PREFIX))) {
		file->aws_image =
			pool_text(&file->pool, section.bytes, MIN(section.size, NAME_SIZE));
		return file->aws_image ? 0 : -ENOMEM;
	}
	/* Builds for the vendor's emulators keep a program here. */
	if (!bit_matches(section) && !bin_matches(section))
		return 0;
	error = bit_matches(section) ? bit_read(file, section) : bin_read(file, section);
	return error ? fail_in(error, "BITSTREAM") : 0;
}

static int find_sections(struct span span, struct span *sections)
{
	uint64_t count = get_le32(span.bytes + HEADER_SECTION_COUNT);

	if (HEADER_SIZE + count * SECTION_SIZE > span.size)
		return fail_truncated("the xclbin", HEADER_SIZE + count * SECTION_SIZE, span.size);
	for (size_t i = 0; i < count; i++) {
		const uint8_t *entry = span.bytes + HEADER_SIZE + i * SECTION_SIZE;
		uint64_t offset = get_le64(entry + SECTION_OFFSET);
		uint64_t size = get_le64(entry + SECTION_LENGTH);
		uint32_t kind = get_le32(entry);

		if (offset > span.size || size > span.size - offset)
			return fail(-EINVAL,
				    "section %zu has %ju bytes at %ju, but the xclbin has only %zu",
				    i, (uintmax_t)size, (uintmax_t)offset, span.size);
		if (kind < KINDS && !sections[kind].size)
			sections[kind] = (struct span){ span.bytes + offset, size };
	}
	return 0;
}

static int read_header(struct mfpga_image_file *file, const uint8_t *header)
{
	static const uint8_t none[UUID_SIZE];
	char uuid[UUID_TEXT_SIZE];

	if (memcmp(header + HEADER_INTERFACE_UUID, none, sizeof(none)) != 0) {
		format_uuid(uuid, header + HEADER_INTERFACE_UUID);
		file->shell_uuid = pool_text(&file->pool, uuid, sizeof(uuid));
		if (!file->shell_uuid)
			return -ENOMEM;
	}
	format_uuid(uuid, header + HEADER_UUID);
	file->uuid = pool_text(&file->pool, uuid, sizeof(uuid));
	file->platform = pool_text(&file->pool, header + HEADER_PLATFORM, NAME_SIZE);
	file->version = pool_printf(&file->pool, "%u.%u.%u", header[HEADER_MAJOR],
				    header[HEADER_MINOR], get_le32(header + HEADER_PATCH) & 0xffff);
	return file->uuid && file->platform && file->version ? 0 : -ENOMEM;
}

bool xclbin_matches(struct span span)
{
	return span_has(span, 0, MAGIC, sizeof(MAGIC));
}

int xclbin_read(struct mfpga_image_file *file, struct span span)
{
	struct span sections[KINDS] = {};
	int error;

	if (span.size < HEADER_SIZE)
		return fail_truncated("the xclbin's header", HEADER_SIZE, span.size);
	if (span.size < get_le64(span.bytes + HEADER_LENGTH))
		return fail_truncated("the xclbin", get_le64(span.bytes + HEADER_LENGTH),
				      span.size);

	error = find_sections(span, sections);
	error = error ?: read_header(file, span.bytes);
	error = error ?: read_metadata(file, sections[METADATA]);
	error = error ?: read_bitstream(file, sections[BITSTREAM]);
	error = error ?: read_memories(file, sections[MEM_TOPOLOGY]);
	file->has_clearing_bitstream = sections[CLEARING_BITSTREAM].size;
	file->design.linked = true;
	return error ?: read_layout(file, sections);
}
