/* SPDX-License-Identifier: MIT */
#ifndef EMU_KERNEL_PORT_H
#define EMU_KERNEL_PORT_H

#include "block.h"

struct board;

/* How a kernel's control registers were built. The flags are for HLS only. */
struct kernel_interface {
	enum mfpga_desc_protocol protocol;
	bool status_clears_on_read;
	bool soft_reset;
};

/* A core behind its control registers. */
struct kernel_port {
	const struct block_ops *ops;
	void *self;
	struct core *core;
};

struct kernel_port kernel_port_create(struct board *board, struct core *core,
				      const struct kernel_interface *interface);
void kernel_port_destroy(const struct kernel_port *port);

#endif
