// SPDX-License-Identifier: MIT
#include <ftw.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <mfpga_description.h>

#include "error.h"
#include "util.h"

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define OPEN_FOLDERS 16

struct pool_block {
	struct pool_block *previous;
	max_align_t data[];
};

/* The memory is zeroed. Callers have bounded the count. */
void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
	struct pool_block *block = calloc(1, sizeof(*block) + count * size);

	if (!block) {
		error_set("out of memory");
		return NULL;
	}
	block->previous = pool->latest;
	pool->latest = block;
	return block->data;
}

/* Copies text from a file. Only printable ASCII is kept, so it is safe to show. */
char *pool_text(struct pool *pool, const void *text, size_t max_length)
{
	size_t length = strnlen(text, max_length);
	char *copy = pool_alloc(pool, length + 1, 1);

	for (size_t i = 0; copy && i < length; i++) {
		copy[i] = ((const char *)text)[i];
		if (copy[i] < ' ' || copy[i] > '~')
			copy[i] = '?';
	}
	return copy;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	text = pool_alloc(pool, length + 1, 1);
	if (!text)
		return NULL;
	va_start(args, format);
	vsnprintf(text, length + 1, format, args);
	va_end(args);
	return text;
}

void pool_free(struct pool *pool)
{
	while (pool->latest) {
		struct pool_block *block = pool->latest;

		pool->latest = block->previous;
		free(block);
	}
}

/* Decimal, or hexadecimal after "0x". A leading zero does not mean octal. */
bool parse_number(const char *text, uint64_t *value)
{
	bool hex = !strncasecmp(text, "0x", 2);
	const char *digits = hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, hex ? DIGITS "abcdefABCDEF" : DIGITS)])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return !errno;
}

void format_uuid(char text[UUID_TEXT_SIZE], const uint8_t uuid[UUID_SIZE])
{
	for (size_t i = 0; i < UUID_SIZE; i++)
		snprintf(text + 2 * i, 3, "%02x", uuid[i]);
}

/* Whether a name can be part of a path without leading elsewhere. */
bool is_plain_name(const char *name)
{
	size_t length = strspn(name, LETTERS DIGITS "._+-");

	return length && length < MFPGA_DESC_NAME_SIZE && !name[length] && *name != '.';
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	remove(path);
	return 0;
}

/* Clears away a temporary folder as far as it can, following no link. */
void remove_tree(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
