// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "loadable.h"

struct mfpga_image *open_image_in(struct mfpga_context *owner, const char *name)
{
	struct mfpga_image *image = NULL;
	char path[128];

	snprintf(path, sizeof(path), IMAGES "%s.mfpga", name);
	if (mfpga_image_open(owner, path, &image))
		fail_msg("%s", mfpga_image_error());
	return image;
}

struct mfpga_image *open_image(const char *name)
{
	return open_image_in(context, name);
}

struct mfpga_kernel *new_kernel(struct mfpga_image *image, const char *name)
{
	struct mfpga_kernel *kernel;

	ok(mfpga_kernel_create_from(image, name, &kernel));
	return kernel;
}

void set_word(struct mfpga_kernel *kernel, const char *name, uint32_t value)
{
	ok(mfpga_kernel_set_value(kernel, name, &value, sizeof(value)));
}

/* Returns the region. */
int load(unsigned int board, struct mfpga_image *image, int region)
{
	region = mfpga_enqueue_load(queues[board], image, region, NULL, NULL);
	ok(region < 0);
	ok(mfpga_queue_finish(queues[board]));
	return region;
}

void assert_resident(unsigned int board, const char *first, const char *second)
{
	char name[MFPGA_NAME_SIZE];

	for (unsigned int i = 0; i < 2; i++) {
		ok(mfpga_board_region_state(mfpga_context_board(context, board), i, name, NULL));
		assert_string_equal(name, i ? second : first);
	}
}

/* Adds to the total that the kernel keeps from its load on, and returns that. */
uint32_t accumulate(unsigned int board, struct mfpga_image *image, uint32_t value)
{
	struct mfpga_kernel *kernel = new_kernel(image, "accumulate");
	struct mfpga_buffer *out = new_buffer(sizeof(value));
	uint32_t total;

	set_word(kernel, "value", value);
	ok(mfpga_kernel_set_buffer(kernel, "out", out, 0, MFPGA_TO_END));
	ok(mfpga_enqueue_launch(queues[board], kernel, NULL, NULL));
	total = read_word(queues[board], out, 0);
	mfpga_kernel_free(kernel);
	mfpga_buffer_free(out);
	return total;
}
