// SPDX-License-Identifier: MIT
/* Launches load their images on demand, on both vendors' boards. */
#include "loadable.h"

#define COUNT 1000
#define SWAPS 100

struct saxpy {
	struct mfpga_buffer *x, *y;
	/* What y should hold. Whole numbers this small are exact. */
	float expected[COUNT];
};

static void saxpy_init(struct saxpy *saxpy)
{
	saxpy->x = new_buffer(sizeof(saxpy->expected));
	saxpy->y = new_buffer(sizeof(saxpy->expected));
	for (int i = 0; i < COUNT; i++)
		saxpy->expected[i] = (float)i;
	ok(mfpga_write(queues[AMD], saxpy->x, 0, saxpy->expected, sizeof(saxpy->expected)));
	ok(mfpga_write(queues[AMD], saxpy->y, 0, saxpy->expected, sizeof(saxpy->expected)));
}

static struct mfpga_kernel *new_saxpy(const struct saxpy *saxpy, struct mfpga_image *image,
				      const char *name)
{
	struct mfpga_kernel *kernel = new_kernel(image, name);

	ok(mfpga_kernel_set_value_at(kernel, 0, &(float){ 2 }, sizeof(float)));
	ok(mfpga_kernel_set_buffer_at(kernel, 1, saxpy->x, 0, MFPGA_TO_END));
	ok(mfpga_kernel_set_buffer_at(kernel, 2, saxpy->y, 0, MFPGA_TO_END));
	set_word(kernel, "n", COUNT);
	return kernel;
}

static void saxpy_expect(struct saxpy *saxpy, int bias)
{
	for (int i = 0; i < COUNT; i++)
		saxpy->expected[i] += (float)(2 * i + bias);
}

static void saxpy_check(const struct saxpy *saxpy, struct mfpga_queue *queue)
{
	assert_holds(queue, saxpy->y, 0, saxpy->expected, sizeof(saxpy->expected));
}

static void one_kernel_object_runs_on_both_vendors(void **state)
{
	struct mfpga_kernel *opencl, *hls;
	struct saxpy saxpy;

	saxpy_init(&saxpy);
	opencl = new_saxpy(&saxpy, open_image("saxpy"), "saxpy");
	hls = new_saxpy(&saxpy, open_image("hls_saxpy"), "hls_saxpy");
	for (int board = 0; board < VENDORS; board++) {
		ok(mfpga_enqueue_range(queues[board], opencl, 1, NULL, &(uint64_t){ 1024 }, NULL,
				       NULL, NULL));
		saxpy_expect(&saxpy, 0);
		saxpy_check(&saxpy, queues[board]);
		ok(mfpga_enqueue_launch(queues[board], hls, NULL, NULL));
		saxpy_expect(&saxpy, 0);
		saxpy_check(&saxpy, queues[board]);
	}
}

static void swap_beside_a_working_region(unsigned int board)
{
	struct mfpga_image *images[] = { open_image("hls_saxpy"), open_image("hls_saxpy_1") };
	struct mfpga_image *steady_image = open_image("saxpy");
	struct mfpga_queue *beside = new_queue(board, 0);
	struct mfpga_kernel *kernels[2], *steady_kernel;
	struct saxpy swapped, steady;
	struct lab_counters before;

	saxpy_init(&swapped);
	saxpy_init(&steady);
	for (int i = 0; i < 2; i++)
		kernels[i] = new_saxpy(&swapped, images[i], "hls_saxpy");
	steady_kernel = new_saxpy(&steady, steady_image, "saxpy");
	load(board, images[1], 0);
	load(board, steady_image, 1);

	before = lab_counters(board);
	for (int i = 0; i < SWAPS; i++) {
		ok(mfpga_enqueue_load(queues[board], images[i % 2], 0, NULL, NULL));
		ok(mfpga_enqueue_launch(queues[board], kernels[i % 2], NULL, NULL));
		ok(mfpga_enqueue_range(beside, steady_kernel, 1, NULL, &(uint64_t){ COUNT }, NULL,
				       NULL, NULL));
		saxpy_expect(&steady, 0);
		saxpy_check(&steady, beside);
		saxpy_expect(&swapped, i % 2);
		saxpy_check(&swapped, queues[board]);
	}
	assert_int_equal(lab_counters_since(board, &before).loads, SWAPS);
	assert_resident(board, "hls_saxpy_1", "saxpy");
}

