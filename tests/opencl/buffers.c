// SPDX-License-Identifier: MIT
/* Buffers across boards, their host memory, and the vendors' flags. */
#include <semaphore.h>
#include <sys/mman.h>

#include <mfpga.h>

#include "fixture.h"

#define SIZE 16384
#define ALIGNMENT 128

#define INTEL_BANK(number) ((number) << 16)
#define AMD_EXTENDED_POINTER ((cl_mem_flags)INT32_MIN)
#define AMD_TOPOLOGY 0x80000000U

struct amd_pointer {
	unsigned int flags;
	void *host, *kernel;
};

struct box {
	size_t origin[3], row_pitch, slice_pitch;
};

static uint64_t seed;

static struct box random_box(const size_t *region)
{
	struct box box = { { random_below(&seed, 9), random_below(&seed, 3),
			     random_below(&seed, 2) } };

	box.row_pitch = region[0] + random_below(&seed, 2) * random_below(&seed, 30);
	box.slice_pitch = box.row_pitch * (region[1] + random_below(&seed, 2));
	return box;
}

static void copy_box(char *to, const struct box *a, const char *from, const struct box *b,
		     const size_t *region)
{
	for (size_t z = 0; z < region[2]; z++)
		for (size_t y = 0; y < region[1]; y++)
			memcpy(to + a->origin[0] + (a->origin[1] + y) * a->row_pitch +
				       (a->origin[2] + z) * a->slice_pitch,
			       from + b->origin[0] + (b->origin[1] + y) * b->row_pitch +
				       (b->origin[2] + z) * b->slice_pitch,
			       region[0]);
}

static void step_with_boxes(cl_command_queue queue, const cl_mem *mems, char **models,
			    cl_event *event)
{
	const size_t region[] = { 1 + random_below(&seed, 60), 1 + random_below(&seed, 5),
				  1 + random_below(&seed, 4) };
	const struct box a = random_box(region), b = random_box(region);
	static char host[SIZE], expected[SIZE];
	cl_event before = *event;

	random_fill(&seed, host, SIZE);
	switch (random_below(&seed, 3)) {
	case 0:
		ok(clEnqueueWriteBufferRect(queue, mems[0], CL_TRUE, a.origin, b.origin, region,
					    a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch,
					    host, 1, &before, event));
		copy_box(models[0], &a, host, &b, region);
		break;
	case 1:
		memcpy(expected, host, SIZE);
		copy_box(expected, &b, models[0], &a, region);
		ok(clEnqueueReadBufferRect(queue, mems[0], CL_TRUE, a.origin, b.origin, region,
					   a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch,
					   host, 1, &before, event));
		assert_memory_equal(host, expected, SIZE);
		break;
	default:
		ok(clEnqueueCopyBufferRect(queue, mems[1], mems[0], b.origin, a.origin, region,
					   b.row_pitch, b.slice_pitch, a.row_pitch, a.slice_pitch,
					   1, &before, event));
		copy_box(models[0], &a, models[1], &b, region);
	}
}

static void step_with_range(cl_command_queue queue, const cl_mem *mems, char **models,
			    cl_event *event)
{
	const size_t size = 1 + random_below(&seed, SIZE / 4), at = random_below(&seed, SIZE / 4);
	const char byte = (char)random_below(&seed, 256);
	cl_event before = *event;
	char *mapped;

	switch (random_below(&seed, 4)) {
	case 0:
		ok(clEnqueueFillBuffer(queue, mems[0], &byte, 1, at, size, 1, &before, event));
		memset(models[0] + at, byte, size);
		break;
	case 1:
		ok(clEnqueueCopyBuffer(queue, mems[1], mems[0], 7, at, size, 1, &before, event));
		memcpy(models[0] + at, models[1] + 7, size);
		break;
	case 2:
		ok(clEnqueueMigrateMemObjects(queue, 2, mems,
					      random_below(&seed, 2) * CL_MIGRATE_MEM_OBJECT_HOST,
					      1, &before, event));
		break;
	default:
		mapped = make(clEnqueueMapBuffer, queue, mems[0], CL_TRUE,
			      CL_MAP_READ | CL_MAP_WRITE, at, size, 1, &before, NULL);
		assert_memory_equal(mapped, models[0] + at, size);
		mapped[size / 2] = byte;
		models[0][at + size / 2] = byte;
		ok(clEnqueueUnmapMemObject(queue, mems[0], mapped, 0, NULL, event));
	}
}

