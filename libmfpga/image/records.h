/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_RECORDS_H
#define LIBMFPGA_IMAGE_RECORDS_H

#include <mfpga_description.h>

#include "util.h"

/* An aligned copy of a record. */
union record {
	struct mfpga_desc_record head;
	struct mfpga_desc_board board;
	struct mfpga_desc_bank bank;
	struct mfpga_desc_kernel kernel;
	struct mfpga_desc_arg arg;
	struct mfpga_desc_shell shell;
	struct mfpga_desc_loader loader;
	struct mfpga_desc_region region;
	struct mfpga_desc_image image;
};

bool records_match(struct span span);
int records_open(struct span span, struct span *records);
int records_next(struct span *records, union record *record);
void records_seal(uint8_t *description, size_t size);
bool is_record_name(const char *name);
uint32_t checksum(struct span span);

#endif
