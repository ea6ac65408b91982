// SPDX-License-Identifier: MIT
/*
 * Doubles some numbers on one board, copies them to a second and doubles them again.
 * The result is read through a dma-buf, as any other process or driver could read it.
 * Build with: cc sharing.c $(pkg-config --cflags --libs mfpga)
 */
#include <linux/dma-buf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <mfpga.h>

#define COUNT 4

static int check(int result)
{
	if (result < 0) {
		fprintf(stderr, "%s\n", mfpga_error());
		exit(EXIT_FAILURE);
	}
	return result;
}

static void twice(struct mfpga_queue *queue, struct mfpga_kernel *vadd, struct mfpga_buffer *buffer,
		  struct mfpga_event **event)
{
	for (unsigned int arg = 0; arg < 3; arg++)
		check(mfpga_kernel_set_buffer_at(vadd, arg, buffer, 0, MFPGA_TO_END));
	check(mfpga_kernel_set_value(vadd, "n", &(uint32_t){ COUNT }, sizeof(uint32_t)));
	check(mfpga_enqueue_launch(queue, vadd, NULL, event));
}

/* Starting the access waits for the buffer's fences, and fails if a write to it did. */
static int print_dma_buf(int fd)
{
	const uint32_t *words = mmap(NULL, COUNT * sizeof(*words), PROT_READ, MAP_SHARED, fd, 0);
	struct dma_buf_sync start = { DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ };
	struct dma_buf_sync end = { DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ };

	if (words == MAP_FAILED || ioctl(fd, DMA_BUF_IOCTL_SYNC, &start))
		return -1;
	printf("%u %u %u %u\n", words[0], words[1], words[2], words[3]);
	return ioctl(fd, DMA_BUF_IOCTL_SYNC, &end);
}

int main(void)
{
	const uint32_t numbers[COUNT] = { 1, 2, 3, 4 };
	struct mfpga_event *doubled[] = { NULL, NULL };
	struct mfpga_queue *first, *second;
	struct mfpga_context *context;
	struct mfpga_kernel *vadd;
	struct mfpga_buffer *x, *y;
	int fd;

	check(mfpga_context_create(NULL, 0, &context));
	check(mfpga_queue_create(context, 0, MFPGA_QUEUE_FENCED, 0, &first));
	check(mfpga_queue_create(context, 1, MFPGA_QUEUE_FENCED, 0, &second));
	check(mfpga_kernel_create(context, "vadd", &vadd));
	check(mfpga_buffer_create(context, sizeof(numbers), &x));
	check(mfpga_buffer_create(context, sizeof(numbers), &y));
	fd = check(mfpga_buffer_export(y, 1));

	/* After the flush, the driver runs all four without this process. */
	check(mfpga_enqueue_write(first, x, 0, numbers, sizeof(numbers), NULL, NULL));
	twice(first, vadd, x, doubled);
	check(mfpga_enqueue_copy(second, y, 0, x, 0, MFPGA_TO_END, doubled, NULL));
	twice(second, vadd, y, NULL);
	mfpga_queue_flush(second);

	if (print_dma_buf(fd)) {
		perror("the dma-buf");
		return EXIT_FAILURE;
	}
	mfpga_context_free(context);
	return EXIT_SUCCESS;
}
