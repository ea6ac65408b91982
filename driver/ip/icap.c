// SPDX-License-Identifier: GPL-2.0-only
/*
 * AMD's configuration port, behind the HWICAP (PG134), which is fed by register
 * writes, or the HBICAP (PG349), which is fed by DMA. Either only says that it has
 * passed the words on. Whether the device took them is in its STAT register.
 */
#include <linux/bitfield.h>
#include <linux/io.h>

#include <drm/drm_managed.h>

#include "device.h"
#include "feed.h"
#include "hostmem.h"

#define ICAP_WRITE_FIFO 0x100
#define ICAP_READ_FIFO 0x104
#define ICAP_SIZE 0x108
#define ICAP_CONTROL 0x10c
#define ICAP_CONTROL_WRITE BIT(0)
#define ICAP_CONTROL_READ BIT(1)
#define ICAP_CONTROL_RESET BIT(3)
#define ICAP_CONTROL_ABORT BIT(4)
#define ICAP_STATUS 0x110
#define ICAP_STATUS_DONE BIT(0)
#define ICAP_VACANCY 0x114
#define MAX_VACANCY SZ_1K

/* Packets, and the device's own registers (UG470, UG570) */
#define PACKET_DUMMY 0xffffffff
#define PACKET_SYNC 0xaa995566
#define PACKET_NOOP 0x20000000
#define PACKET_READ(reg) (0x28000001 | (reg) << 13)
#define PACKET_WRITE(reg) (0x30000001 | (reg) << 13)
#define PACKET_KIND GENMASK(31, 27)
#define PACKET_SHORT_WRITE 0x06
#define PACKET_SHORT_COUNT GENMASK(10, 0)
#define PACKET_LONG_WRITE 0x0a
#define PACKET_LONG_COUNT GENMASK(26, 0)
#define DEVICE_COMMAND 4
#define DEVICE_COMMAND_DESYNC 13
#define DEVICE_STAT 7
#define DEVICE_STAT_CRC_ERROR BIT(0)
#define DEVICE_STAT_ID_ERROR BIT(15)
#define DEVICE_IDCODE 12

#define TIMEOUT_US USEC_PER_SEC

/**
 * struct icap - One port
 * @base: Base class.
 * @mdev: The board.
 * @regs: Its registers.
 * @scratch: For an HBICAP, memory for short packets and answers.
 */
struct icap {
	struct mfpga_loader base;
	struct mfpga_device *mdev;
	void __iomem *regs;
	struct mfpga_hostmem *scratch;
};

static struct icap *to_icap(struct mfpga_loader *loader)
{
	return container_of(loader, struct icap, base);
}

/* The bit clears itself. */
static int command(struct icap *icap, u32 bit)
{
	writel(bit, icap->regs + ICAP_CONTROL);
	return mfpga_await(icap->regs + ICAP_CONTROL, bit, 0, TIMEOUT_US);
}

static int await_done(struct icap *icap)
{
	return mfpga_await(icap->regs + ICAP_STATUS, ICAP_STATUS_DONE, ICAP_STATUS_DONE,
			   TIMEOUT_US);
}

static int send_by_writes(struct icap *icap, const __le32 *words, size_t count,
			  const struct mfpga_job *job)
{
	int ret = 0;

	while (!ret && count) {
		size_t room = readl(icap->regs + ICAP_VACANCY);

		if (!room || room > MAX_VACANCY)
			return -EIO;
		room = min(room, count);
		iowrite32_rep(icap->regs + ICAP_WRITE_FIFO, words, room);
		words += room;
		count -= room;
		ret = command(icap, ICAP_CONTROL_WRITE) ?: mfpga_feed_check(job);
	}
	return ret;
}

static int send(struct icap *icap, const struct mfpga_bitstream *stream, size_t first, size_t count,
		const struct mfpga_job *job)
{
	int ret;

	if (!icap->scratch)
		return send_by_writes(icap, stream->words + first, count, job);

	writel(count, icap->regs + ICAP_SIZE);
	ret = mfpga_feed(job, MFPGA_DESC_TO_BOARD, stream->host, first * sizeof(u32),
			 count * sizeof(u32));
	if (ret)
		return ret;
	return await_done(icap);
}

static int send_packets(struct icap *icap, const u32 *packets, size_t count,
			const struct mfpga_job *job)
{
	__le32 own[8];
	struct mfpga_bitstream stream = { icap->scratch ? icap->scratch->cpu : own, count,
					  icap->scratch };

	for (size_t i = 0; i < count; i++)
		stream.words[i] = cpu_to_le32(packets[i]);
	return send(icap, &stream, 0, count, job);
}

static int receive(struct icap *icap, u32 *word, const struct mfpga_job *job)
{
	int ret;

	writel(1, icap->regs + ICAP_SIZE);
	ret = command(icap, ICAP_CONTROL_READ);
	if (ret)
		return ret;
	if (!icap->scratch) {
		*word = readl(icap->regs + ICAP_READ_FIFO);
		return 0;
	}
	ret = mfpga_feed(job, MFPGA_DESC_FROM_BOARD, icap->scratch, 0, sizeof(*word));
	*word = le32_to_cpup(icap->scratch->cpu);
	return ret ?: await_done(icap);
}

