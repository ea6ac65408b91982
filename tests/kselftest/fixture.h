/* SPDX-License-Identifier: GPL-2.0-only */
/* The boards that tests/run gives these tests, and fixtures that open them as a user. */
#ifndef KSELFTEST_FIXTURE_H
#define KSELFTEST_FIXTURE_H

#include <fcntl.h>
#include <kselftest_harness.h>

#include "uapi.h"

enum {
	/* One channel each way, one MSI vector, one interrupt line, 16 GiB. */
	TYPICAL,
	/* Four channels, MSI-X, a line for each kernel, two banks of 32 MiB, small blocks. */
	WIDE,
	/* Refuses every sequence that no public driver shows; 64 MiB. */
	WARY,
	/* Its interrupts never arrive; 64 MiB. */
	MUTE,
};

#define SMALL_DDR (64 * MIB)

/* Emulation, sanitizers and an IOMMU make everything slow. */
#define TIMEOUT_S 600
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT TIMEOUT_S

#define BOARD_FIXTURE(name)                           \
	FIXTURE(name)                                 \
	{                                             \
		int fd;                               \
	};                                            \
	FIXTURE_VARIANT(name)                         \
	{                                             \
		unsigned int board;                   \
	};                                            \
	FIXTURE_SETUP(name)                           \
	{                                             \
		lab_become(LAB_UID);                  \
		self->fd = lab_open(variant->board);  \
		ASSERT_EQ(0, try_claim(self->fd, 0)); \
	}                                             \
	FIXTURE_TEARDOWN(name)                        \
	{                                             \
		close(self->fd);                      \
	}

#define VARIANT(fixture, name, ...)        \
	FIXTURE_VARIANT_ADD(fixture, name) \
	{                                  \
		__VA_ARGS__                \
	}

#define ON_BOARD(name, which) VARIANT(name, on_##which, .board = (which))

/* Tests of the fixture "typical", "wide" or "each" run on that board, or on all four. */
BOARD_FIXTURE(typical)
ON_BOARD(typical, TYPICAL);

BOARD_FIXTURE(wide)
ON_BOARD(wide, WIDE);

BOARD_FIXTURE(each)
ON_BOARD(each, TYPICAL);
ON_BOARD(each, WIDE);
ON_BOARD(each, WARY);
ON_BOARD(each, MUTE);

/* Waits for something that no call announces. The harness ends a test that waits for ever. */
#define eventually(condition)         \
	do {                          \
		while (!(condition))  \
			usleep(2000); \
	} while (0)

static inline bool is_zero(const void *data, size_t size)
{
	return !*(const char *)data && !memcmp(data, (const char *)data + 1, size - 1);
}

static inline uint32_t read_word(int fd, uint32_t handle)
{
	uint32_t word;

	must(!try_read(fd, handle, 0, &word, sizeof(word)));
	return word;
}

static inline bool round_trip_works(int fd)
{
	const size_t size = 300 * KIB;
	uint32_t buffer = board_buffer(fd, size);
	void *data = random_bytes(now_ns(), size);
	bool works = !try_write(fd, buffer, 0, data, size) &&
		     buffer_holds(fd, buffer, 0, data, size);

	close_buffer(fd, buffer);
	free(data);
	return works;
}

static inline void run(const char *command)
{
	must(!system(command)); /* NOLINT(cert-env33-c) */
}

/* Opens the kernel's log at its end. */
static inline int open_log(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);

	must(log >= 0 && !lseek(log, 0, SEEK_END));
	return log;
}

static inline bool logged(int log, const char *text)
{
	char line[1024];
	ssize_t size;

	while ((size = read(log, line, sizeof(line))) > 0)
		if (memmem(line, size, text, strlen(text)))
			return true;
	return false;
}

/* Resets a board while the driver has it. */
static inline void reset_board(unsigned int board)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/reset", lab_slot(board));
	must(lab_write_file(path, "1"));
}

/* Returns a child's wait status. */
static inline int reap(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0) == child);
	return status;
}

#endif
