// SPDX-License-Identifier: GPL-2.0-only
/* One call that moves more than 4 GiB. Mapping that through an IOMMU takes minutes. */
#include <sys/mman.h>

#include "fixture.h"

#define WINDOW (64 * MIB)
#define SIZE (4 * GIB + WINDOW)

/* The guest is smaller than the transfer, so all but the ends are the same pages. */
static uint8_t *folded_memory(void)
{
	uint8_t *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int file = memfd_create("window", 0);

	must(memory != MAP_FAILED && !ftruncate(file, WINDOW));
	for (uint64_t at = WINDOW; at < SIZE - WINDOW; at += WINDOW)
		must(mmap(memory + at, WINDOW, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED);
	return memory;
}

TEST_F(typical, one_transfer_of_more_than_4_gib)
{
	uint8_t *memory = folded_memory(), *data = random_bytes(1, 2 * MIB);
	uint32_t buffer = board_buffer(self->fd, SIZE);

	memcpy(memory + 1, data, MIB);
	memcpy(memory + SIZE - MIB, data + MIB, MIB);
	ASSERT_EQ(0, try_write(self->fd, buffer, 0, memory + 1, SIZE - 1));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, data, MIB));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, SIZE - 1 - MIB, data + MIB, MIB));

	ASSERT_EQ(0, try_read(self->fd, buffer, 0, memory, SIZE));
	EXPECT_EQ(0, memcmp(memory, data, MIB));
	EXPECT_EQ(0, memcmp(memory + SIZE - 1 - MIB, data + MIB, MIB));
	EXPECT_EQ(0, memory[SIZE - 1]);
}

TEST_F(typical, one_fill_of_more_than_4_gib)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	const uint64_t size = 4 * GIB + 3;
	uint32_t buffer = board_buffer(self->fd, size + 2);

	ASSERT_EQ(0, try_write(self->fd, buffer, 0, "abc", 3));
	ASSERT_EQ(0, try_write(self->fd, buffer, size - 1, "xyz", 3));
	ASSERT_EQ(0, try_fill(&queue, buffer, 1, size, "", 1));
	ASSERT_EQ(0, finish(&queue));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, 0, "a\0\0", 3));
	EXPECT_TRUE(buffer_holds(self->fd, buffer, size - 1, "\0\0z", 3));
}

TEST_HARNESS_MAIN
