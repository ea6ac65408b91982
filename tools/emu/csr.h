/* SPDX-License-Identifier: MIT */
#ifndef EMU_CSR_H
#define EMU_CSR_H

#include "block.h"

struct board;
struct core;

extern const struct block_ops csr_ops;

/* For free(), once its core is gone. */
struct csr *csr_create(struct board *board, struct core *core, enum mfpga_desc_protocol protocol);
unsigned int csr_first_argument(enum mfpga_desc_protocol protocol);

#endif
