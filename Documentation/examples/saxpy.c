// SPDX-License-Identifier: MIT
/* y = a * x + y on one board. Build with: cc saxpy.c $(pkg-config --cflags --libs mfpga) */
#include <stdio.h>
#include <stdlib.h>

#include <mfpga.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "%s\n", mfpga_error());
		exit(EXIT_FAILURE);
	}
}

int main(void)
{
	float a = 2, x[] = { 1, 2, 3, 4 }, y[] = { 10, 20, 30, 40 };
	struct mfpga_buffer *x_buffer, *y_buffer;
	struct mfpga_context *context;
	struct mfpga_kernel *kernel;
	struct mfpga_queue *queue;
	uint32_t n = 4;

	check(mfpga_context_create(NULL, 0, &context));
	check(mfpga_queue_create(context, 0, 0, 0, &queue));
	check(mfpga_buffer_create(context, sizeof(x), &x_buffer));
	check(mfpga_buffer_create(context, sizeof(y), &y_buffer));

	check(mfpga_kernel_create(context, "saxpy", &kernel));
	check(mfpga_kernel_set_value(kernel, "a", &a, sizeof(a)));
	check(mfpga_kernel_set_buffer(kernel, "x", x_buffer, 0, MFPGA_TO_END));
	check(mfpga_kernel_set_buffer(kernel, "y", y_buffer, 0, MFPGA_TO_END));
	check(mfpga_kernel_set_value(kernel, "n", &n, sizeof(n)));

	/* These four reach the driver in one call, and run without a wake-up in between. */
	check(mfpga_enqueue_write(queue, x_buffer, 0, x, sizeof(x), NULL, NULL));
	check(mfpga_enqueue_write(queue, y_buffer, 0, y, sizeof(y), NULL, NULL));
	check(mfpga_enqueue_launch(queue, kernel, NULL, NULL));
	check(mfpga_read(queue, y_buffer, 0, y, sizeof(y)));

	printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
	mfpga_context_free(context);
	return EXIT_SUCCESS;
}