static void random_commands_on_any_board_match_a_model(void **state)
{
	const cl_mem_flags flags[] = { CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR };
	cl_command_queue all[2 * BOARDS];
	char *models[2];
	cl_event event;
	cl_mem roots[2];

	seed = lab_setting("MFPGA_SEED", 1);
	for (int i = 0; i < 2 * BOARDS; i++)
		all[i] = i < BOARDS ? queues[i] :
				      new_queue(i - BOARDS, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	for (int i = 0; i < 2; i++) {
		models[i] = random_bytes(i + 1, SIZE);
		roots[i] = make(clCreateBuffer, context, flags[i], SIZE, random_bytes(i + 1, SIZE));
	}
	ok(clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &event));

	for (uint64_t left = lab_setting("MFPGA_STEPS", 400); left; left--) {
		const size_t target = random_below(&seed, 2);
		const cl_buffer_region part = { ALIGNMENT * random_below(&seed, 32), SIZE / 2 };
		const cl_mem mems[] = { make(clCreateSubBuffer, roots[target], 0,
					     CL_BUFFER_CREATE_TYPE_REGION, &part),
					roots[!target] };
		char *views[2] = { models[target] + part.origin, models[!target] };
		cl_event before = event;

		(random_below(&seed, 2) ? step_with_boxes : step_with_range)(
			all[random_below(&seed, 2UL * BOARDS)], mems, views, &event);
		ok(clReleaseEvent(before));
		ok(clReleaseMemObject(mems[0]));
	}
	ok(clWaitForEvents(1, &event));
	for (int i = 0; i < 2; i++)
		assert_holds(queues[i], roots[i], models[i], SIZE);
}

static void rows_that_interleave_do_not_overlap(void **state)
{
	const size_t left[3] = {}, right[3] = { 2 }, close[3] = { 1 }, region[] = { 2, 2, 1 };
	const size_t huge[] = { 2, SIZE_MAX / 4 + 2, 1 };
	cl_mem buffer = new_buffer(8, "ab..cd..");

	ok(clEnqueueCopyBufferRect(queues[AMD], buffer, buffer, left, right, region, 4, 0, 4, 0, 0,
				   NULL, NULL));
	assert_holds(queues[AMD], buffer, "ababcdcd", 8);
	gives(CL_MEM_COPY_OVERLAP, clEnqueueCopyBufferRect(queues[AMD], buffer, buffer, left, close,
							   region, 4, 0, 4, 0, 0, NULL, NULL));
	gives(CL_INVALID_VALUE, clEnqueueCopyBufferRect(queues[AMD], buffer, buffer, left, right,
							huge, 4, 0, 4, 0, 0, NULL, NULL));
}

static cl_kernel new_vadd(cl_mem in, cl_mem sum)
{
	cl_kernel kernel = new_built_in(AMD, "vadd");
	const uint32_t count = 1;

	set_arg(kernel, 0, in);
	set_arg(kernel, 1, in);
	set_arg(kernel, 2, sum);
	set_arg(kernel, 3, count);
	return kernel;
}

static void migrate_run_and_migrate(cl_kernel kernel, cl_mem in, cl_mem sum)
{
	ok(clEnqueueMigrateMemObjects(queues[AMD], 1, &in, 0, 0, NULL, NULL));
	ok(clEnqueueTask(queues[AMD], kernel, 0, NULL, NULL));
	ok(clEnqueueMigrateMemObjects(queues[AMD], 1, &sum, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
				      NULL));
	ok(clFinish(queues[AMD]));
}

