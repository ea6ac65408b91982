// SPDX-License-Identifier: GPL-2.0-only
/* Altera's partial reconfiguration controller, whose status field differs by family. */
#include <linux/io.h>
#include <linux/iopoll.h>

#include <drm/drm_managed.h>

#include "device.h"

#define PR_DATA 0x00
#define PR_CONTROL 0x04
#define PR_CONTROL_START BIT(0)
#define PR_STATUS_BITS 7
#define PR_BITSTREAM_ID 0x0c

/* Where an Arria 10 .rbf has the ID of the static design. */
#define RBF_ID_WORD 71

#define CHUNK_WORDS 1024UL
#define STEP_US 200
#define TIMEOUT_US USEC_PER_SEC
#define BUSY_TIMEOUT_US (5 * USEC_PER_SEC)

/**
 * struct pr_family - What a status field means
 * @shift: Where it is in the control register.
 * @busy: Mask of its values while it cannot be started.
 * @in_progress: Its value while the controller takes data.
 * @success: Its value after a load.
 * @errors: Mask of its values after a failed one.
 */
struct pr_family {
	unsigned int shift;
	u32 busy;
	u32 in_progress;
	u32 success;
	u32 errors;
};

static const struct pr_family arria10 = { 2, 0, 4, 5, BIT(1) | BIT(2) | BIT(3) };
static const struct pr_family stratix10 = { 1, BIT(1), 2, 3, BIT(4) };

struct pr {
	struct mfpga_loader base;
	struct mfpga_device *mdev;
	void __iomem *regs;
	const struct pr_family *family;
	u32 id;
};

static struct pr *to_pr(struct mfpga_loader *loader)
{
	return container_of(loader, struct pr, base);
}

static u32 status_of(const struct pr *pr, u32 control)
{
	return control >> pr->family->shift & PR_STATUS_BITS;
}

/* Start clears itself once the status of the last load is gone. */
static u32 await_any(struct pr *pr, u32 statuses, u64 timeout_us)
{
	u32 control;

	readl_poll_timeout(pr->regs + PR_CONTROL, control,
			   !(control & PR_CONTROL_START) && BIT(status_of(pr, control)) & statuses,
			   STEP_US, timeout_us);
	return status_of(pr, control);
}

static int await_status(struct pr *pr, u32 wanted)
{
	u32 status = await_any(pr, BIT(wanted) | pr->family->errors, TIMEOUT_US);

	if (status == wanted)
		return 0;
	dev_err_ratelimited(pr->mdev->drm.dev, "a load failed with status %u\n", status);
	return BIT(status) & pr->family->errors ? -EBADMSG : -EIO;
}

/* The controller has no abort, so a load that has begun goes on unless the board stops. */
static int pr_load(struct mfpga_loader *loader, const struct mfpga_bitstream *stream,
		   const struct mfpga_job *job)
{
	struct pr *pr = to_pr(loader);
	int ret;

	if (BIT(await_any(pr, ~pr->family->busy, BUSY_TIMEOUT_US)) & pr->family->busy)
		return -EIO;
	writel(PR_CONTROL_START, pr->regs + PR_CONTROL);
	ret = await_status(pr, pr->family->in_progress);
	for (size_t at = 0; !ret && at < stream->count; at += CHUNK_WORDS) {
		iowrite32_rep(pr->regs + PR_DATA, stream->words + at,
			      min(stream->count - at, CHUNK_WORDS));
		cond_resched();
		ret = READ_ONCE(pr->mdev->sched.error);
	}
	return ret ?: await_status(pr, pr->family->success);
}

static int pr_prepare(struct mfpga_loader *loader, struct mfpga_bitstream *stream, char *problem)
{
	u32 found = stream->count > RBF_ID_WORD ? le32_to_cpu(stream->words[RBF_ID_WORD]) : 0;
	u32 expected = to_pr(loader)->id;

	if (!expected || found == expected)
		return 0;
	snprintf(problem, MFPGA_PROBLEM_SIZE, "expected static design %08x, found %08x", expected,
		 found);
	return -ENOEXEC;
}

static const struct mfpga_loader_ops pr_ops = {
	.prepare = pr_prepare,
	.load = pr_load,
};

struct mfpga_loader *mfpga_pr_probe(struct mfpga_device *mdev)
{
	struct pr *pr = drmm_kzalloc(&mdev->drm, sizeof(*pr), GFP_KERNEL);

	if (!pr)
		return ERR_PTR(-ENOMEM);
	pr->base.ops = &pr_ops;
	pr->mdev = mdev;
	pr->regs = mfpga_device_map(mdev, &mdev->desc.loader.window);
	if (IS_ERR(pr->regs))
		return ERR_CAST(pr->regs);

	pr->family = mdev->desc.loader.kind == MFPGA_DESC_PR_ARRIA10 ? &arria10 : &stratix10;
	if (pr->family == &arria10)
		pr->id = readl(pr->regs + PR_BITSTREAM_ID);
	return &pr->base;
}
