// SPDX-License-Identifier: MIT

/* Tells one build from another by its results. */
#ifndef BIAS
#define BIAS 0
#endif

extern "C" void hls_saxpy(float a, const float *x, float *y, unsigned int n)
{
#pragma HLS INTERFACE m_axi port=x offset=slave bundle=gmem0
#pragma HLS INTERFACE m_axi port=y offset=slave bundle=gmem1
#pragma HLS INTERFACE s_axilite port=a
#pragma HLS INTERFACE s_axilite port=n
#pragma HLS INTERFACE s_axilite port=return
	for (unsigned int i = 0; i < n; i++) {
#pragma HLS PIPELINE II=1
		y[i] = a * x[i] + y[i] + BIAS;
	}
}
