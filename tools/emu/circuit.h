/* SPDX-License-Identifier: MIT */
/*
 * A circuit is what an emulated region is configured with: kernels, their
 * registers and their code. mfpga-toolchain-emu writes it into a bitstream.
 */
#ifndef EMU_CIRCUIT_H
#define EMU_CIRCUIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "mfpga_description.h"

/*
 * In an AMD bitstream, the circuit starts the data of the one write to FDRI, in
 * the file's byte order. Zeros fill whole UltraScale+ frames after it. A region
 * is the row of the frame address that has its number.
 */
#define CIRCUIT_FRAME_WORDS 93
#define CIRCUIT_FAR_ROW_SHIFT 18
#define CIRCUIT_FAR_ROW_MASK 0x3f

/*
 * Byte offsets of the little-endian words of an .rbf. The ID is the first four
 * bytes of the shell's UUID. The size is the whole file's, a multiple of 4.
 * Zeros follow the circuit, up to a last word with the CRC-32 of all before it.
 */
#define CIRCUIT_RBF_ID 284
#define CIRCUIT_RBF_SIZE 288
#define CIRCUIT_RBF_REGION 292
#define CIRCUIT_RBF_START 512

/* Kernel N has its registers at N times this in the region's window. */
#define CIRCUIT_WINDOW MFPGA_DESC_MAX_ARG_END
#define CIRCUIT_WORDS (CIRCUIT_WINDOW / 4)

#define CIRCUIT_MAGIC 0x54495543 /* "CUIT" */
/* A port need keep no more of a bitstream than this; the rest is padding. */
#define CIRCUIT_MAX_SIZE (16 << 20)
#define CIRCUIT_MAX_UNITS 256
#define CIRCUIT_NAME_SIZE 1024

/* What an OpenCL work-group may have: work-items, and bytes of local memory. */
#define CIRCUIT_GROUP_ITEMS 4096
#define CIRCUIT_LOCAL_MEMORY 1048576

enum circuit_language { CIRCUIT_NATIVE, CIRCUIT_OPENCL };

/* The native unit exports void PREFIXname(void **arguments) for each of its kernels. */
#define CIRCUIT_ENTRY_PREFIX "mfpga_start_"

/* The structures from here to struct circuit are the format, in the emulator's byte order. */
struct circuit_arg {
	uint16_t offset;
	uint16_t size;
	/* An enum mfpga_desc_role. */
	uint16_t role;
	uint16_t dimension;
	/* The banks that a buffer's port reaches; 0 for any other argument. */
	uint32_t banks;
};

struct circuit_kernel {
	char name[CIRCUIT_NAME_SIZE];
	/* An enum mfpga_desc_protocol. No kernel has a soft reset, and all interrupt. */
	uint32_t protocol;
	uint32_t language;
	/* Its last parameter is not the function's, but points to a struct mfpga_printf. */
	uint32_t prints;
	uint32_t arg_count;
	/* The function's parameters are in their order, among the hidden arguments. */
	struct circuit_arg args[MFPGA_DESC_MAX_ARGS];
};

/*
 * A native unit is a shared object. An OpenCL unit is two strings, the options
 * and a preprocessed source, and is linked with all the others.
 */
struct circuit_unit {
	uint32_t language;
	/* From the start of the circuit. */
	uint32_t offset;
	uint32_t size;
};

/* Followed by the kernels, then the units, then their code. */
struct circuit {
	uint32_t magic;
	/* CRC-32 of all that follows this field. */
	uint32_t crc;
	uint32_t size;
	uint32_t region;
	uint8_t shell[16];
	uint32_t kernel_count;
	uint32_t unit_count;
	struct circuit_kernel kernels[];
};

static inline const struct circuit_unit *circuit_units(const struct circuit *circuit)
{
	return (const struct circuit_unit *)&circuit->kernels[circuit->kernel_count];
}

static inline size_t circuit_code_offset(size_t kernels, size_t units)
{
	return sizeof(struct circuit) + kernels * sizeof(struct circuit_kernel) +
	       units * sizeof(struct circuit_unit);
}

static inline const char *circuit_code(const struct circuit *circuit,
				       const struct circuit_unit *unit)
{
	return (const char *)circuit + unit->offset;
}

uint32_t circuit_crc(const struct circuit *circuit);

/*
 * Returns a checked copy for free(), or NULL and what is wrong. Bytes after the
 * circuit are ignored. The caller compares the shell and the region with its own.
 */
struct circuit *circuit_parse(const void *bytes, size_t size, const char **problem);

/* The first argument of an emulator that is started to run circuit_process_main(). */
#define CIRCUIT_PROCESS_OPTION "--circuit-process"

int circuit_process_main(void);

struct circuit_memory {
	/* All banks, one after another from card address 0. */
	int fd;
	uint64_t bank_size;
	/* Mask of those that the region is wired to. */
	uint32_t banks;
};

struct circuit_traffic {
	/* In the pages that the start was the first of its range to touch. */
	uint64_t bytes;
	/* Of the first buffer, which decides the bank that is kept busy. */
	uint64_t address;
};

/* One kernel of a loaded circuit, whose static variables last as long as this does. */
struct circuit_runner;

/* Is quick, as the process starts with the first run. The circuit may be freed afterwards. */
struct circuit_runner *circuit_runner_create(const struct circuit *circuit, unsigned int kernel,
					     const struct circuit_memory *memory);

/*
 * Runs one start and waits for it, so call it without the board's lock, from one
 * thread at a time. Measuring the traffic takes time: pass NULL unless paced.
 * Returns false if the kernel crashed or was killed, and from then on.
 */
bool circuit_runner_run(struct circuit_runner *runner, const uint32_t registers[CIRCUIT_WORDS],
			struct circuit_traffic *traffic);

/*
 * For any thread, and does not wait. Fails the current run and all later ones.
 * Once the current one has returned, nothing touches DDR.
 */
void circuit_runner_kill(struct circuit_runner *runner);

/* No run may be under way. Is quick, and keeps an OpenCL build for the next load. */
void circuit_runner_destroy(struct circuit_runner *runner);

#endif
