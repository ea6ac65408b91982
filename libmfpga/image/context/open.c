// SPDX-License-Identifier: MIT
/* Hands an image file to a context. Nothing else in this library needs libmfpga. */
#include <stdlib.h>

#include <mfpga.h>

#include "../error.h"
#include "../file.h"

static void release(void *file)
{
	mfpga_image_file_free(file);
}

static int create(struct mfpga_context *context, struct mfpga_image_file *file,
		  struct mfpga_image **image)
{
	struct mfpga_part *parts = calloc(file->part_count, sizeof(*parts));
	int error;

	if (!parts)
		return fail_no_memory();
	for (unsigned int i = 0; i < file->part_count; i++)
		parts[i].bytes = mfpga_image_file_part(file, i, &parts[i].size);
	error = mfpga_image_create(context, parts, file->part_count, release, file, image);
	free(parts);
	return error ? fail(error, "%s: %s", file->name, mfpga_error()) : 0;
}

int mfpga_image_open(struct mfpga_context *context, const char *path, struct mfpga_image **image)
{
	struct mfpga_image_file *file = NULL;
	int error = mfpga_image_file_open(path, &file);

	if (error)
		return error;
	error = file_require_packed(file) ?: create(context, file, image);
	if (error)
		mfpga_image_file_free(file);
	return error;
}
