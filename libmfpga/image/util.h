/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_UTIL_H
#define LIBMFPGA_IMAGE_UTIL_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define UUID_SIZE 16
#define UUID_TEXT_SIZE (2 * UUID_SIZE + 1)

/* Bytes that belong to someone else, and need not be aligned. */
struct span {
	const uint8_t *bytes;
	size_t size;
};

static inline struct span span_from(struct span span, size_t offset)
{
	return (struct span){ span.bytes + offset, span.size - offset };
}

static inline bool span_has(struct span span, size_t offset, const void *bytes, size_t size)
{
	return span.size >= offset + size && !memcmp(span.bytes + offset, bytes, size);
}

static inline uint32_t get_le32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

static inline uint32_t get_be32(const uint8_t *bytes)
{
	return __builtin_bswap32(get_le32(bytes));
}

static inline uint64_t get_le64(const uint8_t *bytes)
{
	return get_le32(bytes) | (uint64_t)get_le32(bytes + sizeof(uint32_t)) << 32;
}

/* Memory that is freed all at once. Failures set the message. */
struct pool {
	struct pool_block *latest;
};

void *pool_alloc(struct pool *pool, size_t count, size_t size);
char *pool_text(struct pool *pool, const void *text, size_t max_length);
char *pool_printf(struct pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));
void pool_free(struct pool *pool);

bool parse_number(const char *text, uint64_t *value);
void format_uuid(char text[UUID_TEXT_SIZE], const uint8_t uuid[UUID_SIZE]);
bool is_plain_name(const char *name);
void remove_tree(const char *path);

#endif