static void for_amds_programs_migration_copies_memory_and_open_mappings(void **state)
{
	uint32_t words[2] = {}, *mapped[2];
	cl_mem own[2], plain[2];

	setenv("MFPGA_PLATFORM_NAME", "Xilinx", true);
	for (int i = 0; i < 2; i++) {
		own[i] = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, &words[i]);
		plain[i] = new_buffer(4, NULL);
		mapped[i] = make(clEnqueueMapBuffer, queues[AMD], plain[i], CL_TRUE,
				 i ? CL_MAP_READ : CL_MAP_WRITE, 0, 4, 0, NULL, NULL);
	}
	unsetenv("MFPGA_PLATFORM_NAME");
	for (uint32_t value = 1; value < 4; value++) {
		words[0] = value;
		*mapped[0] = value;
		migrate_run_and_migrate(new_vadd(own[0], own[1]), own[0], own[1]);
		migrate_run_and_migrate(new_vadd(plain[0], plain[1]), plain[0], plain[1]);
		assert_int_equal(words[1], 2 * value);
		assert_int_equal(*mapped[1], 2 * value);
	}
}

static void for_others_migration_never_undoes_a_command(void **state)
{
	uint32_t word = 1;
	cl_mem buffer = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, &word);

	ok(clEnqueueTask(queues[AMD], new_vadd(buffer, buffer), 0, NULL, NULL));
	ok(clEnqueueMigrateMemObjects(queues[AMD], 1, &buffer, 0, 0, NULL, NULL));
	assert_int_equal(read_word(queues[AMD], buffer, 0), 2);
}

static void the_programs_memory_is_sent_again_if_that_has_failed(void **state)
{
	uint32_t *words = mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), found;
	cl_mem buffer = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, MIB, words);

	assert_true(clEnqueueReadBuffer(queues[PLAIN], buffer, CL_TRUE, 0, 4, &found, 0, NULL,
					NULL) < 0);
	must(!mprotect(words, MIB, PROT_READ | PROT_WRITE));
	*words = 7;
	assert_int_equal(read_word(queues[PLAIN], buffer, 0), 7);
}

static void bytes_that_are_mapped_for_writing_cannot_be_mapped_again(void **state)
{
	cl_mem buffer = new_buffer(8, NULL);

	make(clEnqueueMapBuffer, queues[AMD], buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL);
	gives(CL_INVALID_OPERATION, attempt(clEnqueueMapBuffer, queues[AMD], buffer, CL_TRUE,
					    CL_MAP_WRITE, 3, 2, 0, NULL, NULL));
	for (int i = 0; i < 2; i++)
		make(clEnqueueMapBuffer, queues[AMD], buffer, CL_TRUE, CL_MAP_READ, 4, 4, 0, NULL,
		     NULL);
}

/* saxpy may write y, but does not with a count of 0. */
static void a_read_only_buffer_stays_on_each_board_that_has_used_it(void **state)
{
	cl_mem table = make(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, MIB,
			    random_bytes(1, MIB));
	struct lab_counters before = {};
	const uint32_t zero = 0;

	for (int turn = 0; turn < 4; turn++) {
		const unsigned int board = turn % 2 ? PLAIN : AMD;
		cl_kernel kernel = new_built_in(board, "saxpy");

		set_arg(kernel, 0, zero);
		set_arg(kernel, 1, table);
		set_arg(kernel, 2, table);
		set_arg(kernel, 3, zero);
		if (turn == 2)
			before = lab_counters(PLAIN);
		ok(clEnqueueTask(queues[board], kernel, 0, NULL, NULL));
		ok(clFinish(queues[board]));
	}
	assert_int_equal(lab_counters_since(PLAIN, &before).descriptors, 0);
}

/* The port of vadd's sum reaches only the last of the two banks. */
static cl_int sum_into(cl_mem_flags flags, void *pointer)
{
	cl_mem sum = make(clCreateBuffer, context, flags, 4, pointer);
	cl_event event;

	ok(clEnqueueTask(queues[AMD], new_vadd(new_buffer(4, NULL), sum), 0, NULL, &event));
	clWaitForEvents(1, &event);
	return status_of(event);
}

