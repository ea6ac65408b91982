// SPDX-License-Identifier: MIT

/* Stores the sum of all values since the region was loaded or reset. */
extern "C" void accumulate(unsigned int value, unsigned int *out)
{
#pragma HLS INTERFACE m_axi port=out offset=slave
#pragma HLS INTERFACE ap_ctrl_chain port=return
	static unsigned int total;

	total += value;
	*out = total;
}
