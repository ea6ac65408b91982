/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_RELAY_H
#define LIBMFPGA_RELAY_H

#include "event.h"

/* One is being filled and one emptied, and the others hide the time between steps. */
#define RELAY_SLOTS 4

enum relay_kind { RELAY_HOST, RELAY_WINDOW, RELAY_DDR };

/* Each has a buffer of its own, because implicit fences cover whole buffers. */
struct slot {
	struct mfpga_buffer *buffer;
	/* The steps that use it, and the one that will empty it last. */
	unsigned int steps;
	struct mfpga_event *emptier;
};

/* Memory that the chunks of a copy pass through. */
struct relay {
	LIST_ENTRY(relay) link;
	enum relay_kind kind;
	/* While it has steps, it serves only these, since its users share their failures. */
	const struct mfpga_queue *queue;
	uint64_t command;
	unsigned int next;
	struct slot slots[RELAY_SLOTS];
};

uint64_t relay_slot_size(const struct site *site, enum relay_kind kind);
int relay_take(const struct mfpga_event *command, struct site *site, enum relay_kind kind,
	       struct relay **result);
struct slot *relay_next_slot(struct relay *relay, const struct site *site);
void relay_free_all(struct site *site);

#endif
