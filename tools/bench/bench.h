/* SPDX-License-Identifier: MIT */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdio.h>
#include <sys/param.h>

#include <mfpga.h>

#include "lab.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define MAX_ROUNDS 15

/* A run in which the emulator was later than this share of its time does not count. */
#define MAX_LATENESS 0.02

#define ok(call)                                      \
	do {                                          \
		if (call)                             \
			errx(1, "%s", mfpga_error()); \
	} while (0)

enum driver { MFPGA, AMD_IRQ, AMD_POLLED, DRIVERS };
enum verdict { MET, MISSED, NOT_RUN, FIGURE };

/* AMD's module, or NULL. */
extern const char *peer_module;

void shell(const char *script, const char *argument);
void load_driver(enum driver driver);
void run_as_user(void (*run)(void *), void *arg);
void run_with_each_driver(void (*run)(void *driver));
unsigned int rounds_wanted(void);
void *shared_memory(size_t size);
struct mfpga_context *open_first_board(void);
void allow_pinning(bool unlimited);
int open_call_counter(void);
double calls_so_far(int counter);
int64_t idle_ns(void);
double percentile(double *values, size_t count, double fraction);

void verdict(enum verdict verdict, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline enum verdict met_if(bool condition)
{
	return condition ? MET : MISSED;
}

/* The link has 12 GB/s, and a paced board is 16 times slower. */
static inline double paced_link_ns(size_t bytes)
{
	return (double)bytes * 16 / 12;
}

void bench_transfers(void);
void bench_paced(void);
void bench_counts(void);
void bench_saxpy(void);
void bench_copies(void);
void bench_load(void);
void bench_altera_link(void);
void bench_opencl(void);

#endif
