// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <mfpga.h>

#include "error.h"

static __thread char message[MESSAGE_SIZE];

const char *mfpga_error(void)
{
	return message;
}

/* The old message may be one of the arguments. */
void error_set(const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, sizeof(message));
}

/* What the driver means by an errno. */
const char *error_cause(int error)
{
	switch (-error) {
	case ECANCELED:
		return "it was cancelled, or something that it waited for failed";
	case ENODATA:
		return "it reads a buffer whose contents were lost to a failed write or a reset";
	case ETIMEDOUT:
		return "it ran past its time limit, or its DMA stalled";
	case EBUSY:
		return "the kernel hangs from an earlier launch, and cannot be reset";
	case EIO:
		return "the board reported an error; the kernel log has more";
	case EBADMSG:
		return "the FPGA refused the image's bitstream, which is damaged or not for this region";
	case ENODEV:
		return "the board was removed";
	case ECONNRESET:
		return "the board was reset";
	case ENOLINK:
		return "the board of a buffer that it uses was removed, was reset or has failed";
	case EXDEV:
		return "another driver has pinned one of its buffers where it cannot be used";
	case ENOSPC:
		return "its buffers do not fit in the board's memory together";
	case EFAULT:
		return "the host memory is not accessible";
	case E2BIG:
		return "it waits for too many commands";
	default:
		return strerrordesc_np(-error) ?: "unknown error";
	}
}
