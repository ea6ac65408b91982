/* SPDX-License-Identifier: MIT */
/* The images of tests/build-images, on the boards that tests/run gives the tests of regions. */
#ifndef LIBRARY_LOADABLE_H
#define LIBRARY_LOADABLE_H

#include <mfpga_image.h>

#include "fixture.h"

/* Each has two regions. */
enum { AMD, ALTERA, VENDORS };

#define IMAGES "build/test-images/"

struct mfpga_image *open_image_in(struct mfpga_context *owner, const char *name);
struct mfpga_image *open_image(const char *name);
struct mfpga_kernel *new_kernel(struct mfpga_image *image, const char *name);
void set_word(struct mfpga_kernel *kernel, const char *name, uint32_t value);
int load(unsigned int board, struct mfpga_image *image, int region);
void assert_resident(unsigned int board, const char *first, const char *second);
uint32_t accumulate(unsigned int board, struct mfpga_image *image, uint32_t value);

#endif
