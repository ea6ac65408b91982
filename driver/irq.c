// SPDX-License-Identifier: GPL-2.0-only
/* Interrupt vectors. An interrupt is only a hint to look at the engines behind it. */
#include <linux/interrupt.h>
#include <linux/pci.h>

#include "device.h"
#include "irq.h"

struct mfpga_vector {
	struct mfpga_device *mdev;
	int index;
};

static irqreturn_t mfpga_irq_handler(int irq, void *data)
{
	struct mfpga_vector *vector = data;

	atomic_inc(&vector->mdev->interrupts);
	mfpga_sched_interrupt(&vector->mdev->sched, vector->index);
	return IRQ_HANDLED;
}

/**
 * mfpga_irq_init() - Set up as many vectors as the card and the host allow
 * @mdev: The board.
 * @wanted: The number of interrupt sources.
 *
 * Return: The number of vectors, or a negative errno. With 0 the board is polled.
 */
int mfpga_irq_init(struct mfpga_device *mdev, unsigned int wanted)
{
	struct pci_dev *pdev = to_pci_dev(mdev->drm.dev);
	struct mfpga_vector *vectors;
	int count, ret;

	count = pci_alloc_irq_vectors(pdev, 1, wanted, PCI_IRQ_MSIX | PCI_IRQ_MSI);
	if (count < 0)
		return 0;
	vectors = devm_kcalloc(&pdev->dev, count, sizeof(*vectors), GFP_KERNEL);
	if (!vectors)
		return -ENOMEM;

	for (int i = 0; i < count; i++) {
		vectors[i] = (struct mfpga_vector){ mdev, i };
		ret = devm_request_irq(&pdev->dev, pci_irq_vector(pdev, i), mfpga_irq_handler, 0,
				       KBUILD_MODNAME, &vectors[i]);
		if (ret)
			return ret;
	}
	return count;
}

/* Returns where an interrupt of the description arrives, or %MFPGA_NO_VECTOR. */
int mfpga_irq_vector(const struct mfpga_device *mdev, u16 irq)
{
	if (irq == MFPGA_DESC_NO_IRQ)
		return MFPGA_NO_VECTOR;
	return mdev->bridge.user_vectors[irq < MFPGA_USER_IRQS ? irq : mdev->desc.intc_irq];
}

/* Counts who wants to hear a line. One that passes no combiner is always heard. */
void mfpga_irq_listen(struct mfpga_device *mdev, u16 irq, bool on)
{
	struct mfpga_combiner *combiner = irq < MFPGA_USER_IRQS ? mdev->bridge.combiner :
								  mdev->intc;
	unsigned int input = irq % MFPGA_INTC_IRQS;

	lockdep_assert_held(&mdev->sched.lock);

	if (irq == MFPGA_DESC_NO_IRQ || !combiner)
		return;
	if (on ? combiner->listeners[input]++ : --combiner->listeners[input])
		return;
	combiner->inputs ^= BIT(input);
	if (!mdev->sched.error)
		combiner->enable(combiner);
}

/* After probe or a reset. */
void mfpga_irq_start(struct mfpga_device *mdev)
{
	lockdep_assert_held(&mdev->sched.lock);

	if (mdev->intc) {
		mdev->intc->enable(mdev->intc);
		mdev->intc->settle(mdev->intc);
	}
	if (mdev->bridge.combiner)
		mdev->bridge.combiner->enable(mdev->bridge.combiner);
}

/**
 * mfpga_irq_settle() - See to it that some vectors can interrupt again
 * @mdev: The board.
 * @vectors: Mask of those whose engines have just been served.
 *
 * Only a rising line interrupts, and a combiner's stays high while any input is.
 *
 * Return: Whether one still is, so that the engines must be served again.
 */
bool mfpga_irq_settle(struct mfpga_device *mdev, u32 vectors)
{
	struct mfpga_combiner *last = mdev->bridge.combiner;
	bool pending = false;

	lockdep_assert_held(&mdev->sched.lock);

	if (mdev->intc && vectors & mfpga_vector_bit(mfpga_irq_vector(mdev, mdev->desc.intc_irq)))
		pending = mdev->intc->settle(mdev->intc);
	return pending || (last && last->settle(last));
}
