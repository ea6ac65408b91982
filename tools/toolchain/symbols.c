// SPDX-License-Identifier: MIT
/*
 * Which functions the sources declare, define and use. OpenCL C is only linked
 * in the emulator, where a missing or recursive function would be a mere fault.
 */
#include <err.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

struct call {
	struct symbol *callee;
	CXSourceLocation location;
	struct call *next;
};

struct symbol {
	/* The same in every source, and unlike that of any other function with its name. */
	char *key;
	char *name;
	bool used;
	/* The rest is for OpenCL C, whose built-in functions are never declared. */
	bool declared, defined, exported;
	/* It is printf(), or leads to it. */
	bool prints;
	struct call *calls;
	enum { UNCHECKED, CHECKING, CHECKED } state;
};

struct walk {
	bool opencl;
	/* The OpenCL function whose body this is. */
	struct symbol *caller;
};

static void *symbols;
static bool work_items_used;

static int compare(const void *a, const void *b)
{
	return strcmp(((const struct symbol *)a)->key, ((const struct symbol *)b)->key);
}

static struct symbol *intern(CXCursor function)
{
	struct symbol *symbol = must_calloc(1, sizeof(*symbol)), **node;

	symbol->key = take_string(clang_getCursorUSR(function));
	node = (struct symbol **)tsearch(symbol, &symbols, compare);
	if (!node)
		err(EXIT_FAILURE, "tsearch");
	if (*node == symbol) {
		symbol->name = take_string(clang_getCursorSpelling(function));
	} else {
		free(symbol->key);
		free(symbol);
	}
	return *node;
}

static void note_definition(struct symbol *symbol, CXCursor function)
{
	symbol->defined = true;
	if (clang_getCursorLinkage(function) != CXLinkage_External ||
	    clang_Cursor_isFunctionInlined(function))
		return;
	if (symbol->exported)
		fail_at(clang_getCursorLocation(function), "'%s' is defined twice", symbol->name);
	symbol->exported = true;
}

static void note_opencl_function(struct walk *walk, CXCursor function)
{
	struct symbol *symbol = intern(function);

	symbol->declared = true;
	if (!clang_isCursorDefinition(function))
		return;
	note_definition(symbol, function);
	walk->caller = symbol;
}

static void note_use(struct symbol *caller, CXCursor use)
{
	CXCursor target = clang_getCursorReferenced(use);
	struct symbol *symbol;
	struct call *call;

	if (target.kind != CXCursor_FunctionDecl)
		return;
	symbol = intern(target);
	symbol->used = true;
	if (!caller)
		return;
	if (!symbol->declared && !strncmp(symbol->name, "get_", strlen("get_")))
		work_items_used = true;
	call = must_calloc(1, sizeof(*call));
	*call = (struct call){ symbol, clang_getCursorLocation(use), caller->calls };
	caller->calls = call;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct walk *walk = data;

	if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
		return CXChildVisit_Continue;
	if (cursor.kind == CXCursor_FunctionDecl && walk->opencl)
		note_opencl_function(walk, cursor);
	if (cursor.kind == CXCursor_DeclRefExpr)
		note_use(walk->caller, cursor);
	return CXChildVisit_Recurse;
}

void symbols_collect(const struct source *source)
{
	clang_visitChildren(clang_getTranslationUnitCursor(source->unit), visit,
			    &(struct walk){ .opencl = source->dialect == OPENCL_C });
}

static void check_calls(struct symbol *symbol)
{
	if (symbol->state == CHECKED)
		return;
	symbol->state = CHECKING;
	symbol->prints = !strcmp(symbol->name, "printf");
	for (const struct call *call = symbol->calls; call; call = call->next) {
		struct symbol *callee = call->callee;

		if (callee->declared && !callee->defined)
			fail_at(call->location, "'%s' is used, but no source defines it",
				callee->name);
		if (callee->state == CHECKING)
			fail_at(call->location, "'%s' is recursive, which OpenCL C forbids",
				callee->name);
		check_calls(callee);
		symbol->prints |= callee->prints;
	}
	symbol->state = CHECKED;
}

static void check_node(const void *node, VISIT order, int depth)
{
	check_calls(*(struct symbol *const *)node);
}

void symbols_check_opencl(void)
{
	twalk(symbols, check_node);
}

bool symbols_is_used(CXCursor function)
{
	return intern(function)->used;
}

bool symbols_prints(CXCursor function)
{
	return intern(function)->prints;
}

/* All the work-item functions, and no other built-in one, begin with "get_". */
bool symbols_use_work_items(void)
{
	return work_items_used;
}
