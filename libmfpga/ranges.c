// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ranges.h"

bool ranges_init(struct ranges *ranges, uint64_t sites)
{
	*ranges = (struct ranges){ .items = malloc(sizeof(struct range)), .count = 1, .room = 1 };
	if (ranges->items)
		ranges->items[0] = (struct range){ 0, sites };
	return ranges->items;
}

void ranges_fini(struct ranges *ranges)
{
	free(ranges->items);
}

/* Returns the range that holds the offset. */
static size_t find(const struct ranges *ranges, uint64_t offset)
{
	size_t low = 0, high = ranges->count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= offset)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/* Returns the sites of an offset, and cuts *size to the bytes that have the same. */
uint64_t ranges_get(const struct ranges *ranges, uint64_t offset, uint64_t *size)
{
	size_t at = find(ranges, offset);

	if (at + 1 < ranges->count)
		*size = MIN(*size, ranges->items[at + 1].start - offset);
	return ranges->items[at].sites;
}

/* Returns false, and changes nothing, if memory runs out. */
bool ranges_set(struct ranges *ranges, uint64_t offset, uint64_t size, uint64_t sites)
{
	size_t keep = offset ? find(ranges, offset - 1) + 1 : 0, last = find(ranges, offset + size);
	size_t tail = ranges->count - last - 1, count = 0;
	struct range *items = ranges->items, added[2];

	if (!size)
		return true;
	if (!keep || items[keep - 1].sites != sites)
		added[count++] = (struct range){ offset, sites };
	if (items[last].sites != sites)
		added[count++] = (struct range){ offset + size, items[last].sites };

	if (keep + count + tail > ranges->room) {
		items = reallocarray(items, 2 * ranges->room + 2, sizeof(*items));
		if (!items)
			return false;
		ranges->items = items;
		ranges->room = 2 * ranges->room + 2;
	}
	memmove(items + keep + count, items + last + 1, tail * sizeof(*items));
	memcpy(items + keep, added, count * sizeof(*items));
	ranges->count = keep + count + tail;
	return true;
}
