/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_BUFFER_H
#define LIBMFPGA_BUFFER_H

#include <sys/types.h>

#include "context.h"
#include "ranges.h"

/* One site's handle for another site's copy of a buffer. */
struct import {
	LIST_ENTRY(import) link;
	const struct site *owner;
	const struct site *user;
	uint32_t handle;
};

struct mfpga_buffer {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_buffer) link;
	/* How often the user has made or imported it. It is listed while this is not 0. */
	unsigned int user_refs;
	/* The user's, and one for each command and kernel argument. */
	unsigned int refs;
	uint64_t size;
	/* DRM_MFPGA_BO_* flags. */
	uint32_t flags;
	/* Those that it may use, on boards that have any of them. */
	uint32_t banks;
	/* Which sites have the current bytes. All of them have the first zeros. */
	struct ranges valid;
	/* Steps that bring a range to a site, which already counts as having it. */
	LIST_HEAD(, step) arrivals;
	/* Commands that have not ended, and those of them that have been given its handles. */
	unsigned int commands;
	unsigned int active;
	/* These end with the last of them. */
	SLIST_HEAD(, mfpga_event) watchers;
	/* A command failed, so the driver may hold one of the handles to be lost. */
	bool doubtful;
	/* Nobody knows any more which bytes are where. */
	bool lost;

	/* The dma-buf of a shared buffer, or -1. */
	int fd;
	ino_t inode;
	LIST_ENTRY(mfpga_buffer) shared_link;
	/* The only site that has a shared buffer, or NULL if it is foreign. */
	struct site *home;
	/* What buffer_is_far() said, in this run of the context. */
	uint64_t far_in_run;
	bool far;

	LIST_HEAD(, import) imports;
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
	/* If the command fails, the bytes are wrong even where no job has failed to write them. */
	bool fragile;
};

struct mfpga_buffer *buffer_create(struct mfpga_context *context, uint64_t size, uint32_t flags);
void buffer_give_to_user(struct mfpga_buffer *buffer, struct mfpga_buffer **result);
void buffer_put(struct mfpga_buffer *buffer);
void buffer_command_ended(struct mfpga_buffer *buffer);
int buffer_check(const struct mfpga_context *context, struct access *access);
int buffer_prepare(struct mfpga_buffer *buffer, const struct site *site);
int buffer_import(struct mfpga_buffer *buffer, const struct site *owner, const struct site *user,
		  uint32_t *handle);
void buffer_close_handles(struct mfpga_buffer *buffer, uint64_t sites);
struct drm_mfpga_bo_info buffer_info(const struct mfpga_buffer *buffer, const struct site *site);
bool buffer_is_lost_at(const struct mfpga_buffer *buffer, const struct site *site);
bool buffer_is_far(const struct mfpga_buffer *buffer);
void buffer_lose(struct mfpga_buffer *buffer);
void buffer_recover(struct mfpga_buffer *buffer, bool overwritten);
void buffer_set_valid(struct mfpga_buffer *buffer, uint64_t offset, uint64_t size, uint64_t sites);
void buffer_withdraw(const struct access *part, const struct site *site);
bool buffer_find_missing(const struct site *site, struct access *part);

static inline bool buffer_is_shared(const struct mfpga_buffer *buffer)
{
	return buffer->fd >= 0;
}

static inline bool buffer_is_foreign(const struct mfpga_buffer *buffer)
{
	return buffer_is_shared(buffer) && !buffer->home;
}

#endif
