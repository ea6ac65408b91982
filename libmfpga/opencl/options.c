// SPDX-License-Identifier: MIT
/* Build options, from one string to a toolchain's words. No shell sees them. */
#include <ctype.h>

#include "program.h"

/* Copies one word without its quotes. Returns what follows it, or NULL if a quote is open. */
static const char *copy_word(const char *from, char **to)
{
	bool quoted = false;

	for (; *from && (quoted || !isspace((unsigned char)*from)); from++) {
		if (*from == '\\' && (from[1] == '"' || from[1] == ' '))
			*(*to)++ = *++from;
		else if (*from == '"')
			quoted = !quoted;
		else
			*(*to)++ = *from;
	}
	return quoted ? NULL : from;
}

static const char *skip_spaces(const char *text)
{
	while (text && isspace((unsigned char)*text))
		text++;
	return text;
}

/* Returns CL_INVALID_VALUE for text that is not options. Free the result in any case. */
cl_int options_split(struct options *options, const char *text)
{
	const size_t length = strlen(text ?: "");
	char *to = malloc(length + 1);

	*options = (struct options){ (const char **)calloc(length / 2 + 2, sizeof(char *)), 0, to };
	if (!to || !options->words)
		return CL_OUT_OF_HOST_MEMORY;

	for (text = skip_spaces(text ?: ""); *text; text = skip_spaces(text)) {
		char *word = to;

		text = copy_word(text, &to);
		/* These may have their value in the next word. */
		if (text && to - word == 2 && word[0] == '-' && strchr("DIU", word[1]))
			text = copy_word(skip_spaces(text), &to);
		*to++ = 0;
		if (!text || word[0] != '-' || !strcmp(word, "-c"))
			return CL_INVALID_VALUE;
		options->words[options->count++] = word;
	}
	return CL_SUCCESS;
}

/* The others only permit what a linker need not do. */
bool options_suit_linker(const struct options *options, bool *library)
{
	static const char permissions[] =
		"-cl-denorms-are-zero -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -cl-no-subgroup-ifp";
	bool needs_library = false;

	*library = false;
	for (const char **word = options->words; *word; word++) {
		if (!strcmp(*word, "-create-library"))
			*library = true;
		else if (!strcmp(*word, "-enable-link-options"))
			needs_library = true;
		else if (!names_have(permissions, ' ', *word, strlen(*word)))
			return false;
	}
	return *library || !needs_library;
}

void options_free(struct options *options)
{
	free((void *)options->words);
	free(options->storage);
}
