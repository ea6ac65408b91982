// SPDX-License-Identifier: MIT
/* Relays. A site keeps a few of each kind, whose memory is taken on first use. */
#include <stdlib.h>

#include "queue.h"
#include "relay.h"

#define MAX_SLOT_SIZE (UINT64_C(4) * 1024 * 1024)
#define MIN_SLOT_SIZE UINT64_C(4096)

/* Of one kind at one site. Two keep its link busy, and further copies wait. */
#define MAX_RELAYS 2

uint64_t relay_slot_size(const struct site *site, enum relay_kind kind)
{
	const struct drm_mfpga_info *info = &site->board->info;
	uint64_t size = MAX_SLOT_SIZE, room = info->memory_size / 4;

	if (kind == RELAY_WINDOW)
		room = MIN(room, info->aperture_size);
	while (kind != RELAY_HOST && size > MIN_SLOT_SIZE && size * RELAY_SLOTS * MAX_RELAYS > room)
		size /= 2;
	return size;
}

static bool is_idle(const struct relay *relay)
{
	for (unsigned int i = 0; i < RELAY_SLOTS; i++)
		if (relay->slots[i].steps)
			return false;
	return true;
}

static bool serves(const struct relay *relay, const struct mfpga_event *command)
{
	return relay->queue == command->queue &&
	       (command->queue->in_order || relay->command == command->number);
}

static void relay_free(struct relay *relay)
{
	for (unsigned int i = 0; i < RELAY_SLOTS; i++)
		buffer_put(relay->slots[i].buffer);
	free(relay);
}

static struct relay *relay_create(struct mfpga_context *context, struct site *site,
				  enum relay_kind kind)
{
	static const uint32_t flags[] = {
		[RELAY_HOST] = DRM_MFPGA_BO_HOST,
		[RELAY_WINDOW] = DRM_MFPGA_BO_APERTURE,
		[RELAY_DDR] = 0,
	};
	struct relay *relay = calloc(1, sizeof(*relay));

	if (!relay)
		return NULL;
	relay->kind = kind;
	for (unsigned int i = 0; i < RELAY_SLOTS; i++) {
		relay->slots[i].buffer =
			buffer_create(context, relay_slot_size(site, kind), flags[kind]);
		if (!relay->slots[i].buffer) {
			relay_free(relay);
			return NULL;
		}
	}
	LIST_INSERT_HEAD(&site->relays, relay, link);
	return relay;
}

/* Returns 0, -EAGAIN if others have them all, or -ENOMEM. */
int relay_take(const struct mfpga_event *command, struct site *site, enum relay_kind kind,
	       struct relay **result)
{
	struct relay *relay, *idle = NULL;
	unsigned int count = 0;

	LIST_FOREACH(relay, &site->relays, link) {
		if (relay->kind != kind)
			continue;
		count++;
		if (is_idle(relay)) {
			idle = relay;
		} else if (serves(relay, command)) {
			*result = relay;
			return 0;
		}
	}
	if (!idle && count == MAX_RELAYS)
		return -EAGAIN;
	relay = idle ?: relay_create(command->context, site, kind);
	if (!relay)
		return -ENOMEM;
	relay->queue = command->queue;
	relay->command = command->number;
	relay->next = 0;
	*result = relay;
	return 0;
}

struct slot *relay_next_slot(struct relay *relay, const struct site *site)
{
	struct slot *slot = &relay->slots[relay->next++ % RELAY_SLOTS];

	/* A failed copy or a reset leaves it lost, and a chunk need not cover all of it. */
	if (!slot->steps && relay->kind != RELAY_HOST && buffer_is_lost_at(slot->buffer, site))
		buffer_close_handles(slot->buffer, site_bit(site));
	return slot;
}

void relay_free_all(struct site *site)
{
	struct relay *relay;

	while ((relay = LIST_FIRST(&site->relays))) {
		LIST_REMOVE(relay, link);
		relay_free(relay);
	}
}
