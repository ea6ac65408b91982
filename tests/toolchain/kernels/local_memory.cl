// SPDX-License-Identifier: MIT

/* Adds up each group's values. Its size is a power of two, and scratch has a word for each. */
__kernel void group_sum(__global const uint *values, __global uint *sums, __local uint *scratch)
{
	size_t item = get_local_id(0);

	scratch[item] = values[get_global_id(0)];
	for (size_t step = get_local_size(0) / 2; step; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (item < step)
			scratch[item] += scratch[item + step];
	}
	if (!item)
		sums[get_group_id(0)] = scratch[0];
}

#define TILE 8

/* Reverses each run of 16 values. */
__kernel __attribute__((reqd_work_group_size(2 * TILE, 1, 1))) void reverse(__global uint *values)
{
	__local uint tile[2 * TILE];

	tile[get_local_id(0)] = values[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	values[get_global_id(0)] = tile[2 * TILE - 1 - get_local_id(0)];
}
