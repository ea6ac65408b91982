// SPDX-License-Identifier: MIT
/* Strings, files and commands. */
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "toolchain.h"

/* Far more than the C++ library adds to a source. */
#define MAX_FILE_SIZE (64 * MIB)

char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	if (vasprintf(&text, pattern, arguments) < 0)
		err(EXIT_FAILURE, "vasprintf");
	va_end(arguments);
	return text;
}

void words_add(struct words *words, const char *word)
{
	words->items =
		(const char **)reallocarray((void *)words->items, words->count + 2, sizeof(word));
	if (!words->items)
		err(EXIT_FAILURE, "reallocarray");
	words->items[words->count++] = word;
	words->items[words->count] = NULL;
}

void words_extend(struct words *words, const char *const *more)
{
	while (more && *more)
		words_add(words, *more++);
}

/* Clang says itself what is wrong. */
void run_clang(const struct words *arguments)
{
	struct words command = {};
	int status;
	pid_t pid;

	words_add(&command, CLANG);
	words_extend(&command, arguments->items);
	errno = posix_spawn(&pid, CLANG, NULL, NULL, (char *const *)command.items, environ);
	if (errno || waitpid(pid, &status, 0) < 0)
		err(EXIT_FAILURE, "running %s", CLANG);
	free((void *)command.items);
	if (WIFSIGNALED(status))
		errx(EXIT_FAILURE, "clang was ended by signal %d", WTERMSIG(status));
	if (status)
		exit(EXIT_FAILURE);
}

/* A NUL follows the contents. */
char *read_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	struct stat st;
	char *bytes;

	if (!file || fstat(fileno(file), &st))
		err(EXIT_FAILURE, "%s", path);
	*size = st.st_size;
	if (*size > MAX_FILE_SIZE)
		errx(EXIT_FAILURE, "%s is larger than %d MiB", path, (int)(MAX_FILE_SIZE / MIB));
	bytes = must_calloc(1, *size + 1);
	if (fread(bytes, 1, *size, file) != *size)
		err(EXIT_FAILURE, "%s", path);
	fclose(file);
	return bytes;
}

FILE *open_output(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

void close_output(FILE *file)
{
	if (ferror(file) || fclose(file))
		err(EXIT_FAILURE, "writing the output");
}
