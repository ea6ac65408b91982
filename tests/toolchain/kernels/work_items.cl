// SPDX-License-Identifier: MIT

/* Not the kernel itself, so that the functions are seen to work anywhere. */
static void record(__global uint *out)
{
	*out++ = get_work_dim();
	for (uint d = 0; d < 4; d++) {
		*out++ = get_global_size(d);
		*out++ = get_global_offset(d);
		*out++ = get_local_size(d);
		*out++ = get_num_groups(d);
		*out++ = get_group_id(d);
		*out++ = get_local_id(d);
		*out++ = get_global_id(d);
	}
}

/* Writes 29 words for each work-item, x fastest. The fourth dimension never exists. */
__kernel void work_items(__global uint *out)
{
	size_t index = 0;

	for (int d = 2; d >= 0; d--)
		index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
	record(out + 29 * index);
}
