// SPDX-License-Identifier: MIT
/* Reads "#pragma HLS INTERFACE" (UG1399), which the preprocessor leaves on lines of their own. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define BLANKS " \t"

/* Returns NULL at the end of the line. */
static char *next_word(const char **at)
{
	const char *start = *at + strspn(*at, BLANKS ";");
	size_t length = strcspn(start, BLANKS ";=\n");

	*at = start + length;
	return length ? format("%.*s", (int)length, start) : NULL;
}

static bool take_keyword(const char **at, const char *keyword)
{
	char *word = next_word(at);
	bool found = word && !strcasecmp(word, keyword);

	free(word);
	return found;
}

static bool take_equals(const char **at)
{
	*at += strspn(*at, BLANKS);
	if (**at != '=')
		return false;
	++*at;
	return true;
}

/* The other options, such as depth and the lengths of bursts, only tune the hardware. */
static const char **find_option(struct interface *interface, const char *key)
{
	if (!strcasecmp(key, "mode"))
		return &interface->mode;
	if (!strcasecmp(key, "port"))
		return &interface->port;
	if (!strcasecmp(key, "bundle"))
		return &interface->bundle;
	return strcasecmp(key, "offset") ? NULL : &interface->offset;
}

static void read_options(struct interface *interface, const char *at)
{
	char *key;

	while ((key = next_word(&at))) {
		const char **option = find_option(interface, key);
		char *value = NULL;

		if (take_equals(&at)) {
			value = next_word(&at);
			if (!value)
				fail_at(interface->location, "'%s' has no value", key);
		} else if (!interface->mode && strcasecmp(key, "register") != 0) {
			interface->mode = format("%s", key);
		}
		if (option)
			*option = value;
		else
			free(value);
		free(key);
	}
	if (!interface->mode || !interface->port)
		fail_at(interface->location, "an interface needs a mode and a port");
}

/* Returns how many the function has. The array is for free(). */
unsigned int pragma_read_interfaces(const struct source *source, CXCursor function,
				    struct interface **interfaces)
{
	static const char directive[] = "\n#pragma";
	CXSourceRange extent = clang_getCursorExtent(function);
	unsigned int start, end, count = 0;
	const char *at;
	CXFile file;

	clang_getFileLocation(clang_getRangeStart(extent), &file, NULL, NULL, &start);
	clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
	*interfaces = NULL;
	at = source->text + start;
	while (at < source->text + end &&
	       (at = memmem(at, source->text + end - at, directive, strlen(directive)))) {
		unsigned int offset = at + 1 - source->text;

		at += strlen(directive);
		if (!take_keyword(&at, "HLS") || !take_keyword(&at, "INTERFACE"))
			continue;
		*interfaces = reallocarray(*interfaces, count + 1, sizeof(**interfaces));
		if (!*interfaces)
			err(EXIT_FAILURE, "reallocarray");
		(*interfaces)[count] = (struct interface){ clang_getLocationForOffset(
			source->unit, file, offset) };
		read_options(&(*interfaces)[count++], at);
	}
	return count;
}
