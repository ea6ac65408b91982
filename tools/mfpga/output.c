// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "decimal.h"
#include "npy.h"
#include "output.h"

#define MAX_LINKS 40

static char temporary[PATH_MAX];

static void remove_temporary(void)
{
	if (*temporary)
		unlink(temporary);
}

static void remove_temporary_and_die(int number)
{
	remove_temporary();
	raise(number);
}

static void remove_temporary_on_exit(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ };
	const struct sigaction action = { .sa_handler = remove_temporary_and_die,
					  .sa_flags = SA_RESETHAND };
	struct sigaction old;

	atexit(remove_temporary);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
}

/* Returns the folder of a path, with its slash, followed by a name. */
static char *beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');
	char *result;

	if (asprintf(&result, "%.*s%s", slash && *name != '/' ? (int)(slash - path + 1) : 0, path,
		     name) < 0)
		errx(EXIT_FAILURE, "out of memory");
	return result;
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
	char *current = beside("", path), link[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MAX_LINKS && (length = readlink(current, link, sizeof(link) - 1)) > 0;
	     i++) {
		char *previous = current;

		link[length] = 0;
		current = beside(previous, link);
		free(previous);
	}
	return current;
}

static FILE *open_temporary(struct output *output, const struct stat *old)
{
	mode_t mask = umask(0);
	char *pattern;
	int fd;

	umask(mask);
	if (old && access(output->name, W_OK))
		return NULL;
	output->target = follow_links(output->name);
	pattern = beside(output->target, ".mfpga-XXXXXX");
	snprintf(temporary, sizeof(temporary), "%s", pattern);
	free(pattern);

	remove_temporary_on_exit();
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	/* The old rights of the group must not pass to another group. */
	if (old && fchown(fd, old->st_uid, old->st_gid) && fchown(fd, -1, old->st_gid))
		fchmod(fd, old->st_mode & 0707);
	else
		fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask);
	return fdopen(fd, "w");
}

static FILE *open_file(struct output *output)
{
	struct stat old, standard;

	if (stat(output->name, &old))
		return errno == ENOENT ? open_temporary(output, NULL) : NULL;
	if (!fstat(STDOUT_FILENO, &standard) && old.st_dev == standard.st_dev &&
	    old.st_ino == standard.st_ino)
		return stdout;
	return S_ISREG(old.st_mode) ? open_temporary(output, &old) : fopen(output->name, "we");
}

/* Without a path, the results go to standard output. */
void output_open(struct output *output, const char *path, enum output_format format)
{
	*output = (struct output){ stdout, path ?: "standard output", format };
	if (path)
		output->file = open_file(output);
	if (!output->file)
		err(EXIT_FAILURE, "%s", path);
	if (format == OUTPUT_NPY && ftello(output->file) != 0)
		errx(EXIT_FAILURE, "%s: .npy output needs a regular file", path);
	if (format == OUTPUT_NPY)
		npy_write_header(output->file, 0);
}

/* JSON has no numbers for infinity and NaN, so they are strings there. */
static void write_text(struct output *output, const float *values, size_t count)
{
	char text[FLOAT_TEXT_SIZE];

	for (size_t i = 0; i < count; i++) {
		int length = format_float(text, values[i]);
		const char *quote = isfinite(values[i]) ? "" : "\"";

		if (output->format == OUTPUT_JSON) {
			fprintf(output->file, "%s%s%s%s", output->count + i ? ", " : "", quote,
				text, quote);
		} else {
			text[length] = '\n';
			fwrite_unlocked(text, 1, length + 1, output->file);
		}
	}
}

void output_write(struct output *output, const float *values, size_t count)
{
	if (output->format == OUTPUT_NPY)
		fwrite(values, sizeof(*values), count, output->file);
	else
		write_text(output, values, count);
	output->count += count;
	if (ferror(output->file))
		err(EXIT_FAILURE, "%s", output->name);
}

void output_close(struct output *output)
{
	if (output->format == OUTPUT_NPY) {
		if (fseeko(output->file, 0, SEEK_SET))
			err(EXIT_FAILURE, "%s", output->name);
		npy_write_header(output->file, output->count);
	}
	if (fflush(output->file) || (output->target && fsync(fileno(output->file))) ||
	    (output->file != stdout && fclose(output->file)) ||
	    (output->target && rename(temporary, output->target)))
		err(EXIT_FAILURE, "%s", output->name);
	*temporary = 0;
	free(output->target);
}
