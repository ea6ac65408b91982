/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_PART_H
#define LIBMFPGA_PART_H

#include "context.h"

/* What an image has for one region of one site. */
struct part {
	struct mfpga_image *image;
	struct site *site;
	unsigned int region;
	/* The user's bytes; none if the image is installed. */
	struct mfpga_part bytes;

	/* It is open once it has these. Opening copies the bitstream, so it is put off. */
	uint32_t handle;
	uint64_t id;
	struct design *design;
};

struct mfpga_image {
	struct mfpga_context *context;
	LIST_ENTRY(mfpga_image) link;
	/* The user's, and one for each kernel and command. */
	unsigned int refs;
	/* What messages call it. If it is installed, the driver finds it by this. */
	char name[MFPGA_DESC_NAME_SIZE];
	bool installed;
	void (*release)(void *data);
	void *data;
	/* That of the part that was opened first. */
	const struct design *design;

	/* For each site, a mask of the regions that it is not known to lack a part for. */
	uint32_t regions[MAX_SITES];
	/*
	 * Where no part fits a site, the first holds the nearest miss, so that the driver
	 * can say what is wrong with it.
	 */
	struct part parts[][MFPGA_DESC_MAX_REGIONS];
};

static inline uint32_t region_bit(unsigned int region)
{
	return UINT32_C(1) << region;
}

struct mfpga_desc_image part_record(const struct mfpga_part *bytes);
int part_open(struct part *part);
void part_close(struct part *part);
bool part_may_be_named(const struct part *part, const char *name);

int image_explain_misfit(struct mfpga_image *image, const struct site *site);
void image_put(struct mfpga_image *image);

int region_choose(struct mfpga_image *image, struct site *site, uint32_t allowed, unsigned int turn,
		  struct part **result);
void region_forget(struct site *site);
void region_hold(struct part *part, unsigned int turn);
void region_release(struct part *part);

#endif
