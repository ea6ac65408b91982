// SPDX-License-Identifier: MIT
/* The memory that "mfpga saxpy" takes for a large file. */
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define ROWS 100000000
#define BLOCK 10000
#define HEADER 128
#define INPUT "/dev/shm/input.npy"
#define OUTPUT "/dev/shm/output.npy"

/* Small integers, so that the result is exact. */
static float x_of(size_t row)
{
	return (float)(row % 1000003);
}

static float y_of(size_t row)
{
	return (float)(row % 4099);
}

static void write_input(void)
{
	FILE *file = fopen(INPUT, "we");
	float block[BLOCK][2];

	must(file);
	fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER - 10, 0, HEADER - 11,
		"{'descr': '<f4', 'fortran_order': False, 'shape': (100000000, 2), }");
	for (size_t row = 0; row < ROWS; row += BLOCK) {
		for (size_t i = 0; i < BLOCK; i++) {
			block[i][0] = x_of(row + i);
			block[i][1] = y_of(row + i);
		}
		must(fwrite(block, sizeof(block), 1, file));
	}
	must(!fclose(file));
}

static void check_output(void)
{
	FILE *file = fopen(OUTPUT, "re");
	float block[BLOCK];

	must(file && !fseek(file, HEADER, SEEK_SET));
	for (size_t row = 0; row < ROWS; row += BLOCK) {
		must(fread(block, sizeof(block), 1, file));
		for (size_t i = 0; i < BLOCK; i++)
			must(block[i] == 3 * x_of(row + i) + y_of(row + i));
	}
	must(getc(file) == EOF);
	fclose(file);
}

static void run(void *unused)
{
	struct rusage usage;
	double seconds;
	int64_t start;
	int status;

	write_input();
	start = now_ns();
	if (!fork())
		_exit(execlp("mfpga", "mfpga", "saxpy", "-a", "3", INPUT, "-o", OUTPUT, NULL));
	must(wait3(&status, 0, &usage) > 0 && !status);
	seconds = (double)(now_ns() - start) / 1e9;
	check_output();
	unlink(INPUT);
	unlink(OUTPUT);

	verdict(met_if(usage.ru_maxrss < 256L * 1024),
		"mfpga saxpy on 100 million rows of .npy: %ld MiB resident, target under 256 (%.1f s)",
		usage.ru_maxrss / 1024, seconds);
}

void bench_saxpy(void)
{
	load_driver(MFPGA);
	run_as_user(run, NULL);
}
