// SPDX-License-Identifier: MIT
/* A range gives the same results whether the driver or the kernel steps through it. */
#include "loadable.h"

#define SIZES(...) ((const uint64_t[]){ __VA_ARGS__ })

/* As tests/toolchain/kernels/work_items.cl writes it. */
struct record {
	uint32_t dimensions;
	struct answers {
		uint32_t size, offset, group_size, groups, group, local_id, global_id;
	} of[4];
};

struct range {
	uint64_t offset[4], size[4], group[4];
	unsigned int dimensions;
	bool chosen;
};

static void check_record(const struct record *record, const struct range *range, uint64_t index)
{
	assert_int_equal(record->dimensions, range->dimensions);
	for (int d = 0; d < 4; d++) {
		uint32_t size = range->size[d] ?: 1, group = range->group[d] ?: 1;
		uint32_t offset = range->offset[d], item = index % size;
		const struct answers expected = { size,		offset,	      group,
						  size / group, item / group, item % group,
						  offset + item };

		assert_memory_equal(&record->of[d], &expected, sizeof(expected));
		index /= size;
	}
}

static void check_range(struct mfpga_queue *queue, struct mfpga_kernel *kernel,
			const struct range *range)
{
	size_t items = range->size[0] * (range->size[1] ?: 1) * (range->size[2] ?: 1);
	struct mfpga_buffer *out = new_buffer(items * sizeof(struct record));
	struct record *records = calloc(items, sizeof(*records));

	ok(mfpga_kernel_set_buffer_at(kernel, 0, out, 0, MFPGA_TO_END));
	ok(mfpga_enqueue_range(queue, kernel, range->dimensions, range->offset, range->size,
			       range->chosen ? NULL : range->group, NULL, NULL));
	ok(mfpga_read(queue, out, 0, records, items * sizeof(*records)));
	for (size_t i = 0; i < items; i++)
		check_record(&records[i], range, i);
	free(records);
}

static void every_work_item_function_answers(void **state)
{
	static const struct range ranges[] = {
		{ { 7 }, { 12 }, { 4 }, 1 },
		{ { 0, 100000 }, { 6, 10 }, { 3, 2 }, 2 },
		{ { 1, 2, 3 }, { 4, 6, 10 }, { 2, 2, 5 }, 3 },
		{ {}, { 7, 9 }, { 7, 9 }, 2, .chosen = true },
	};
	struct mfpga_kernel *kernel = new_kernel(open_image("work_items"), "work_items");

	for (int board = 0; board < VENDORS; board++)
		for (size_t i = 0; i < sizeof(ranges) / sizeof(ranges[0]); i++)
			check_range(queues[board], kernel, &ranges[i]);
}

static void groups_share_local_memory(void **state)
{
	struct mfpga_image *image = open_image("local_memory");
	struct mfpga_kernel *reverse = new_kernel(image, "reverse");
	struct mfpga_kernel *sum = new_kernel(image, "group_sum");
	uint32_t values[64], reversed[64], sums[8] = {};

	for (uint32_t i = 0; i < 64; i++) {
		values[i] = i * i;
		reversed[i ^ 15] = values[i];
		sums[(i ^ 15) / 8] += values[i];
	}
	ok(mfpga_kernel_set_local(sum, "scratch", 8 * sizeof(uint32_t)));
	for (int board = 0; board < VENDORS; board++) {
		struct mfpga_buffer *in = new_buffer(sizeof(values)),
				    *out = new_buffer(sizeof(sums));

		ok(mfpga_write(queues[board], in, 0, values, sizeof(values)));
		ok(mfpga_kernel_set_buffer_at(reverse, 0, in, 0, MFPGA_TO_END));
		ok(mfpga_kernel_set_buffer_at(sum, 0, in, 0, MFPGA_TO_END));
		ok(mfpga_kernel_set_buffer_at(sum, 1, out, 0, MFPGA_TO_END));
		ok(mfpga_enqueue_range(queues[board], reverse, 1, NULL, SIZES(64), NULL, NULL,
				       NULL));
		ok(mfpga_enqueue_range(queues[board], sum, 1, NULL, SIZES(64), SIZES(8), NULL,
				       NULL));
		assert_holds(queues[board], in, 0, reversed, sizeof(reversed));
		assert_holds(queues[board], out, 0, sums, sizeof(sums));
	}
}

