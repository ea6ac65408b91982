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

static const char *const opencl_options[] = {
	"-cl-denorms-are-zero",
	"-cl-fast-relaxed-math",
	"-cl-finite-math-only",
	"-cl-fp32-correctly-rounded-divide-sqrt",
	"-cl-kernel-arg-info",
	"-cl-mad-enable",
	"-cl-no-signed-zeros",
	"-cl-opt-disable",
	"-cl-single-precision-constant",
	"-cl-std=CL1.0",
	"-cl-std=CL1.1",
	"-cl-std=CL1.2",
	"-cl-std=CL3.0",
	"-cl-strict-aliasing",
	"-cl-uniform-work-group-size",
	"-cl-unsafe-math-optimizations",
};

const char *opencl_check_option(const char *word)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(opencl_options); i++)
		if (!strcmp(word, opencl_options[i]))
			return word;
	errx(EX_USAGE, "the option '%s' is not supported", word);
}

static const char *unsupported_kind(enum CXTypeKind kind)
{
	if (kind >= CXType_OCLImage1dRO && kind <= CXType_OCLImage3dRW)
		return "images";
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

static void read_group_size(struct kernel *kernel, char *at)
{
	uint64_t items = 1;

	for (unsigned int d = 0; d < 3; d++) {
		kernel->group_size[d] = strtoul(at + 1, &at, 10);
		items *= kernel->group_size[d];
		if (items > CIRCUIT_GROUP_ITEMS)
			fail_at(kernel->location, "a work-group has at most %d work-items",
				CIRCUIT_GROUP_ITEMS);
	}
}

/* Cuts the text after the first closing bracket, and takes out the spaces after commas. */
static void tighten(char *attribute)
{
	char *to = attribute;

	for (const char *from = attribute; *from && *from != ')'; from++)
		if (*from != ' ' || from[-1] != ',')
			*to++ = *from;
	memcpy(to, ")", sizeof(")"));
}

/* libclang has no cursors for these attributes, but prints them with their values worked out. */
static void read_attributes(struct kernel *kernel, CXCursor declaration)
{
	static const char *const names[] = { "reqd_work_group_size(", "work_group_size_hint(",
					     "vec_type_hint(" };
	CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
	char *text;

	clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
	text = take_string(clang_getCursorPrettyPrinted(declaration, policy));
	clang_PrintingPolicy_dispose(policy);
	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		const char *at = strstr(text, format("__attribute__((%s", names[i]));
		char *attribute;

		if (!at || strstr(kernel->attributes, names[i]))
			continue;
		attribute = format("%s", at + strlen("__attribute__(("));
		tighten(attribute);
		if (!i)
			read_group_size(kernel, strchr(attribute, '('));
		kernel->attributes = format("%s%s%s", kernel->attributes,
					    *kernel->attributes ? " " : "", attribute);
		free(attribute);
	}
	free(text);
}

static enum CXChildVisitResult count_local(CXCursor cursor, CXCursor parent, CXClientData data)
{
	CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
	struct kernel *kernel = data;

	if (cursor.kind == CXCursor_VarDecl && clang_getAddressSpace(type) == SPACE_LOCAL)
		kernel->local_bytes += clang_Type_getSizeOf(type);
	if (kernel->local_bytes > CIRCUIT_LOCAL_MEMORY)
		fail_at(clang_getCursorLocation(cursor),
			"a kernel has at most %d bytes of local memory", CIRCUIT_LOCAL_MEMORY);
	return CXChildVisit_Recurse;
}

static void add_printf_arg(struct kernel *kernel)
{
	if (kernel->arg_count == MFPGA_DESC_MAX_ARGS)
		fail_at(kernel->location, "'%s' has no argument to spare for printf", kernel->name);
	kernel->args[kernel->arg_count++] = (struct arg){ MFPGA_PRINTF_ARG, "char *", GLOBAL,
							  .bundle = "gmem_" MFPGA_PRINTF_ARG,
							  .size = sizeof(uint64_t) };
	kernel->parameter_count++;
	kernel->prints = true;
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
	kernel->attributes = "";
	read_attributes(kernel, clang_getCanonicalCursor(function));
	read_attributes(kernel, function);
	clang_visitChildren(function, count_local, kernel);
	for (unsigned int i = 0; i < kernel->parameter_count; i++)
		if (is_buffer(&kernel->args[i]))
			classify_pointer(&kernel->args[i], clang_getArgType(signature, i));
	if (symbols_prints(function))
		add_printf_arg(kernel);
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

void opencl_add(struct design *design, const struct source *source)
{
	struct code *code = code_add(design, CIRCUIT_OPENCL);
	FILE *out = open_memstream(&code->bytes, &code->size);

	if (!out)
		err(EXIT_FAILURE, "open_memstream");
	clang_visitChildren(clang_getTranslationUnitCursor(source->unit), check_variable, NULL);
	source_visit_functions(source, add_kernel, design);

	fputs("-w", out);
	/* What the emulator puts in front needs OpenCL C 1.2, which takes all older programs. */
	for (unsigned int i = 0; i < source->options.count; i++)
		fprintf(out, " %s",
			strstr(source->options.items[i], "=CL1.") ? "-cl-std=CL1.2" :
								    source->options.items[i]);
	fputc(0, out);
	write_text(out, source->text);
	fputc(0, out);
	close_output(out);
}
