// SPDX-License-Identifier: MIT
/* Puts a design together as the circuit of one region. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

static void assemble_kernel(struct circuit_kernel *to, const struct kernel *kernel, uint32_t banks)
{
	memcpy(to->name, kernel->name, strlen(kernel->name));
	to->protocol = kernel->protocol;
	to->language = kernel->language;
	to->prints = kernel->prints;
	to->arg_count = kernel->arg_count;
	for (unsigned int i = 0; i < kernel->arg_count; i++) {
		const struct arg *arg = &kernel->args[i];

		to->args[i] =
			(struct circuit_arg){ arg->offset, arg->size, arg->role, arg->dimension };
		if (is_buffer(arg))
			to->args[i].banks = arg->bank ?: banks;
	}
}

struct circuit *assemble(const struct design *design, const struct shell *shell,
			 const struct region *region)
{
	size_t offset = circuit_code_offset(design->kernel_count, design->unit_count);
	struct circuit_unit *units;
	struct circuit *circuit;
	size_t size = offset;

	for (unsigned int i = 0; i < design->unit_count; i++)
		size += design->units[i].size;
	if (size > CIRCUIT_MAX_SIZE)
		errx(EXIT_FAILURE, "the kernels take %zu bytes, and a region holds %d", size,
		     CIRCUIT_MAX_SIZE);

	circuit = must_calloc(1, size);
	circuit->magic = CIRCUIT_MAGIC;
	circuit->size = size;
	circuit->region = region->index;
	memcpy(circuit->shell, shell->uuid, sizeof(circuit->shell));
	circuit->kernel_count = design->kernel_count;
	circuit->unit_count = design->unit_count;
	for (unsigned int i = 0; i < design->kernel_count; i++)
		assemble_kernel(&circuit->kernels[i], &design->kernels[i], region->banks);

	units = (struct circuit_unit *)circuit_units(circuit);
	for (unsigned int i = 0; i < design->unit_count; i++) {
		const struct code *code = &design->units[i];

		units[i] = (struct circuit_unit){ code->language, offset, code->size };
		memcpy((char *)circuit + offset, code->bytes, code->size);
		offset += code->size;
	}
	circuit->crc = circuit_crc(circuit);
	return circuit;
}
