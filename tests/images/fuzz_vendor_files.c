// SPDX-License-Identifier: MIT
/* gzip, xclbin, .bit, .bin and the three kinds of XML: the first bytes choose the reader. */
#include "fuzz_common.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	try_file(bytes, size);
	return 0;
}