static int read_device(struct icap *icap, u32 reg, u32 *value, const struct mfpga_job *job)
{
	const u32 ask[] = { PACKET_DUMMY,     PACKET_SYNC, PACKET_NOOP,
			    PACKET_READ(reg), PACKET_NOOP, PACKET_NOOP };
	const u32 leave[] = { PACKET_WRITE(DEVICE_COMMAND), DEVICE_COMMAND_DESYNC, PACKET_NOOP,
			      PACKET_NOOP };
	int ret;

	ret = send_packets(icap, ask, ARRAY_SIZE(ask), job) ?: receive(icap, value, job);
	return ret ?: send_packets(icap, leave, ARRAY_SIZE(leave), job);
}

/* No public driver reads through an HBICAP. Every IDCODE is odd, which shows whether that works. */
static int check_device(struct icap *icap, const struct mfpga_job *job)
{
	struct mfpga_device *mdev = icap->mdev;
	u32 stat, idcode;
	int ret;

	ret = read_device(icap, DEVICE_IDCODE, &idcode, job);
	if (!ret)
		ret = read_device(icap, DEVICE_STAT, &stat, job);
	if (ret)
		return ret;
	if (icap->scratch && !(idcode & 1)) {
		if (!icap->base.unchecked)
			drm_warn(&mdev->drm, "the HBICAP cannot be read, so loads go unchecked\n");
		WRITE_ONCE(icap->base.unchecked, true);
		return 0;
	}
	if (!(stat & (DEVICE_STAT_CRC_ERROR | DEVICE_STAT_ID_ERROR)))
		return 0;
	dev_err_ratelimited(mdev->drm.dev, "the device %08x refused a bitstream: wrong %s\n",
			    idcode, stat & DEVICE_STAT_ID_ERROR ? "IDCODE" : "CRC");
	return -EBADMSG;
}

/* Returns where the run of packets after the one at @at has its sync word, or the end. */
static size_t find_next_run(const struct mfpga_bitstream *stream, size_t at)
{
	bool synced = false, over = false;

	for (; at < stream->count; at++) {
		u32 word = le32_to_cpu(stream->words[at]);

		if (!synced) {
			synced = word == PACKET_SYNC;
			if (synced && over)
				return at;
		} else if (word == PACKET_WRITE(DEVICE_COMMAND) && at + 1 < stream->count) {
			over = le32_to_cpu(stream->words[++at]) == DEVICE_COMMAND_DESYNC;
			synced = !over;
		} else if (FIELD_GET(PACKET_KIND, word) == PACKET_SHORT_WRITE) {
			at += word & PACKET_SHORT_COUNT;
		} else if (FIELD_GET(PACKET_KIND, word) == PACKET_LONG_WRITE) {
			at += word & PACKET_LONG_COUNT;
		}
	}
	return stream->count;
}

static int icap_load(struct mfpga_loader *loader, const struct mfpga_bitstream *stream,
		     const struct mfpga_job *job)
{
	struct icap *icap = to_icap(loader);
	int ret;

	/* Only an abort takes the device out of the packet that an earlier load broke off in. */
	ret = command(icap, ICAP_CONTROL_ABORT);
	writel(ICAP_CONTROL_RESET, icap->regs + ICAP_CONTROL);
	writel(0, icap->regs + ICAP_CONTROL);

	/* A bitstream may have several runs, and each starts by clearing the errors of the last. */
	for (size_t at = 0, end; !ret && at < stream->count; at = end) {
		end = find_next_run(stream, at);
		ret = send(icap, stream, at, end - at, job) ?: check_device(icap, job);
	}
	return ret;
}

/* A file's words are big-endian, and both ports take their values. */
static int icap_prepare(struct mfpga_loader *loader, struct mfpga_bitstream *stream, char *problem)
{
	u64 *pairs = (__force u64 *)stream->words;

	for (size_t i = 0; i < stream->count / 2; i++)
		pairs[i] = ror64(swab64(pairs[i]), 32);
	if (stream->count % 2)
		swab32s((__force u32 *)&stream->words[stream->count - 1]);
	return 0;
}

static const struct mfpga_loader_ops icap_ops = {
	.prepare = icap_prepare,
	.load = icap_load,
};

static void free_scratch(struct drm_device *drm, void *scratch)
{
	mfpga_hostmem_put(scratch);
}

struct mfpga_loader *mfpga_icap_probe(struct mfpga_device *mdev)
{
	struct icap *icap = drmm_kzalloc(&mdev->drm, sizeof(*icap), GFP_KERNEL);
	int ret;

	if (!icap)
		return ERR_PTR(-ENOMEM);
	icap->base.ops = &icap_ops;
	icap->mdev = mdev;
	icap->regs = mfpga_device_map(mdev, &mdev->desc.loader.window);
	if (IS_ERR(icap->regs))
		return ERR_CAST(icap->regs);
	if (mdev->desc.loader.kind == MFPGA_DESC_HWICAP)
		return &icap->base;

	icap->scratch = mfpga_hostmem_alloc(mdev, PAGE_SIZE, DMA_BIDIRECTIONAL);
	if (IS_ERR(icap->scratch))
		return ERR_CAST(icap->scratch);
	ret = drmm_add_action_or_reset(&mdev->drm, free_scratch, icap->scratch);
	return ret ? ERR_PTR(ret) : &icap->base;
}
