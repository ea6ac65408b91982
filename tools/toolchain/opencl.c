// SPDX-License-Identifier: MIT
/* Finds the kernels of OpenCL C, and keeps the text for the emulator to compile. */
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

/* Clang's numbers for address spaces. */
#define SPACE_LOCAL 2
#define SPACE_CONSTANT 3

#define LOCAL_SIZE_BYTES 4

static const char *unsupported_kind(enum CXTypeKind kind)
{
	if (kind >= CXType_OCLImage1dRO && kind <= CXType_OCLImage3dRW)
		return "images";
	if (kind == CXType_OCLSampler)
		return "images and their samplers";
	return kind == CXType_Pipe ? "pipes" : NULL;
}

static enum CXChildVisitResult check_variable(CXCursor cursor, CXCursor parent, CXClientData data)
{
	const char *what;

	if (cursor.kind != CXCursor_ParmDecl && cursor.kind != CXCursor_VarDecl)
		return CXChildVisit_Recurse;
	what = unsupported_kind(clang_getCanonicalType(clang_getCursorType(cursor)).kind);
	if (what)
		fail_at(clang_getCursorLocation(cursor), "%s are not supported", what);
	return CXChildVisit_Continue;
}

/* libclang has no cursor for the attribute, but prints it with its values worked out. */
static void read_group_size(struct kernel *kernel, CXCursor declaration)
{
	static const char attribute[] = "__attribute__((reqd_work_group_size(";
	CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
	uint64_t items = 1;
	char *text, *at;

	clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
	text = take_string(clang_getCursorPrettyPrinted(declaration, policy));
	clang_PrintingPolicy_dispose(policy);
	at = strstr(text, attribute);
	for (unsigned int d = 0; at && d < 3; d++) {
		kernel->group_size[d] =
			strtoul(at + (d ? strlen(",") : strlen(attribute)), &at, 10);
		items *= kernel->group_size[d];
		if (items > CIRCUIT_GROUP_ITEMS)
			fail_at(kernel->location, "a work-group has at most %d work-items",
				CIRCUIT_GROUP_ITEMS);
	}
	free(text);
}

static void classify_pointer(struct arg *arg, CXType type)
{
	unsigned int space = clang_getAddressSpace(clang_getPointeeType(type));

	if (space == SPACE_LOCAL) {
		arg->qualifier = LOCAL;
		arg->role = MFPGA_DESC_ROLE_LOCAL_MEMORY;
		arg->size = LOCAL_SIZE_BYTES;
		return;
	}
	if (space == SPACE_CONSTANT) {
		arg->qualifier = CONSTANT;
		arg->read_only = true;
	}
	arg->bundle = format("gmem_%s", arg->name);
}

static void add_kernel(CXCursor function, void *design)
{
	CXType signature = clang_getCanonicalType(clang_getCursorType(function));
	struct kernel *kernel;

	/* That of kernels is the one convention for which libclang has no name. */
	if (clang_getFunctionTypeCallingConv(signature) != CXCallingConv_Unexposed)
		return;
	kernel = kernel_add(design, function, CIRCUIT_OPENCL);
	kernel->protocol = MFPGA_DESC_HLS_HS;
	read_group_size(kernel, clang_getCanonicalCursor(function));
	read_group_size(kernel, function);
	for (unsigned int i = 0; i < kernel->parameter_count; i++)
		if (is_buffer(&kernel->args[i]))
			classify_pointer(&kernel->args[i], clang_getArgType(signature, i));
}

/* Without its line markers the text is the same wherever the source was, and is built once. */
static void write_text(FILE *out, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\n");

		if (length && !(text[0] == '#' && text[1] == ' ' && isdigit(text[2])))
			fprintf(out, "%.*s\n", (int)length, text);
		text += length + (text[length] == '\n');
	}
}

void opencl_add(struct design *design, const struct source *source, const struct options *options)
{
	struct code *code = code_add(design, CIRCUIT_OPENCL);
	FILE *out = open_memstream(&code->bytes, &code->size);

	if (!out)
		err(EXIT_FAILURE, "open_memstream");
	clang_visitChildren(clang_getTranslationUnitCursor(source->unit), check_variable, NULL);
	source_visit_functions(source, add_kernel, design);

	fputs("-w", out);
	for (unsigned int i = 0; i < options->opencl.count; i++)
		fprintf(out, " %s", options->opencl.items[i]);
	fputc(0, out);
	write_text(out, source->text);
	fputc(0, out);
	close_output(out);
}
