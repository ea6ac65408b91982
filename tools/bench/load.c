// SPDX-License-Identifier: MIT
/* How long a load takes beside its port's own time. Board 0 is an altera and board 1 an amd. */
#include <endian.h>

#include <mfpga_description.h>
#include <mfpga_image.h>

#include "bench.h"

#define AMD 1
#define LARGE "/tmp/large.mfpga"
#define SMALL "/tmp/small.mfpga"
#define RESIDENT_LAUNCHES 100

/* The port takes 800 MB/s, and a paced board is 16 times slower. */
#define PORT_NS_PER_BYTE (16 / 0.8)

struct rig {
	struct mfpga_context *context;
	struct mfpga_queue *queue;
	struct mfpga_buffer *out;
	struct mfpga_image *small;
	/* The large image's, one for each region. */
	struct mfpga_part parts[MFPGA_DESC_MAX_REGIONS];
	unsigned int part_count;
	int call_counter;
};

static struct mfpga_image *from_file(const struct rig *rig, const char *path)
{
	struct mfpga_image *image;

	if (mfpga_image_open(rig->context, path, &image))
		errx(1, "%s", mfpga_image_error());
	return image;
}

static struct mfpga_image *from_memory(const struct rig *rig)
{
	struct mfpga_image *image;

	ok(mfpga_image_create(rig->context, rig->parts, rig->part_count, NULL, NULL, &image));
	return image;
}

static struct mfpga_image *from_large_file(const struct rig *rig)
{
	return from_file(rig, LARGE);
}

static struct mfpga_image *from_store(const struct rig *rig)
{
	struct mfpga_image *image;

	ok(mfpga_image_find(rig->context, "large", &image));
	return image;
}

struct source {
	const char *whence;
	struct mfpga_image *(*open)(const struct rig *rig);
};

static const struct source sources[] = {
	{ "in memory", from_memory },
	{ "in a file", from_large_file },
	{ "installed", from_store },
};

static struct mfpga_kernel *make_ready(const struct rig *rig, struct mfpga_image *image, int region)
{
	struct mfpga_kernel *kernel;

	ok(mfpga_kernel_create_from(image, "accumulate", &kernel));
	ok(mfpga_enqueue_load(rig->queue, image, region, NULL, NULL) < 0);
	ok(mfpga_queue_finish(rig->queue));
	return kernel;
}

/* Once the large image has no handle either, the driver forgets it. */
static void evict(const struct rig *rig)
{
	for (int region = 0; region < (int)rig->part_count; region++)
		mfpga_kernel_free(make_ready(rig, rig->small, region));
}

/* The kernel counts its launches since it was loaded. */
static void count_launches(const struct rig *rig, struct mfpga_kernel *kernel, uint32_t launches,
			   uint32_t expected)
{
	uint32_t total;

	ok(mfpga_kernel_set_value(kernel, "value", &(uint32_t){ 1 }, sizeof(uint32_t)));
	ok(mfpga_kernel_set_buffer(kernel, "out", rig->out, 0, MFPGA_TO_END));
	while (launches--) {
		ok(mfpga_enqueue_launch(rig->queue, kernel, NULL, NULL));
		ok(mfpga_queue_finish(rig->queue));
	}
	ok(mfpga_read(rig->queue, rig->out, 0, &total, sizeof(total)));
	if (total != expected)
		errx(1, "the kernel counted %u launches, not %u", total, expected);
}

/* Returns nanoseconds, or 0 if the emulator fell behind. The driver starts without the image. */
static double time_load(const struct rig *rig, const struct source *source,
			struct lab_counters *used)
{
	struct mfpga_kernel *kernel;
	struct lab_counters before;
	struct mfpga_image *image;
	int64_t start, taken;

	evict(rig);
	before = lab_set(AMD, "pace=16");
	start = now_ns();
	image = source->open(rig);
	kernel = make_ready(rig, image, MFPGA_ANY_REGION);
	taken = now_ns() - start;
	*used = lab_counters_since(AMD, &before);
	lab_set(AMD, "pace=0");

