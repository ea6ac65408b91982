/* SPDX-License-Identifier: MIT */
/* What all vfio-user messages have in common. */
#ifndef EMU_VFIO_WIRE_H
#define EMU_VFIO_WIRE_H

#include <stdint.h>

#include "util.h"

#define FLAG_REPLY BIT(0)
#define FLAG_NO_REPLY BIT(4)
#define FLAG_ERROR BIT(5)

enum command {
	COMMAND_VERSION = 1,
	COMMAND_DMA_MAP = 2,
	COMMAND_DMA_UNMAP = 3,
	COMMAND_GET_INFO = 4,
	COMMAND_GET_REGION_INFO = 5,
	COMMAND_GET_IRQ_INFO = 7,
	COMMAND_SET_IRQS = 8,
	COMMAND_REGION_READ = 9,
	COMMAND_REGION_WRITE = 10,
	COMMAND_DMA_READ = 11,
	COMMAND_DMA_WRITE = 12,
	COMMAND_RESET = 13,
};

struct header {
	uint16_t id;
	uint16_t command;
	uint32_t size;
	uint32_t flags;
	uint32_t error;
};

#endif
