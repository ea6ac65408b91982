// SPDX-License-Identifier: MIT
/*
 * Which functions the sources declare, define and use. OpenCL C is only linked
 * in the emulator, where a missing function would be a fault without a message.
 */
#include <err.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

struct symbol {
	char *name;
	bool used;
	/* The rest is for OpenCL C. Its built-in functions are never declared. */
	bool declared, defined;
	CXTranslationUnit exported;
	CXSourceLocation first_use;
	bool opencl_use;
};

static void *symbols;
static bool work_items_used;

static int compare(const void *a, const void *b)
{
	return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

static struct symbol *intern(CXCursor function)
{
	struct symbol *symbol = must_calloc(1, sizeof(*symbol)), **node;

	symbol->name = take_string(clang_getCursorSpelling(function));
	node = (struct symbol **)tsearch(symbol, &symbols, compare);
	if (!node)
		err(EXIT_FAILURE, "tsearch");
	if (*node != symbol) {
		free(symbol->name);
		free(symbol);
	}
	return *node;
}

static void note_opencl_function(CXCursor function)
{
	struct symbol *symbol = intern(function);

	symbol->declared = true;
	if (!clang_isCursorDefinition(function))
		return;
	symbol->defined = true;
	if (clang_getCursorLinkage(function) != CXLinkage_External ||
	    clang_Cursor_isFunctionInlined(function))
		return;
	/* Overloads share a name, so only another source's definition is a clash. */
	if (symbol->exported && symbol->exported != clang_Cursor_getTranslationUnit(function))
		fail_at(clang_getCursorLocation(function), "'%s' is defined twice", symbol->name);
	symbol->exported = clang_Cursor_getTranslationUnit(function);
}

static void note_use(CXCursor use, bool opencl)
{
	CXCursor target = clang_getCursorReferenced(use);
	struct symbol *symbol;

	if (target.kind != CXCursor_FunctionDecl)
		return;
	symbol = intern(target);
	symbol->used = true;
	if (!opencl || symbol->opencl_use)
		return;
	symbol->opencl_use = true;
	symbol->first_use = clang_getCursorLocation(use);
	work_items_used |= !symbol->declared && !strncmp(symbol->name, "get_", strlen("get_"));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
	const struct source *source = data;

	if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
		return CXChildVisit_Continue;
	if (cursor.kind == CXCursor_FunctionDecl && source->dialect == OPENCL_C)
		note_opencl_function(cursor);
	if (cursor.kind == CXCursor_DeclRefExpr)
		note_use(cursor, source->dialect == OPENCL_C);
	return CXChildVisit_Recurse;
}

void symbols_collect(const struct source *source)
{
	clang_visitChildren(clang_getTranslationUnitCursor(source->unit), visit, (void *)source);
}

static void check_defined(const void *node, VISIT order, int depth)
{
	const struct symbol *symbol = *(struct symbol *const *)node;

	if (symbol->opencl_use && symbol->declared && !symbol->defined)
		fail_at(symbol->first_use, "'%s' is used, but no source defines it", symbol->name);
}

void symbols_check_opencl(void)
{
	twalk(symbols, check_defined);
}

bool symbols_is_used(const char *name)
{
	struct symbol key = { .name = (char *)name };
	struct symbol **node = (struct symbol **)tfind(&key, &symbols, compare);

	return node && (*node)->used;
}

/* All the work-item functions, and no other built-in one, begin with "get_". */
bool symbols_use_work_items(void)
{
	return work_items_used;
}
