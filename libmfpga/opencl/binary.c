// SPDX-License-Identifier: MIT
/*
 * Program binaries. An executable is an image file. All else is a bundle: a header,
 * then objects, each after its size. A program without kernels is an empty one.
 */
#include <endian.h>

#include "program.h"

#define BUNDLE_MAGIC "mfpga-cl"
#define BUNDLE_VERSION 1

struct bundle_header {
	char magic[8];
	uint32_t version, type;
};

void bundle_begin(FILE *out, cl_program_binary_type type)
{
	struct bundle_header header = { .version = htole32(BUNDLE_VERSION), .type = htole32(type) };

	memcpy(header.magic, BUNDLE_MAGIC, sizeof(header.magic));
	fwrite(&header, sizeof(header), 1, out);
}

void bundle_add(FILE *out, struct bytes object)
{
	fwrite(&(uint64_t){ htole64(object.size) }, sizeof(uint64_t), 1, out);
	fwrite(object.data, 1, object.size, out);
}

/* Steps to the next object, or from one without data to the first. */
bool bundle_next(const struct binary *bundle, struct bytes *object)
{
	const char *at = object->data ? object->data + object->size :
					bundle->bytes + sizeof(struct bundle_header);
	size_t left = bundle->bytes + bundle->size - at;
	uint64_t size;

	if (left < sizeof(size))
		return false;
	memcpy(&size, at, sizeof(size));
	if (le64toh(size) > left - sizeof(size))
		return false;
	*object = (struct bytes){ at + sizeof(size), le64toh(size) };
	return true;
}

static int parse_bundle(struct binary *binary, FILE *log)
{
	struct bundle_header header;
	struct bytes object = {};
	size_t size = sizeof(header);

	memcpy(&header, binary->bytes, sizeof(header));
	binary->type = le32toh(header.type);
	if (le32toh(header.version) != BUNDLE_VERSION) {
		fprintf(log, "expected a binary of version %d, found %u\n", BUNDLE_VERSION,
			le32toh(header.version));
		return -EINVAL;
	}
	while (binary->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE && bundle_next(binary, &object))
		size += sizeof(uint64_t) + object.size;
	if (size == binary->size && binary->type &&
	    binary->type <= CL_PROGRAM_BINARY_TYPE_EXECUTABLE && powerof2(binary->type))
		return 0;
	fputs("the binary is truncated or damaged\n", log);
	return -EINVAL;
}

/* An xclbin does not say which region it is for, but its kernels' addresses do. */
static int pack_xclbin(cl_device_id device, const struct mfpga_image_file *xclbin, FILE *out,
		       FILE *log)
{
	struct mfpga_image_packer *packer;
	int ret = mfpga_image_packer_create("xclbin", &packer);

	if (ret)
		return ret;
	for (unsigned int i = 0; mfpga_board_region(device->board, i); i++) {
		ret = mfpga_image_packer_add(packer, device->shell, i, xclbin, NULL, NULL);
		if (!ret)
			break;
		fprintf(log, "region %s: %s\n", mfpga_board_region(device->board, i),
			mfpga_image_error());
	}
	ret = ret ?: mfpga_image_packer_write(packer, out);
	mfpga_image_packer_free(packer);
	return ret;
}

static int replace_xclbin(struct binary *binary, cl_device_id device, FILE *log)
{
	char *xclbin = binary->bytes;
	FILE *out = open_memstream(&binary->bytes, &binary->size);
	int ret;

	if (!out)
		return -ENOMEM;
	ret = pack_xclbin(device, binary->file, out, log);
	if (fclose(out))
		ret = -ENOMEM;
	mfpga_image_file_free(binary->file);
	binary->file = NULL;
	free(xclbin);
	return ret   ?:
		       mfpga_image_file_parse(binary->bytes, binary->size, "the binary",
					      &binary->file);
}

static int parse_image(struct binary *binary, cl_device_id device, FILE *log)
{
	int ret;

	binary->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
	if (!device->shell) {
		fputs("the board has no regions, so it runs only its built-in kernels\n", log);
		return -ENOEXEC;
	}
	ret = mfpga_image_file_parse(binary->bytes, binary->size, "the binary", &binary->file);
	if (ret) {
		fprintf(log, "%s\n", mfpga_image_error());
		return ret;
	}
	if (mfpga_image_file_format(binary->file) == MFPGA_IMAGE_XCLBIN)
		return replace_xclbin(binary, device, log);
	if (mfpga_image_file_part_count(binary->file))
		return 0;
	fputs("the binary is neither an image nor an xclbin; 'mfpga image pack' makes one\n", log);
	return -EINVAL;
}

static void free_binary(void *data)
{
	struct binary *binary = data;

	mfpga_image_file_free(binary->file);
	free(binary->bytes);
	free(binary);
}

/* It takes over the bytes, also if it fails. */
int binary_parse(cl_device_id device, char *bytes, size_t size, struct binary **result, FILE *log)
{
	struct binary *binary = malloc(sizeof(*binary));
	int ret;

	if (!binary) {
		free(bytes);
		return -ENOMEM;
	}
	*binary = (struct binary){ 1, .bytes = bytes, .size = size };
	if (size >= sizeof(struct bundle_header) &&
	    !memcmp(bytes, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)))
		ret = parse_bundle(binary, log);
	else
		ret = parse_image(binary, device, log);
	if (ret)
		free_binary(binary);
	else
		*result = binary;
	return ret;
}

/* Gives libmfpga the image, if there is one. A failure leaves its message in mfpga_error(). */
int binary_open(struct binary *binary, cl_context context)
{
	unsigned int count = binary->file ? mfpga_image_file_part_count(binary->file) : 0;
	struct mfpga_part *parts;
	int ret;

	if (!count || binary->image)
		return 0;
	parts = calloc(count, sizeof(*parts));
	if (!parts)
		return -ENOMEM;
	for (unsigned int i = 0; i < count; i++)
		parts[i].bytes = mfpga_image_file_part(binary->file, i, &parts[i].size);
	ret = mfpga_image_create(context->context, parts, count, free_binary, binary,
				 &binary->image);
	free(parts);
	return ret;
}

void binary_put(struct binary *binary)
{
	if (!binary || atomic_fetch_sub(&binary->refs, 1) > 1)
		return;
	if (binary->image)
		mfpga_image_free(binary->image);
	else
		free_binary(binary);
}
