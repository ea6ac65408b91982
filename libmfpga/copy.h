/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_COPY_H
#define LIBMFPGA_COPY_H

#include "event.h"

/* The payload of a copy: the one job that it is itself. */
struct step {
	/* Without a source, it clears its target. */
	struct drm_mfpga_copy op;
	/* The other site whose memory it uses, if any. */
	const struct site *peer;
	struct slot *slot;
	/* Of a user's copy: how many bytes have steps. */
	uint64_t planned;

	/* What it brings to a site for its whole, and whether that then writes it. */
	struct access arrival;
	const struct mfpga_event *whole;
	LIST_ENTRY(step) link;
};

static inline struct step *step_of(const struct mfpga_event *event)
{
	return event->payload;
}

void copy_init(struct mfpga_event *event, const struct access *from, const struct access *to);
bool copy_touches_foreign(const struct mfpga_event *event);
int copy_plan(struct mfpga_event *command);
int copy_fetch(struct mfpga_event *command);
void copy_step_ended(struct mfpga_event *event);
uint64_t copy_arriving(const struct mfpga_event *command, const struct access *part);
struct site *copy_source(const struct mfpga_event *command, struct access *part);

#endif
