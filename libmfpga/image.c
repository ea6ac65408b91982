// SPDX-License-Identifier: MIT
/* Images: which of their parts go with which regions of a context's boards. */
#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "part.h"

/* The rest of an IDCODE is the silicon's revision. */
#define DEVICE_MASK 0x0fffffff

static struct mfpga_image *allocate(struct mfpga_context *context, const char *name)
{
	struct mfpga_image *image =
		calloc(1, sizeof(*image) + context->site_count * sizeof(image->parts[0]));

	if (!image)
		return NULL;
	image->context = context;
	image->refs = 1;
	for (size_t i = 0; i + 1 < sizeof(image->name) && name[i]; i++)
		image->name[i] = isprint((unsigned char)name[i]) ? name[i] : '?';
	for (unsigned int i = 0; i < context->site_count; i++)
		for (unsigned int region = 0; region < MFPGA_DESC_MAX_REGIONS; region++)
			image->parts[i][region] =
				(struct part){ image, &context->sites[i], region };
	return image;
}

void image_put(struct mfpga_image *image)
{
	if (!image || --image->refs)
		return;
	for (unsigned int i = 0; i < image->context->site_count; i++)
		for (unsigned int region = 0; region < MFPGA_DESC_MAX_REGIONS; region++)
			part_close(&image->parts[i][region]);
	if (image->release)
		image->release(image->data);
	free(image);
}

/* For a site that the image has no part for. It may drop the lock. */
int image_explain_misfit(struct mfpga_image *image, const struct site *site)
{
	int ret;

	if (!site->board->design->region_count)
		return fail(-ENOEXEC, "image %s does not fit board %s, which has no regions",
			    image->name, site->board->slot);

	ret = part_open(&image->parts[site->index][0]);
	if (ret == -EPERM)
		return fail(-ENOEXEC,
			    "image %s does not fit board %s: it has no part for that shell",
			    image->name, site->board->slot);
	/* Only an image that was installed meanwhile can be opened now. */
	return ret   ?:
		       fail(-ENOENT, "image %s was not installed for board %s when it was found",
			    image->name, site->board->slot);
}

enum closeness { NO_REGIONS, OTHER_DEVICE, SAME_DEVICE, SAME_SHELL, FITS };

static enum closeness closeness(const struct mfpga_part *part, const struct design *design)
{
	const struct mfpga_desc_image record = part_record(part);

	if (!design->region_count)
		return NO_REGIONS;
	if (le32toh(record.idcode ^ design->shell->idcode) & DEVICE_MASK)
		return OTHER_DEVICE;
	if (memcmp(record.shell, design->shell->uuid, sizeof(record.shell)) != 0)
		return SAME_DEVICE;
	return le32toh(record.region) < design->region_count ? FITS : SAME_SHELL;
}

/* If no site can use an image, the closest one has the most telling error. */
static int rank_of(const struct mfpga_image *image, const struct site *site)
{
	if (image->regions[site->index])
		return FITS;
	if (image->installed)
		return NO_REGIONS;
	return closeness(&image->parts[site->index][0].bytes, site->board->design);
}

/* Opens the part that a launch would need first, so that a bad image is refused here. */
static int publish(struct mfpga_image *image, struct mfpga_image **result)
{
	struct mfpga_context *context = image->context;
	int error = -ENOEXEC, best = -1;
	char message[MESSAGE_SIZE] = "";
	struct part *part;

	context_lock(context);
	for (unsigned int i = 0; error && i < context->site_count; i++) {
		struct site *site = &context->sites[i];
		int rank = rank_of(image, site);
		int ret = region_choose(image, site, UINT32_MAX, 0, &part);

		if (ret && rank <= best)
			continue;
		error = ret;
		best = rank;
		snprintf(message, sizeof(message), "%s", mfpga_error());
	}
	if (error) {
		image->release = NULL;
		image_put(image);
		error_set("%s", message);
	} else {
		LIST_INSERT_HEAD(&context->images, image, link);
		*result = image;
	}
	context_unlock(context);
	return error;
}

