// SPDX-License-Identifier: MIT
#include <unistd.h>

/* Stores the value, and then returns unless told not to. It sleeps to spare the host's CPU. */
extern "C" void hang(unsigned int forever, unsigned int value, unsigned int *out)
{
#pragma HLS INTERFACE m_axi port=out offset=slave
#pragma HLS INTERFACE ap_ctrl_hs port=return
	*out = value;
	while (forever)
		pause();
}
