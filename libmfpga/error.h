/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_ERROR_H
#define LIBMFPGA_ERROR_H

#include <errno.h>

#define MESSAGE_SIZE 512

void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *error_cause(int error);

/* Sets the text of mfpga_error(), and is the negative errno. */
#define fail(error, ...) (error_set(__VA_ARGS__), (error))
#define fail_no_memory() fail(-ENOMEM, "out of memory")

#endif
