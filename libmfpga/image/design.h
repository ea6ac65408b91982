/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_DESIGN_H
#define LIBMFPGA_IMAGE_DESIGN_H

#include <mfpga_description.h>

#include "util.h"

/* For reading. What a region can take is less, and is checked when packing. */
#define MAX_INSTANCES 256
#define MAX_ARGS 1024
#define MAX_MEMORIES 1024
#define MAX_WIRES 65536

#define NO_ID (-1)

/* The values of addressQualifier. */
enum arg_kind { ARG_SCALAR, ARG_GLOBAL, ARG_CONSTANT, ARG_LOCAL, ARG_STREAM, ARG_KINDS };

struct arg {
	const char *name;
	/* Any may be NULL. The banks are names or numbers, between commas. */
	const char *type, *port, *banks;
	/* NO_ID if the runtime sets it. */
	int id;
	enum arg_kind kind;
	/* MFPGA_DESC_ROLE_USER for a hidden argument means that its name is unknown. */
	enum mfpga_desc_role role;
	unsigned int dimension;
	uint32_t offset, size;
	/* MFPGA_DESC_ARG_READ and MFPGA_DESC_ARG_WRITE. */
	uint32_t access;
};

/* An entry of an xclbin's memory topology. */
struct memory {
	const char *name, *type;
	uint64_t address, size;
	bool used;
};

struct wire {
	const struct wire *next;
	const struct memory *memory;
	int arg_id;
};

struct instance {
	const char *name;
	uint64_t address, size;
	const struct wire *wires;
};

struct kernel {
	const char *name;
	/* As the metadata spells it, or NULL if that does not say. */
	const char *protocol;
	/* OpenCL's, or NULL. */
	const char *attributes;
	bool interrupt, soft_reset, one_group, null_is_ones;
	/* An xclbin lists it, but has no XML to give its arguments. */
	bool undescribed;
	uint32_t group_size[3], max_group_size, local_bytes;
	struct arg *args;
	struct instance *instances;
	unsigned int arg_count, instance_count;
};

/* The kernels and memories that a file tells of, whatever its format. */
struct design {
	struct kernel *kernels;
	struct memory *memories;
	unsigned int kernel_count, memory_count;
	/* Addresses are those of the shell's bus, not offsets in a region. */
	bool linked;
};

struct role_info {
	const char *name;
	bool has_dimension;
};

#define ROLE_COUNT (MFPGA_DESC_ROLE_ZERO + 1)
#define PROTOCOL_COUNT (MFPGA_DESC_CSR_V5 + 1)
#define ACCESS_BOTH (MFPGA_DESC_ARG_READ | MFPGA_DESC_ARG_WRITE)

extern const struct role_info roles[ROLE_COUNT];
extern const char *const protocol_names[PROTOCOL_COUNT];
extern const char *const access_names[ACCESS_BOTH + 1];

const char *kernel_protocol_name(const struct kernel *kernel);
enum mfpga_desc_protocol kernel_protocol(const struct kernel *kernel);

static inline bool protocol_is_csr(enum mfpga_desc_protocol protocol)
{
	return protocol == MFPGA_DESC_CSR_V4 || protocol == MFPGA_DESC_CSR_V5;
}

#endif
