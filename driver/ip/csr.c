// SPDX-License-Identifier: GPL-2.0-only
/*
 * The control registers of a kernel from Intel's OpenCL or oneAPI compiler. It has
 * no reset and no interrupt mask: its line is high until the finish counter is read.
 */
#include <linux/bitfield.h>
#include <linux/io.h>

#include "device.h"

#define CSR_STATUS 0x00
#define CSR_STATUS_BUSY BIT(14)
#define CSR_STATUS_RUNNING BIT(15)
#define CSR_STATUS_VERSION GENMASK(31, 16)

struct csr_layout {
	u32 version;
	u32 start;
	u32 finish_counter;
};

static const struct csr_layout *layout_of(const struct mfpga_kernel *kernel)
{
	static const struct csr_layout v4 = { 4, CSR_STATUS, 0x28 }, v5 = { 5, 0x08, 0x30 };

	return kernel->info->protocol == MFPGA_DESC_CSR_V4 ? &v4 : &v5;
}

static int csr_init(struct mfpga_kernel *kernel)
{
	u32 status = readl(kernel->regs + CSR_STATUS);

	kernel->words_known = false;
	if (FIELD_GET(CSR_STATUS_VERSION, status) != layout_of(kernel)->version)
		return -EIO;
	if (status & (CSR_STATUS_BUSY | CSR_STATUS_RUNNING))
		return -EBUSY;
	readl(kernel->regs + layout_of(kernel)->finish_counter);
	return 0;
}

static void csr_start(struct mfpga_kernel *kernel, const u32 *words)
{
	mfpga_kernel_write_args(kernel, words);
	writel(1, kernel->regs + layout_of(kernel)->start);
}

static int csr_poll(struct mfpga_kernel *kernel)
{
	u32 finished = readl(kernel->regs + layout_of(kernel)->finish_counter);

	if (finished == U32_MAX)
		return -ENODEV;
	return finished > 1 ? -EIO : finished;
}

static int csr_reset(struct mfpga_kernel *kernel)
{
	return -EOPNOTSUPP;
}

const struct mfpga_kernel_ops mfpga_csr_ops = {
	.size = sizeof(struct mfpga_kernel),
	.init = csr_init,
	.start = csr_start,
	.poll = csr_poll,
	.reset = csr_reset,
};
