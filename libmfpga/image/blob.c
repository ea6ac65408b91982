// SPDX-License-Identifier: MIT
/* Brings files into memory. */
#define ZLIB_CONST
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "blob.h"
#include "error.h"

#define FIRST_CAPACITY 65536
#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_WINDOW (16 + MAX_WBITS)

struct growing {
	uint8_t *bytes;
	size_t size, capacity;
};

static int fail_too_large(void)
{
	return fail(-EFBIG, "larger than the limit of %zu MiB", MAX_FILE_SIZE >> 20);
}

static int make_room(struct growing *buffer)
{
	uint8_t *bytes;

	if (buffer->size < buffer->capacity)
		return 0;
	if (buffer->size > MAX_FILE_SIZE)
		return fail_too_large();
	buffer->capacity = MIN(2 * buffer->capacity + FIRST_CAPACITY, MAX_FILE_SIZE + 1);
	bytes = realloc(buffer->bytes, buffer->capacity);
	if (!bytes)
		return fail_no_memory();
	buffer->bytes = bytes;
	return 0;
}

static int adopt(struct blob *blob, struct growing *buffer, int error)
{
	if (error) {
		free(buffer->bytes);
		return error;
	}
	blob_free(blob);
	*blob = (struct blob){ { buffer->bytes, buffer->size }, BLOB_ALLOCATED };
	return 0;
}

static int read_stream(struct blob *blob, int fd)
{
	struct growing buffer = {};
	ssize_t count = 1;
	int error = 0;

	while (count && !error && !(error = make_room(&buffer))) {
		count = TEMP_FAILURE_RETRY(
			read(fd, buffer.bytes + buffer.size, buffer.capacity - buffer.size));
		if (count < 0)
			error = fail_system("cannot read it");
		else
			buffer.size += count;
	}
	return adopt(blob, &buffer, error);
}

static int load(struct blob *blob, int fd)
{
	struct stat status;
	void *bytes;

	if (fstat(fd, &status))
		return fail_system("cannot read it");
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return read_stream(blob, fd);
	if (status.st_size > (off_t)MAX_FILE_SIZE)
		return fail_too_large();
	bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return fail_system("cannot map it");
	*blob = (struct blob){ { bytes, status.st_size }, BLOB_MAPPED };
	return 0;
}

/* The message names the path. */
int blob_load(struct blob *blob, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;

	*blob = (struct blob){};
	if (fd < 0)
		return fail_system(path);
	error = load(blob, fd);
	close(fd);
	return error ? fail_in(error, "%s", path) : 0;
}

bool blob_is_gzip(const struct blob *blob)
{
	return span_has(blob->span, 0, GZIP_MAGIC, strlen(GZIP_MAGIC));
}

static int inflate_all(z_stream *stream, struct growing *buffer, size_t packed_size)
{
	for (;;) {
		int status, error = make_room(buffer);

		if (error)
			return error;
		stream->next_out = buffer->bytes + buffer->size;
		stream->avail_out = buffer->capacity - buffer->size;
		status = inflate(stream, Z_NO_FLUSH);
		buffer->size = stream->next_out - buffer->bytes;

		/* Like gzip, take several members, and ignore padding after the last. */
		if (status == Z_STREAM_END && (!stream->avail_in || !*stream->next_in))
			return 0;
		if (status == Z_STREAM_END)
			status = inflateReset(stream);
		if (status == Z_BUF_ERROR)
			return fail(
				-EINVAL,
				"the gzip stream is truncated: expected more than the %zu bytes found",
				packed_size);
		if (status == Z_MEM_ERROR)
			return fail_no_memory();
		if (status != Z_OK)
			return fail(-EINVAL, "the gzip stream is damaged: %s",
				    stream->msg ?: zError(status));
	}
}

/* Replaces the contents with what they unpack to. */
int blob_gunzip(struct blob *blob)
{
	z_stream stream = { .next_in = blob->span.bytes, .avail_in = blob->span.size };
	struct growing buffer = {};
	int error;

	if (blob->span.size > MAX_FILE_SIZE)
		return fail_too_large();
	if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
		return fail_no_memory();
	error = inflate_all(&stream, &buffer, blob->span.size);
	inflateEnd(&stream);
	return adopt(blob, &buffer, error);
}

void blob_free(struct blob *blob)
{
	if (blob->storage == BLOB_MAPPED)
		munmap((void *)blob->span.bytes, blob->span.size);
	else if (blob->storage == BLOB_ALLOCATED)
		free((void *)blob->span.bytes);
}
