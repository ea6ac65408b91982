// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>

#include "cli.h"
#include "lines.h"

#define BUFFER_SIZE (2 * MAX_LINE)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void lines_fail(const struct lines *lines, const char *format, ...)
{
	char problem[256];
	va_list args;

	va_start(args, format);
	vsnprintf(problem, sizeof(problem), format, args);
	va_end(args);
	errx(EXIT_FAILURE, "%s, line %ju: %s", lines->name, lines->number, problem);
}

/* Keeps the current line, at the start of the buffer. A NUL follows what has been read. */
static void refill(struct lines *lines)
{
	size_t kept = lines->end - lines->line.start;

	lines->next -= lines->line.start - lines->buffer;
	memmove(lines->buffer, lines->line.start, kept);
	lines->line.start = lines->buffer;
	lines->end = lines->buffer + kept;
	lines->end += fread(lines->end, 1, BUFFER_SIZE - kept, lines->file);
	*lines->end = 0;
	if (ferror(lines->file))
		err(EXIT_FAILURE, "%s", lines->name);
	lines->exhausted = feof(lines->file);
}

void lines_open(struct lines *lines, FILE *file, const char *name)
{
	char *buffer = must_calloc(1, BUFFER_SIZE + 1);

	*lines = (struct lines){ file, name, { buffer, buffer }, 0, 1, buffer, buffer, buffer };
	refill(lines);
	if (!strncmp(buffer, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		lines->next += strlen(BYTE_ORDER_MARK);
}

void lines_close(struct lines *lines)
{
	free(lines->buffer);
}

/* Makes the next line a part of the current one. Returns false at the end of the file. */
bool lines_extend(struct lines *lines)
{
	char *stop;

	for (;;) {
		stop = lines->next + strcspn(lines->next, "\r\n");
		if ((size_t)(stop - lines->line.start) > MAX_LINE)
			lines_fail(lines, "longer than %lu bytes", MAX_LINE);
		if (!*stop && stop < lines->end)
			lines_fail(lines, "this is neither UTF-8 text nor a .npy file");
		/* A CR needs the byte after it. */
		if (stop + 1 < lines->end || lines->exhausted)
			break;
		refill(lines);
	}
	if (lines->next == lines->end)
		return false;

	lines->line.end = stop;
	lines->next = stop + (stop < lines->end) + (stop[0] == '\r' && stop[1] == '\n');
	lines->next_number++;
	return true;
}

bool lines_next(struct lines *lines)
{
	lines->line.start = lines->next;
	lines->number = lines->next_number;
	return lines_extend(lines);
}
