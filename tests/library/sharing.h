/* SPDX-License-Identifier: MIT */
/* What the tests of sharing need beside the fixture: dma-bufs and other processes. */
#ifndef LIBRARY_SHARING_H
#define LIBRARY_SHARING_H

#include <sys/types.h>

#include "fixture.h"

/* The boards that tests/run provides for these tests. Each has 64 MiB. */
enum { SMALL_BAR, LARGE_BAR, NO_BAR, OTHER_NO_BAR };

/* Larger than the small BAR, and several chunks long. */
#define PAST_THE_BAR (9 * MIB + 12)

struct pair {
	unsigned int from, to;
};

/* With peer-to-peer: two pulls, a push, a staged copy, and both kinds within a board. */
#define PAIRS 6
extern const struct pair pairs[PAIRS];

void become_root(bool root);
int export(struct mfpga_buffer *buffer, unsigned int board);
struct mfpga_buffer *import(int fd);
int route_of(const struct pair *pair);
void copy_all(struct mfpga_queue *queue, struct mfpga_buffer *to, struct mfpga_buffer *from);

int new_udmabuf(size_t size);
int new_heap_buffer(size_t size);
int open_vgem(void);
int new_vgem_buffer(size_t size);
char *begin_access(int fd);
void end_access(int fd, char *mapping);

pid_t start_process(void (*run)(void *), void *arg);
void send_fd(int socket, int fd);
int receive_fd(int socket);

#endif