	if (used->loads != 1)
		errx(1, "one image took %ju loads", (uintmax_t)used->loads);
	count_launches(rig, kernel, 1, 1);
	mfpga_kernel_free(kernel);
	mfpga_image_free(image);
	return (double)used->late_ns > MAX_LATENESS * (double)taken ? 0 : (double)taken;
}

/* Returns the median, or 0. */
static double time_loads(const struct rig *rig, const struct source *source,
			 struct lab_counters *used)
{
	const unsigned int wanted = rounds_wanted();
	double times[MAX_ROUNDS];
	unsigned int count = 0;

	for (unsigned int run = 0; run < 3 * wanted && count < wanted; run++) {
		times[count] = time_load(rig, source, used);
		count += times[count] > 0;
	}
	return count == wanted ? percentile(times, count, 0.5) : 0;
}

static void judge_load(const struct rig *rig, const struct source *source)
{
	const struct mfpga_desc_header *header = rig->parts->bytes;
	const double bytes = (double)(rig->parts->size - le32toh(header->size));
	const double port = bytes * PORT_NS_PER_BYTE;
	struct lab_counters used = {};
	double taken = time_loads(rig, source, &used);

	if (!taken) {
		verdict(NOT_RUN, "paced load %s: the emulator fell behind", source->whence);
		return;
	}
	verdict(met_if(taken <= 1.2 * port),
		"paced load of %.1f MB %s, from the library call to a ready kernel: %.2fx the port's %.0f ms, target 1.2x (%ju reads, %ju writes, %ju interrupts)",
		bytes / 1e6, source->whence, taken / port, port / 1e6, (uintmax_t)used.reads,
		(uintmax_t)used.writes, (uintmax_t)used.interrupts);
}

static void judge_resident(const struct rig *rig)
{
	struct mfpga_image *first = from_memory(rig);
	struct mfpga_kernel *kernel;
	struct lab_counters before;
	uint64_t loads;
	double calls;

	evict(rig);
	mfpga_kernel_free(make_ready(rig, first, MFPGA_ANY_REGION));
	mfpga_image_free(first);

	before = lab_counters(AMD);
	kernel = make_ready(rig, from_memory(rig), MFPGA_ANY_REGION);
	calls = calls_so_far(rig->call_counter);
	count_launches(rig, kernel, RESIDENT_LAUNCHES, RESIDENT_LAUNCHES);
	calls = calls_so_far(rig->call_counter) - calls;
	loads = lab_counters_since(AMD, &before).loads;
	verdict(met_if(!loads),
		"a resident image, opened again, loaded and launched %d times: %ju loads, target 0 (%.2f system calls for each launch and its wait)",
		RESIDENT_LAUNCHES, (uintmax_t)loads, calls / RESIDENT_LAUNCHES);
}

static void run(void *call_counter)
{
	struct mfpga_image_file *file;
	struct rig rig = { .call_counter = *(int *)call_counter };

	ok(mfpga_context_create(NULL, 0, &rig.context));
	ok(mfpga_queue_create(rig.context, AMD, 0, 0, &rig.queue));
	ok(mfpga_buffer_create(rig.context, sizeof(uint32_t), &rig.out));
	rig.small = from_file(&rig, SMALL);
	must(!mfpga_image_file_open(LARGE, &file));
	rig.part_count = mfpga_image_file_part_count(file);
	must(rig.part_count && rig.part_count <= ARRAY_SIZE(rig.parts));
	for (unsigned int i = 0; i < rig.part_count; i++)
		rig.parts[i].bytes = mfpga_image_file_part(file, i, &rig.parts[i].size);

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		judge_load(&rig, &sources[i]);
	judge_resident(&rig);
	mfpga_context_free(rig.context);
	mfpga_image_file_free(file);
}

void bench_load(void)
{
	shell("build() { mfpga image build --board 1 tests/toolchain/kernels/accumulate.cpp \"$@\"; }\n"
	      "build -o " SMALL "; build -X --pad=20000000 -o " LARGE "\n"
	      "mfpga image install " LARGE " >/dev/null",
	      "");
	run_as_user(run, &(int){ open_call_counter() });
}
