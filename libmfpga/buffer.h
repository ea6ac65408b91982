/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_BUFFER_H
#define LIBMFPGA_BUFFER_H

#include "context.h"
#include "ranges.h"

struct mfpga_buffer {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_buffer) link;
	/* The user's, and one for each command and kernel argument. */
	unsigned int refs;
	uint64_t size;
	/* Which sites have the current bytes. All of them have the first zeros. */
	struct ranges valid;
	/* Commands that have been given its handles and have not ended. */
	unsigned int active;
	/* A thread is bringing a range to a site, which already counts as having it. */
	bool migrating;
	/* A write failed, so the driver may hold one of the handles to be lost. */
	bool doubtful;
	/* Nobody knows any more which bytes are where. */
	bool lost;
	/* One for each site; 0 until it is needed. */
	uint32_t handles[];
};

/* The part of a buffer that a command uses. */
struct access {
	struct mfpga_buffer *buffer;
	uint64_t offset;
	uint64_t size;
	/* The bytes must be at the command's site before it runs. */
	bool reads;
	bool writes;
};

int buffer_check(const struct mfpga_context *context, struct access *access);
void buffer_put(struct mfpga_buffer *buffer);
int buffer_prepare(struct mfpga_buffer *buffer, const struct site *site);
void buffer_start_afresh(struct mfpga_buffer *buffer);
void buffer_set_valid(struct mfpga_buffer *buffer, uint64_t offset, uint64_t size, uint64_t sites);
bool buffer_find_missing(const struct site *site, struct access *part);

static inline uint64_t site_bit(const struct site *site)
{
	return UINT64_C(1) << site->index;
}

#endif
