/* SPDX-License-Identifier: MIT */
#ifndef BENCH_MODES_H
#define BENCH_MODES_H

#include "bench.h"

#define MAX_PASS 1024
#define CARD_AREA (2 * GIB)

/* Transfers of one size. Number i is between host + i * size and card[i]. */
struct pass {
	bool from_board;
	char *host;
	size_t size;
	size_t count;
	uint64_t card[MAX_PASS];
};

/* One way of using a driver. */
struct mode {
	const char *name;
	/* Called around the passes over one piece of host memory, outside the timing. */
	void (*begin)(const struct pass *pass);
	void (*end)(void);
	/* A blocking mode moves one transfer; the others, the whole pass. */
	void (*move_one)(const struct pass *pass, size_t i);
	void (*move_all)(const struct pass *pass);
	/* Checks a read against what was written, if they are not meant to be the same. */
	bool (*check)(const struct pass *read, const char *written);
};

extern const struct mode library_blocking, library_queued, library_registered;
extern const struct mode ioctl_blocking, ioctl_registered;
extern const struct mode amd_blocking, amd_threads, amd_aio;

#endif
