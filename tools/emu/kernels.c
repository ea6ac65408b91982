// SPDX-License-Identifier: MIT
/* The fixed kernels of every board, with the registers that Vitis HLS would give them. */
#include <unistd.h>

#include "kernels.h"
#include "util.h"

static void saxpy(float a, const float *x, float *y, uint32_t n)
{
	for (uint32_t i = 0; i < n; i++)
		y[i] = a * x[i] + y[i];
}

static void vadd(const uint32_t *a, const uint32_t *b, uint32_t *sum, uint32_t n)
{
	for (uint32_t i = 0; i < n; i++)
		sum[i] = a[i] + b[i];
}

/* Stores value after the given time, or never returns if that is UINT32_MAX. */
static void delay(uint32_t microseconds, uint32_t value, uint32_t *out)
{
	if (microseconds == UINT32_MAX)
		pause();
	usleep(microseconds);
	*out = value;
}

static uint64_t call_saxpy(const union kernel_value *args)
{
	saxpy(args[0].f32, args[1].pointer, args[2].pointer, args[3].u32);
	return 2 * sizeof(float) * args[3].u32;
}

static uint64_t call_vadd(const union kernel_value *args)
{
	vadd(args[0].pointer, args[1].pointer, args[2].pointer, args[3].u32);
	return 3 * sizeof(uint32_t) * args[3].u32;
}

static uint64_t call_delay(const union kernel_value *args)
{
	delay(args[0].u32, args[1].u32, args[2].pointer);
	return sizeof(uint32_t);
}

static uint64_t call_empty(const union kernel_value *args)
{
	return 0;
}

#define DELAY_ARGS                                       \
	{                                                \
		{ "microseconds", ARG_SCALAR, 0x10, 4 }, \
		{ "value", ARG_SCALAR, 0x18, 4 },        \
		{ "out", ARG_WRITE, 0x20, 8 },           \
	}

/* Between them they have both protocols, both kinds of status, and a reset or none. */
const struct kernel kernels[] = {
	{
		.name = "saxpy",
		.call = call_saxpy,
		.interface = { MFPGA_DESC_HLS_HS, .soft_reset = true },
		.args = {
			{ "a", ARG_SCALAR, 0x10, 4 },
			{ "x", ARG_READ, 0x18, 8 },
			{ "y", ARG_READ_WRITE, 0x24, 8 },
			{ "n", ARG_SCALAR, 0x30, 4 },
		},
	},
	{
		.name = "vadd",
		.call = call_vadd,
		.interface = { MFPGA_DESC_HLS_CHAIN, .status_clears_on_read = true,
			       .soft_reset = true },
		.args = {
			{ "a", ARG_READ, 0x10, 8 },
			{ "b", ARG_READ, 0x1c, 8 },
			{ "sum", ARG_WRITE, 0x28, 8, .last_bank = true },
			{ "n", ARG_SCALAR, 0x34, 4 },
		},
	},
	{ "empty", call_empty, { MFPGA_DESC_HLS_HS } },
	{ "delay", call_delay, { MFPGA_DESC_HLS_HS, .soft_reset = true }, DELAY_ARGS },
	{ "delay_chain", call_delay, { MFPGA_DESC_HLS_CHAIN, .soft_reset = true }, DELAY_ARGS },
	{ "delay_no_reset", call_delay, { MFPGA_DESC_HLS_HS, .status_clears_on_read = true },
	  DELAY_ARGS },
};

const unsigned int kernel_count = ARRAY_SIZE(kernels);