static void one_region_is_swapped_while_the_other_works(void **state)
{
	for (int board = 0; board < VENDORS; board++)
		swap_beside_a_working_region(board);
}

static void the_least_recently_used_image_is_replaced(void **state)
{
	struct mfpga_image *counter = open_image("accumulate"), *hang = open_image("hang");
	struct mfpga_image *other = open_image("saxpy");

	for (int board = 0; board < VENDORS; board++) {
		load(board, hang, 0);
		load(board, other, 1);
		assert_int_equal(accumulate(board, counter, 5), 5);
		assert_resident(board, "accumulate", "saxpy");
		assert_int_equal(load(board, hang, MFPGA_ANY_REGION), 1);
		/* The older load is now the later used. */
		assert_int_equal(accumulate(board, counter, 5), 10);
		assert_int_equal(load(board, other, MFPGA_ANY_REGION), 1);
		assert_int_equal(load(board, hang, MFPGA_ANY_REGION), 0);
	}
}

static void commands_that_are_still_held_count_as_use(void **state)
{
	struct mfpga_event *gate = new_host_event();
	struct lab_counters before;
	struct mfpga_kernel *kernels[2];
	struct saxpy saxpy;

	saxpy_init(&saxpy);
	kernels[0] = new_saxpy(&saxpy, open_image("hls_saxpy"), "hls_saxpy");
	kernels[1] = new_saxpy(&saxpy, open_image("hls_saxpy_1"), "hls_saxpy");
	load(AMD, open_image("hang"), 0);
	load(AMD, open_image("saxpy"), 1);

	before = lab_counters(AMD);
	for (int i = 0; i < 10; i++) {
		ok(mfpga_enqueue_launch(queues[AMD], kernels[i % 2], AFTER(gate), NULL));
		saxpy_expect(&saxpy, i % 2);
	}
	ok(mfpga_event_signal(gate, 0));
	saxpy_check(&saxpy, queues[AMD]);
	assert_int_equal(lab_counters_since(AMD, &before).loads, 2);
}

/* Neighbouring launches with the same buffers would otherwise become one job. */
static void three_images_take_turns_in_one_batch(void **state)
{
	static const char *const names[] = { "hls_saxpy", "hls_saxpy_1", "saxpy" };
	struct saxpy saxpy;

	saxpy_init(&saxpy);
	for (int i = 0; i < 9; i++) {
		struct mfpga_image *image = open_image(names[i % 3]);
		struct mfpga_kernel *kernel =
			new_saxpy(&saxpy, image, i % 3 == 2 ? "saxpy" : "hls_saxpy");

		ok(mfpga_enqueue_range(queues[AMD], kernel, 1, NULL,
				       &(uint64_t){ i % 3 == 2 ? COUNT : 1 }, NULL, NULL, NULL));
		saxpy_expect(&saxpy, i % 3 == 1);
		mfpga_image_free(image);
		mfpga_kernel_free(kernel);
	}
	saxpy_check(&saxpy, queues[AMD]);
}

static void an_image_that_another_context_loaded_costs_no_load(void **state)
{
	for (int board = 0; board < VENDORS; board++) {
		struct lab_counters before;

		load(board, open_image("saxpy"), 1);
		load(board, open_image("hang"), 0);
		assert_int_equal(accumulate(board, open_image("accumulate"), 3), 3);
		tear_down(state);
		set_up(state);

		before = lab_counters(board);
		assert_int_equal(accumulate(board, open_image("accumulate"), 4), 7);
		assert_int_equal(load(board, open_image("hang"), MFPGA_ANY_REGION), 0);
		assert_int_equal(lab_counters_since(board, &before).loads, 0);
	}
}

