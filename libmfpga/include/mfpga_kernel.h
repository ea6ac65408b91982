/* SPDX-License-Identifier: MIT */
/* Images, their kernels, and the kernels' arguments. mfpga.h includes this. */
#ifndef MFPGA_KERNEL_H
#define MFPGA_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct mfpga_buffer;
struct mfpga_context;
struct mfpga_image;
struct mfpga_kernel;

/**
 * struct mfpga_part - What one region of one shell can be loaded with
 * @bytes: A region image, as in mfpga_description.h.
 * @size: The number of bytes.
 */
struct mfpga_part {
	const void *bytes;
	size_t size;
};

/**
 * mfpga_image_create() - Make an image from its parts
 * @context: The context. Each of its boards takes the parts that fit it.
 * @parts: The parts. Their bytes are not copied, and must stay as they are until
 *	the image, its kernels and their commands are gone.
 * @count: How many there are.
 * @release: Called at that point, unless it is NULL or this call fails. It must not
 *	call this library.
 * @data: For @release.
 * @image: Returns the image. Nothing is loaded yet.
 *
 * mfpga_image_open() of libmfpga-image does this for a file.
 *
 * Return: 0; -EPERM if the caller may only load installed images; -ENOEXEC if no part
 * fits any board; -EINVAL if a part is malformed; or another negative errno.
 */
int mfpga_image_create(struct mfpga_context *context, const struct mfpga_part *parts,
		       unsigned int count, void (*release)(void *data), void *data,
		       struct mfpga_image **image);

/**
 * mfpga_image_find() - Get an image that the administrator has installed
 * @context: The context.
 * @name: The name that it was installed under.
 * @image: Returns the image, which any user may load.
 *
 * Return: 0, -ENOENT if it is installed for none of the boards, or another negative
 * errno.
 */
int mfpga_image_find(struct mfpga_context *context, const char *name, struct mfpga_image **image);

/**
 * mfpga_image_fits() - Check that one board can load an image
 * @image: The image.
 * @board: As for mfpga_context_board().
 *
 * Return: As mfpga_image_create().
 */
int mfpga_image_fits(struct mfpga_image *image, unsigned int board);

/**
 * mfpga_image_kernel() - Name a kernel of an image
 * @image: The image. If its parts differ, this speaks of one of them.
 * @index: From 0. Each instance of a kernel has its own.
 *
 * Return: The name, or NULL past the last kernel.
 */
const char *mfpga_image_kernel(struct mfpga_image *image, unsigned int index);

/**
 * mfpga_image_free() - Free an image, once no kernel or command uses it
 * @image: The image. It stays resident.
 */
void mfpga_image_free(struct mfpga_image *image);

/**
 * mfpga_kernel_create() - Look up a fixed kernel
 * @context: The context, at least one of whose boards has the kernel.
 * @name: The kernel's name.
 * @kernel: Returns the kernel, with no argument set.
 *
 * Return: 0, -ENOENT, or another negative errno.
 */
int mfpga_kernel_create(struct mfpga_context *context, const char *name,
			struct mfpga_kernel **kernel);

/**
 * mfpga_kernel_create_from() - Look up a kernel of an image
 * @image: The image.
 * @name: The kernel's name.
 * @kernel: Returns the kernel, with no argument set. It runs on every board that the
 *	image fits, and a launch loads the image unless it is resident.
 *
 * Return: 0, -ENOENT, or another negative errno.
 */
int mfpga_kernel_create_from(struct mfpga_image *image, const char *name,
			     struct mfpga_kernel **kernel);

/**
 * mfpga_kernel_free() - Free a kernel
 * @kernel: The kernel. Its launches are not affected.
 */
void mfpga_kernel_free(struct mfpga_kernel *kernel);

/**
 * struct mfpga_kernel_info - What a kernel is like. It may grow at its end.
 * @name: The function's.
 * @attributes: Those of its OpenCL source, or "".
 * @arg_count: Its arguments.
 * @prints: It has one more, which is null until it is set: a buffer with the
 *	``struct mfpga_printf`` of mfpga_description.h.
 * @instance_count: The copies of it that a board or a region has to choose from.
 * @group_size: The work-group that it requires, or zeros.
 * @max_group_size: The most work-items that a group is known to take.
 * @local_bytes: The local memory that it declares.
 */
struct mfpga_kernel_info {
	const char *name;
	const char *attributes;
	uint32_t arg_count;
	uint32_t prints;
	uint32_t instance_count;
	uint32_t group_size[3];
	uint32_t max_group_size;
	uint32_t local_bytes;
};

/**
 * mfpga_kernel_info() - Describe a kernel
 * @kernel: The kernel.
 *
 * Return: A description that lives as long as the kernel.
 */