/* Checks what is read here. The driver checks the rest. */
static int check_part(const struct mfpga_part *part, unsigned int index)
{
	const size_t least = sizeof(struct mfpga_desc_header) + sizeof(struct mfpga_desc_image);
	struct mfpga_desc_header header;
	struct mfpga_desc_image record;
	uint64_t expected;

	if (!part->bytes || part->size < least)
		return fail(-EINVAL, "part %u is truncated: expected at least %zu bytes, found %zu",
			    index, least, part->bytes ? part->size : 0);
	memcpy(&header, part->bytes, sizeof(header));
	record = part_record(part);
	if (le32toh(header.magic) != MFPGA_DESC_MAGIC ||
	    le16toh(record.record.type) != MFPGA_DESC_IMAGE)
		return fail(-EINVAL, "part %u is not a region image", index);

	expected = (uint64_t)le32toh(header.size) + le32toh(record.bitstream_size);
	if (part->size != expected)
		return fail(-EINVAL, "part %u is %s: expected %ju bytes, found %zu", index,
			    part->size < expected ? "truncated" : "too long", (uintmax_t)expected,
			    part->size);
	return 0;
}

static int take_parts(struct mfpga_image *image, const struct site *site,
		      const struct mfpga_part *parts, unsigned int count)
{
	const struct design *design = site->board->design;
	uint32_t *regions = &image->regions[site->index];
	const struct mfpga_part *nearest = parts;

	for (const struct mfpga_part *part = parts; part < parts + count; part++) {
		uint32_t region = le32toh(part_record(part).region);

		if (closeness(part, design) > closeness(nearest, design))
			nearest = part;
		if (closeness(part, design) != FITS)
			continue;
		if (*regions & region_bit(region))
			return fail(-EEXIST, "two parts are for region %s of board %s",
				    design->regions[region], site->board->slot);
		*regions |= region_bit(region);
		image->parts[site->index][region].bytes = *part;
	}
	if (!*regions)
		image->parts[site->index][0].bytes = *nearest;
	return 0;
}

int mfpga_image_create(struct mfpga_context *context, const struct mfpga_part *parts,
		       unsigned int count, void (*release)(void *data), void *data,
		       struct mfpga_image **image)
{
	int ret = parts && count ? 0 : fail(-EINVAL, "an image needs a part");
	struct mfpga_desc_image first;
	struct mfpga_image *made;

	for (unsigned int i = 0; !ret && i < count; i++)
		ret = check_part(&parts[i], i);
	if (ret)
		return ret;
	first = part_record(parts);
	made = allocate(context, first.name);
	if (!made)
		return fail_no_memory();
	made->release = release;
	made->data = data;

	for (unsigned int i = 0; !ret && i < context->site_count; i++)
		ret = take_parts(made, &context->sites[i], parts, count);
	if (!ret)
		return publish(made, image);
	free(made);
	return ret;
}

int mfpga_image_find(struct mfpga_context *context, const char *name, struct mfpga_image **image)
{
	struct mfpga_image *made;

	if (!name || strlen(name) >= sizeof(made->name))
		return fail(-EINVAL, "the name of an image has at most %zu characters",
			    sizeof(made->name) - 1);
	made = allocate(context, name);
	if (!made)
		return fail_no_memory();
	made->installed = true;
	for (unsigned int i = 0; i < context->site_count; i++)
		made->regions[i] = region_bit(context->sites[i].board->design->region_count) - 1;
	return publish(made, image);
}

int mfpga_image_fits(struct mfpga_image *image, unsigned int board)
{
	struct mfpga_context *context = image->context;
	struct part *part;
	int ret = context_check_board(context, board);

	if (ret)
		return ret;
	context_lock(context);
	ret = region_choose(image, &context->sites[board], UINT32_MAX, 0, &part);
	context_unlock(context);
	return ret;
}

const char *mfpga_image_kernel(struct mfpga_image *image, unsigned int index)
{
	const struct design *design = image->design;

	return index < design->kernel_count ? design->kernels[index].name : NULL;
}

void mfpga_image_free(struct mfpga_image *image)
{
	struct mfpga_context *context = image ? image->context : NULL;

	if (!image)
		return;
	context_lock(context);
	LIST_REMOVE(image, link);
	image_put(image);
	context_unlock(context);
}
