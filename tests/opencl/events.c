// SPDX-License-Identifier: MIT
/* The order of commands, their failures, and threads. */
#include <pthread.h>
#include <semaphore.h>

#include "fixture.h"

#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
#define THREADS 4
#define ROUNDS 100

static cl_event fill(cl_command_queue queue, cl_mem buffer, uint32_t value, cl_event after)
{
	cl_event event;

	ok(clEnqueueFillBuffer(queue, buffer, &value, 4, 0, 4, !!after, after ? &after : NULL,
			       &event));
	return event;
}

static void only_markers_and_barriers_order_an_out_of_order_queue(void **state)
{
	cl_command_queue queue = new_queue(PLAIN, OUT_OF_ORDER);
	cl_mem held = new_buffer(4, NULL), free_one = new_buffer(4, NULL);
	cl_event gate = make(clCreateUserEvent, context), all, some, passed, late;

	fill(queue, held, 1, gate);
	ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &all));
	passed = fill(queue, free_one, 2, NULL);
	ok(clEnqueueMarkerWithWaitList(queue, 1, &passed, &some));
	ok(clWaitForEvents(1, &some));

	ok(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
	ok(clEnqueueCopyBuffer(queue, held, free_one, 0, 0, 4, 0, NULL, &late));
	assert_int_equal(read_word(queues[PLAIN], free_one, 0), 2);
	assert_true(status_of(all) > CL_COMPLETE && status_of(late) > CL_COMPLETE);
	ok(clSetUserEventStatus(gate, CL_COMPLETE));
	ok(clWaitForEvents(1, &late));
	assert_int_equal(status_of(all), CL_COMPLETE);
	assert_int_equal(read_word(queue, free_one, 0), 1);
}

static void a_failed_user_event_cancels_and_the_queue_goes_on(void **state)
{
	cl_event gate = make(clCreateUserEvent, context), cancelled;
	cl_mem buffer = new_buffer(4, "\1\0\0");

	cancelled = fill(queues[AMD], buffer, 2, gate);
	ok(clSetUserEventStatus(gate, -7));
	gives(CL_INVALID_OPERATION, clSetUserEventStatus(gate, CL_COMPLETE));
	gives(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &cancelled));
	assert_true(status_of(cancelled) < 0 && status_of(gate) == -7);
	assert_int_equal(read_word(queues[AMD], buffer, 0), 1);
}

static void a_board_fault_is_a_negative_status(void **state)
{
	cl_mem buffer = new_buffer(4, NULL);
	uint32_t word = 5;
	cl_event event;

	read_word(queues[PLAIN], buffer, 0);
	lab_set(PLAIN, "h2c-fault=card-error");
	ok(clEnqueueWriteBuffer(queues[PLAIN], buffer, CL_FALSE, 0, 4, &word, 0, NULL, &event));
	gives(CL_OUT_OF_RESOURCES, clFinish(queues[PLAIN]));
	assert_has(complaint, lab_slot(PLAIN));
	assert_int_equal(status_of(event), CL_OUT_OF_RESOURCES);
	gives(CL_OUT_OF_RESOURCES,
	      clEnqueueReadBuffer(queues[PLAIN], buffer, CL_TRUE, 0, 4, &word, 0, NULL, NULL));
	assert_has(complaint, "lost");
	fill(queues[PLAIN], buffer, 6, NULL);
	assert_int_equal(read_word(queues[PLAIN], buffer, 0), 6);
}

static void an_old_failure_does_not_hide_a_new_one(void **state)
{
	cl_mem buffer = new_buffer(4, NULL), other = new_buffer(4, NULL);
	cl_event gate = make(clCreateUserEvent, context),
		 old = fill(queues[PLAIN], buffer, 1, gate);

	ok(clSetUserEventStatus(gate, -1));
	ok(clFinish(queues[PLAIN]));
	ok(clFinish(queues[AMD]));

	read_word(queues[PLAIN], buffer, 0);
	lab_set(PLAIN, "h2c-fault=card-error");
	fill(queues[AMD], other, 2, fill(queues[PLAIN], buffer, 2, NULL));
	gives(CL_OUT_OF_RESOURCES, clFinish(queues[AMD]));
	assert_true(status_of(old) < 0);
	gives(CL_OUT_OF_RESOURCES, clFinish(queues[PLAIN]));
}

