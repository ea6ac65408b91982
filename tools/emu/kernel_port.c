// SPDX-License-Identifier: MIT
/* Puts either vendor's control registers before a core. */
#include <stdlib.h>

#include "core.h"
#include "csr.h"
#include "hls.h"
#include "kernel_port.h"

struct kernel_port kernel_port_create(struct board *board, struct core *core,
				      const struct kernel_interface *interface)
{
	const enum mfpga_desc_protocol protocol = interface->protocol;

	if (protocol == MFPGA_DESC_CSR_V4 || protocol == MFPGA_DESC_CSR_V5)
		return (struct kernel_port){ &csr_ops, csr_create(board, core, protocol), core };
	return (struct kernel_port){ &hls_ops, hls_create(board, core, interface), core };
}

/* Its core must not be running. */
void kernel_port_destroy(const struct kernel_port *port)
{
	core_destroy(port->core);
	free(port->self);
}
