// SPDX-License-Identifier: MIT
/* What kernels of every language have in common. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define ADDRESS_SIZE 8

static const char *checked_name(CXCursor cursor, const char *fallback)
{
	const char *name = take_string(clang_getCursorSpelling(cursor));

	if (strlen(name) >= CIRCUIT_NAME_SIZE)
		fail_at(clang_getCursorLocation(cursor), "'%s' is longer than %d characters", name,
			CIRCUIT_NAME_SIZE - 1);
	for (const char *c = name; *c; c++)
		if (*c & 0x80)
			fail_at(clang_getCursorLocation(cursor), "'%s' is not ASCII", name);
	return *name ? name : fallback;
}

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData found);

static bool holds_pointer(CXType type)
{
	bool found = false;

	type = clang_getCanonicalType(type);
	while (type.kind == CXType_ConstantArray)
		type = clang_getArrayElementType(type);
	if (type.kind == CXType_Record)
		clang_Type_visitFields(type, find_pointer, &found);
	return found || type.kind == CXType_Pointer;
}

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData found)
{
	*(bool *)found = holds_pointer(clang_getCursorType(field));
	return *(bool *)found ? CXVisit_Break : CXVisit_Continue;
}

/* In a function's canonical type, arrays have become pointers. */
static void read_parameter(struct arg *arg, CXCursor function, unsigned int index)
{
	CXType signature = clang_getCanonicalType(clang_getCursorType(function));
	CXCursor parameter = clang_Cursor_getArgument(function, index);
	CXType type = clang_getArgType(signature, index);
	CXType target = clang_getPointeeType(type);
	long long size = clang_Type_getSizeOf(type);

	arg->name = checked_name(parameter, format("arg%u", index));
	arg->type = take_string(clang_getTypeSpelling(clang_getCursorType(parameter)));
	if (type.kind == CXType_Pointer) {
		arg->qualifier = GLOBAL;
		arg->read_only = clang_isConstQualifiedType(target);
		arg->size = ADDRESS_SIZE;
		return;
	}
	if (size < 1 || size > MFPGA_DESC_MAX_ARG_END)
		fail_at(clang_getCursorLocation(parameter),
			"'%s' has a size that registers cannot hold", arg->name);
	if (holds_pointer(type))
		fail_at(clang_getCursorLocation(parameter),
			"'%s' holds a pointer, which registers cannot carry", arg->name);
	arg->size = size;
}

/* Every pointer is taken for a global buffer. */
struct kernel *kernel_add(struct design *design, CXCursor function, enum circuit_language language)
{
	CXSourceLocation location = clang_getCursorLocation(function);
	const char *name = checked_name(function, "");
	int count = clang_Cursor_getNumArguments(function);
	struct kernel *kernel;

	for (unsigned int i = 0; i < design->kernel_count; i++)
		if (!strcmp(design->kernels[i].name, name))
			fail_at(location, "there are two kernels named '%s'", name);
	if (design->kernel_count == MFPGA_DESC_MAX_KERNELS)
		fail_at(location, "an image holds at most %d kernels", MFPGA_DESC_MAX_KERNELS);
	if (count > MFPGA_DESC_MAX_ARGS)
		fail_at(location, "'%s' has more than %d arguments", name, MFPGA_DESC_MAX_ARGS);

	kernel = &design->kernels[design->kernel_count++];
	kernel->name = name;
	kernel->location = location;
	kernel->language = language;
	kernel->parameter_count = count;
	kernel->arg_count = count;
	for (int i = 0; i < count; i++)
		read_parameter(&kernel->args[i], function, i);
	return kernel;
}

struct arg *kernel_find_arg(struct kernel *kernel, const char *name)
{
	for (unsigned int i = 0; i < kernel->parameter_count; i++)
		if (!strcmp(kernel->args[i].name, name))
			return &kernel->args[i];
	return NULL;
}

/* There are never more units than sources. */
struct code *code_add(struct design *design, enum circuit_language language)
{
	struct code *code = &design->units[design->unit_count++];

	code->language = language;
	return code;
}
