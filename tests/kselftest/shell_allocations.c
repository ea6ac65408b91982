// SPDX-License-Identifier: GPL-2.0-only
/* Each allocation fails in turn while an image is loaded and its result goes to another board. */
#include <sys/mman.h>

#include "failing.h"
#include "loadable.h"

struct job_plan {
	struct part part;
	struct mfpga_desc_arg args[MFPGA_DESC_MAX_ARGS];
};

static int try_share(int from, uint32_t handle, int to, uint32_t *imported)
{
	int dmabuf, ret;

	if (drmPrimeHandleToFD(from, handle, DRM_CLOEXEC, &dmabuf))
		return -errno;
	ret = drmPrimeFDToHandle(to, dmabuf, imported) ? -errno : 0;
	close(dmabuf);
	return ret;
}

/* Returns the first error. */
static int use_everything(const struct job_plan *plan, const struct queue *region,
			  const struct queue *puller, uint32_t *word)
{
	struct drm_mfpga_image_create image = raw_image_args(&plan->part);
	struct drm_mfpga_bo_create out = { .size = 4 }, in = out;
	const struct drm_mfpga_write write = { plan->args[0].offset, 42 };
	struct drm_mfpga_reloc reloc = { plan->args[1].offset };
	struct drm_mfpga_launch launch = { 0, 0, DRM_MFPGA_ARRAY(&write, 1),
					   DRM_MFPGA_ARRAY(&reloc, 1) };
	struct drm_mfpga_copy copy = { .size = 4 };
	int ret;

	ret = try_load(region, 0) ?: try_ioctl(region->fd, IMAGE_CREATE, &image);
	ret = ret ?: try_ioctl(region->fd, BO_CREATE, &out);
	ret = ret ?: try_ioctl(puller->fd, BO_CREATE, &in);
	launch.image = image.handle;
	reloc.handle = out.handle;
	copy.dst = in.handle;
	ret = ret ?: try_launch(region, launch, NULL);
	ret = ret ?: try_share(region->fd, out.handle, puller->fd, &copy.src);
	ret = ret ?: try_copy(puller, copy, NULL);
	ret = ret ?: try_wait(puller, 1, INT64_MAX);
	return ret ?: try_read(puller->fd, in.handle, 0, word, sizeof(*word));
}

static void close_queue_and_file(const struct queue *queue)
{
	munmap((void *)queue->status, 1);
	close(queue->fd);
}

TEST(a_failure_anywhere_gives_an_error_or_the_right_result)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), watcher = lab_open(AMD);
	struct job_plan plan = { read_part(AMD, "accumulate", 0) };
	int errors = 0;
	bool hit = true;

	ASSERT_GE(control, 0);
	query_args(watcher, open_image(watcher, AMD, "accumulate", 1), 0, plan.args);
	allow_all_faults();
	for (int nth = 1; hit; nth++) {
		struct queue region = open_queue(lab_open(AMD), REGION, 0, FENCED);
		struct queue puller = open_queue(lab_open(ALTERA), TO_BOARD, 0, FENCED);
		uint32_t word = 0;
		int ret;

		arm_fault(control, nth);
		ret = use_everything(&plan, &region, &puller, &word);
		hit = fault_was_hit(control);
		close_queue_and_file(&region);
		close_queue_and_file(&puller);
		/* If its answer cannot be copied out, an export leaves a descriptor behind. */
		close_range(region.fd, ~0U, 0);

		errors += !!ret;
		ASSERT_TRUE(!ret || (hit && (ret == -ENOMEM || ret == -EFAULT || ret == -ENOSPC)))
		TH_LOG("fault %d gave %d", nth, ret);
		ASSERT_TRUE(ret || word == 42);
		eventually(!query_info(watcher).memory_used);
	}
	EXPECT_GT(errors, 30);
}

TEST_HARNESS_MAIN
