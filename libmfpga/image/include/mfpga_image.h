/* SPDX-License-Identifier: MIT */
#ifndef MFPGA_IMAGE_H
#define MFPGA_IMAGE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Conventions of libmfpga-image
 *
 * This library reads vendors' files, and makes, reads and installs image files. It
 * loads nothing itself: mfpga_image_open() hands a file to libmfpga.
 *
 * A function that can fail returns a negative errno, and mfpga_image_error() then
 * says what went wrong. Functions that free something accept NULL.
 *
 * Files and shells never change, so threads may share them. A packer serves one
 * thread at a time.
 */

struct mfpga_context;
struct mfpga_image;
struct mfpga_image_file;
struct mfpga_image_packer;
struct mfpga_image_shell;

/**
 * mfpga_image_error() - Describe this thread's latest failure in this library
 *
 * Return: One line of text, valid until the thread's next call.
 */
const char *mfpga_image_error(void);

/**
 * enum mfpga_image_format - What a file is
 * @MFPGA_IMAGE_PACKED: An image file, or one part of one.
 * @MFPGA_IMAGE_XCLBIN: Vitis's container.
 * @MFPGA_IMAGE_BIT: An AMD bitstream with its header.
 * @MFPGA_IMAGE_BIN: One without.
 * @MFPGA_IMAGE_RBF: An Altera bitstream. It has no signature, so its name must end
 *	in ".rbf" or ".rbf.gz".
 * @MFPGA_IMAGE_KERNEL_XML: A kernel.xml, or the metadata of an xclbin.
 * @MFPGA_IMAGE_HWH: Vivado's hardware handoff, which cannot be packed.
 */
enum mfpga_image_format {
	MFPGA_IMAGE_PACKED,
	MFPGA_IMAGE_XCLBIN,
	MFPGA_IMAGE_BIT,
	MFPGA_IMAGE_BIN,
	MFPGA_IMAGE_RBF,
	MFPGA_IMAGE_KERNEL_XML,
	MFPGA_IMAGE_HWH,
};

/**
 * mfpga_image_file_open() - Read and check a file of any format, gzipped or not
 * @path: The file. A regular one is mapped, and must not be rewritten while in use.
 * @file: Returns it.
 *
 * Return: 0; -EINVAL if it is damaged or unknown; -EOPNOTSUPP if it is of a kind or
 * version that cannot be used; -EFBIG if it is past a limit; or another negative errno.
 */
int mfpga_image_file_open(const char *path, struct mfpga_image_file **file);

/**
 * mfpga_image_file_parse() - Read and check a file that is in memory
 * @bytes: Its contents, which are not copied and must outlive @file.
 * @size: The number of bytes.
 * @name: What messages call it.
 * @file: Returns it.
 *
 * Return: As mfpga_image_file_open().
 */
int mfpga_image_file_parse(const void *bytes, size_t size, const char *name,
			   struct mfpga_image_file **file);

/**
 * mfpga_image_file_free() - Free a file
 * @file: The file.
 */
void mfpga_image_file_free(struct mfpga_image_file *file);

/**
 * mfpga_image_file_format() - Tell what a file is
 * @file: The file.
 *
 * Return: Its format.
 */
enum mfpga_image_format mfpga_image_file_format(const struct mfpga_image_file *file);

/**
 * mfpga_image_file_describe() - Tell what a file holds
 * @file: The file.
 * @json: Returns the text that ``mfpga image info --json`` prints, for free().
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_file_describe(const struct mfpga_image_file *file, char **json);

/**
 * mfpga_image_file_part_count() - Count the parts of an image file
 * @file: The file.
 *
 * Return: The number of parts, which is 0 for every other format.
 */
unsigned int mfpga_image_file_part_count(const struct mfpga_image_file *file);

/**
 * mfpga_image_file_part() - Get a part of an image file
 * @file: The file.
 * @index: Counts from 0.
 * @size: Returns the number of bytes.
 *
 * Return: A region image as mfpga_description.h defines it, which lives as long as
 * @file; or NULL if there is no such part.
 */
const void *mfpga_image_file_part(const struct mfpga_image_file *file, unsigned int index,
				  size_t *size);

/**
 * mfpga_image_open() - Open an image file for a context of libmfpga
 * @context: The context.
 * @path: As for mfpga_image_file_open(). It stays in use as long as the image.
 * @image: Returns the image, for mfpga_image_free().
 *
 * Return: As mfpga_image_file_open() or mfpga_image_create().
 */
int mfpga_image_open(struct mfpga_context *context, const char *path, struct mfpga_image **image);

/**
 * mfpga_image_shell_create() - Learn what images for a board must fit
 * @description: The board's, as from mfpga_board_description(). It is not kept.
 * @size: The number of bytes.
 * @shell: Returns the shell.
 *
 * Return: 0, -ENODEV if the design has no regions, or another negative errno.
 */
int mfpga_image_shell_create(const void *description, size_t size,
			     struct mfpga_image_shell **shell);

/**
 * mfpga_image_shell_open() - Learn the same from a description file
 * @path: The file.
 * @shell: Returns the shell.
 *
 * Return: As mfpga_image_shell_create().
 */
int mfpga_image_shell_open(const char *path, struct mfpga_image_shell **shell);

/**
 * mfpga_image_shell_free() - Free a shell
 * @shell: The shell.
 */
