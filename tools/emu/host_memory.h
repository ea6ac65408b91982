/* SPDX-License-Identifier: MIT */
#ifndef EMU_HOST_MEMORY_H
#define EMU_HOST_MEMORY_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct host_memory {
	/* Read-held during an access, so that an unmap is answered only after it. */
	pthread_rwlock_t lock;
	void *ranges;
	struct host_file *files;
};

struct host_range {
	uint64_t address;
	uint64_t size;
	bool readable;
	bool writable;
	/* NULL for what is not memory, such as a BAR. */
	uint8_t *memory;
};

void host_memory_init(struct host_memory *host);
int host_memory_map(struct host_memory *host, const struct host_range *range, int fd,
		    uint64_t offset);
void host_memory_unmap(struct host_memory *host, uint64_t address, uint64_t size);
uint8_t *host_memory_get(struct host_memory *host, uint64_t address, uint64_t *size, bool write);
void host_memory_put(struct host_memory *host);
bool host_memory_is_device(struct host_memory *host, uint64_t address, uint64_t *size, bool write);

#endif
