/* SPDX-License-Identifier: MIT */
#ifndef EMU_UTIL_H
#define EMU_UTIL_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1U << (n))
#define BITS(high, low) ((~0U >> (31 - (high))) & (~0U << (low)))

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* A 64-bit value from two registers, the low one first. */
static inline uint64_t join_halves(const uint32_t halves[2])
{
	return (uint64_t)halves[1] << 32 | halves[0];
}

void *must_calloc(size_t count, size_t size);
void spawn_thread(void *(*run)(void *), void *arg);
pid_t spawn_self(const char *option, int fd, int *socket);
int listen_on(const char *path);
uint64_t now_ns(void);
void sleep_until(uint64_t ns);
void wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t ns);

#endif