static void the_vendors_flags_choose_banks(void **state)
{
	ok(sum_into(INTEL_BANK(2), NULL));
	gives(CL_MEM_OBJECT_ALLOCATION_FAILURE, sum_into(INTEL_BANK(1), NULL));
	ok(sum_into(AMD_EXTENDED_POINTER, &(struct amd_pointer){ 1 << 1 }));
	ok(sum_into(AMD_EXTENDED_POINTER | CL_MEM_COPY_HOST_PTR,
		    &(struct amd_pointer){ AMD_TOPOLOGY | 1, "word" }));
	gives(CL_MEM_OBJECT_ALLOCATION_FAILURE,
	      sum_into(AMD_EXTENDED_POINTER, &(struct amd_pointer){ AMD_TOPOLOGY | 0 }));
	gives(CL_INVALID_VALUE, attempt(clCreateBuffer, context, INTEL_BANK(7), 4, NULL));
	assert_has(complaint, "no board has");
}

static void post(cl_mem mem, void *semaphore)
{
	sem_post(semaphore);
}

static void a_buffer_outlives_its_commands_but_not_a_kernel(void **state)
{
	cl_event gate = make(clCreateUserEvent, context);
	cl_mem buffer = new_buffer(4, NULL);
	cl_kernel kernel = new_delay(0, 1, buffer);
	sem_t gone;

	sem_init(&gone, 0, 0);
	ok(clSetMemObjectDestructorCallback(buffer, post, &gone));
	ok(clEnqueueTask(queues[PLAIN], kernel, 1, &gate, NULL));
	ok(clReleaseMemObject(buffer));
	gives(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queues[PLAIN], kernel, 0, NULL, NULL));
	assert_int_equal(sem_trywait(&gone), -1);
	ok(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_int_equal(sem_wait(&gone), 0);
}

static void a_dma_buf_is_imported(void **state)
{
	clEnqueueAcquireExternalMemObjectsKHR_fn acquire = clGetExtensionFunctionAddressForPlatform(
		platform, "clEnqueueAcquireExternalMemObjectsKHR");
	cl_mem_properties properties[] = { CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
					   STDOUT_FILENO,
					   CL_MEM_DEVICE_HANDLE_LIST_KHR,
					   (uintptr_t)devices[AMD],
					   0,
					   0 };
	cl_mem imported, plain = new_buffer(4, NULL);
	struct mfpga_context *direct;
	struct mfpga_buffer *shared;
	struct mfpga_queue *queue;
	uint32_t word = 21;

	gives(CL_INVALID_PROPERTY,
	      attempt(clCreateBufferWithProperties, context, properties, 0, 4, NULL));
	must(!mfpga_context_create(NULL, 0, &direct) && !mfpga_buffer_create(direct, 4, &shared));
	must(!mfpga_queue_create(direct, ALTERA, 0, 0, &queue) &&
	     !mfpga_write(queue, shared, 0, &word, 4));
	properties[1] = mfpga_buffer_export(shared, ALTERA);
	gives(CL_INVALID_BUFFER_SIZE,
	      attempt(clCreateBufferWithProperties, context, properties, 0, MIB, NULL));
	imported = make(clCreateBufferWithProperties, context, properties, 0, 4, NULL);

	gives(CL_INVALID_MEM_OBJECT, acquire(queues[AMD], 1, &plain, 0, NULL, NULL));
	gives(CL_INVALID_COMMAND_QUEUE, acquire(queues[PLAIN], 1, &imported, 0, NULL, NULL));
	ok(acquire(queues[AMD], 1, &imported, 0, NULL, NULL));
	ok(clEnqueueTask(queues[AMD], new_vadd(imported, imported), 0, NULL, NULL));
	ok(clFinish(queues[AMD]));
	must(!mfpga_read(queue, shared, 0, &word, 4));
	assert_int_equal(word, 42);
	mfpga_context_free(direct);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(random_commands_on_any_board_match_a_model),
		TEST(rows_that_interleave_do_not_overlap),
		TEST(for_amds_programs_migration_copies_memory_and_open_mappings),
		TEST(for_others_migration_never_undoes_a_command),
		TEST(the_programs_memory_is_sent_again_if_that_has_failed),
		TEST(bytes_that_are_mapped_for_writing_cannot_be_mapped_again),
		TEST(a_read_only_buffer_stays_on_each_board_that_has_used_it),
		TEST(the_vendors_flags_choose_banks),
		TEST(a_buffer_outlives_its_commands_but_not_a_kernel),
		TEST(a_dma_buf_is_imported),
	};

	return RUN_TESTS(tests);
}
