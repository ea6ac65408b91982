// SPDX-License-Identifier: MIT
/* Takes an argument's type, as its source spells it, apart in the way that OpenCL reports it. */
#include "kernel.h"

#define SEPARATORS " *["
#define IGNORED \
	"global local constant private __global __local __constant __private const volatile restrict __restrict"

struct type {
	char *name;
	cl_kernel_arg_type_qualifier qualifiers;
};

static bool is(const char *word, size_t length, const char *words)
{
	return names_have(words, ' ', word, length);
}

static void write_word(FILE *out, const char *word, size_t length, bool *is_unsigned)
{
	if (is(word, length, "unsigned")) {
		*is_unsigned = true;
		return;
	}
	fprintf(out, "%s%s%.*s", ftell(out) ? " " : "", *is_unsigned ? "u" : "", (int)length, word);
	*is_unsigned = false;
}

/* Only a pointer has qualifiers: restrict, and those of what it points to. */
static bool parse_type(const struct mfpga_arg_info *info, struct type *type)
{
	bool is_unsigned = false, pointer = false;
	const char *at = info->type;
	size_t size;
	FILE *out = open_memstream(&type->name, &size);

	for (size_t length; out && *at && *at != '['; at += MAX(length, 1)) {
		length = strcspn(at, SEPARATORS);
		pointer |= *at == '*';
		if (is(at, length, "restrict __restrict"))
			type->qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
		else if (!pointer && is(at, length, "const"))
			type->qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
		else if (!pointer && is(at, length, "volatile"))
			type->qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
		else if (length && !is(at, length, IGNORED))
			write_word(out, at, length, &is_unsigned);
	}
	if (out)
		fprintf(out, "%s%s", is_unsigned ? "uint" : "", pointer || *at ? "*" : "");
	if (info->constant)
		type->qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
	if (info->kind == MFPGA_ARG_VALUE)
		type->qualifiers = CL_KERNEL_ARG_TYPE_NONE;
	return close_written(out);
}

static cl_int reply_type(const struct reply *reply, const struct mfpga_arg_info *info,
			 cl_kernel_arg_info name)
{
	struct type type = {};
	cl_int status;

	if (!info->type)
		return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
	if (!parse_type(info, &type))
		status = CL_OUT_OF_HOST_MEMORY;
	else if (name == CL_KERNEL_ARG_TYPE_NAME)
		status = reply_text(reply, type.name);
	else
		status = reply_as(reply, cl_kernel_arg_type_qualifier, type.qualifiers);
	free(type.name);
	return status;
}

static cl_kernel_arg_address_qualifier address_space(const struct mfpga_arg_info *info)
{
	if (info->kind == MFPGA_ARG_BUFFER)
		return info->constant ? CL_KERNEL_ARG_ADDRESS_CONSTANT :
					CL_KERNEL_ARG_ADDRESS_GLOBAL;
	return info->kind == MFPGA_ARG_LOCAL ? CL_KERNEL_ARG_ADDRESS_LOCAL :
					       CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

/* A source must ask for it. Builds do not change while they have a kernel. */
static bool is_withheld(cl_program program)
{
	for (cl_uint i = 0; i < program->build_count; i++)
		if (strstr(program->builds[i].options ?: "", "-cl-kernel-arg-info"))
			return false;
	return program->source;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
			  size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };
	const struct mfpga_arg_info *info;

	if (!is_a(kernel, KERNEL))
		return CL_INVALID_KERNEL;
	if (arg_indx >= kernel->info->arg_count)
		return CL_INVALID_ARG_INDEX;
	if (is_withheld(kernel->program))
		return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
	info = kernel->args[arg_indx].info;
	switch (param_name) {
	case CL_KERNEL_ARG_NAME:
		return reply_text(&reply, info->name);
	case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
		return reply_as(&reply, cl_kernel_arg_address_qualifier, address_space(info));
	case CL_KERNEL_ARG_ACCESS_QUALIFIER:
		return reply_as(&reply, cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
	case CL_KERNEL_ARG_TYPE_NAME:
	case CL_KERNEL_ARG_TYPE_QUALIFIER:
		return reply_type(&reply, info, param_name);
	default:
		return CL_INVALID_VALUE;
	}
}
