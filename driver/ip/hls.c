// SPDX-License-Identifier: GPL-2.0-only
/* The control block of a Vitis HLS kernel (UG1399), ap_ctrl_hs or ap_ctrl_chain. */
#include <linux/io.h>

#include "device.h"

#define HLS_CONTROL 0x00
#define HLS_CONTROL_START BIT(0)
#define HLS_CONTROL_DONE BIT(1)
#define HLS_CONTROL_IDLE BIT(2)
#define HLS_CONTROL_CONTINUE BIT(4)
#define HLS_CONTROL_RESET BIT(8)
#define HLS_GLOBAL_IRQ_ENABLE 0x04
#define HLS_IRQ_ENABLE 0x08
#define HLS_IRQ_STATUS 0x0c
#define HLS_IRQ_DONE BIT(0)

#define HLS_RESET_TIMEOUT_US USEC_PER_SEC

/* How the interrupt status is cleared depends on the version of the tools. */
enum hls_status_kind { HLS_STATUS_UNKNOWN, HLS_STATUS_TOGGLES, HLS_STATUS_CLEARS_ON_READ };

/**
 * struct hls - One control block
 * @base: Base class.
 * @status_kind: Learnt from the first interrupt.
 * @irq_on: The done event is enabled.
 * @will_latch: It was enabled before this run ended, so the status bit is set.
 */
struct hls {
	struct mfpga_kernel base;
	enum hls_status_kind status_kind;
	bool irq_on;
	bool will_latch;
};

static struct hls *to_hls(struct mfpga_kernel *kernel)
{
	return container_of(kernel, struct hls, base);
}

/* Safe on either kind, set or not. Toggling a clear bit would raise an interrupt. */
static void hls_clear_any_status(struct hls *hls)
{
	u32 status;

	if (!readl(hls->base.regs + HLS_IRQ_STATUS))
		return;
	status = readl(hls->base.regs + HLS_IRQ_STATUS);
	if (status)
		writel(status, hls->base.regs + HLS_IRQ_STATUS);
	hls->status_kind = status ? HLS_STATUS_TOGGLES : HLS_STATUS_CLEARS_ON_READ;
}

static void hls_acknowledge(struct hls *hls)
{
	if (hls->status_kind == HLS_STATUS_CLEARS_ON_READ)
		readl(hls->base.regs + HLS_IRQ_STATUS);
	else if (hls->status_kind == HLS_STATUS_TOGGLES && hls->will_latch)
		writel(HLS_IRQ_DONE, hls->base.regs + HLS_IRQ_STATUS);
	else
		hls_clear_any_status(hls);
}

static void hls_start(struct mfpga_kernel *kernel, const u32 *words)
{
	struct hls *hls = to_hls(kernel);

	mfpga_kernel_write_args(kernel, words);
	hls->will_latch = hls->irq_on;
	writel(HLS_CONTROL_START, hls->base.regs + HLS_CONTROL);
}

/* Only enabled events latch, so polled runs leave no status to clear. */
static void hls_set_irq(struct mfpga_kernel *kernel, bool on)
{
	struct hls *hls = to_hls(kernel);

	hls->irq_on = on;
	writel(on ? HLS_IRQ_DONE : 0, hls->base.regs + HLS_IRQ_ENABLE);
}

static void hls_setup(struct hls *hls)
{
	hls->base.words_known = false;
	hls_set_irq(&hls->base, false);
	hls_clear_any_status(hls);
	writel(1, hls->base.regs + HLS_GLOBAL_IRQ_ENABLE);
}

static int hls_poll(struct mfpga_kernel *kernel)
{
	struct hls *hls = to_hls(kernel);
	u32 control = readl(hls->base.regs + HLS_CONTROL);

	if (control == U32_MAX)
		return -ENODEV;
	if ((control & (HLS_CONTROL_START | HLS_CONTROL_DONE | HLS_CONTROL_IDLE)) ==
	    HLS_CONTROL_IDLE) {
		/* Something other than the driver has reset it. */
		hls_setup(hls);
		return -EIO;
	}
	if (!(control & HLS_CONTROL_DONE)) {
		hls->will_latch = hls->irq_on;
		return 0;
	}

	/* Until it is told to continue, a chained kernel would set the status again. */
	if (kernel->info->protocol == MFPGA_DESC_HLS_CHAIN)
		writel(HLS_CONTROL_CONTINUE, hls->base.regs + HLS_CONTROL);
	if (hls->irq_on)
		hls_acknowledge(hls);
	return 1;
}

static int hls_reset(struct mfpga_kernel *kernel)
{
	struct hls *hls = to_hls(kernel);
	int ret;

	if (kernel->info->reset != MFPGA_DESC_RESET_SOFT)
		return -EOPNOTSUPP;

	writel(HLS_CONTROL_RESET, hls->base.regs + HLS_CONTROL);
	ret = mfpga_await(hls->base.regs + HLS_CONTROL, HLS_CONTROL_IDLE | HLS_CONTROL_RESET,
			  HLS_CONTROL_IDLE, HLS_RESET_TIMEOUT_US);
	if (!ret)
		hls_setup(hls);
	return ret;
}

static int hls_init(struct mfpga_kernel *kernel)
{
	struct hls *hls = to_hls(kernel);
	u32 control;

	/* The last driver may have left it restarting itself, or holding a result. */
	writel(HLS_CONTROL_CONTINUE, hls->base.regs + HLS_CONTROL);
	control = readl(hls->base.regs + HLS_CONTROL);
	if (control == U32_MAX)
		return -EIO;
	hls_setup(hls);
	return !(control & HLS_CONTROL_IDLE) && hls_reset(kernel) ? -EBUSY : 0;
}

const struct mfpga_kernel_ops mfpga_hls_ops = {
	.size = sizeof(struct hls),
	.init = hls_init,
	.start = hls_start,
	.poll = hls_poll,
	.set_irq = hls_set_irq,
	.reset = hls_reset,
};
