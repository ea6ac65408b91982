// SPDX-License-Identifier: GPL-2.0-only
/* Finds an XDMA block's channels, routes its interrupts, and tries what it can do. */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/pci.h>
#include <linux/random.h>

#include <drm/drm_managed.h>

#include "device.h"
#include "irq.h"
#include "xdma.h"

/* One batch long enough to become a list where those are used, and a short one after it. */
#define TRIAL_LONG_BATCH 40
#define TRIAL_SHORT_BATCH 8
#define TRIAL_PIECE 64
#define TRIAL_SIZE ((TRIAL_LONG_BATCH + TRIAL_SHORT_BATCH) * TRIAL_PIECE)
#define TRIAL_TIMEOUT_US (250 * USEC_PER_MSEC)

static struct xdma_channel *channel_at(struct mfpga_device *mdev, int direction, int index)
{
	return container_of(mdev->bridge.channels[direction][index], struct xdma_channel, base);
}

static bool block_exists(u32 id, unsigned int target, unsigned int channel)
{
	return FIELD_GET(XDMA_ID_CORE, id) == XDMA_CORE &&
	       FIELD_GET(XDMA_ID_TARGET, id) == target && FIELD_GET(XDMA_ID_CHANNEL, id) == channel;
}

static int add_channels(struct mfpga_device *mdev, void __iomem *window, int direction)
{
	const unsigned int target = XDMA_TARGET_H2C + direction;
	struct mfpga_bridge *bridge = &mdev->bridge;
	struct device *dev = mdev->drm.dev;

	for (int i = 0; i < MFPGA_MAX_CHANNELS; i++) {
		void __iomem *regs = window + XDMA_BLOCK(target, i);
		struct xdma_channel *chan;
		u32 id = readl(regs), alignments;
		int ret;

		if (!block_exists(id, target, i))
			break;
		if (id & XDMA_ID_STREAM)
			return dev_err_probe(dev, -EINVAL, "stream-mode XDMA is not supported\n");
		alignments = readl(regs + XDMA_ALIGNMENTS);
		if (FIELD_GET(XDMA_ALIGNMENTS_ADDRESS, alignments) > 1 ||
		    FIELD_GET(XDMA_ALIGNMENTS_LENGTH, alignments) > 1)
			return dev_err_probe(dev, -EINVAL, "this XDMA cannot move single bytes\n");

		chan = drmm_kzalloc(&mdev->drm, sizeof(*chan), GFP_KERNEL);
		if (!chan)
			return -ENOMEM;
		chan->dev = dev;
		chan->window = window;
		chan->regs = regs;
		chan->common_bit = XDMA_COMMON_BIT(direction, i);
		chan->from_board = direction;
		ret = mfpga_xdma_channel_init(chan);
		if (ret)
			return ret;
		bridge->channels[direction][bridge->channel_count[direction]++] = &chan->base;
	}
	if (!bridge->channel_count[direction])
		return dev_err_probe(dev, -EINVAL, "the XDMA block lacks a channel each way\n");
	return 0;
}

static int vector_of(unsigned int source, int vectors)
{
	return vectors ? source % vectors : MFPGA_NO_VECTOR;
}

/* Each register holds the vectors of four sources. */
static void write_vectors(void __iomem *regs, unsigned int first, unsigned int count, int vectors)
{
	for (unsigned int i = 0; i < count; i += 4) {
		u32 value = 0;

		for (unsigned int j = 0; j < 4; j++)
			value |= vector_of(first + i + j, vectors) << 8 * j;
		writel(value, regs + i);
	}
}

static unsigned int channel_total(const struct mfpga_bridge *bridge)
{
	return bridge->channel_count[0] + bridge->channel_count[1];
}

