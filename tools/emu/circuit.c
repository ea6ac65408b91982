// SPDX-License-Identifier: MIT
/* Checks the bytes that a configuration port has received. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "circuit.h"

uint32_t circuit_crc(const struct circuit *circuit)
{
	const size_t start = offsetof(struct circuit, size);

	return crc32(0, (const uint8_t *)circuit + start, circuit->size - start);
}

static bool is_valid_arg(const struct circuit_arg *arg)
{
	if (!arg->size || arg->offset % 4 || arg->offset + arg->size > CIRCUIT_WINDOW ||
	    arg->role > MFPGA_DESC_ROLE_ZERO || arg->dimension > 2)
		return false;
	if (arg->role == MFPGA_DESC_ROLE_USER && !arg->banks)
		return true;
	if (arg->role != MFPGA_DESC_ROLE_USER && arg->banks)
		return false;
	return arg->size == 4 || arg->size == 8;
}

static const char *check_kernel(const struct circuit_kernel *kernel, unsigned int languages)
{
	if (!kernel->name[0] || !memchr(kernel->name, 0, sizeof(kernel->name)))
		return "a kernel has no name";
	if (kernel->protocol < MFPGA_DESC_HLS_HS || kernel->protocol > MFPGA_DESC_CSR_V5)
		return "a kernel has an unknown protocol";
	if (kernel->language > CIRCUIT_OPENCL || !(languages & 1U << kernel->language))
		return "a kernel has no code";
	if (kernel->arg_count > MFPGA_DESC_MAX_ARGS)
		return "a kernel has too many arguments";
	for (unsigned int i = 0; i < kernel->arg_count; i++)
		if (!is_valid_arg(&kernel->args[i]))
			return "a kernel has an impossible argument";
	return NULL;
}

static bool is_valid_unit(const struct circuit *circuit, const struct circuit_unit *unit)
{
	const char *code;

	if (!unit->size || (uint64_t)unit->offset + unit->size > circuit->size)
		return false;
	code = circuit_code(circuit, unit);
	if (unit->language == CIRCUIT_OPENCL)
		return !code[unit->size - 1] && strlen(code) < unit->size - 1;
	return unit->language == CIRCUIT_NATIVE;
}

static const char *check(const struct circuit *circuit)
{
	unsigned int languages = 0;
	const char *problem = NULL;

	if (circuit->crc != circuit_crc(circuit))
		return "the circuit is corrupt";
	if (circuit->kernel_count > MFPGA_DESC_MAX_KERNELS ||
	    circuit->unit_count > CIRCUIT_MAX_UNITS ||
	    circuit_code_offset(circuit->kernel_count, circuit->unit_count) > circuit->size)
		return "the circuit has too many parts";

	for (unsigned int i = 0; i < circuit->unit_count; i++) {
		const struct circuit_unit *unit = &circuit_units(circuit)[i];

		if (!is_valid_unit(circuit, unit))
			return "the circuit's code is malformed";
		languages |= 1U << unit->language;
	}
	for (unsigned int i = 0; i < circuit->kernel_count && !problem; i++)
		problem = check_kernel(&circuit->kernels[i], languages);
	return problem;
}

struct circuit *circuit_parse(const void *bytes, size_t size, const char **problem)
{
	struct circuit header = {}, *circuit;

	if (size >= sizeof(header))
		memcpy(&header, bytes, sizeof(header));
	*problem = "the frames hold no circuit";
	if (header.magic != CIRCUIT_MAGIC)
		return NULL;
	*problem = "the circuit's size is wrong";
	if (header.size < sizeof(header) || header.size > size || header.size > CIRCUIT_MAX_SIZE)
		return NULL;
	*problem = "there is no memory for the circuit";
	circuit = malloc(header.size);
	if (!circuit)
		return NULL;

	memcpy(circuit, bytes, header.size);
	*problem = check(circuit);
	if (!*problem)
		return circuit;
	free(circuit);
	return NULL;
}
