// SPDX-License-Identifier: MIT
/* Exported, imported and foreign buffers, as any board and any process sees them. */
#include <fcntl.h>
#include <sys/wait.h>
#include <xf86drm.h>

#include "sharing.h"

#define SIZE (600 * KIB)

static void assert_maps(int fd, size_t offset, const void *data, size_t size)
{
	char *mapping = begin_access(fd);

	assert_true(!memcmp(mapping + offset, data, size));
	end_access(fd, mapping);
}

static void store(int fd, const void *data, size_t size)
{
	char *mapping = begin_access(fd);

	memcpy(mapping, data, size);
	end_access(fd, mapping);
}

static void exporting_gathers_the_bytes_of_all_boards(void **state)
{
	const size_t part = 100001;
	struct mfpga_buffer *buffer = new_buffer(BOARDS * part);
	char *data = random_bytes(1, BOARDS * part);
	int fd;

	for (int i = 0; i < BOARDS; i++)
		ok(mfpga_write(queues[i], buffer, i * part, data + i * part, part));
	fd = export(buffer, LARGE_BAR);
	assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
	mfpga_buffer_free(buffer);
	assert_maps(fd, 0, data, BOARDS * part);

	buffer = import(fd);
	close(fd);
	assert_int_equal(mfpga_buffer_size(buffer), BOARDS * part);
	assert_holds(queues[NO_BAR], buffer, 0, data, BOARDS * part);
}

static void one_dmabuf_is_one_buffer(void **state)
{
	struct mfpga_buffer *own = new_buffer(4), *foreign;
	int fds[] = { export(own, 0), export(own, 1), new_udmabuf(4096) };

	assert_ptr_equal(import(fds[0]), own);
	assert_ptr_equal(import(fds[1]), own);
	foreign = import(fds[2]);
	assert_ptr_equal(import(fds[2]), foreign);
	mfpga_buffer_free(own);
	mfpga_buffer_free(own);
	mfpga_buffer_free(foreign);

	ok(mfpga_write(queues[2], own, 0, "word", 4));
	copy_all(queues[3], foreign, own);
	for (int i = 0; i < 3; i++) {
		assert_maps(fds[i], 0, "word", 4);
		close(fds[i]);
	}
}

/* Each command on each board must see the mapping's latest bytes, and leave its own there. */
static void use_on_every_board(int fd)
{
	struct mfpga_buffer *buffer = import(fd), *other = new_buffer(SIZE);
	struct mfpga_kernel *twice = new_vadd(buffer, buffer, buffer, 1000);
	uint32_t *words = random_bytes(fd, SIZE);

	for (int arg = 0; arg < 3; arg++)
		ok(mfpga_kernel_set_buffer_at(twice, arg, buffer, 5000, 4000));
	for (int i = 0; i < BOARDS; i++) {
		struct mfpga_queue *queue = i % 2 ? new_queue(i, MFPGA_QUEUE_FENCED) : queues[i];
		uint32_t word = 0;

		words[1250] = 100 + i;
		store(fd, words, SIZE);
		assert_holds(queue, buffer, 0, words, SIZE);
		ok(mfpga_enqueue_launch(queue, twice, NULL, NULL));
		ok(mfpga_enqueue_read(queue, buffer, 5000, &word, 4, NULL, NULL));
		ok(mfpga_enqueue_fill(queue, buffer, 9001, 7, "f", 1, NULL, NULL));
		ok(mfpga_enqueue_write(queue, buffer, 3, "write", 5, NULL, NULL));
		ok(mfpga_enqueue_copy(queue, buffer, SIZE / 2, buffer, 1, SIZE / 2 - 1, NULL,
				      NULL));
		copy_all(queue, other, buffer);

		for (int at = 1250; at < 2250; at++)
			words[at] *= 2;
		memset((char *)words + 9001, 'f', 7);
		memcpy((char *)words + 3, (char[]){ 'w', 'r', 'i', 't', 'e' }, 5);
		memcpy((char *)words + SIZE / 2, (char *)words + 1, SIZE / 2 - 1);
		assert_int_equal(word, 2 * (100 + i));
		assert_maps(fd, 0, words, SIZE);
		assert_holds(queue, other, 0, words, SIZE);
	}
	free(words);
	close(fd);
}

static void every_board_uses_an_exported_buffer(void **state)
{
	use_on_every_board(export(new_buffer(SIZE), SMALL_BAR));
	use_on_every_board(export(new_buffer(SIZE), NO_BAR));
}

static void every_board_uses_foreign_buffers(void **state)
{
	use_on_every_board(new_udmabuf(SIZE));
	use_on_every_board(new_heap_buffer(SIZE));
	use_on_every_board(new_vgem_buffer(SIZE));
}

/* vgem pins what it imports in host memory, unless it is new enough to leave it unmapped. */
static void every_board_uses_a_buffer_that_another_driver_has_imported(void **state)
{
	int fd = export(new_buffer(SIZE), SMALL_BAR), vgem = open_vgem();

	assert_int_equal(drmPrimeFDToHandle(vgem, fd, &(uint32_t){ 0 }), 0);
	use_on_every_board(fd);
	close(vgem);
}

