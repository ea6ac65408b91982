/* SPDX-License-Identifier: MIT */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdio.h>
#include <sys/param.h>

#include <mfpga.h>

#include "lab.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define ok(call)                                      \
	do {                                          \
		if (call)                             \
			errx(1, "%s", mfpga_error()); \
	} while (0)

enum driver { MFPGA, AMD_IRQ, AMD_POLLED, DRIVERS };
enum verdict { MET, MISSED, NOT_RUN };

/* AMD's module, or NULL. */
extern const char *peer_module;

void load_driver(enum driver driver);
void run_as_user(void (*run)(void *), void *arg);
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

void bench_transfers(void);
void bench_paced(void);
void bench_counts(void);
void bench_saxpy(void);

#endif
