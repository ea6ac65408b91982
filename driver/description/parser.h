/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _MFPGA_PARSER_H_
#define _MFPGA_PARSER_H_

#include "description.h"

/* The ROM, the bridge, the INTC, the aperture and the loader have one each. */
#define MFPGA_MAX_WINDOWS                                                             \
	(5 + 3 * MFPGA_DIRECTIONS * MFPGA_MAX_CHANNELS + 3 * MFPGA_DESC_MAX_REGIONS + \
	 MFPGA_DESC_MAX_KERNELS)

/**
 * struct mfpga_parser - The state of a walk over records
 * @mdev: The board, whose description is being filled unless @for_image.
 * @records: What is being walked.
 * @for_image: They are a region image's.
 * @image: Its first record, once that has been seen.
 * @region: The region that @image names.
 * @error: The errno that goes with a problem.
 * @text: Room for a problem that quotes values.
 * @shared_irqs: Interrupts that kernels use. The INTC's are the upper half.
 * @private_irqs: Those that cannot be shared.
 * @window_count: Entries of @windows.
 * @windows: All so far.
 */
struct mfpga_parser {
	struct mfpga_device *mdev;
	struct mfpga_records *records;
	bool for_image;
	const struct mfpga_desc_image *image;
	const struct mfpga_region_info *region;
	int error;
	char text[MFPGA_PROBLEM_SIZE];
	u64 shared_irqs;
	u64 private_irqs;
	unsigned int window_count;
	struct mfpga_window windows[MFPGA_MAX_WINDOWS];
};

/* Each of these returns NULL, or what is wrong. */
typedef const char *mfpga_parse_fn(struct mfpga_parser *parser, const void *record);

mfpga_parse_fn mfpga_parse_board, mfpga_parse_dma, mfpga_parse_channel, mfpga_parse_intc;
mfpga_parse_fn mfpga_parse_bank, mfpga_parse_aperture;
mfpga_parse_fn mfpga_parse_kernel, mfpga_parse_arg;
mfpga_parse_fn mfpga_parse_shell, mfpga_parse_loader, mfpga_parse_region, mfpga_parse_image;

const char *mfpga_check_name(const char name[MFPGA_DESC_NAME_SIZE]);
const char *mfpga_add_window(struct mfpga_parser *parser, const struct mfpga_window *window);
const char *mfpga_parse_window(struct mfpga_parser *parser, const struct mfpga_desc_window *in,
			       u32 min_size, struct mfpga_window *out);
const char *mfpga_parse_optional_window(struct mfpga_parser *parser,
					const struct mfpga_desc_window *in, u32 min_size,
					struct mfpga_window *out);
const char *mfpga_parse_irq(struct mfpga_parser *parser, __le16 in, bool shared, u16 *out);
const char *mfpga_check_banks(const struct mfpga_description *desc, u32 banks);
const char *mfpga_check_board(const struct mfpga_description *desc);

static inline bool mfpga_overlap(u64 a, u64 a_size, u64 b, u64 b_size)
{
	return a < b ? b - a < a_size : a - b < b_size;
}

#endif