/* The block numbers its channels without gaps, and user lines come after them here. */
static int assign_vectors(struct mfpga_device *mdev)
{
	struct mfpga_bridge *bridge = &mdev->bridge;
	unsigned int source = 0;
	int vectors;

	vectors = mfpga_irq_init(mdev, channel_total(bridge) + fls(mdev->desc.user_irqs));
	if (vectors < 0)
		return vectors;
	bridge->vectors = vectors;
	for (int direction = 0; direction < 2; direction++)
		for (unsigned int i = 0; i < bridge->channel_count[direction]; i++)
			bridge->channels[direction][i]->vector = vector_of(source++, vectors);
	for (unsigned int i = 0; i < MFPGA_USER_IRQS; i++)
		bridge->user_vectors[i] = vector_of(source++, vectors);
	return 0;
}

static int identify(struct mfpga_device *mdev)
{
	void __iomem *window = mdev->bridge.regs;

	if (block_exists(readl(window + XDMA_BLOCK(XDMA_TARGET_IRQ, 0)), XDMA_TARGET_IRQ, 0) &&
	    block_exists(readl(window + XDMA_BLOCK(XDMA_TARGET_CONFIG, 0)), XDMA_TARGET_CONFIG, 0))
		return 0;
	drm_err(&mdev->drm, "no XDMA block is where the description says\n");
	return -EINVAL;
}

static void route_interrupts(struct mfpga_device *mdev)
{
	const struct mfpga_bridge *bridge = &mdev->bridge;
	const unsigned int channels = channel_total(bridge);

	if (!bridge->vectors)
		return;
	write_vectors(bridge->regs + XDMA_CHANNEL_VECTORS, 0, channels, bridge->vectors);
	write_vectors(bridge->regs + XDMA_USER_VECTORS, channels, MFPGA_USER_IRQS, bridge->vectors);
	writel(BIT(channels) - 1, bridge->regs + XDMA_CHANNEL_IRQ_ENABLE);
	writel(mdev->desc.user_irqs, bridge->regs + XDMA_USER_IRQ_ENABLE);
}

static int xdma_start_bridge(struct mfpga_device *mdev)
{
	int ret = identify(mdev);

	if (!ret)
		route_interrupts(mdev);
	return ret;
}

static bool interrupt_arrives(struct mfpga_device *mdev, int count_before)
{
	int count;

	return !read_poll_timeout(atomic_read, count, count != count_before, 100, TRIAL_TIMEOUT_US,
				  false, &mdev->interrupts);
}

/* Tells a board whose interrupts never arrive from one whose ring raises none. */
static bool stopping_interrupts(struct mfpga_device *mdev, struct xdma_channel *chan)
{
	int before = atomic_read(&mdev->interrupts);
	bool arrived;

	chan->base.ops->start(&chan->base);
	writel(XDMA_EVENT_IDLE, chan->regs + XDMA_IRQ_MASK);
	arrived = !chan->base.ops->stop(&chan->base) && interrupt_arrives(mdev, before);
	writel(0, chan->regs + XDMA_IRQ_MASK);
	return arrived;
}

static bool pieces_finished(struct mfpga_channel *channel, int *left)
{
	int ret = channel->ops->poll(channel, false);

	*left -= max(ret, 0);
	return ret < 0 || !*left;
}

/* Managed memory is cleared before anyone gets it, so trials may use it. */
static bool trial_batch(struct mfpga_device *mdev, struct mfpga_channel *channel, dma_addr_t host,
			int first, int count)
{
	u64 card = mdev->desc.banks[__ffs(mdev->desc.managed_banks)].address;
	bool over;

	for (int at = first * TRIAL_PIECE; at < (first + count) * TRIAL_PIECE; at += TRIAL_PIECE)
		channel->ops->push(channel, host + at, card + at, TRIAL_PIECE);
	channel->ops->kick(channel);
	read_poll_timeout(pieces_finished, over, over, 100, TRIAL_TIMEOUT_US, false, channel,
			  &count);
	return !count;
}

