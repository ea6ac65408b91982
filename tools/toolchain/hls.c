// SPDX-License-Identifier: MIT
/* Finds the top functions of HLS C and C++, and compiles them for the emulator's CPU. */
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define EXPORT "__attribute__((visibility(\"default\")))"

struct search {
	struct design *design;
	const struct source *source;
	/* Some function has an interface, so those without are no kernels. */
	bool has_interfaces;
	FILE *out;
};

static bool is_mode(const struct interface *interface, const char *mode)
{
	return !strcasecmp(interface->mode, mode);
}

static void apply_to_block(struct kernel *kernel, const struct interface *interface)
{
	if (is_mode(interface, "ap_ctrl_hs"))
		kernel->protocol = MFPGA_DESC_HLS_HS;
	else if (is_mode(interface, "ap_ctrl_chain"))
		kernel->protocol = MFPGA_DESC_HLS_CHAIN;
	else if (!is_mode(interface, "s_axilite"))
		fail_at(interface->location,
			"%s is not supported: a kernel has ap_ctrl_hs or ap_ctrl_chain",
			interface->mode);
}

static void apply_master(struct arg *arg, const struct interface *interface)
{
	if (!is_buffer(arg))
		fail_at(interface->location, "m_axi needs a pointer or an array, unlike '%s'",
			arg->name);
	if (interface->offset && strcasecmp(interface->offset, "slave") != 0)
		fail_at(interface->location,
			"offset=%s is not supported: an address arrives by offset=slave",
			interface->offset);
	if (interface->bundle)
		arg->bundle = interface->bundle;
}

static void apply_offset(struct arg *arg, const struct interface *interface)
{
	char *end;
	unsigned long offset = strtoul(interface->offset, &end, 0);

	if (*end || offset < HLS_FIRST_ARG || offset % 4 || offset >= MFPGA_DESC_MAX_ARG_END)
		fail_at(interface->location, "offset=%s is no place for an argument's register",
			interface->offset);
	arg->offset = offset;
}

static void apply(struct kernel *kernel, const struct interface *interface)
{
	struct arg *arg = kernel_find_arg(kernel, interface->port);

	if (!arg && !strcasecmp(interface->port, "return"))
		apply_to_block(kernel, interface);
	else if (!arg)
		fail_at(interface->location, "'%s' has no argument '%s'", kernel->name,
			interface->port);
	else if (is_mode(interface, "m_axi"))
		apply_master(arg, interface);
	else if (is_mode(interface, "s_axilite") && interface->offset)
		apply_offset(arg, interface);
	else if (is_mode(interface, "axis") || is_mode(interface, "ap_fifo"))
		fail_at(interface->location, "streams (%s) are not supported at the interface",
			interface->mode);
	else if (!is_mode(interface, "s_axilite") && !is_mode(interface, "ap_none") &&
		 !is_mode(interface, "ap_stable"))
		fail_at(interface->location, "%s is not supported: use m_axi or s_axilite",
			interface->mode);
}

static void check_parameter(CXCursor function, unsigned int index)
{
	CXType signature = clang_getCanonicalType(clang_getCursorType(function));
	CXCursor parameter = clang_Cursor_getArgument(function, index);
	CXSourceLocation location = clang_getCursorLocation(parameter);
	CXType type = clang_getArgType(signature, index);
	enum CXTypeKind target = clang_getPointeeType(type).kind;
	char *spelling = take_string(clang_getTypeSpelling(type));

	if (strstr(spelling, "hls::stream<"))
		fail_at(location, "streams (hls::stream) are not supported at the interface");
	if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference)
		fail_at(location, "references are not supported at the interface; use a pointer");
	if (target == CXType_Pointer || target == CXType_FunctionProto)
		fail_at(location, "pointers to pointers or functions are not supported");
	free(spelling);
}

static bool returns_nothing(CXCursor function)
{
	return clang_getCanonicalType(clang_getCursorResultType(function)).kind == CXType_Void;
}

static bool has_c_linkage(CXCursor function)
{
	CXString symbol = clang_Cursor_getMangling(function);
	bool mangled = !strncmp(clang_getCString(symbol), "_Z", strlen("_Z"));

	clang_disposeString(symbol);
	return !mangled;
}

/* A function below the top may have interfaces too, but no registers. */
static bool declares_top(CXCursor function, const struct interface *interfaces, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (is_mode(&interfaces[i], "s_axilite"))
			return true;
	return count && !symbols_is_used(function);
}

