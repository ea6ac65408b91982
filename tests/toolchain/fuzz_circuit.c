// SPDX-License-Identifier: MIT
/* A libFuzzer target for circuit_parse(), which then uses the circuit as a runner would. */
#include <stdlib.h>
#include <string.h>

#include "circuit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t use_kernel(const struct circuit_kernel *kernel)
{
	static const uint32_t registers[CIRCUIT_WORDS];
	static uint8_t value[CIRCUIT_WINDOW];

	for (unsigned int i = 0; i < kernel->arg_count; i++) {
		const struct circuit_arg *arg = &kernel->args[i];

		if (arg->offset + arg->size > CIRCUIT_WINDOW || arg->role > MFPGA_DESC_ROLE_ZERO ||
		    arg->dimension > 2)
			abort();
		memcpy(value, &registers[arg->offset / 4], arg->size);
	}
	return strlen(kernel->name) + value[0];
}

static size_t use_unit(const struct circuit *circuit, const struct circuit_unit *unit)
{
	const char *code = circuit_code(circuit, unit);

	if (unit->language == CIRCUIT_OPENCL)
		return strlen(strchr(code, 0) + 1);
	return (uint8_t)code[unit->size - 1];
}

static void try_parse(const void *bytes, size_t size)
{
	const char *problem;
	struct circuit *circuit = circuit_parse(bytes, size, &problem);
	size_t sum = 0;

	if (!circuit == !problem)
		abort();
	if (!circuit)
		return;
	for (unsigned int i = 0; i < circuit->kernel_count; i++)
		sum += use_kernel(&circuit->kernels[i]);
	for (unsigned int i = 0; i < circuit->unit_count; i++)
		sum += use_unit(circuit, &circuit_units(circuit)[i]);
	/* Keeps the reads from being optimised away. */
	asm("" : : "r"(sum));
	free(circuit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct circuit *mended;

	try_parse(data, size);
	if (size < sizeof(*mended))
		return 0;

	/* Mutations would hardly ever get past the header. */
	mended = malloc(size);
	if (!mended)
		return 0;
	memcpy(mended, data, size);
	mended->magic = CIRCUIT_MAGIC;
	mended->size = size;
	mended->crc = circuit_crc(mended);
	try_parse(mended, size);
	free(mended);
	return 0;
}
