/* SPDX-License-Identifier: MIT */
#ifndef TESTS_FUZZ_COMMON_H
#define TESTS_FUZZ_COMMON_H

#include <mfpga_image.h>

/* Inputs that pack together. A target replaces one of them with its own. */
struct inputs {
	const struct mfpga_image_shell *shell;
	const struct mfpga_image_file *bitstream, *metadata, *image;
	const char *connection;
};

extern struct inputs good;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void try_packing(const struct inputs *inputs);
void try_file(const uint8_t *bytes, size_t size);

#endif
