// SPDX-License-Identifier: MIT
/* The framing that board descriptions and region images share. */
#include <stddef.h>
#include <sys/param.h>
#include <zlib.h>

#include "error.h"
#include "records.h"

#define HEADER_SIZE sizeof(struct mfpga_desc_header)
#define SIZE(type) sizeof(struct mfpga_desc_##type)
#define NAME(type) offsetof(struct mfpga_desc_##type, name)

/* Of the types that are not read here, only the framing is checked. */
static const struct {
	size_t size, name_offset;
	uint32_t flags;
} types[] = {
	[MFPGA_DESC_BOARD] = { SIZE(board), NAME(board) },
	[MFPGA_DESC_BANK] = { SIZE(bank), NAME(bank), MFPGA_DESC_BANK_MANAGED },
	[MFPGA_DESC_KERNEL] = { SIZE(kernel), NAME(kernel), MFPGA_DESC_KERNEL_FLAGS },
	[MFPGA_DESC_ARG] = { SIZE(arg), NAME(arg), MFPGA_DESC_ARG_READ | MFPGA_DESC_ARG_WRITE },
	[MFPGA_DESC_SHELL] = { SIZE(shell) },
	[MFPGA_DESC_LOADER] = { SIZE(loader) },
	[MFPGA_DESC_REGION] = { SIZE(region), NAME(region) },
	[MFPGA_DESC_IMAGE] = { SIZE(image), NAME(image) },
};

uint32_t checksum(struct span span)
{
	return crc32_z(0, span.bytes, span.size);
}

bool is_record_name(const char *name)
{
	size_t length = 0;

	while (length < MFPGA_DESC_NAME_SIZE && name[length] > ' ' && name[length] <= '~')
		length++;
	return length && length < MFPGA_DESC_NAME_SIZE && !name[length];
}

bool records_match(struct span span)
{
	return span.size >= sizeof(uint32_t) && get_le32(span.bytes) == MFPGA_DESC_MAGIC;
}

/* Checks the header, and returns the records that it covers. Other bytes may follow them. */
int records_open(struct span span, struct span *records)
{
	struct mfpga_desc_header header;
	uint32_t size, crc;

	if (!records_match(span))
		return fail(-EINVAL, "not a description");
	if (span.size < HEADER_SIZE)
		return fail_truncated("the description's header", HEADER_SIZE, span.size);
	memcpy(&header, span.bytes, sizeof(header));
	if (le32toh(header.version) != MFPGA_DESC_VERSION)
		return fail(-EOPNOTSUPP, "expected a description of version %d, found %u",
			    MFPGA_DESC_VERSION, le32toh(header.version));
	size = le32toh(header.size);
	if (size < HEADER_SIZE || size > MFPGA_DESC_MAX_SIZE)
		return fail(-EINVAL, "a description cannot have %u bytes", size);
	if (size > span.size)
		return fail_truncated("the description", size, span.size);

	*records = (struct span){ span.bytes + HEADER_SIZE, size - HEADER_SIZE };
	crc = checksum(*records);
	if (crc != le32toh(header.crc))
		return fail(-EINVAL,
			    "the description is damaged: expected CRC 0x%08x, found 0x%08x",
			    le32toh(header.crc), crc);
	return 0;
}

/* Takes a record off the front. Returns its type, 0 at the end, or a negative errno. */
int records_next(struct span *records, union record *record)
{
	unsigned int type, size;

	do {
		if (!records->size)
			return 0;
		memset(record, 0, sizeof(*record));
		memcpy(record, records->bytes, MIN(records->size, sizeof(*record)));
		type = le16toh(record->head.type);
		size = le16toh(record->head.size);
		if (!size || size % sizeof(uint64_t) || size > records->size)
			return fail(-EINVAL, "a record cannot have %u bytes", size);
		*records = span_from(*records, size);
	} while (type & MFPGA_DESC_OPTIONAL);

	if (!type || type >= ARRAY_SIZE(types))
		return fail(-EOPNOTSUPP, "a record of type %u needs a newer mfpga", type);
	if (le32toh(record->head.flags) & ~types[type].flags)
		return fail(-EOPNOTSUPP, "a record's flags 0x%x need a newer mfpga",
			    le32toh(record->head.flags));
	if (size < types[type].size)
		return fail_truncated("a record", types[type].size, size);
	if (types[type].name_offset && !is_record_name((char *)record + types[type].name_offset))
		return fail(-EINVAL, "a record of type %u has a bad name", type);
	return (int)type;
}

/* Writes the header in front of finished records. */
void records_seal(uint8_t *description, size_t size)
{
	struct mfpga_desc_header header = {
		.magic = htole32(MFPGA_DESC_MAGIC),
		.version = htole32(MFPGA_DESC_VERSION),
		.size = htole32(size),
		.crc = htole32(
			checksum(span_from((struct span){ description, size }, HEADER_SIZE))),
	};

	memcpy(description, &header, sizeof(header));
}
