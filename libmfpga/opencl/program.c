// SPDX-License-Identifier: MIT
/* The life of programs, from source, from binaries or from a design's own kernels. */
#include "program.h"

#define BLANKS " \t\r\n"

/* Without devices it gets all of the context's. */
cl_int program_create(cl_context context, cl_uint count, const cl_device_id *devices,
		      cl_program *result)
{
	cl_program program;

	if (!is_a(context, CONTEXT))
		return CL_INVALID_CONTEXT;
	if (!count != !devices)
		return CL_INVALID_VALUE;
	count = count ?: context->device_count;
	devices = devices ?: context->devices;
	for (cl_uint i = 0; i < count; i++)
		if (context_index(context, devices[i]) < 0)
			return CL_INVALID_DEVICE;

	program = calloc(1, sizeof(*program) + count * sizeof(program->builds[0]));
	if (!program)
		return CL_OUT_OF_HOST_MEMORY;
	object_init(&program->object, PROGRAM);
	pthread_mutex_init(&program->lock, NULL);
	object_get(context);
	program->context = context;
	for (cl_uint i = 0; i < count; i++)
		if (!program_build_for(program, devices[i]))
			program->builds[program->build_count++] =
				(struct build){ devices[i], CL_BUILD_NONE };
	*result = program;
	return CL_SUCCESS;
}

struct build *program_build_for(cl_program program, cl_device_id device)
{
	for (cl_uint i = 0; i < program->build_count; i++)
		if (program->builds[i].device == device)
			return &program->builds[i];
	return NULL;
}

/* Devices with equal binaries share one, and so one image and one kernel. */
static struct binary *share(cl_program program, struct binary *binary)
{
	for (cl_uint i = 0; i < program->build_count; i++) {
		struct binary *other = program->builds[i].binary;

		if (other && other != binary && other->size == binary->size &&
		    !memcmp(other->bytes, binary->bytes, binary->size)) {
			other->refs++;
			binary_put(binary);
			return other;
		}
	}
	return binary;
}

/* Gives a build that has none a binary, and makes it usable if it can. It needs the lock. */
int program_adopt(cl_program program, struct build *build, struct binary *binary, FILE *log)
{
	int ret;

	build->binary = share(program, binary);
	ret = binary_open(build->binary, program->context);
	if (!ret && build->binary->image)
		ret = mfpga_image_fits(build->binary->image,
				       context_index(program->context, build->device));
	if (ret)
		fprintf(log, "%s\n", mfpga_error());
	build->usable = !ret && build->binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
	return ret;
}

static cl_program finish(cl_program program, cl_int status, cl_int *result)
{
	if (!status)
		return with_status(program, CL_SUCCESS, result);
	if (program)
		clReleaseProgram(program);
	return with_status(NULL, status, result);
}

static cl_int join_source(cl_program program, cl_uint count, const char **strings,
			  const size_t *lengths)
{
	size_t size;
	FILE *out;

	for (cl_uint i = 0; strings && i < count; i++)
		if (!strings[i])
			return CL_INVALID_VALUE;
	if (!count || !strings)
		return CL_INVALID_VALUE;

	out = open_memstream(&program->source, &size);
	/* A length often counts the NUL too. */
	for (cl_uint i = 0; out && i < count; i++)
		fwrite(strings[i], 1,
		       lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]),
		       out);
	return close_written(out) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
				     const size_t *lengths, cl_int *errcode_ret)
{
	cl_program program = NULL;
	cl_int status = program_create(context, 0, NULL, &program);

	status = status ?: join_source(program, count, strings, lengths);
	return finish(program, status, errcode_ret);
}

/*
 * Programs for AMD's runtime make kernels without a build, so the binary is made usable
 * at once. If the user may not load it, that is for the build and its log to say.
 */
static cl_int take_binary(cl_program program, struct build *build, const void *bytes, size_t size)
{
	struct binary *binary;
	size_t log_size;
	char *copy;
	FILE *log;
	int ret;

	if (!bytes || !size)
		return CL_INVALID_VALUE;
	if (build->binary || build->log)
		return CL_INVALID_DEVICE;
	log = open_memstream(&build->log, &log_size);
	copy = log ? malloc(size) : NULL;
	ret = copy ? binary_parse(build->device, memcpy(copy, bytes, size), size, &binary, log) :
		     -ENOMEM;
	ret = ret ?: program_adopt(program, build, binary, log);
	if (!close_written(log) || ret == -ENOMEM)
		return CL_OUT_OF_HOST_MEMORY;
	if (!ret)
		return CL_SUCCESS;
	return context_complain(program->context, ret == -EPERM ? CL_SUCCESS : CL_INVALID_BINARY,
				build->log);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
				     const cl_device_id *device_list, const size_t *lengths,
				     const unsigned char **binaries, cl_int *binary_status,
				     cl_int *errcode_ret)
{
	cl_program program = NULL;
	cl_int status = program_create(context, num_devices, device_list, &program);

	if (status || !num_devices || !lengths || !binaries)
		return finish(program, status ?: CL_INVALID_VALUE, errcode_ret);
	for (cl_uint i = 0; i < num_devices; i++) {
		cl_int own = take_binary(program, program_build_for(program, device_list[i]),
					 binaries[i], lengths[i]);

		if (binary_status)
			binary_status[i] = own;
		status = status ?: own;
	}
	return finish(program, status, errcode_ret);
}

static cl_int add_built_in(cl_program program, const char *name)
{
	bool found = false;

	for (struct build *build = program->builds; build < program->builds + program->build_count;
	     build++) {
		if (names_have(build->device->built_in_kernels, ';', name, strlen(name))) {
			build->status = CL_BUILD_SUCCESS;
			build->usable = true;
			found = true;
		}
	}
	if (!found)
		return CL_INVALID_VALUE;
	return names_add(&program->built_in_kernels, name) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
					     const cl_device_id *device_list,
					     const char *kernel_names, cl_int *errcode_ret)
{
	cl_program program = NULL;
	cl_int status = program_create(context, num_devices, device_list, &program);
	char *names, *rest, *name;

	if (status || !num_devices || !kernel_names)
		return finish(program, status ?: CL_INVALID_VALUE, errcode_ret);
	names = strdup(kernel_names);
	if (!names)
		return finish(program, CL_OUT_OF_HOST_MEMORY, errcode_ret);
	for (rest = names; !status && (name = strtok_r(rest, ";" BLANKS, &rest));)
		status = add_built_in(program, name);
	free(names);
	return finish(program, status || program->built_in_kernels ? status : CL_INVALID_VALUE,
		      errcode_ret);
}

cl_int clRetainProgram(cl_program program)
{
	return object_retain(program, PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
	if (!is_a(program, PROGRAM))
		return CL_INVALID_PROGRAM;
	if (!object_put(program))
		return CL_SUCCESS;

	for (cl_uint i = 0; i < program->build_count; i++) {
		binary_put(program->builds[i].binary);
		free(program->builds[i].options);
		free(program->builds[i].log);
	}
	clReleaseContext(program->context);
	pthread_mutex_destroy(&program->lock);
	free(program->built_in_kernels);
	free(program->source);
	object_free(program);
	return CL_SUCCESS;
}
