// SPDX-License-Identifier: MIT
/* Builds SOURCE for SHELL without writing a file, and prints the log and where the parts lie. */
#include <err.h>
#include <stdlib.h>

#include <mfpga_image.h>

static void check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", mfpga_image_error());
}

static void build(struct mfpga_image_packer *packer, const char *shell_path, const char *source)
{
	static const char *const options[] = { "-cl-std=CL1.2", NULL };
	const char *sources[2] = { source };
	struct mfpga_image_shell *shell;
	char *log;
	int error;

	check(mfpga_image_shell_open(shell_path, &shell));
	error = mfpga_image_packer_build(packer, shell, options, sources, &log);
	if (log)
		fputs(log, stdout);
	free(log);
	check(error);
	mfpga_image_shell_free(shell);
}

int main(int argc, char **argv)
{
	struct mfpga_image_packer *packer;
	struct mfpga_image_file *file;
	const char *part;
	FILE *stream;
	char *bytes;
	size_t size;

	if (argc != 3)
		errx(EXIT_FAILURE, "expected SHELL SOURCE");
	check(mfpga_image_packer_create("test", &packer));
	build(packer, argv[1], argv[2]);
	stream = open_memstream(&bytes, &size);
	check(mfpga_image_packer_write(packer, stream));
	fclose(stream);
	mfpga_image_packer_free(packer);

	check(mfpga_image_file_parse(bytes, size, "binary", &file));
	for (unsigned int i = 0; (part = mfpga_image_file_part(file, i, &size)); i++)
		printf("part %u is at byte %td\n", i, part - bytes);
	mfpga_image_file_free(file);
	free(bytes);
	return EXIT_SUCCESS;
}
