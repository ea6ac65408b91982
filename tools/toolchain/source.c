// SPDX-License-Identifier: MIT
/*
 * Preprocesses a source and parses the result, so that the text which is checked
 * is the one that is compiled. Line markers keep the places of errors.
 */
#include <ctype.h>
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

static const struct {
	const char *suffix;
	enum dialect dialect;
} suffixes[] = {
	{ ".cl", OPENCL_C }, { ".c", HLS_C },	  { ".cpp", HLS_CXX },
	{ ".cc", HLS_CXX },  { ".cxx", HLS_CXX }, { ".o", OPENCL_C },
};

/* An object is this line, a line of options, and the preprocessed text. */
#define OBJECT_HEADER "mfpga-toolchain-emu object 1\n"

static const char opencl_header[] = CLANG_RESOURCES "/include/opencl-c-base.h";

/*
 * OpenCL's macros are expanded here, but PoCL has its own declarations. Vitis
 * takes a hint to unroll in places where clang does not, so those are dropped.
 */
static const char *const preprocess_flags[][7] = {
	[OPENCL_C] = { "-xcl", "-cl-no-stdinc", "-imacros", opencl_header,
		       "-D__OPENCL_VERSION__=300", "-Dopencl_unroll_hint(factor)=" },
	[HLS_C] = { "-xc" },
	[HLS_CXX] = { "-xc++", "-idirafter", HLS_HEADERS },
};

static const char *const parse_flags[][4] = {
	[OPENCL_C] = { "-xcl", "-resource-dir", CLANG_RESOURCES },
	[HLS_C] = { "-xc", "-undef" },
	[HLS_CXX] = { "-xc++", "-undef" },
};

/* Vendors' hints, the host's calling convention, and what is only suspect outside a macro. */
static const char *const ignored_warnings[] = {
	"-Wno-unknown-attributes",
	"-Wno-psabi",
	"-Wno-constant-logical-operand",
	"-Wno-parentheses-equality",
	"-Wno-tautological-compare",
	"-Wno-unused-value",
	NULL,
};

char *take_string(CXString string)
{
	char *text = format("%s", clang_getCString(string));

	clang_disposeString(string);
	return text;
}

static void print_place(CXSourceLocation location, const char *severity)
{
	unsigned int line, column;
	CXString file;

	clang_getPresumedLocation(location, &file, &line, &column);
	if (line)
		fprintf(stderr, "%s:%u:%u: ", clang_getCString(file), line, column);
	fprintf(stderr, "%s: ", severity);
	clang_disposeString(file);
}

void fail_at(CXSourceLocation location, const char *pattern, ...)
{
	va_list arguments;

	print_place(location, "error");
	va_start(arguments, pattern);
	vfprintf(stderr, pattern, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

static bool starts_declaration(const char *text, const char *keyword)
{
	size_t length = strlen(keyword);

	return !strncmp(text, keyword, length) && text[length] == ' ' && isalpha(text[length + 1]);
}

/* These are keywords only to the vendors' compilers, and leave clang confused. */
static void refuse_keywords(const struct source *source, CXSourceLocation location)
{
	unsigned int offset;
	CXFile file;

	clang_getFileLocation(location, &file, NULL, NULL, &offset);
	if (source->dialect != OPENCL_C ||
	    !clang_File_isEqual(file, clang_getFile(source->unit, source->path)))
		return;
	if (starts_declaration(source->text + offset, "pipe"))
		fail_at(location, "pipes are not supported");
	if (starts_declaration(source->text + offset, "channel"))
		fail_at(location, "channels are not supported");
}

static void print_diagnostic(CXDiagnostic diagnostic)
{
	static const char *const names[] = { "note", "note", "warning", "error", "error" };
	CXString message = clang_getDiagnosticSpelling(diagnostic);

	print_place(clang_getDiagnosticLocation(diagnostic),
		    names[clang_getDiagnosticSeverity(diagnostic)]);
	fprintf(stderr, "%s\n", clang_getCString(message));
	clang_disposeString(message);
}

static void report(const struct source *source)
{
	bool failed = false;

	for (unsigned int i = 0; i < clang_getNumDiagnostics(source->unit); i++) {
		CXDiagnostic diagnostic = clang_getDiagnostic(source->unit, i);
		CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);

		if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
			refuse_keywords(source, clang_getDiagnosticLocation(diagnostic));
			failed = true;
		}
		print_diagnostic(diagnostic);
		for (unsigned int j = 0; j < clang_getNumDiagnosticsInSet(notes); j++)
			print_diagnostic(clang_getDiagnosticInSet(notes, j));
	}
	if (failed)
		exit(EXIT_FAILURE);
}

