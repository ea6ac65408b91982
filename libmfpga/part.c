// SPDX-License-Identifier: MIT
/* The driver's handles for the parts of an image. */
#include <string.h>

#include "part.h"

/* The bytes may have any alignment. */
struct mfpga_desc_image part_record(const struct mfpga_part *bytes)
{
	struct mfpga_desc_image record;

	memcpy(&record, (const char *)bytes->bytes + sizeof(struct mfpga_desc_header),
	       sizeof(record));
	return record;
}

static int explain(const struct part *part, int error, const char *problem)
{
	const char *name = part->image->name, *slot = part->site->board->slot;

	if (error == -EPERM)
		return fail(
			error,
			"image %s may not be loaded on board %s: %s; an administrator can install it with 'mfpga image install', and any user can then load it by name",
			name, slot, problem);
	if (error == -ENOENT)
		return fail(error, "image %s is not installed for board %s: %s", name, slot,
			    problem);
	return fail(error, "image %s %s board %s: %s", name,
		    error == -ENOEXEC ? "does not fit" : "cannot be used on", slot,
		    *problem ? problem : error_cause(error));
}

void part_close(struct part *part)
{
	struct drm_mfpga_image_destroy args = { .handle = part->handle };

	if (part->handle)
		drmIoctl(part->site->board->fd, DRM_IOCTL_MFPGA_IMAGE_DESTROY, &args);
	design_free(part->design);
}

/* It needs no lock. */
static int create_handle(struct part *part)
{
	const struct mfpga_image *image = part->image;
	char problem[DRM_MFPGA_PROBLEM_SIZE] = "";
	struct drm_mfpga_image_create args = {
		.pointer = (uintptr_t)(image->installed ? image->name : part->bytes.bytes),
		.size = image->installed ? strlen(image->name) : part->bytes.size,
		.flags = image->installed ? DRM_MFPGA_IMAGE_INSTALLED : 0,
		.region = part->region,
		.problem = (uintptr_t)problem,
	};
	int ret = board_ioctl(part->site->board, IMAGE_CREATE, &args);

	if (ret)
		return explain(part, ret, problem);
	part->handle = args.handle;
	part->id = args.id;
	return design_read(part->site->board, DRM_MFPGA_QUERY_IMAGE, part->handle, &part->design);
}

/* Drops the lock, unless the part is open. -ENOENT means that the image turned out to lack it. */
int part_open(struct part *part)
{
	struct mfpga_image *image = part->image;
	struct part opened = *part;
	int ret;

	if (part->handle)
		return 0;
	context_unlock(image->context);
	ret = create_handle(&opened);
	context_lock(image->context);

	/* Another thread may have been faster. */
	if (ret || part->handle)
		part_close(&opened);
	else
		*part = opened;
	image->design = image->design ?: part->design;
	if (part->handle)
		return 0;
	if (ret == -ENOENT)
		image->regions[part->site->index] &= ~region_bit(part->region);
	return ret;
}

/* Whether a resident image of that name could be this part, which is not open. */
bool part_may_be_named(const struct part *part, const char *name)
{
	const struct mfpga_image *image = part->image;

	/* An image can be installed under any name, and only an open part tells its own. */
	if (image->installed)
		return !strcmp(image->design ? image->design->name : image->name, name);
	return !strncmp(part_record(&part->bytes).name, name, MFPGA_DESC_NAME_SIZE);
}
