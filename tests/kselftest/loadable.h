/* SPDX-License-Identifier: GPL-2.0-only */
/* The boards that tests/run gives the tests of regions, and the images of tests/build-images. */
#ifndef KSELFTEST_LOADABLE_H
#define KSELFTEST_LOADABLE_H

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "fixture.h"

/* Each has two regions. The last three refuse every sequence that no public driver shows. */
enum {
	/* HBICAP and decouplers. */
	AMD,
	/* Arria 10's status field, and prefetchers. */
	ALTERA,
	/* HWICAP and shutdown managers. */
	AMD_HWICAP,
	/* Stratix 10's status field, and no prefetchers. */
	STRATIX,
	/* An HBICAP that cannot be read. */
	AMD_WARY,
};

#define FIRMWARE "build/test-images/firmware"

#define ON_EVERY_LOADER(name)       \
	ON_BOARD(name, AMD);        \
	ON_BOARD(name, ALTERA);     \
	ON_BOARD(name, AMD_HWICAP); \
	ON_BOARD(name, STRATIX)

struct part {
	struct mfpga_desc_header *header;
	struct mfpga_desc_image *record;
	size_t size;
	uint32_t region;
};

static inline bool is_altera(unsigned int board)
{
	return board == ALTERA || board == STRATIX;
}

/* The two shells' UUIDs start with a1 and a3. */
static inline struct part read_part(unsigned int board, const char *name, uint32_t region)
{
	struct part part = { .region = region };
	char pattern[128];
	struct stat status;
	glob_t found;
	int file;

	snprintf(pattern, sizeof(pattern), FIRMWARE "/mfpga/images/%s/%s*-%u.bin", name,
		 is_altera(board) ? "a1" : "a3", region);
	must(!glob(pattern, 0, NULL, &found));
	file = open(found.gl_pathv[0], O_RDONLY);
	must(file >= 0 && !fstat(file, &status));
	part.size = status.st_size;
	part.header = malloc(part.size);
	must(part.header && read(file, part.header, part.size) == status.st_size);
	part.record = (void *)(part.header + 1);
	close(file);
	globfree(&found);
	return part;
}

static inline struct drm_mfpga_image_create raw_image_args(const struct part *part)
{
	return (struct drm_mfpga_image_create){ (uintptr_t)part->header, part->size, 0,
						part->region };
}

static inline uint32_t open_image(int fd, unsigned int board, const char *name, uint32_t region)
{
	struct part part = read_part(board, name, region);
	struct drm_mfpga_image_create args = raw_image_args(&part);

	must(!try_ioctl(fd, IMAGE_CREATE, &args));
	free(part.header);
	return args.handle;
}

static inline void permit_raw_images(unsigned int board, bool allow)
{
	char path[80];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/allow_raw_images", lab_slot(board));
	must(lab_write_file(path, allow ? "1" : "0"));
}

static inline struct drm_mfpga_region_info query_region(int fd, uint32_t region)
{
	struct drm_mfpga_region_info info;
	struct drm_mfpga_dev_query args = { DRM_MFPGA_QUERY_REGION, sizeof(info), (uintptr_t)&info,
					    region };

	must(!try_ioctl(fd, DEV_QUERY, &args));
	return info;
}

static inline int try_load(const struct queue *queue, uint32_t image)
{
	const struct drm_mfpga_load op = { image };

	return try_submit(queue, DRM_MFPGA_JOB_LOAD,
			  (struct drm_mfpga_array)DRM_MFPGA_ARRAY(&op, 1), NULL);
}

/* Launches an image's first kernel, whose arguments are some words and then a buffer. */
static inline int try_call(const struct queue *queue, uint32_t image, const uint32_t *words,
			   uint32_t out)
{
	struct mfpga_desc_arg args[MFPGA_DESC_MAX_ARGS];
	unsigned int count = query_args(queue->fd, image, 0, args), written = 0, taken = 0;
	struct drm_mfpga_write writes[MFPGA_DESC_MAX_ARGS];
	struct drm_mfpga_reloc reloc = { .handle = out };

	for (const struct mfpga_desc_arg *arg = args; arg < args + count; arg++) {
		bool stays_zero = arg->role == MFPGA_DESC_ROLE_GLOBAL_OFFSET ||
				  arg->role >= MFPGA_DESC_ROLE_GROUP_ID;

		if (arg->record.flags)
			reloc.reg = arg->offset;
		else
			writes[written++] =
				(struct drm_mfpga_write){ arg->offset, arg->role ? !stays_zero :
										   words[taken++] };
	}
	return try_launch(queue,
			  (struct drm_mfpga_launch){ image, 0, DRM_MFPGA_ARRAY(writes, written),
						     DRM_MFPGA_ARRAY(&reloc, 1) },
			  NULL);
}

/* Adds to the total that the kernel "accumulate" keeps, and returns that or a negative errno. */
static inline int accumulate(const struct queue *queue, uint32_t image, uint32_t value)
{
	uint32_t out = board_buffer(queue->fd, 4);
	int ret = try_call(queue, image, &value, out) ?: finish(queue);

	ret = ret ?: (int)read_word(queue->fd, out);
	close_buffer(queue->fd, out);
	return ret;
}

#endif
