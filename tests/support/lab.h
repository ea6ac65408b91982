/* SPDX-License-Identifier: MIT */
/* What tests and benchmarks need from the lab's guest. Any failure ends the program. */
#ifndef SUPPORT_LAB_H
#define SUPPORT_LAB_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define NS_PER_MS INT64_C(1000000)

#define LAB_UID 1000

#define must(condition)                                                      \
	do {                                                                 \
		if (!(condition))                                            \
			err(1, "%s:%d: %s", __FILE__, __LINE__, #condition); \
	} while (0)

struct lab_counters {
	uint64_t reads, writes, interrupts, descriptors, fetches, h2c_bytes, c2h_bytes, launches;
	uint64_t copy_bytes, peer_bytes, loads, kernel_crashes, ddr_resident, late_ns;
};

struct lab_counters lab_set(unsigned int board, const char *settings);
struct lab_counters lab_counters(unsigned int board);
struct lab_counters lab_counters_since(unsigned int board, const struct lab_counters *before);

const char *lab_slot(unsigned int board);
int lab_open(unsigned int board);
bool lab_write_file(const char *path, const char *text);
void lab_unbind(unsigned int board);
bool lab_bind(unsigned int board);
void lab_become(unsigned int uid);
uint64_t lab_setting(const char *name, uint64_t fallback);

int64_t now_ns(void);
uint64_t random_below(uint64_t *seed, uint64_t limit);
void random_fill(uint64_t *seed, void *data, size_t size);
void *random_bytes(uint64_t seed, size_t size);
void *scattered_pages(size_t size);

#endif
