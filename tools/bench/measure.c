// SPDX-License-Identifier: MIT
/* System calls, CPU time and statistics. */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define TRACING "/sys/kernel/tracing"

/* Counts the system calls of the whole guest, which runs nothing else. Opening it needs root. */
int open_call_counter(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .size = sizeof(attr) };
	char id[16];
	FILE *file;
	int fd;

	mount("tracefs", TRACING, "tracefs", 0, NULL);
	file = fopen(TRACING "/events/raw_syscalls/sys_enter/id", "re");
	must(file && fgets(id, sizeof(id), file));
	fclose(file);
	attr.config = strtoull(id, NULL, 10);
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	must(fd >= 0);
	return fd;
}

double calls_so_far(int counter)
{
	uint64_t count;

	must(read(counter, &count, sizeof(count)) == sizeof(count));
	return (double)count;
}

/* CPU time is all that the guest was not idle, so that kernel threads and interrupts count. */
int64_t idle_ns(void)
{
	FILE *file = fopen("/proc/uptime", "re");
	char line[64];

	must(file && fgets(line, sizeof(line), file) && strchr(line, ' '));
	fclose(file);
	return (int64_t)(strtod(strchr(line, ' '), NULL) * 1e9);
}

static int compare(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double percentile(double *values, size_t count, double fraction)
{
	qsort(values, count, sizeof(*values), compare);
	return values[MIN((size_t)(fraction * (double)count), count - 1)];
}
