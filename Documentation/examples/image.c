// SPDX-License-Identifier: MIT
/*
 * Runs the OpenCL kernel saxpy of an image file on each board. Build with:
 * cc image.c $(pkg-config --cflags --libs mfpga mfpga-image)
 */
#include <stdio.h>
#include <stdlib.h>

#include <mfpga.h>
#include <mfpga_image.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "%s\n", mfpga_error());
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	float a = 2, x[] = { 1, 2, 3, 4 }, y[] = { 10, 20, 30, 40 };
	struct mfpga_buffer *x_buffer, *y_buffer;
	struct mfpga_context *context;
	struct mfpga_kernel *kernel;
	struct mfpga_image *image;
	uint64_t items = 4;
	uint32_t n = 4;

	check(mfpga_context_create(NULL, 0, &context));
	/* An installed image needs no privilege: mfpga_image_find(context, "saxpy", &image). */
	if (mfpga_image_open(context, argc > 1 ? argv[1] : "saxpy.mfpga", &image)) {
		fprintf(stderr, "%s\n", mfpga_image_error());
		return EXIT_FAILURE;
	}
	check(mfpga_buffer_create(context, sizeof(x), &x_buffer));
	check(mfpga_buffer_create(context, sizeof(y), &y_buffer));

	check(mfpga_kernel_create_from(image, "saxpy", &kernel));
	check(mfpga_kernel_set_value(kernel, "a", &a, sizeof(a)));
	check(mfpga_kernel_set_buffer(kernel, "x", x_buffer, 0, MFPGA_TO_END));
	check(mfpga_kernel_set_buffer(kernel, "y", y_buffer, 0, MFPGA_TO_END));
	check(mfpga_kernel_set_value(kernel, "n", &n, sizeof(n)));

	for (unsigned int board = 0; mfpga_context_board(context, board); board++) {
		struct mfpga_queue *queue;

		check(mfpga_queue_create(context, board, 0, 0, &queue));
		check(mfpga_enqueue_write(queue, x_buffer, 0, x, sizeof(x), NULL, NULL));
		check(mfpga_enqueue_write(queue, y_buffer, 0, y, sizeof(y), NULL, NULL));
		/* This loads the image, unless it is resident. */
		check(mfpga_enqueue_range(queue, kernel, 1, NULL, &items, NULL, NULL, NULL));
		check(mfpga_read(queue, y_buffer, 0, y, sizeof(y)));
	}

	printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
	mfpga_context_free(context);
	return EXIT_SUCCESS;
}