/* Return: 0, -EAGAIN if the sequence does not work, or another errno if the channel is stuck. */
static int trial_copy(struct mfpga_device *mdev, int direction, dma_addr_t host, bool with_irq)
{
	struct xdma_channel *chan = channel_at(mdev, direction, 0);
	int before = atomic_read(&mdev->interrupts);
	struct mfpga_channel *channel = &chan->base;
	bool works;

	chan->credit_blocks = !mdev->bridge.restarts;
	channel->ops->start(channel);
	channel->ops->set_irq(channel, with_irq);
	works = trial_batch(mdev, channel, host, 0, TRIAL_LONG_BATCH) &&
		trial_batch(mdev, channel, host, TRIAL_LONG_BATCH, TRIAL_SHORT_BATCH) &&
		(!with_irq || interrupt_arrives(mdev, before));
	channel->ops->set_irq(channel, false);
	return channel->ops->stop(channel) ?: works ? 0 : -EAGAIN;
}

static int trial_round_trip(struct mfpga_device *mdev, u8 *cpu, dma_addr_t dma, bool with_irq)
{
	int ret;

	get_random_bytes(cpu, TRIAL_SIZE);
	ret = trial_copy(mdev, 0, dma, with_irq) ?: trial_copy(mdev, 1, dma + TRIAL_SIZE, with_irq);
	return !ret && memcmp(cpu, cpu + TRIAL_SIZE, TRIAL_SIZE) ? -EAGAIN : ret;
}

static void forget_vectors(struct mfpga_bridge *bridge)
{
	for (unsigned int i = 0; i < MFPGA_USER_IRQS; i++)
		bridge->user_vectors[i] = MFPGA_NO_VECTOR;
}

/* No public driver uses blocks or interrupts on a credit ring, so neither is assumed. */
static int try_sequences(struct mfpga_device *mdev)
{
	struct mfpga_bridge *bridge = &mdev->bridge;
	struct device *dev = mdev->drm.dev;
	dma_addr_t dma;
	u8 *cpu;
	int ret;

	cpu = dmam_alloc_coherent(dev, 2 * TRIAL_SIZE, &dma, GFP_KERNEL);
	if (!cpu)
		return -ENOMEM;

	ret = trial_round_trip(mdev, cpu, dma, false);
	bridge->restarts = ret == -EAGAIN;
	if (bridge->restarts)
		ret = trial_round_trip(mdev, cpu, dma, false);
	if (!ret) {
		ret = trial_round_trip(mdev, cpu, dma, true);
		bridge->polled = ret == -EAGAIN;
	}
	if (ret && !bridge->polled)
		return dev_err_probe(dev, -EIO, "data sent to managed memory did not come back\n");

	if (bridge->polled && !stopping_interrupts(mdev, channel_at(mdev, 0, 0))) {
		dev_warn(dev, "interrupts do not arrive; polling instead\n");
		forget_vectors(bridge);
	}
	return 0;
}

/**
 * mfpga_xdma_probe() - Set up the XDMA block that a description names
 * @mdev: The board, whose &mfpga_device.bridge this fills.
 *
 * Return: 0 with all channels stopped, or a negative errno.
 */
int mfpga_xdma_probe(struct mfpga_device *mdev)
{
	struct mfpga_bridge *bridge = &mdev->bridge;
	void __iomem *window;
	int ret;

	window = mfpga_device_map(mdev, &mdev->desc.dma.window);
	if (IS_ERR(window))
		return PTR_ERR(window);
	bridge->regs = window;
	bridge->start = xdma_start_bridge;
	ret = identify(mdev);
	if (ret)
		return ret;

	writel(0, window + XDMA_CHANNEL_IRQ_ENABLE);
	writel(0, window + XDMA_USER_IRQ_ENABLE);
	for (int direction = 0; direction < 2; direction++) {
		ret = add_channels(mdev, window, direction);
		if (ret)
			return ret;
	}

	ret = assign_vectors(mdev);
	if (ret)
		return ret;
	route_interrupts(mdev);

	pci_set_master(to_pci_dev(mdev->drm.dev));
	ret = try_sequences(mdev);
	if (ret)
		return ret;

	for (int direction = 0; direction < 2; direction++)
		for (unsigned int i = 0; i < bridge->channel_count[direction]; i++)
			channel_at(mdev, direction, i)->credit_blocks = !bridge->restarts;
	return 0;
}
