// SPDX-License-Identifier: MIT
/* What OpenCL costs beside libmfpga on the same board, and beside PoCL in the same guest. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl.h>
#include <malloc.h>
#include <string.h>

#include "bench.h"

#define LARGE (64 * MIB)
#define ROUND_NS (100 * NS_PER_MS)
#define ROUNDS 15
#define ENQUEUES 1000
#define MAX_PLATFORMS 16

#define check(call) must(!(call))

struct rig {
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem buffer;
};

enum kind { WRITE, READ, LAUNCH };

static const struct work {
	const char *name;
	size_t size;
	enum kind kind;
	/* Commands between waits; 1 is a blocking call. */
	int batch;
} works[] = {
	{ "blocking 4 KiB write", 4 * KIB, WRITE, 1 },
	{ "blocking 4 KiB read", 4 * KIB, READ, 1 },
	{ "queued 4 KiB writes", 4 * KIB, WRITE, 1000 },
	{ "queued 4 KiB reads", 4 * KIB, READ, 1000 },
	{ "blocking 64 MiB write", LARGE, WRITE, 1 },
	{ "blocking 64 MiB read", LARGE, READ, 1 },
	{ "a launch and its wait", 0, LAUNCH, 1 },
	{ "queued launches", 0, LAUNCH, 1000 },
};

static struct {
	struct mfpga_queue *queue;
	struct mfpga_kernel *kernel;
	struct mfpga_buffer *buffer;
} direct;

static struct rig own, pocl;
static char *host;

static cl_device_id find_device(const char *platform_name)
{
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_device_id device;
	char name[256];
	cl_uint count;

	check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
	for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
		if (!clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof(name), name, NULL) &&
		    !strcmp(name, platform_name) &&
		    !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL))
			return device;
	errx(1, "the platform %s has no device", platform_name);
}

/* Without a source it takes the built-in kernel. */
static struct rig open_rig(const char *platform_name, const char *source)
{
	cl_device_id device = find_device(platform_name);
	struct rig rig = { clCreateContext(NULL, 1, &device, NULL, NULL, NULL) };
	cl_program program;

	if (source) {
		program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
		check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	} else {
		program = clCreateProgramWithBuiltInKernels(rig.context, 1, &device, "empty", NULL);
	}
	rig.queue = clCreateCommandQueue(rig.context, device, 0, NULL);
	rig.kernel = clCreateKernel(program, "empty", NULL);
	rig.buffer = clCreateBuffer(rig.context, 0, LARGE, NULL, NULL);
	must(rig.queue && rig.kernel && rig.buffer);
	return rig;
}

/* Small transfers jump about, and none touches another. */
static size_t offset_of(const struct work *work, int index)
{
	return work->size == LARGE ? 0 : (size_t)index * 389 % 4096 * 2 * work->size;
}

static void enqueue(const struct rig *rig, const struct work *work, int index)
{
	const size_t at = offset_of(work, index);

	if (work->kind == LAUNCH)
		check(clEnqueueTask(rig->queue, rig->kernel, 0, NULL, NULL));
	else if (work->kind == WRITE)
		check(clEnqueueWriteBuffer(rig->queue, rig->buffer, work->batch == 1, at,
					   work->size, host + at, 0, NULL, NULL));
	else
		check(clEnqueueReadBuffer(rig->queue, rig->buffer, work->batch == 1, at, work->size,
					  host + at, 0, NULL, NULL));
}

static void through_opencl(const struct work *work, int turn)
{
	for (int i = 0; i < work->batch; i++)
		enqueue(&own, work, turn + i);
	if (work->batch > 1 || work->kind == LAUNCH)
		check(clFinish(own.queue));
}

static void through_library(const struct work *work, int turn)
{
	for (int i = 0; i < work->batch; i++) {
		const size_t at = offset_of(work, turn + i);

		if (work->kind == LAUNCH)
			ok(mfpga_enqueue_launch(direct.queue, direct.kernel, NULL, NULL));
		else if (work->batch == 1 && work->kind == WRITE)
			ok(mfpga_write(direct.queue, direct.buffer, at, host + at, work->size));
		else if (work->batch == 1)
			ok(mfpga_read(direct.queue, direct.buffer, at, host + at, work->size));
		else if (work->kind == WRITE)
			ok(mfpga_enqueue_write(direct.queue, direct.buffer, at, host + at,
					       work->size, NULL, NULL));
		else
			ok(mfpga_enqueue_read(direct.queue, direct.buffer, at, host + at,
					      work->size, NULL, NULL));
	}
	if (work->batch > 1 || work->kind == LAUNCH)
		ok(mfpga_queue_finish(direct.queue));
}

