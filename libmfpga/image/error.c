// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>

#include <mfpga_image.h>

#include "error.h"

#define MESSAGE_SIZE 1024

static __thread char message[MESSAGE_SIZE];

const char *mfpga_image_error(void)
{
	return message;
}

/* Messages quote files, whose text must not break the line or drive the terminal. */
static void compose(const char *cause, const char *format, va_list args)
{
	char text[MESSAGE_SIZE];
	size_t length;

	vsnprintf(text, sizeof(text), format, args);
	length = strlen(text);
	if (cause)
		snprintf(text + length, sizeof(text) - length, ": %s", cause);
	for (char *at = text; *at; at++)
		if ((unsigned char)*at < ' ' || *at == 0x7f)
			*at = '?';
	memcpy(message, text, sizeof(message));
}

void error_set(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(NULL, format, args);
	va_end(args);
}

void error_prefix(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(message, format, args);
	va_end(args);
}

int error_from_errno(const char *subject)
{
	int error = errno;

	return fail(-error, "%s: %s", subject, strerrordesc_np(error));
}
