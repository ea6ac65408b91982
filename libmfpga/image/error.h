/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_ERROR_H
#define LIBMFPGA_IMAGE_ERROR_H

#include <errno.h>
#include <stdint.h>

void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
void error_prefix(const char *format, ...) __attribute__((format(printf, 1, 2)));
int error_from_errno(const char *subject);

/* Sets the text of mfpga_image_error(), and is the negative errno. */
#define fail(error, ...) (error_set(__VA_ARGS__), (error))
#define fail_no_memory() fail(-ENOMEM, "out of memory")
#define fail_truncated(what, expected, found)                                 \
	fail(-EINVAL, "%s is truncated: expected %ju bytes, found %ju", what, \
	     (uintmax_t)(expected), (uintmax_t)(found))

/* Says where the latest failure happened, and is its errno. */
#define fail_in(error, ...) (error_prefix(__VA_ARGS__), (error))

/* For a system call that has just failed. */
static inline int fail_system(const char *subject)
{
	int error = error_from_errno(subject);

	return error < 0 ? error : -EIO;
}

#endif
