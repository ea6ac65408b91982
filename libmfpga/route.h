/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_ROUTE_H
#define LIBMFPGA_ROUTE_H

#include "relay.h"

/* One end of a copy. */
struct end {
	struct mfpga_buffer *buffer;
	/* Whose copy of the buffer it is, or NULL if the buffer is foreign. */
	struct site *site;
	uint64_t offset;
};

/* An engine that moves bytes. */
struct hop {
	struct site *site;
	uint32_t type;
};

/* One hop from end to end; or, if there is a relay, one into it and one out of it. */
struct way {
	struct hop hops[2];
	struct site *relay_site;
	enum relay_kind relay_kind;
};

struct route {
	struct way way;
	/*
	 * Each byte crosses a window's bank twice, which can make that slower than the
	 * link. If this has a relay, it can take half of them through the other board's.
	 */
	struct way second;
};

bool route_is_peer(struct site *from, struct site *to);
struct route route_choose(const struct mfpga_event *command, const struct end *from,
			  const struct end *to, uint64_t size);

#endif