void mfpga_image_shell_free(struct mfpga_image_shell *shell);

/**
 * mfpga_image_shell_region() - Find a region
 * @shell: The shell.
 * @name: The region's name or number, or NULL for a shell's only region.
 *
 * Return: Its number, or a negative errno.
 */
int mfpga_image_shell_region(const struct mfpga_image_shell *shell, const char *name);

/**
 * mfpga_image_shell_find_toolchain() - Check that a shell's toolchain is installed
 * @shell: The shell.
 * @path: Returns the program, for free(); unless it is NULL.
 *
 * Return: 0, -ENOENT if it is not, or another negative errno.
 */
int mfpga_image_shell_find_toolchain(const struct mfpga_image_shell *shell, char **path);

/**
 * mfpga_image_shell_compile() - Compile one source, to be linked later
 * @shell: The shell.
 * @options: As for mfpga_image_packer_build().
 * @source: Its path.
 * @stream: Gets the object. In a file whose name ends in ".o", that is a source for
 *	mfpga_image_packer_build().
 * @log: As for mfpga_image_packer_build().
 *
 * Return: As mfpga_image_packer_build().
 */
int mfpga_image_shell_compile(const struct mfpga_image_shell *shell, const char *const *options,
			      const char *source, FILE *stream, char **log);

/**
 * mfpga_image_packer_create() - Begin an image file
 * @name: For the parts that it makes: up to 63 printable ASCII characters, no spaces.
 * @packer: Returns the packer. It keeps no reference to what it is given, and a
 *	call that fails adds no part.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_packer_create(const char *name, struct mfpga_image_packer **packer);

/**
 * mfpga_image_packer_free() - Free a packer
 * @packer: The packer.
 */
void mfpga_image_packer_free(struct mfpga_image_packer *packer);

/**
 * mfpga_image_packer_connect() - Say where a port is wired, in the parts made later
 * @packer: The packer.
 * @connection: "KERNEL.ARGUMENT=BANK[,BANK]...". KERNEL may be an instance, and a bank
 *	is a name or a number. It overrides the metadata for all arguments on that port.
 *	An instance's overrides its kernel's; packing refuses any other contradiction.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_packer_connect(struct mfpga_image_packer *packer, const char *connection);

/**
 * mfpga_image_packer_add() - Make a part from vendors' files
 * @packer: The packer.
 * @shell: What the bitstream was built for.
 * @region: The region's number.
 * @bitstream: An xclbin, or a bitstream.
 * @metadata: Kernel XML for a bitstream, or NULL for an xclbin.
 * @base: The address that the metadata gives to the start of the region's window.
 *	NULL means 0 for a kernel.xml, and otherwise the window's offset in its BAR.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_packer_add(struct mfpga_image_packer *packer, const struct mfpga_image_shell *shell,
			   unsigned int region, const struct mfpga_image_file *bitstream,
			   const struct mfpga_image_file *metadata, const uint64_t *base);

/**
 * mfpga_image_packer_merge() - Take over the parts of an image file
 * @packer: The packer.
 * @file: The image file.
 *
 * Return: 0, -EEXIST if a region has another part already, or another negative errno.
 */
int mfpga_image_packer_merge(struct mfpga_image_packer *packer,
			     const struct mfpga_image_file *file);

/**
 * mfpga_image_packer_build() - Make parts from source, with a shell's toolchain
 * @packer: The packer. Nothing is done if it has a part for the shell already.
 * @shell: The shell.
 * @options: For the compiler, one word each, as "-DN=4". Ends with NULL, or is NULL.
 * @sources: Paths. Ends with NULL.
 * @log: Returns what the toolchain printed, for free(), also after a failure; or NULL
 *	if it did not run. If @log is NULL, the toolchain prints to standard error.
 *
 * Return: 0; -ENOENT if the toolchain or a source is missing; -EINVAL for a bad option;
 * -ENODATA if the sources are right, but have no kernel; -ENOEXEC if the toolchain failed
 * otherwise; or another negative errno.
 */
int mfpga_image_packer_build(struct mfpga_image_packer *packer,
			     const struct mfpga_image_shell *shell, const char *const *options,
			     const char *const *sources, char **log);

/**
 * mfpga_image_packer_write() - Write the image file
 * @packer: The packer, which must have a part, and have used each connection.
 * @stream: Where to. open_memstream() gives it in memory.
 *
 * The same parts always give the same bytes.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_packer_write(const struct mfpga_image_packer *packer, FILE *stream);

/**
 * mfpga_image_store_install() - Let every user load an image
 * @firmware: A folder on the firmware path, or NULL for /lib/firmware.
 * @name: Up to 63 letters, digits, '.', '_', '+' and '-', not starting with '.'.
 * @file: An image file. It replaces the image of that name, in one step.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_store_install(const char *firmware, const char *name,
			      const struct mfpga_image_file *file);

/**
 * mfpga_image_store_remove() - Remove an installed image
 * @firmware: As for mfpga_image_store_install().
 * @name: Its name.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_store_remove(const char *firmware, const char *name);

/**
 * mfpga_image_store_describe() - List the installed images
 * @firmware: As for mfpga_image_store_install().
 * @json: Returns the text that ``mfpga image list --json`` prints, for free().
 *
 * Return: 0 or a negative errno.
 */
int mfpga_image_store_describe(const char *firmware, char **json);

#ifdef __cplusplus
}
#endif

#endif
