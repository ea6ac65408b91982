/* SPDX-License-Identifier: MIT */
#ifndef OPENCL_PROGRAM_H
#define OPENCL_PROGRAM_H

#include <stdio.h>

#include "context.h"

/* What clGetProgramInfo() hands out: an image file, or a bundle of objects. */
struct binary {
	/* One for each build that has it. */
	atomic_uint refs;
	cl_program_binary_type type;
	char *bytes;
	size_t size;
	/* Of an executable with kernels. The image then owns the rest. */
	struct mfpga_image_file *file;
	struct mfpga_image *image;
};

/* A program, as one device has it. */
struct build {
	cl_device_id device;
	cl_build_status status;
	char *options, *log;
	struct binary *binary;
	/* Kernels can be made of it. */
	bool usable;
};

struct _cl_program {
	struct object object;
	cl_context context;
	/* It has one of these, unless it comes from binaries or was linked. */
	char *source;
	char *built_in_kernels;
	bool linked;

	/* Covers what follows. Builds do not change while there are kernels. */
	pthread_mutex_t lock;
	unsigned int kernel_count;
	cl_uint build_count;
	struct build builds[];
};

cl_int program_create(cl_context context, cl_uint count, const cl_device_id *devices,
		      cl_program *result);
struct build *program_build_for(cl_program program, cl_device_id device);
int program_adopt(cl_program program, struct build *build, struct binary *binary, FILE *log);
cl_int program_list_kernels(cl_program program, char **names);

/* Bytes that someone else owns. */
struct bytes {
	const char *data;
	size_t size;
};

int binary_parse(cl_device_id device, char *bytes, size_t size, struct binary **result, FILE *log);
int binary_open(struct binary *binary, cl_context context);
void binary_put(struct binary *binary);
void bundle_begin(FILE *out, cl_program_binary_type type);
void bundle_add(FILE *out, struct bytes object);
bool bundle_next(const struct binary *bundle, struct bytes *object);

/* Words as a toolchain takes them. They end with NULL. */
struct options {
	const char **words;
	size_t count;
	char *storage;
};

cl_int options_split(struct options *options, const char *text);
bool options_suit_linker(const struct options *options, bool *library);
void options_free(struct options *options);

/* What a toolchain is asked to do for one device. */
struct request {
	cl_device_id device;
	const struct options *options;
	const char *source;
	cl_uint header_count;
	const cl_program *headers;
	const char **header_names;
	/* Bundles, in place of a source. */
	cl_uint input_count;
	struct binary **inputs;
	/* Of the result. */
	cl_program_binary_type type;
	FILE *log;
};

int compiler_run(const struct request *request, FILE *out);

void make_parents(char *path, size_t known);
bool close_written(FILE *stream);
void remove_tree(const char *path);

bool cache_read(struct bytes key, FILE *out, FILE *log);
void cache_write(struct bytes key, struct bytes image, const char *log);

#endif
