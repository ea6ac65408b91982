// SPDX-License-Identifier: MIT
/* What metadata calls the things that records number. */
#include "design.h"

const struct role_info roles[ROLE_COUNT] = {
	[MFPGA_DESC_ROLE_USER] = { "user" },
	[MFPGA_DESC_ROLE_LOCAL_MEMORY] = { "local_memory" },
	[MFPGA_DESC_ROLE_WORK_DIM] = { "work_dim" },
	[MFPGA_DESC_ROLE_GROUP_ITEMS] = { "group_items" },
	[MFPGA_DESC_ROLE_GLOBAL_SIZE] = { "global_size", true },
	[MFPGA_DESC_ROLE_GLOBAL_OFFSET] = { "global_offset", true },
	[MFPGA_DESC_ROLE_LOCAL_SIZE] = { "local_size", true },
	[MFPGA_DESC_ROLE_NUM_GROUPS] = { "num_groups", true },
	[MFPGA_DESC_ROLE_GROUP_ID] = { "group_id", true },
	[MFPGA_DESC_ROLE_GLOBAL_ID] = { "global_id", true },
	[MFPGA_DESC_ROLE_ZERO] = { "local_id" },
};

const char *const protocol_names[PROTOCOL_COUNT] = {
	[MFPGA_DESC_HLS_HS] = "ap_ctrl_hs",
	[MFPGA_DESC_HLS_CHAIN] = "ap_ctrl_chain",
	[MFPGA_DESC_CSR_V4] = "intel_csr_v4",
	[MFPGA_DESC_CSR_V5] = "intel_csr_v5",
};

const char *const access_names[ACCESS_BOTH + 1] = {
	[MFPGA_DESC_ARG_READ] = "read",
	[MFPGA_DESC_ARG_WRITE] = "write",
	[ACCESS_BOTH] = "read_write",
};

/* Tools that had only one protocol did not name it. */
const char *kernel_protocol_name(const struct kernel *kernel)
{
	return kernel->protocol ?: protocol_names[MFPGA_DESC_HLS_HS];
}

/* Returns 0 for a protocol that the driver does not speak. */
enum mfpga_desc_protocol kernel_protocol(const struct kernel *kernel)
{
	for (unsigned int i = MFPGA_DESC_HLS_HS; i < PROTOCOL_COUNT; i++)
		if (!strcasecmp(kernel_protocol_name(kernel), protocol_names[i]))
			return i;
	return 0;
}