static void release_event(cl_event event, cl_int status, void *result)
{
	*(cl_int *)result = status;
	clReleaseEvent(event);
}

static void post(cl_context ended, void *semaphore)
{
	sem_post(semaphore);
}

static void a_callback_may_drop_the_last_reference_to_everything(void **state)
{
	cl_context own = make(clCreateContext, NULL, 1, devices, NULL, NULL);
	cl_command_queue queue = make(clCreateCommandQueue, own, devices[0], 0);
	cl_mem buffer = make(clCreateBuffer, own, 0, 4, NULL);
	cl_event gate = make(clCreateUserEvent, own);
	cl_int status = CL_QUEUED;
	sem_t gone;

	sem_init(&gone, 0, 0);
	ok(clSetContextDestructorCallback(own, post, &gone));
	ok(clSetEventCallback(fill(queue, buffer, 1, gate), CL_COMPLETE, release_event, &status));
	ok(clReleaseMemObject(buffer));
	ok(clReleaseCommandQueue(queue));
	ok(clReleaseContext(own));
	ok(clSetUserEventStatus(gate, CL_COMPLETE));
	ok(clReleaseEvent(gate));
	assert_int_equal(sem_wait(&gone), 0);
	assert_int_equal(status, CL_COMPLETE);
}

static void profiling_times_are_in_order_and_span_the_kernel(void **state)
{
	cl_command_queue queue = new_queue(PLAIN, CL_QUEUE_PROFILING_ENABLE);
	cl_ulong times[4], before, after;
	cl_event event;

	ok(clGetHostTimer(devices[PLAIN], &before));
	ok(clEnqueueTask(queue, new_delay(20000, 1, new_buffer(4, NULL)), 0, NULL, &event));
	ok(clFinish(queue));
	ok(clGetHostTimer(devices[PLAIN], &after));
	for (int i = 0; i < 4; i++) {
		ok(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof(*times),
					   &times[i], NULL));
		assert_in_range(times[i], i ? times[i - 1] : before, after);
	}
	assert_true(times[3] - times[2] >= 20 * NS_PER_MS);
}

/* Returns NULL if all went well. */
static void *work(void *shared)
{
	static _Atomic unsigned int turn;
	cl_command_queue queue = queues[turn++ % 2 ? PLAIN : AMD];
	cl_kernel kernel = clCloneKernel(shared, NULL);
	cl_int status = CL_SUCCESS;
	uint32_t found = 0;

	for (uint32_t round = 1; !status && round <= ROUNDS; round++) {
		cl_mem out = clCreateBuffer(context, 0, 4, NULL, NULL);
		cl_event done = NULL;

		status |= clSetKernelArg(shared, 2, sizeof(void *), (void *)&out);
		status |= clSetKernelArg(kernel, 1, sizeof(round), &round);
		status |= clSetKernelArg(kernel, 2, sizeof(void *), (void *)&out);
		status |= clEnqueueTask(queues[PLAIN], kernel, 0, NULL, &done);
		status |= clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4, &found, 1, &done, NULL);
		status |= clReleaseEvent(done) | clReleaseMemObject(out) | (found != round);
	}
	return status | clReleaseKernel(kernel) ? shared : NULL;
}

static void threads_share_queues_and_kernels(void **state)
{
	cl_kernel kernel = new_delay(0, 0, new_buffer(4, NULL));
	pthread_t threads[THREADS];
	void *failed;

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, work, kernel), 0);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &failed);
		assert_null(failed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(only_markers_and_barriers_order_an_out_of_order_queue),
		TEST(a_failed_user_event_cancels_and_the_queue_goes_on),
		TEST(a_board_fault_is_a_negative_status),
		TEST(an_old_failure_does_not_hide_a_new_one),
		TEST(a_callback_may_drop_the_last_reference_to_everything),
		TEST(profiling_times_are_in_order_and_span_the_kernel),
		TEST(threads_share_queues_and_kernels),
	};

	return RUN_TESTS(tests);
}