static void the_home_need_not_be_in_the_context(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(SIZE), *imported;
	int fd = export(buffer, SMALL_BAR);
	char *data = random_bytes(2, SIZE);
	struct mfpga_context *other;
	struct mfpga_queue *queue;

	setenv("MFPGA_BOARDS", "2", 1);
	ok(mfpga_context_create(NULL, 0, &other));
	unsetenv("MFPGA_BOARDS");
	ok(mfpga_queue_create(other, 0, 0, 0, &queue));
	ok(mfpga_buffer_import(other, fd, &imported));
	close(fd);

	ok(mfpga_write(queues[SMALL_BAR], buffer, 0, data, SIZE));
	assert_holds(queue, imported, 0, data, SIZE);
	ok(mfpga_write(queue, imported, 7, "word", 4));
	assert_holds(queues[SMALL_BAR], buffer, 7, "word", 4);
	mfpga_context_free(other);
}

static void double_it(void *fd)
{
	struct mfpga_buffer *buffer = import(*(int *)fd);

	ok(mfpga_enqueue_launch(queues[NO_BAR], new_vadd(buffer, buffer, buffer, 1), NULL, NULL));
	ok(mfpga_queue_finish(queues[NO_BAR]));
}

static void another_process_changes_the_buffer(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(4), *sum = new_buffer(4);
	int fd = export(buffer, SMALL_BAR), status;

	ok(mfpga_write(queues[0], buffer, 0, &(uint32_t){ 5 }, 4));
	for (uint32_t expected = 20; expected <= 40; expected *= 2) {
		waitpid(start_process(double_it, &fd), &status, 0);
		assert_int_equal(status, 0);
		ok(mfpga_enqueue_launch(queues[1], new_vadd(buffer, buffer, sum, 1), NULL, NULL));
		assert_int_equal(read_word(queues[1], sum, 0), expected);
	}
	close(fd);
}

static void transfers_of_an_exported_buffer_move_only_their_bytes(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(SIZE);
	char *data = random_bytes(3, SIZE);
	struct lab_counters before, used;

	ok(mfpga_write(queues[0], buffer, 0, data, 1));
	close(export(buffer, 0));
	before = lab_counters(0);
	for (int i = 0; i < BOARDS; i++) {
		ok(mfpga_enqueue_write(queues[i], buffer, 0, data, SIZE / 20, NULL, NULL));
		assert_holds(queues[i], buffer, 0, data, SIZE / 20);
	}
	used = lab_counters_since(0, &before);
	assert_int_equal(used.h2c_bytes, BOARDS * SIZE / 20);
	assert_int_equal(used.c2h_bytes, BOARDS * SIZE / 20);
}

static void a_failed_launch_on_a_stand_in_is_named(void **state)
{
	struct mfpga_buffer *out = new_buffer(4);
	struct mfpga_queue *queue;
	struct mfpga_event *event;

	close(export(out, 0));
	ok(mfpga_queue_create(context, 1, 0, 20, &queue));
	ok(mfpga_enqueue_launch(queue, new_delay("delay", FOREVER_US, 0, out), NULL, &event));
	refused(ETIMEDOUT, "a launch of delay", mfpga_event_wait(event, MFPGA_FOREVER));
	refused(ETIMEDOUT, lab_slot(1), mfpga_queue_finish(queue));
}

static void bad_requests(void **state)
{
	struct mfpga_buffer *buffer = new_buffer(4), *other;
	struct mfpga_event *gate = new_host_event();
	int node = lab_open(0);

	refused(EBADF, "not a dma-buf", mfpga_buffer_import(context, -1, &other));
	refused(EBADF, "not a dma-buf", mfpga_buffer_import(context, node, &other));
	refused(EBADF, "not a dma-buf", mfpga_buffer_import(context, STDOUT_FILENO, &other));
	close(node);
	refused(ENODEV, "has 4 boards", mfpga_buffer_export(buffer, BOARDS));

	ok(mfpga_enqueue_fill(queues[0], buffer, 0, 4, "x", 1, AFTER(gate), NULL));
	refused(EBUSY, "have not ended", mfpga_buffer_export(buffer, 0));
	ok(mfpga_event_signal(gate, 0));
	ok(mfpga_queue_finish(queues[0]));
	close(export(buffer, 0));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(exporting_gathers_the_bytes_of_all_boards),
		TEST(one_dmabuf_is_one_buffer),
		TEST(every_board_uses_an_exported_buffer),
		TEST(every_board_uses_foreign_buffers),
		TEST(every_board_uses_a_buffer_that_another_driver_has_imported),
		TEST(the_home_need_not_be_in_the_context),
		TEST(another_process_changes_the_buffer),
		TEST(transfers_of_an_exported_buffer_move_only_their_bytes),
		TEST(a_failed_launch_on_a_stand_in_is_named),
		TEST(bad_requests),
	};

	return RUN_TESTS(tests);
}
