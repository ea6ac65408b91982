/* SPDX-License-Identifier: MIT */
/* The program runs once and briefly: any error ends it, and little is ever freed. */
#ifndef TOOLCHAIN_H
#define TOOLCHAIN_H

#include <clang-c/Index.h>
#include <stdio.h>
#include <sysexits.h>

#include "circuit.h"
#include "util.h"

/* Where the control block of Vitis HLS ends. */
#define HLS_FIRST_ARG 0x10

/* Strings that end with NULL, as a command does. */
struct words {
	const char **items;
	unsigned int count;
};

struct region {
	unsigned int index;
	uint64_t size;
	uint32_t banks;
};

struct shell {
	bool altera;
	uint8_t uuid[16];
	uint32_t idcode;
	const char *part;
	const char *bank_names[MFPGA_DESC_MAX_BANKS];
	struct region regions[MFPGA_DESC_MAX_REGIONS];
	unsigned int region_count;
};

struct options {
	const char *folder;
	/* For the preprocessor; for every language; for OpenCL C only. */
	struct words preprocessor, warnings, opencl;
	/* Each is KERNEL.PORT:BANK. */
	struct words wires;
	uint64_t pad;
	unsigned int runs;
	enum mfpga_desc_protocol csr;
	/* Mask of those to build, or 0 for all. */
	uint32_t regions;
	bool compile_only;
};

/* Vitis's numbers. */
enum qualifier { SCALAR, GLOBAL, CONSTANT, LOCAL };

struct arg {
	const char *name;
	const char *type;
	enum qualifier qualifier;
	bool read_only;
	/* A buffer's port, and the bank that it is wired to, as a mask; 0 for all. */
	const char *bundle;
	uint32_t bank;
	unsigned int offset;
	unsigned int size;
	enum mfpga_desc_role role;
	unsigned int dimension;
};

struct kernel {
	const char *name;
	CXSourceLocation location;
	enum circuit_language language;
	enum mfpga_desc_protocol protocol;
	/* Zeros if any will do. */
	unsigned int group_size[3];
	/* Of OpenCL C. */
	const char *attributes;
	uint64_t local_bytes;
	bool prints;
	/* The parameters come first, and layout_kernel() adds the hidden ones. */
	struct arg args[MFPGA_DESC_MAX_ARGS];
	unsigned int parameter_count;
	unsigned int arg_count;
};

enum dialect { OPENCL_C, HLS_C, HLS_CXX };

struct source {
	const char *name;
	enum dialect dialect;
	/* OpenCL's, which an object brings with it. */
	struct words options;
	/* The preprocessed file and its text. */
	const char *path;
	const char *text;
	CXTranslationUnit unit;
};

struct code {
	enum circuit_language language;
	char *bytes;
	size_t size;
};

struct design {
	struct kernel kernels[MFPGA_DESC_MAX_KERNELS];
	unsigned int kernel_count;
	struct code units[CIRCUIT_MAX_UNITS];
	unsigned int unit_count;
	/* The arguments that give clang the sources of the native unit. */
	struct words native_inputs;
};

static inline bool is_buffer(const struct arg *arg)
{
	return arg->qualifier == GLOBAL || arg->qualifier == CONSTANT;
}

/* files.c */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
void words_add(struct words *words, const char *word);
void words_extend(struct words *words, const char *const *more);
void run_clang(const struct words *arguments);
char *read_file(const char *path, size_t *size);
FILE *open_output(const char *path, const char *mode);
void close_output(FILE *file);

/* shell.c */
void shell_read(struct shell *shell, const char *path);
uint32_t shell_find_bank(const struct shell *shell, const char *name);

/* source.c */
void source_open(struct source *source, const char *name, unsigned int number,
		 const struct options *options);
void source_write_object(const struct source *source, const char *path);
char *take_string(CXString string);
_Noreturn void fail_at(CXSourceLocation location, const char *pattern, ...)
	__attribute__((format(printf, 2, 3)));
typedef void (*function_fn)(CXCursor function, void *data);
void source_visit_functions(const struct source *source, function_fn visit, void *data);

/* symbols.c */
void symbols_collect(const struct source *source);
void symbols_check_opencl(void);
bool symbols_is_used(CXCursor function);
bool symbols_prints(CXCursor function);
bool symbols_use_work_items(void);

/* kernel.c */
struct kernel *kernel_add(struct design *design, CXCursor function, enum circuit_language language);
struct arg *kernel_find_arg(struct kernel *kernel, const char *name);
struct code *code_add(struct design *design, enum circuit_language language);

/* opencl.c, hls.c */
const char *opencl_check_option(const char *word);
void opencl_add(struct design *design, const struct source *source);
void hls_add(struct design *design, const struct source *source);
void hls_link(struct design *design, const struct options *options);

/* pragma.c */
struct interface {
	CXSourceLocation location;
	const char *mode, *port, *bundle, *offset;
};

unsigned int pragma_read_interfaces(const struct source *source, CXCursor function,
				    struct interface **interfaces);

/* layout.c */
void layout_kernel(struct kernel *kernel, const struct shell *shell, const struct options *options);
void layout_wire(struct design *design, const struct shell *shell, const struct options *options);
const char *layout_misfit(const struct design *design, const struct shell *shell,
			  const struct region *region);

/* assemble.c, amd.c, altera.c, xml.c */
struct circuit *assemble(const struct design *design, const struct shell *shell,
			 const struct region *region);
void amd_write(FILE *out, const struct circuit *circuit, const struct shell *shell,
	       const struct options *options);
void altera_write(FILE *out, const struct circuit *circuit, uint64_t pad);
void xml_write(const char *path, const struct design *design);

#endif
