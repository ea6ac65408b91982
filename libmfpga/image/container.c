// SPDX-License-Identifier: MIT
/*
 * An image file is a plain tar archive, so that its parts can be used where they lie. Its
 * first member gives the version, and counts the parts so that a lost one is noticed.
 */
#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

#include "error.h"
#include "file.h"
#include "json_out.h"

#define VERSION 1
#define MANIFEST "mfpga-image.json"
#define MAX_MANIFEST_SIZE 65536
#define TAR_BLOCK 512

/* A tar header starts with its member's name. */
bool container_matches(struct span span)
{
	return span_has(span, 0, MANIFEST, sizeof(MANIFEST));
}

/* Returns 1 and the member's bytes within the span, 0 at the end, or a negative errno. */
static int next_member(struct archive *archive, struct span span, struct span *member)
{
	struct archive_entry *entry;
	int status = archive_read_next_header(archive, &entry);
	uint64_t start = archive_filter_bytes(archive, 0), size;

	if (status == ARCHIVE_EOF)
		return 0;
	if (status != ARCHIVE_OK && span.size % TAR_BLOCK)
		return fail(-EINVAL,
			    "the image is truncated: expected at least %zu bytes, found %zu",
			    (span.size / TAR_BLOCK + 1) * TAR_BLOCK, span.size);
	if (status != ARCHIVE_OK)
		return fail(-EINVAL, "the image is damaged: %s",
			    archive_error_string(archive) ?: "bad tar header");
	if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_sparse_count(entry))
		return fail(-EINVAL, "the image has a member that is not a plain file");
	size = archive_entry_size(entry);
	if (start > span.size || size > span.size - start)
		return fail(-EINVAL,
			    "the image is truncated: expected at least %ju bytes, found %zu",
			    (uintmax_t)(start + size), span.size);
	*member = (struct span){ span.bytes + start, size };
	return 1;
}

static int64_t manifest_number(struct json_object *manifest, const char *key)
{
	struct json_object *value = json_object_object_get(manifest, key);

	return json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : 0;
}

/* Returns the number of parts. */
static int read_manifest(struct mfpga_image_file *file, struct span member)
{
	struct json_object *manifest;
	int64_t version, count;
	char *text;

	if (member.size > MAX_MANIFEST_SIZE)
		return fail(-EFBIG, MANIFEST " is larger than %d bytes", MAX_MANIFEST_SIZE);
	text = pool_alloc(&file->pool, member.size + 1, 1);
	if (!text)
		return -ENOMEM;
	memcpy(text, member.bytes, member.size);
	manifest = json_tokener_parse(text);
	version = manifest_number(manifest, "version");
	count = manifest_number(manifest, "parts");
	json_object_put(manifest);

	if (version && version != VERSION)
		return fail(-EOPNOTSUPP, "expected an image of version %d, found %jd", VERSION,
			    (intmax_t)version);
	if (!version || count < 1 || count > MAX_PARTS)
		return fail(-EINVAL, MANIFEST " must give a version, and 1 to %d parts", MAX_PARTS);
	return (int)count;
}

static int add_part(struct mfpga_image_file *file, struct span member)
{
	struct part *part = &file->parts[file->part_count];
	int error = part_read(part, &file->pool, member);

	if (error)
		return fail_in(error, "part %u", file->part_count);
	for (unsigned int i = 0; i < file->part_count; i++)
		if (!part_compare(part, &file->parts[i]))
			return fail(-EINVAL, "parts %u and %u are for the same region", i,
				    file->part_count);
	file->part_count++;
	return 0;
}

static int read_members(struct mfpga_image_file *file, struct archive *archive, struct span span)
{
	struct span member;
	int count, status = next_member(archive, span, &member);

	if (status <= 0)
		return status ?: fail(-EINVAL, "the image is empty");
	count = read_manifest(file, member);
	if (count < 0)
		return count;
	file->parts = pool_alloc(&file->pool, count, sizeof(*file->parts));
	if (!file->parts)
		return -ENOMEM;

	while ((status = next_member(archive, span, &member)) > 0) {
		if (file->part_count == (unsigned int)count)
			return fail(-EINVAL, "the image has more than its %d parts", count);
		status = add_part(file, member);
		if (status)
			return status;
	}
	if (!status && file->part_count < (unsigned int)count)
		return fail(-EINVAL,
			    "the image is truncated: expected %d parts, found %u in %zu bytes",
			    count, file->part_count, span.size);
	return status;
}

int container_read(struct mfpga_image_file *file, struct span span)
{
	struct archive *archive;
	int error;

	if (span.size < TAR_BLOCK)
		return fail_truncated("the image's header", TAR_BLOCK, span.size);
	archive = archive_read_new();
	if (!archive)
		return fail_no_memory();
	archive_read_support_format_tar(archive);
	if (archive_read_open_memory(archive, span.bytes, span.size) == ARCHIVE_OK)
		error = read_members(file, archive, span);
	else
		error = fail(-EINVAL, "the image is damaged: bad tar header");
	archive_read_free(archive);
	return error;
}

static bool write_member(struct archive *archive, const char *name, struct span span)
{
	struct archive_entry *entry = archive_entry_new();
	bool written;

	if (!entry)
		return false;
	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	archive_entry_set_size(entry, (la_int64_t)span.size);
	written = archive_write_header(archive, entry) == ARCHIVE_OK &&
		  archive_write_data(archive, span.bytes, span.size) == (la_ssize_t)span.size;
	archive_entry_free(entry);
	return written;
}

static bool write_members(struct archive *archive, const char *manifest, const struct part *parts,
			  unsigned int count)
{
	bool written = write_member(archive, MANIFEST,
				    (struct span){ (const uint8_t *)manifest, strlen(manifest) });

	for (unsigned int i = 0; written && i < count; i++) {
		char name[PART_FILE_NAME_SIZE];

		part_file_name(&parts[i], name);
		written = write_member(archive, name, parts[i].span);
	}
	return written;
}

int container_write(const struct part *parts, unsigned int count, FILE *stream)
{
	struct json_object *object = json_begin(json_type_object);
	struct archive *archive;
	char *manifest;
	int error;

	put_number(object, "version", VERSION);
	put_number(object, "parts", count);
	error = json_end(object, &manifest);
	if (error)
		return error;

	archive = archive_write_new();
	if (!archive)
		error = fail_no_memory();
	else if (archive_write_set_format_ustar(archive) ||
		 archive_write_set_bytes_in_last_block(archive, 1) ||
		 archive_write_open_FILE(archive, stream) ||
		 !write_members(archive, manifest, parts, count) || archive_write_close(archive) ||
		 fflush(stream))
		error = fail_system("cannot write the image");
	archive_write_free(archive);
	free(manifest);
	return error;
}
