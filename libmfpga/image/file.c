// SPDX-License-Identifier: MIT
/* Tells what a file is, and hands it to its reader. */
#include <elf.h>
#include <stdlib.h>

#include "error.h"
#include "file.h"
#include "records.h"

#define AOCX_SECTION_PREFIX ".acl."

static bool has_suffix(const char *name, const char *suffix)
{
	size_t length = strlen(name), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcasecmp(name + length - suffix_length, suffix);
}

static bool aocx_matches(struct span span)
{
	return span_has(span, 0, ELFMAG, SELFMAG) &&
	       memmem(span.bytes, span.size, AOCX_SECTION_PREFIX, strlen(AOCX_SECTION_PREFIX));
}

static int aocx_refuse(struct mfpga_image_file *file, struct span span)
{
	return fail(
		-EOPNOTSUPP,
		"an .aocx of Intel's OpenCL compiler; those need Intel's own shells and runtime");
}

static int lone_part_read(struct mfpga_image_file *file, struct span span)
{
	file->parts = pool_alloc(&file->pool, 1, sizeof(*file->parts));
	if (!file->parts)
		return -ENOMEM;
	file->part_count = 1;
	return part_read(file->parts, &file->pool, span);
}

static const struct {
	bool (*matches)(struct span span);
	int (*read)(struct mfpga_image_file *file, struct span span);
	enum mfpga_image_format format;
} readers[] = {
	{ xclbin_matches, xclbin_read, MFPGA_IMAGE_XCLBIN },
	{ bit_matches, bit_read, MFPGA_IMAGE_BIT },
	{ bin_matches, bin_read, MFPGA_IMAGE_BIN },
	{ records_match, lone_part_read, MFPGA_IMAGE_PACKED },
	{ container_matches, container_read, MFPGA_IMAGE_PACKED },
	{ aocx_matches, aocx_refuse },
};

static int read_contents(struct mfpga_image_file *file)
{
	struct span span;

	file->gzipped = blob_is_gzip(&file->blob);
	if (file->gzipped) {
		int error = blob_gunzip(&file->blob);

		if (error)
			return error;
	}
	span = file->blob.span;
	if (!span.size)
		return fail(-EINVAL, "the file is empty");

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (readers[i].matches(span)) {
			file->format = readers[i].format;
			return readers[i].read(file, span);
		}
	}
	/* XML's signature is one character, so the name counts for more. */
	if (has_suffix(file->name, ".rbf") || has_suffix(file->name, ".rbf.gz")) {
		file->format = MFPGA_IMAGE_RBF;
		file->bitstream.payload = span;
		return 0;
	}
	if (xml_matches(span))
		return xml_read(file, span);
	return fail(-EINVAL,
		    "not an mfpga image, .xclbin, .bit, .bin or kernel XML, and not named .rbf");
}

/* Takes over the blob, also on failure. */
static int create(struct blob *blob, const char *name, struct mfpga_image_file **result)
{
	struct mfpga_image_file *file = calloc(1, sizeof(*file));
	int error;

	if (!file) {
		blob_free(blob);
		return fail_no_memory();
	}
	file->blob = *blob;
	file->name = pool_printf(&file->pool, "%s", name);
	error = file->name ? read_contents(file) : -ENOMEM;
	if (error) {
		mfpga_image_file_free(file);
		return fail_in(error, "%s", name);
	}
	*result = file;
	return 0;
}

int mfpga_image_file_open(const char *path, struct mfpga_image_file **file)
{
	struct blob blob;

	return blob_load(&blob, path) ?: create(&blob, path, file);
}

int mfpga_image_file_parse(const void *bytes, size_t size, const char *name,
			   struct mfpga_image_file **file)
{
	return create(&(struct blob){ { bytes, size }, BLOB_BORROWED }, name, file);
}

void mfpga_image_file_free(struct mfpga_image_file *file)
{
	if (!file)
		return;
	blob_free(&file->blob);
	pool_free(&file->pool);
	free(file);
}

enum mfpga_image_format mfpga_image_file_format(const struct mfpga_image_file *file)
{
	return file->format;
}

unsigned int mfpga_image_file_part_count(const struct mfpga_image_file *file)
{
	return file->part_count;
}

const void *mfpga_image_file_part(const struct mfpga_image_file *file, unsigned int index,
				  size_t *size)
{
	if (index >= file->part_count)
		return NULL;
	*size = file->parts[index].span.size;
	return file->parts[index].span.bytes;
}

int file_require_packed(const struct mfpga_image_file *file)
{
	if (file->format != MFPGA_IMAGE_PACKED)
		return fail(-EINVAL, "%s: not an mfpga image; mfpga image pack makes one",
			    file->name);
	return 0;
}