/* Returns microseconds for each command. */
static double time_round(void (*run)(const struct work *, int), const struct work *work)
{
	const int64_t start = now_ns();
	int turns = 0;

	do {
		run(work, turns++);
	} while (now_ns() - start < ROUND_NS);
	return (double)(now_ns() - start) / 1e3 / turns / work->batch;
}

static void judge_rate(const struct work *work)
{
	double library[ROUNDS], opencl[ROUNDS], shares[ROUNDS], share;

	for (int i = 0; i < ROUNDS; i++) {
		library[i] = time_round(through_library, work);
		opencl[i] = time_round(through_opencl, work);
		shares[i] = 100 * library[i] / opencl[i];
	}
	share = percentile(shares, ROUNDS, 0.5);
	verdict(met_if(share >= 85),
		"%s through OpenCL: %.0f%% of libmfpga's rate, target 85%% (%.2f us and %.2f us)",
		work->name, share, percentile(opencl, ROUNDS, 0.5),
		percentile(library, ROUNDS, 0.5));
}

/*
 * A user event holds the commands, so that no worker thread takes the guest's one CPU
 * meanwhile. Gives microseconds for each call, and for each command up to its end.
 */
static void time_enqueues(const struct rig *rig, const struct work *work, int count, double *call,
			  double *whole, double *bytes)
{
	cl_event gate = clCreateUserEvent(rig->context, NULL);
	const size_t before = mallinfo2().uordblks;
	int64_t start;

	check(clEnqueueBarrierWithWaitList(rig->queue, 1, &gate, NULL));
	start = now_ns();
	for (int i = 0; i < count; i++)
		enqueue(rig, work, i);
	*call = (double)(now_ns() - start) / 1e3 / count;
	*bytes = (double)(mallinfo2().uordblks - before) / count;
	check(clSetUserEventStatus(gate, CL_COMPLETE) ?: clFinish(rig->queue));
	*whole = (double)(now_ns() - start) / 1e3 / count;
	check(clReleaseEvent(gate));
}

static void judge_enqueue(const struct work *work)
{
	double ours[ROUNDS], theirs[ROUNDS], whole, bytes, ratio;

	for (int i = 0; i < ROUNDS; i++) {
		time_enqueues(&own, work, ENQUEUES, &ours[i], &whole, &bytes);
		time_enqueues(&pocl, work, ENQUEUES, &theirs[i], &whole, &bytes);
	}
	ratio = percentile(ours, ROUNDS, 0.5) / percentile(theirs, ROUNDS, 0.5);
	verdict(met_if(ratio <= 0.5),
		"host time of one of the %s: %.2fx PoCL's, target 0.5x (%.2f us and %.2f us)",
		work->name, ratio, percentile(ours, ROUNDS, 0.5), percentile(theirs, ROUNDS, 0.5));
}

static void judge_growth(const struct work *work)
{
	double call, times[2][3], bytes[2], ratio;

	for (int i = 0; i < 6; i++)
		time_enqueues(&own, work, i % 2 ? 100000 : 10000, &call, &times[i % 2][i / 2],
			      &bytes[i % 2]);
	ratio = percentile(times[1], 3, 0.5) / percentile(times[0], 3, 0.5);
	verdict(met_if(ratio <= 1.5 && bytes[1] <= 1.1 * bytes[0]),
		"100,000 %s beside 10,000: each takes %.2fx the time, target 1.5x, and %.0f bytes beside %.0f",
		work->name, ratio, bytes[1], bytes[0]);
}

static void run(void *unused)
{
	struct mfpga_context *context = open_first_board();
	char *expected = random_bytes(1, LARGE);

	must(!setenv("POCL_CACHE_DIR", "/tmp/pocl", true));
	own = open_rig("mfpga", NULL);
	pocl = open_rig("Portable Computing Language", "kernel void empty(void) {}");
	ok(mfpga_queue_create(context, 0, 0, 0, &direct.queue));
	ok(mfpga_kernel_create(context, "empty", &direct.kernel));
	ok(mfpga_buffer_create(context, LARGE, &direct.buffer));

	host = random_bytes(1, LARGE);
	through_library(&(struct work){ .size = LARGE, WRITE, 1 }, 0);
	through_opencl(&(struct work){ .size = LARGE, WRITE, 1 }, 0);
	for (size_t i = 0; i < ARRAY_SIZE(works); i++)
		judge_rate(&works[i]);
	if (memcmp(host, expected, LARGE) != 0)
		errx(1, "transfers through OpenCL came back wrong");
	free(expected);

	for (size_t i = 0; i < ARRAY_SIZE(works); i++) {
		if (works[i].batch > 1) {
			judge_enqueue(&works[i]);
			judge_growth(&works[i]);
		}
	}
}

void bench_opencl(void)
{
	run_as_user(run, NULL);
}