static bool looks_like_top(CXCursor function)
{
	return has_c_linkage(function) && returns_nothing(function) &&
	       !clang_Cursor_isFunctionInlined(function) && !symbols_is_used(function);
}

/* C++ deduces the types, whose names may not be visible here. C converts any pointer. */
static void write_entry(FILE *out, const struct kernel *kernel, enum dialect dialect)
{
	static const char entry[] = EXPORT " void " CIRCUIT_ENTRY_PREFIX;
	const char *name = kernel->name;

	if (dialect == HLS_CXX) {
		fprintf(out, "template <class... T> static void __call_%s(void (*__top)(T...), ",
			name);
		fputs("void **__values) { __top(", out);
	} else {
		fprintf(out, "%s%s(void **__values) { %s(", entry, name, name);
	}
	for (unsigned int i = 0; i < kernel->parameter_count; i++) {
		const struct arg *arg = &kernel->args[i];

		fputs(i ? ", " : "", out);
		if (dialect == HLS_CXX)
			fprintf(out, "*(__type_pack_element<%u, T...> *)", i);
		else
			fprintf(out, "*(__typeof__(%s) *)", is_buffer(arg) ? "void *" : arg->type);
		fprintf(out, "__values[%u]", i);
	}
	fputs("); }\n", out);
	if (dialect == HLS_CXX)
		fprintf(out, "extern \"C\" %s%s(void **__values) { __call_%s(%s, __values); }\n",
			entry, name, name, name);
}

/* The defaults are those of Vitis's kernel flow. */
static void add_top(struct search *search, CXCursor function, const struct interface *interfaces,
		    unsigned int count)
{
	struct kernel *kernel;

	if (!returns_nothing(function))
		fail_at(clang_getCursorLocation(function), "a kernel must return void");
	for (int i = 0; i < clang_Cursor_getNumArguments(function); i++)
		check_parameter(function, i);

	kernel = kernel_add(search->design, function, CIRCUIT_NATIVE);
	kernel->protocol = MFPGA_DESC_HLS_CHAIN;
	for (unsigned int d = 0; d < 3; d++)
		kernel->group_size[d] = 1;
	for (unsigned int i = 0; i < kernel->parameter_count; i++)
		if (is_buffer(&kernel->args[i]))
			kernel->args[i].bundle = "gmem";
	for (unsigned int i = 0; i < count; i++)
		apply(kernel, &interfaces[i]);
	write_entry(search->out, kernel, search->source->dialect);
}

static void add_if_declared(CXCursor function, void *data)
{
	struct search *search = data;
	struct interface *interfaces;
	unsigned int count = pragma_read_interfaces(search->source, function, &interfaces);

	if (clang_getCursorLinkage(function) == CXLinkage_External &&
	    declares_top(function, interfaces, count)) {
		search->has_interfaces = true;
		add_top(search, function, interfaces, count);
	}
	free(interfaces);
}

static void add_if_likely(CXCursor function, void *search)
{
	if (clang_getCursorLinkage(function) == CXLinkage_External && looks_like_top(function))
		add_top(search, function, NULL, 0);
}

void hls_add(struct design *design, const struct source *source)
{
	struct search search = { design, source, .out = open_output(source->path, "ae") };

	source_visit_functions(source, add_if_declared, &search);
	if (!search.has_interfaces)
		source_visit_functions(source, add_if_likely, &search);
	close_output(search.out);
	words_add(&design->native_inputs,
		  source->dialect == HLS_CXX ? "-xc++-cpp-output" : "-xcpp-output");
	words_add(&design->native_inputs, source->path);
}

void hls_link(struct design *design, const struct options *options)
{
	static const char *const flags[] = {
		"--driver-mode=g++",
		"-shared",
		"-fPIC",
		"-O2",
		"-w",
		"-fvisibility=hidden",
		"-fno-strict-aliasing",
		/* Hardware neither fuses operations nor drops a loop for having no end. */
		"-ffp-contract=off",
		"-fno-finite-loops",
		/* The linker's errors get lines, and its output no trace of any path. */
		"-gline-tables-only",
		"-Wl,--strip-all,--build-id=none,--as-needed,-z,defs,-z,noseparate-code",
		NULL,
	};
	char *path = format("%s/native.so", options->folder);
	struct words words = {};
	struct code *code;

	words_extend(&words, flags);
	words_extend(&words, design->native_inputs.items);
	words_extend(&words, (const char *[]){ "-o", path, NULL });
	run_clang(&words);
	code = code_add(design, CIRCUIT_NATIVE);
	code->bytes = read_file(path, &code->size);
	free((void *)words.items);
	free(path);
}
