// SPDX-License-Identifier: MIT
/* Whatever is read must be describable, and whatever is packed must be readable. */
#include <err.h>
#include <json.h>
#include <stdlib.h>

#include "fuzz_common.h"

struct inputs good;

static void require(int error)
{
	if (error) {
		warnx("%s", mfpga_image_error());
		abort();
	}
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	struct mfpga_image_file *bitstream, *metadata;
	struct mfpga_image_shell *shell;

	require(mfpga_image_shell_open("build/fuzz/good.shell", &shell));
	require(mfpga_image_file_open("build/fuzz/good.bit", &bitstream));
	require(mfpga_image_file_open("build/fuzz/good.xml", &metadata));
	good = (struct inputs){ shell, bitstream, metadata };
	return 0;
}

static void describe(const struct mfpga_image_file *file)
{
	struct json_object *object;
	char *text;

	require(mfpga_image_file_describe(file, &text));
	object = json_tokener_parse(text);
	if (!object)
		abort();
	json_object_put(object);
	free(text);
}

static void read_back(const struct mfpga_image_packer *packer)
{
	struct mfpga_image_file *file;
	char *bytes;
	size_t size;
	FILE *stream = open_memstream(&bytes, &size);
	int error = mfpga_image_packer_write(packer, stream);

	fclose(stream);
	if (!error) {
		require(mfpga_image_file_parse(bytes, size, "packed", &file));
		mfpga_image_file_free(file);
	}
	free(bytes);
}

void try_packing(const struct inputs *inputs)
{
	struct mfpga_image_packer *packer;
	int error;

	require(mfpga_image_packer_create("fuzz", &packer));
	if (inputs->connection)
		mfpga_image_packer_connect(packer, inputs->connection);
	if (inputs->image)
		error = mfpga_image_packer_merge(packer, inputs->image);
	else
		error = mfpga_image_packer_add(packer, inputs->shell, 0, inputs->bitstream,
					       inputs->metadata, NULL);
	if (!error)
		read_back(packer);
	mfpga_image_packer_free(packer);
}

void try_file(const uint8_t *bytes, size_t size)
{
	struct mfpga_image_file *file;
	struct inputs inputs = good;

	if (mfpga_image_file_parse(bytes, size, "input", &file))
		return;
	describe(file);
	switch (mfpga_image_file_format(file)) {
	case MFPGA_IMAGE_PACKED:
		inputs.image = file;
		break;
	case MFPGA_IMAGE_KERNEL_XML:
		inputs.metadata = file;
		break;
	case MFPGA_IMAGE_XCLBIN:
		inputs.metadata = NULL;
		inputs.bitstream = file;
		break;
	default:
		inputs.bitstream = file;
	}
	try_packing(&inputs);
	mfpga_image_file_free(file);
}
