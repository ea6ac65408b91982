/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_SYNCOBJ_H
#define LIBMFPGA_SYNCOBJ_H

#include "context.h"

/* A place for one fence, which any site can be shown. */
struct syncobj {
	LIST_ENTRY(syncobj) link;
	struct site *owner;
	/* One for each site; 0 until it is needed. */
	uint32_t handles[];
};

int syncobj_get(const struct mfpga_context *context, struct site *site, struct syncobj **result);
void syncobj_put(struct syncobj *syncobj);
int syncobj_share(struct syncobj *syncobj, const struct site *site);
int syncobj_from_file(const struct mfpga_context *context, struct site *site, int sync_file,
		      struct syncobj **result);
void syncobj_free_all(struct site *site);

#endif
