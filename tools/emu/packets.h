/* SPDX-License-Identifier: MIT */
#ifndef EMU_PACKETS_H
#define EMU_PACKETS_H

#include <stdbool.h>
#include <stdint.h>

#include "region.h"
#include "settings.h"

/* The configuration logic of an AMD FPGA, under the board's lock. */
struct packets {
	struct board *board;
	uint32_t crc;
	uint32_t frame_address;
	/* The error bits of the status register. */
	uint32_t errors;
	struct load load;
	/* A run for this region had a wrong CRC, which the runs after it do not mend. */
	struct region *spoiled;
	/* The CRC's step for each byte of data, and for each register address. */
	uint32_t byte_steps[256];
	uint32_t register_steps[32];

	/* What lasts from a sync word to the end of the run. */
	struct packet_run {
		bool synced;
		bool identified;
		bool started;
		bool stalled;
		unsigned int target;
		uint32_t words_to_write;
		uint32_t words_to_read;
		/* A fault strikes when this many words of frames are left. */
		enum load_fault fault;
		uint32_t fault_at;
	} run;
};

void packets_init(struct packets *packets, struct board *board);
bool packets_write(struct packets *packets, uint32_t word);
uint32_t packets_read(struct packets *packets);
void packets_abort(struct packets *packets);

#endif