const struct mfpga_kernel_info *mfpga_kernel_info(const struct mfpga_kernel *kernel);

/**
 * enum mfpga_arg_kind - Which call sets an argument
 * @MFPGA_ARG_VALUE: mfpga_kernel_set_value().
 * @MFPGA_ARG_BUFFER: mfpga_kernel_set_buffer().
 * @MFPGA_ARG_LOCAL: mfpga_kernel_set_local().
 */
enum mfpga_arg_kind {
	MFPGA_ARG_VALUE,
	MFPGA_ARG_BUFFER,
	MFPGA_ARG_LOCAL,
};

/**
 * struct mfpga_arg_info - What an argument is like. It may grow at its end.
 * @name: Its name.
 * @type: As the source spells it, or NULL if that is not known.
 * @kind: Its kind.
 * @size: The bytes of a value.
 * @constant: The buffer is in OpenCL's constant address space.
 */
struct mfpga_arg_info {
	const char *name;
	const char *type;
	enum mfpga_arg_kind kind;
	uint32_t size;
	uint32_t constant;
};

/**
 * mfpga_kernel_arg_info() - Describe an argument
 * @kernel: The kernel.
 * @index: From 0.
 *
 * Return: A description that lives as long as the kernel, or NULL past the last.
 */
const struct mfpga_arg_info *mfpga_kernel_arg_info(const struct mfpga_kernel *kernel,
						   unsigned int index);

/**
 * mfpga_kernel_choose() - Launch only some of a kernel's instances
 * @kernel: The kernel.
 * @instances: Their names, between commas, such as "vadd_1,vadd_3".
 *
 * Return: 0, -ENOENT if it lacks one of them, or another negative errno.
 */
int mfpga_kernel_choose(struct mfpga_kernel *kernel, const char *instances);

/**
 * mfpga_kernel_set_value_at() - Set a scalar argument, by index
 * @kernel: The kernel.
 * @index: From 0.
 * @value: Its bytes, which are copied.
 * @size: Exactly the argument's size.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_value_at(struct mfpga_kernel *kernel, unsigned int index, const void *value,
			      size_t size);

/**
 * mfpga_kernel_set_value() - Set a scalar argument, by name
 * @kernel: The kernel.
 * @name: The argument's name.
 * @value: As for mfpga_kernel_set_value_at().
 * @size: Likewise.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_value(struct mfpga_kernel *kernel, const char *name, const void *value,
			   size_t size);

/* As a size: up to the end of the buffer. */
#define MFPGA_TO_END UINT64_MAX

/**
 * mfpga_kernel_set_buffer_at() - Set a buffer argument, by index
 * @kernel: The kernel.
 * @index: From 0.
 * @buffer: The buffer, or NULL for a null pointer.
 * @offset: The kernel's pointer points at this byte.
 * @size: How many bytes from there it may touch, or %MFPGA_TO_END. Only these are
 *	brought to its board, and launches that write different ranges of one
 *	buffer can run on different boards at once.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_buffer_at(struct mfpga_kernel *kernel, unsigned int index,
			       struct mfpga_buffer *buffer, uint64_t offset, uint64_t size);

/**
 * mfpga_kernel_set_input_at() - Set a buffer argument that the kernel will only read
 * @kernel: The kernel, whose description may say otherwise.
 * @index: From 0.
 * @buffer: As for mfpga_kernel_set_buffer_at(). Other boards keep their copies of it.
 * @offset: Likewise.
 * @size: Likewise.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_input_at(struct mfpga_kernel *kernel, unsigned int index,
			      struct mfpga_buffer *buffer, uint64_t offset, uint64_t size);

/**
 * mfpga_kernel_set_buffer() - Set a buffer argument, by name
 * @kernel: The kernel.
 * @name: The argument's name.
 * @buffer: As for mfpga_kernel_set_buffer_at().
 * @offset: Likewise.
 * @size: Likewise.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_buffer(struct mfpga_kernel *kernel, const char *name,
			    struct mfpga_buffer *buffer, uint64_t offset, uint64_t size);

/**
 * mfpga_kernel_set_local_at() - Size an argument in local memory, by index
 * @kernel: The kernel.
 * @index: From 0.
 * @size: Bytes for each work-group.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_local_at(struct mfpga_kernel *kernel, unsigned int index, uint64_t size);

/**
 * mfpga_kernel_set_local() - Size an argument in local memory, by name
 * @kernel: The kernel.
 * @name: The argument's name.
 * @size: As for mfpga_kernel_set_local_at().
 *
 * Return: 0 or a negative errno.
 */
int mfpga_kernel_set_local(struct mfpga_kernel *kernel, const char *name, uint64_t size);

#ifdef __cplusplus
}
#endif

#endif
