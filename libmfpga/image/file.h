/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_FILE_H
#define LIBMFPGA_IMAGE_FILE_H

#include <mfpga_image.h>

#include "blob.h"
#include "design.h"
#include "part.h"

struct bitstream {
	/* What the configuration port is given. Empty if the file has none. */
	struct span payload;
	/* These two are known only of AMD's. The IDCODE is 0 if it writes none. */
	uint32_t idcode;
	bool partial;
};

/* An address range of a hardware handoff. */
struct block {
	const char *name;
	uint64_t address, size;
};

/* Each reader fills in what its format tells. The rest is zero. */
struct mfpga_image_file {
	struct pool pool;
	struct blob blob;
	const char *name;
	enum mfpga_image_format format;
	bool gzipped;

	const char *device, *design_name, *date, *platform, *version, *uuid, *aws_image;
	/* Of an xclbin: the shell that it was linked against, or NULL if it does not say. */
	const char *shell_uuid;
	bool has_clearing_bitstream;
	struct bitstream bitstream;
	struct design design;
	struct block *blocks;
	struct part *parts;
	unsigned int block_count, part_count;
};

/* Each format has a test of its signature, and a reader. */
bool bit_matches(struct span span);
int bit_read(struct mfpga_image_file *file, struct span span);
bool bin_matches(struct span span);
int bin_read(struct mfpga_image_file *file, struct span span);
bool xclbin_matches(struct span span);
int xclbin_read(struct mfpga_image_file *file, struct span span);
bool xml_matches(struct span span);
int xml_read(struct mfpga_image_file *file, struct span span);
bool container_matches(struct span span);
int container_read(struct mfpga_image_file *file, struct span span);

int container_write(const struct part *parts, unsigned int count, FILE *stream);
int file_require_packed(const struct mfpga_image_file *file);

#endif