static int try_range(unsigned int board, struct mfpga_kernel *kernel, unsigned int dimensions,
		     const uint64_t *offset, const uint64_t *size, const uint64_t *group)
{
	return mfpga_enqueue_range(queues[board], kernel, dimensions, offset, size, group, NULL,
				   NULL);
}

static void bad_ranges(void **state)
{
	struct mfpga_kernel *any = new_kernel(open_image("work_items"), "work_items");
	struct mfpga_kernel *fixed = new_kernel(open_image("local_memory"), "reverse");
	struct mfpga_kernel *hls = new_kernel(open_image("accumulate"), "accumulate");

	for (int board = 0; board < VENDORS; board++) {
		refused(EINVAL, "not 0", try_range(board, any, 0, NULL, SIZES(1), NULL));
		refused(EINVAL, "not 4", try_range(board, any, 4, NULL, SIZES(1, 1, 1, 1), NULL));
		refused(EINVAL, "empty", try_range(board, any, 2, NULL, SIZES(1, 0), NULL));
		refused(EINVAL, "empty", try_range(board, any, 1, NULL, SIZES(1), SIZES(0)));
		refused(EINVAL, "groups of 4 do not divide the 10",
			try_range(board, any, 1, NULL, SIZES(10), SIZES(4)));
		refused(EINVAL, "has at most",
			try_range(board, any, 2, NULL, SIZES(GIB, GIB), SIZES(GIB, GIB)));
		refused(ERANGE, "64 bits",
			try_range(board, any, 1, SIZES(UINT64_MAX), SIZES(2), NULL));
		refused(ERANGE, "too large",
			try_range(board, any, 1, NULL, SIZES(4 * GIB), SIZES(1)));
		refused(EINVAL, "requires groups of 16 x 1 x 1",
			try_range(board, fixed, 1, NULL, SIZES(32), SIZES(8)));
		refused(EINVAL, "requires groups",
			mfpga_enqueue_launch(queues[board], fixed, NULL, NULL));
		refused(EINVAL, "do not divide", try_range(board, fixed, 1, NULL, SIZES(24), NULL));
	}
	refused(ERANGE, "too large", try_range(AMD, any, 1, SIZES(4 * GIB), SIZES(1), NULL));
	refused(EINVAL, "runs once", try_range(AMD, hls, 1, NULL, SIZES(2), NULL));
}

static void bad_arguments(void **state)
{
	struct mfpga_image *image = open_image("local_memory");
	struct mfpga_kernel *kernel = new_kernel(image, "group_sum");
	struct mfpga_buffer *buffer = new_buffer(4);
	uint32_t word = 0;

	refused(ENOENT, "image local_memory has no kernel named 'sum'",
		mfpga_kernel_create_from(image, "sum", &kernel));
	refused(ENOENT, "has 3 arguments", mfpga_kernel_set_value_at(kernel, 3, &word, 4));
	refused(ENOENT, "no argument named", mfpga_kernel_set_value(kernel, "work_dim", &word, 4));
	refused(EINVAL, "is local memory", mfpga_kernel_set_value(kernel, "scratch", &word, 4));
	refused(EINVAL, "is a buffer", mfpga_kernel_set_local(kernel, "sums", 4));
	refused(EINVAL, "0 bytes", mfpga_kernel_set_local_at(kernel, 2, 0));
	ok(mfpga_kernel_set_buffer_at(kernel, 0, buffer, 0, 4));
	ok(mfpga_kernel_set_buffer_at(kernel, 1, buffer, 0, 4));
	refused(EINVAL, "argument scratch of kernel group_sum is not set",
		mfpga_enqueue_launch(queues[AMD], kernel, NULL, NULL));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(every_work_item_function_answers),
		TEST(groups_share_local_memory),
		TEST(bad_ranges),
		TEST(bad_arguments),
	};

	return RUN_TESTS(tests);
}