static enum dialect find_dialect(const char *name)
{
	const char *suffix = strrchr(name, '.');

	for (unsigned int i = 0; suffix && i < ARRAY_SIZE(suffixes); i++)
		if (!strcasecmp(suffix, suffixes[i].suffix))
			return suffixes[i].dialect;
	errx(EXIT_FAILURE, "%s: a source's name ends in .cl, .c, .cpp, .cc, .cxx or .o", name);
}

static struct words make_flags(const struct source *source, const char *const *flags,
			       const struct options *options)
{
	struct words words = {};

	words_extend(&words, flags);
	words_extend(&words, ignored_warnings);
	words_extend(&words, options->warnings.items);
	if (source->dialect != OPENCL_C)
		return words;
	words_extend(&words, source->options.items);
	words_extend(&words, (const char *[]){ "-Xclang", "-cl-ext=-all," CLANG_EXTENSIONS, NULL });
	return words;
}

static void preprocess(struct source *source, const struct options *options)
{
	struct words words = make_flags(source, preprocess_flags[source->dialect], options);
	const char *name = source->name;
	size_t size;

	/* Clang would take it for an option, or for a file of options. */
	if (strchr("-@", name[0]))
		name = format("./%s", name);
	words_extend(&words, options->preprocessor.items);
	words_extend(&words, (const char *[]){ "-E", "-o", source->path, name, NULL });
	run_clang(&words);
	free((void *)words.items);
	source->text = read_file(source->path, &size);
}

static void read_object(struct source *source)
{
	size_t size;
	char *text = read_file(source->name, &size), *line, *word;
	FILE *out;

	if (strncmp(text, OBJECT_HEADER, strlen(OBJECT_HEADER)) != 0)
		errx(EXIT_FAILURE, "%s is not an object of this toolchain", source->name);
	text += strlen(OBJECT_HEADER);
	line = strsep(&text, "\n");
	while ((word = strsep(&line, " ")) && *word)
		words_add(&source->options, opencl_check_option(word));

	source->text = text ?: "";
	out = open_output(source->path, "we");
	fputs(source->text, out);
	close_output(out);
}

/* So that the same files give the same object, wherever they are. */
static void write_without_folder(FILE *out, const struct source *source)
{
	const char *slash = strrchr(source->name, '/');
	const int folder = slash ? (int)(slash + 1 - source->name) : 0;

	for (const char *line = source->text, *end; *line; line = end) {
		const char *name = line + strspn(line, "# 0123456789");

		end = strchrnul(line, '\n');
		end += !!*end;
		if (*line == '#' && *name == '"' && !strncmp(name + 1, source->name, folder)) {
			fwrite(line, 1, name + 1 - line, out);
			line = name + 1 + folder;
		}
		fwrite(line, 1, end - line, out);
	}
}

void source_write_object(const struct source *source, const char *path)
{
	FILE *out = open_output(path, "we");

	fputs(OBJECT_HEADER, out);
	for (unsigned int i = 0; i < source->options.count; i++)
		fprintf(out, "%s ", source->options.items[i]);
	fputc('\n', out);
	write_without_folder(out, source);
	close_output(out);
}

static void parse(struct source *source, const struct options *options)
{
	struct words words = make_flags(source, parse_flags[source->dialect], options);

	if (clang_parseTranslationUnit2(clang_createIndex(0, 0), source->path, words.items,
					(int)words.count, NULL, 0, 0, &source->unit))
		errx(EXIT_FAILURE, "%s: clang gave up", source->name);
	free((void *)words.items);
	report(source);
}

void source_open(struct source *source, const char *name, unsigned int number,
		 const struct options *options)
{
	source->name = name;
	source->dialect = find_dialect(name);
	source->path = format("%s/source%u.i", options->folder, number);
	if (!strcasecmp(strrchr(name, '.'), ".o")) {
		read_object(source);
	} else {
		source->options = options->opencl;
		preprocess(source, options);
	}
	parse(source, options);
}

struct visit {
	function_fn visit;
	void *data;
};

static enum CXChildVisitResult visit_function(CXCursor cursor, CXCursor parent, CXClientData data)
{
	const struct visit *visit = data;

	if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
		return CXChildVisit_Continue;
	if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor))
		visit->visit(cursor, visit->data);
	return cursor.kind == CXCursor_LinkageSpec ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* Visits the functions that the user defines outside any namespace or class. */
void source_visit_functions(const struct source *source, function_fn visit, void *data)
{
	clang_visitChildren(clang_getTranslationUnitCursor(source->unit), visit_function,
			    &(struct visit){ visit, data });
}
