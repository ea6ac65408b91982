// SPDX-License-Identifier: MIT
/* Building, compiling and linking. Each is done when its call returns. */
#include "program.h"

/* What one of the three calls asks for, and its own error codes. */
struct order {
	cl_program program;
	const char *option_text;
	struct options options;
	struct request request;
	const cl_program *inputs;
	/* A mask of the program's builds. */
	uint64_t builds;
	cl_int bad_options, failure, no_tool;
};

static bool may_load(const struct order *order, cl_device_id device, FILE *log)
{
	int64_t allowed = 0;

	mfpga_board_value(device->board, MFPGA_BOARD_LOADS_RAW, &allowed);
	if (allowed || order->request.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		return true;
	fprintf(log,
		"error: you may not load images of your own on board %s, so none is built. That needs CAP_SYS_RAWIO or the board's allow_raw_images, and a kernel that is not locked down.\n",
		mfpga_board_text(device->board, MFPGA_BOARD_SLOT));
	return false;
}

/* It runs without the lock. */
static cl_int make_binary(struct order *order, struct binary **binary)
{
	const struct request *request = &order->request;
	char *bytes = NULL;
	size_t size;
	FILE *out;
	int ret;

	if (!request->device->toolchain) {
		if (request->device->shell &&
		    mfpga_image_shell_find_toolchain(request->device->shell, NULL))
			fprintf(request->log, "error: %s\n", mfpga_image_error());
		else
			fputs("error: the board has no compiler, so it runs only its built-in kernels\n",
			      request->log);
		return order->no_tool;
	}
	if (!may_load(order, request->device, request->log))
		return order->failure;

	out = open_memstream(&bytes, &size);
	ret = out ? compiler_run(request, out) : 0;
	if (!close_written(out))
		ret = -ENOMEM;
	if (!ret)
		return binary_parse(request->device, bytes, size, binary, request->log) ?
			       order->failure :
			       CL_SUCCESS;
	free(bytes);
	if (ret == -ENOMEM)
		return CL_OUT_OF_HOST_MEMORY;
	return ret == -EINVAL ? order->bad_options : order->failure;
}

/* Returns a reference to a program's object or library for the device, or NULL. */
static struct binary *get_linkable(cl_program program, cl_device_id device)
{
	const struct build *build = program_build_for(program, device);
	struct binary *binary;

	pthread_mutex_lock(&program->lock);
	binary = build ? build->binary : NULL;
	if (binary && binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		binary = NULL;
	if (binary)
		binary->refs++;
	pthread_mutex_unlock(&program->lock);
	return binary;
}

static cl_int link_inputs(struct order *order, struct binary **binary)
{
	struct request *request = &order->request;
	cl_int status = CL_SUCCESS;

	request->inputs = (struct binary **)calloc(request->input_count, sizeof(void *));
	if (!request->inputs)
		return CL_OUT_OF_HOST_MEMORY;
	for (cl_uint i = 0; i < request->input_count; i++) {
		request->inputs[i] = get_linkable(order->inputs[i], request->device);
		if (!request->inputs[i])
			status = CL_INVALID_OPERATION;
	}
	status = status ?: make_binary(order, binary);
	for (cl_uint i = 0; i < request->input_count; i++)
		binary_put(request->inputs[i]);
	free((void *)request->inputs);
	return status;
}

/* Only this thread changes a build that is in progress, so it may read it without the lock. */
static cl_int find_binary(struct order *order, const struct build *build, struct binary **binary)
{
	cl_int status;

	if (order->inputs)
		return link_inputs(order, binary);
	if (order->request.source)
		return make_binary(order, binary);
	if (build->binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
		*binary = build->binary;
		build->binary->refs++;
		return CL_SUCCESS;
	}
	order->request.inputs = (struct binary *[]){ build->binary };
	order->request.input_count = 1;
	status = make_binary(order, binary);
	order->request.inputs = NULL;
	return status;
}

static cl_int run_one(struct order *order, struct build *build)
{
	cl_program program = order->program;
	struct binary *binary = NULL;
	char *log = NULL;
	cl_int status;
	size_t size;

	order->request.device = build->device;
	order->request.log = open_memstream(&log, &size);
	status = order->request.log ? find_binary(order, build, &binary) : CL_OUT_OF_HOST_MEMORY;

	pthread_mutex_lock(&program->lock);
	if (binary || program->source) {
		binary_put(build->binary);
		build->binary = NULL;
	}
	if (binary && program_adopt(program, build, binary, order->request.log))
		status = order->failure;
	close_written(order->request.log);
	free(build->log);
	build->log = log;
	free(build->options);
	build->options = strdup(order->option_text ?: "");
	build->status = status ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
	pthread_mutex_unlock(&program->lock);
	return status;
}

static cl_int choose_builds(struct order *order, cl_uint count, const cl_device_id *devices)
{
	cl_program program = order->program;

	if (!count != !devices)
		return CL_INVALID_VALUE;
	order->builds = count ? 0 : UINT64_MAX >> (MAX_DEVICES - program->build_count);
	for (cl_uint i = 0; i < count; i++) {
		const struct build *build = program_build_for(program, devices[i]);

		if (!build)
			return CL_INVALID_DEVICE;
		order->builds |= UINT64_C(1) << (build - program->builds);
	}
	return CL_SUCCESS;
}

static cl_int begin(const struct order *order)
{
	cl_program program = order->program;
	bool busy;

	pthread_mutex_lock(&program->lock);
	busy = program->kernel_count;
	for (cl_uint i = 0; i < program->build_count; i++)
		busy |= order->builds >> i & 1 && program->builds[i].status == CL_BUILD_IN_PROGRESS;
	for (cl_uint i = 0; !busy && i < program->build_count; i++) {
		if (order->builds >> i & 1) {
			program->builds[i].status = CL_BUILD_IN_PROGRESS;
			program->builds[i].usable = false;
		}
	}
	pthread_mutex_unlock(&program->lock);
	return busy ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static cl_int read_options(struct order *order, const char *text)
{
	cl_int status = options_split(&order->options, text);

	order->option_text = text;
	order->request.options = &order->options;
	return status == CL_INVALID_VALUE ? order->bad_options : status;
}

/* The other devices get their builds even if one fails. */
static cl_int run(struct order *order, void (*notify)(cl_program, void *), void *data)
{
	cl_int status = begin(order);

	if (status)
		return status;
	for (cl_uint i = 0; i < order->program->build_count; i++) {
		cl_int own = order->builds >> i & 1 ? run_one(order, &order->program->builds[i]) :
						      0;

		status = status ?: own;
	}
	if (notify)
		notify(order->program, data);
	return status;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
		      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
	struct order order = {
		.program = program,
		.request.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
		.bad_options = CL_INVALID_BUILD_OPTIONS,
		.failure = CL_BUILD_PROGRAM_FAILURE,
		.no_tool = CL_COMPILER_NOT_AVAILABLE,
	};
	cl_int status;

	if (!is_a(program, PROGRAM))
		return CL_INVALID_PROGRAM;
	if (user_data && !pfn_notify)
		return CL_INVALID_VALUE;
	if (program->built_in_kernels || program->linked)
		return CL_INVALID_OPERATION;
	order.request.source = program->source;
	status = choose_builds(&order, num_devices, device_list) ?: read_options(&order, options);
	status = status ?: run(&order, pfn_notify, user_data);
	options_free(&order.options);
	return status;
}

static cl_int check_headers(cl_uint count, const cl_program *headers, const char **names)
{
	if (!count != !headers || !count != !names)
		return CL_INVALID_VALUE;
	for (cl_uint i = 0; i < count; i++) {
		if (!is_a(headers[i], PROGRAM))
			return CL_INVALID_PROGRAM;
		if (!names[i])
			return CL_INVALID_VALUE;
		if (!headers[i]->source)
			return CL_INVALID_OPERATION;
	}
	return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
			const char *options, cl_uint num_input_headers,
			const cl_program *input_headers, const char **header_include_names,
			void (*pfn_notify)(cl_program, void *), void *user_data)
{
	struct order order = {
		.program = program,
		.request = { .header_count = num_input_headers,
			     input_headers,
			     header_include_names,
			     .type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT },
		.bad_options = CL_INVALID_COMPILER_OPTIONS,
		.failure = CL_COMPILE_PROGRAM_FAILURE,
		.no_tool = CL_COMPILER_NOT_AVAILABLE,
	};
	cl_int status;

	if (!is_a(program, PROGRAM))
		return CL_INVALID_PROGRAM;
	if (user_data && !pfn_notify)
		return CL_INVALID_VALUE;
	order.request.source = program->source;
	status = check_headers(num_input_headers, input_headers, header_include_names);
	status = status ?: choose_builds(&order, num_devices, device_list);
	status = status ?: program->source ? read_options(&order, options) : CL_INVALID_OPERATION;
	status = status ?: run(&order, pfn_notify, user_data);
	options_free(&order.options);
	return status;
}

/* A device is linked for if all inputs are compiled for it, and left out if none is. */
static cl_int choose_linkable(struct order *order)
{
	for (cl_uint i = 0; i < order->program->build_count; i++) {
		cl_device_id device = order->program->builds[i].device;
		cl_uint compiled = 0;

		for (cl_uint k = 0; k < order->request.input_count; k++) {
			struct binary *binary = get_linkable(order->inputs[k], device);

			compiled += !!binary;
			binary_put(binary);
		}
		if (compiled && compiled < order->request.input_count)
			return CL_INVALID_OPERATION;
		order->builds |= (uint64_t)!!compiled << i;
	}
	return order->builds ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_int prepare_link(struct order *order, const char *options)
{
	bool library;
	cl_int status;

	if (!order->request.input_count || !order->inputs)
		return CL_INVALID_VALUE;
	for (cl_uint i = 0; i < order->request.input_count; i++)
		if (!is_a(order->inputs[i], PROGRAM))
			return CL_INVALID_PROGRAM;
	status = read_options(order, options);
	if (status)
		return status;
	if (!options_suit_linker(&order->options, &library))
		return CL_INVALID_LINKER_OPTIONS;
	order->request.type = library ? CL_PROGRAM_BINARY_TYPE_LIBRARY :
					CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
	order->program->linked = true;
	return choose_linkable(order);
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
			 const char *options, cl_uint num_input_programs,
			 const cl_program *input_programs, void (*pfn_notify)(cl_program, void *),
			 void *user_data, cl_int *errcode_ret)
{
	struct order order = {
		.request.input_count = num_input_programs,
		.inputs = input_programs,
		.bad_options = CL_INVALID_LINKER_OPTIONS,
		.failure = CL_LINK_PROGRAM_FAILURE,
		.no_tool = CL_LINKER_NOT_AVAILABLE,
	};
	cl_int status = program_create(context, num_devices, device_list, &order.program);

	if (status)
		return with_status(NULL, status, errcode_ret);
	status = user_data && !pfn_notify ? CL_INVALID_VALUE : prepare_link(&order, options);
	status = status ?: run(&order, pfn_notify, user_data);
	options_free(&order.options);
	if (errcode_ret)
		*errcode_ret = status;

	/* The program of a failed link has the log. */
	if (!status || status == CL_LINK_PROGRAM_FAILURE)
		return order.program;
	clReleaseProgram(order.program);
	return NULL;
}