static void a_refused_bitstream_leaves_an_empty_region_that_is_used_first(void **state)
{
	struct mfpga_image *counter = open_image("accumulate");

	for (int board = 0; board < VENDORS; board++) {
		load(board, open_image("hang"), 0);
		load(board, open_image("saxpy"), 1);
		lab_set(board, "load-fault=corrupt");
		assert_int_equal(mfpga_enqueue_load(queues[board], counter, 1, NULL, NULL), 1);
		refused(EBADMSG, "a load of accumulate on board",
			mfpga_queue_finish(queues[board]));
		assert_non_null(strstr(mfpga_error(), "refused the image's bitstream"));
		assert_resident(board, "hang", "");
		assert_int_equal(load(board, open_image("hls_saxpy"), MFPGA_ANY_REGION), 1);
	}
}

static void a_hung_kernel_costs_only_its_region(void **state)
{
	struct mfpga_image *image = open_image("hang"), *counter = open_image("accumulate");
	struct mfpga_kernel *hang = new_kernel(image, "hang");

	set_word(hang, "value", 9);
	for (int board = 0; board < VENDORS; board++) {
		struct mfpga_queue *queue = new_queue(board, 0);
		struct mfpga_buffer *out = new_buffer(4);
		struct mfpga_event *event;

		load(board, image, 0);
		set_word(hang, "forever", 1);
		ok(mfpga_kernel_set_buffer(hang, "out", new_buffer(4), 0, 4));
		ok(mfpga_enqueue_launch(queue, hang, NULL, &event));
		load(board, open_image("saxpy"), 1);

		/* The hung region is the least recently used, but it is busy, and for another queue. */
		mfpga_queue_flush(queue);
		assert_int_equal(mfpga_enqueue_load(queues[board], open_image("hls_saxpy"),
						    MFPGA_ANY_REGION, NULL, NULL),
				 1);
		assert_int_equal(accumulate(board, counter, 6), 6);
		assert_int_equal(mfpga_event_wait(event, 0), -EINPROGRESS);
		mfpga_queue_cancel(queue);
		refused(ECANCELED, "a launch of hang", mfpga_queue_finish(queue));

		set_word(hang, "forever", 0);
		ok(mfpga_kernel_set_buffer(hang, "out", out, 0, 4));
		ok(mfpga_enqueue_launch(queue, hang, NULL, NULL));
		assert_int_equal(read_word(queue, out, 0), 9);
		assert_int_equal(accumulate(board, counter, 1), 7);
	}
}

static void a_launch_in_a_region_times_out(void **state)
{
	struct mfpga_kernel *hang = new_kernel(open_image("hang"), "hang");
	struct mfpga_queue *queue;

	set_word(hang, "forever", 1);
	set_word(hang, "value", 0);
	ok(mfpga_kernel_set_buffer(hang, "out", new_buffer(4), 0, 4));
	ok(mfpga_queue_create(context, ALTERA, 0, 200, &queue));
	ok(mfpga_enqueue_launch(queue, hang, NULL, NULL));
	refused(ETIMEDOUT, "a launch of hang", mfpga_queue_finish(queue));
}

static void a_fenced_launch_on_another_boards_shared_buffer_outlives_its_image(void **state)
{
	struct mfpga_queue *queue = new_queue(ALTERA, MFPGA_QUEUE_FENCED);
	struct mfpga_image *image = open_image("hls_saxpy_1");
	struct mfpga_kernel *kernel;
	struct saxpy saxpy;

	saxpy_init(&saxpy);
	assert_int_equal(close(mfpga_buffer_export(saxpy.y, AMD)), 0);
	kernel = new_saxpy(&saxpy, image, "hls_saxpy");
	ok(mfpga_enqueue_launch(queue, kernel, NULL, NULL));
	mfpga_kernel_free(kernel);
	mfpga_image_free(image);
	saxpy_expect(&saxpy, 1);
	saxpy_check(&saxpy, queue);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(one_kernel_object_runs_on_both_vendors),
		TEST(one_region_is_swapped_while_the_other_works),
		TEST(the_least_recently_used_image_is_replaced),
		TEST(commands_that_are_still_held_count_as_use),
		TEST(three_images_take_turns_in_one_batch),
		TEST(an_image_that_another_context_loaded_costs_no_load),
		TEST(a_refused_bitstream_leaves_an_empty_region_that_is_used_first),
		TEST(a_hung_kernel_costs_only_its_region),
		TEST(a_launch_in_a_region_times_out),
		TEST(a_fenced_launch_on_another_boards_shared_buffer_outlives_its_image),
	};

	return RUN_TESTS(tests);
}
