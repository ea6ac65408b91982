// SPDX-License-Identifier: MIT
/* mfpga-toolchain-emu: what Vivado and Quartus are to a card, for the emulated shells. */
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

/* Leaves room for the packets within MFPGA_DESC_MAX_BITSTREAM. */
#define MAX_PAD (511 * MIB)
#define MAX_RUNS 64

static const char usage[] =
	"Usage: mfpga-toolchain-emu SHELL.json FOLDER [OPTION]... -- SOURCE...\n"
	"\n"
	"Builds OpenCL C (.cl), its objects (.o) and HLS (.c, .cpp) for each region of an\n"
	"emulated shell. 'mfpga image build' runs it.\n"
	"\n"
	"  -c                       compile one OpenCL source to FOLDER/object.o\n"
	"  -IFOLDER, -DNAME[=VALUE], -UNAME, -w, -Werror, -cl-...\n"
	"                           as for any compiler\n"
	"  --bank=KERNEL.PORT:BANK  wire an argument's port, or a bundle, to one bank\n"
	"  --csr=4|5                the version of Altera's kernel CSR (5)\n"
	"  --pad=SIZE               make bitstreams this large; K and M are powers of two\n"
	"  --region=N               build only the regions named so\n"
	"  --runs=N                 write AMD's bitstreams as N runs of packets (1)\n";

/* Returns what follows the prefix, unless that is nothing. */
static const char *after(const char *word, const char *prefix)
{
	size_t length = strlen(prefix);

	return !strncmp(word, prefix, length) && word[length] ? word + length : NULL;
}

static uint64_t parse_number(const char *word, uint64_t least, uint64_t most)
{
	const char *text = strchr(word, '=') + 1;
	uint64_t number, unit = 1;
	char *end;

	number = strtoull(text, &end, 10);
	if (toupper(*end) == 'K')
		unit = KIB;
	else if (toupper(*end) == 'M')
		unit = MIB;
	end += unit > 1;
	if (!isdigit(*text) || *end || number > most / unit || number * unit < least)
		errx(EX_USAGE, "%s: expected a number from %ju to %ju", word, (uintmax_t)least,
		     (uintmax_t)most);
	return number * unit;
}

static void parse_option(struct options *options, const char *word)
{
	if (after(word, "-I") || after(word, "-D") || after(word, "-U"))
		words_add(&options->preprocessor, word);
	else if (!strcmp(word, "-w") || !strcmp(word, "-Werror"))
		words_add(&options->warnings, word);
	else if (!strcmp(word, "-c"))
		options->compile_only = true;
	else if (!strcmp(word, "-g") || !strcmp(word, "-cl-no-subgroup-ifp"))
		return;
	else if (after(word, "--bank="))
		words_add(&options->wires, after(word, "--bank="));
	else if (after(word, "--csr="))
		options->csr = parse_number(word, 4, 5) == 4 ? MFPGA_DESC_CSR_V4 :
							       MFPGA_DESC_CSR_V5;
	else if (after(word, "--pad="))
		options->pad = parse_number(word, 0, MAX_PAD);
	else if (after(word, "--region="))
		options->regions |= BIT(parse_number(word, 0, MFPGA_DESC_MAX_REGIONS - 1));
	else if (after(word, "--runs="))
		options->runs = parse_number(word, 1, MAX_RUNS);
	else
		words_add(&options->opencl, opencl_check_option(word));
}

static void compile(struct design *design, char **names, unsigned int count,
		    const struct options *options)
{
	static struct source sources[CIRCUIT_MAX_UNITS];

	if (count > CIRCUIT_MAX_UNITS)
		errx(EXIT_FAILURE, "an image has at most %d sources", CIRCUIT_MAX_UNITS);
	for (unsigned int i = 0; i < count; i++) {
		source_open(&sources[i], names[i], i, options);
		symbols_collect(&sources[i]);
	}
	if (options->compile_only) {
		if (count > 1 || sources->dialect != OPENCL_C)
			errx(EX_USAGE, "-c takes one OpenCL source");
		source_write_object(sources, format("%s/object.o", options->folder));
		exit(EXIT_SUCCESS);
	}
	symbols_check_opencl();

	for (unsigned int i = 0; i < count; i++) {
		if (sources[i].dialect == OPENCL_C)
			opencl_add(design, &sources[i]);
		else
			hls_add(design, &sources[i]);
	}
	if (!design->kernel_count)
		errx(EX_NOINPUT,
		     "no kernel: no function is a __kernel, is extern \"C\", or has interface pragmas");
}

/* A region that the user has named must fit. Of the others, one is enough. */
static uint32_t choose_regions(const struct design *design, const struct shell *shell,
			       uint32_t named)
{
	uint32_t chosen = 0;

	for (unsigned int i = 0; i < shell->region_count; i++) {
		const struct region *region = &shell->regions[i];
		const char *misfit = layout_misfit(design, shell, region);

		if (named && !(named & BIT(region->index)))
			continue;
		if (misfit && named)
			errx(EXIT_FAILURE, "region %u cannot be built: %s", region->index, misfit);
		if (misfit)
			warnx("region %u is left out: %s", region->index, misfit);
		else
			chosen |= BIT(region->index);
	}
	if (named & ~chosen)
		errx(EXIT_FAILURE, "the shell has no region %d", __builtin_ctz(named & ~chosen));
	if (!chosen)
		errx(EXIT_FAILURE, "no region can take the kernels");
	return chosen;
}

static void write_region(const struct design *design, const struct shell *shell,
			 const struct region *region, const struct options *options)
{
	struct circuit *circuit = assemble(design, shell, region);
	char *path = format("%s/region%u.%s", options->folder, region->index,
			    shell->altera ? "rbf" : "bit");
	FILE *out = open_output(path, "we");

	if (shell->altera)
		altera_write(out, circuit, options->pad);
	else
		amd_write(out, circuit, shell, options);
	close_output(out);
	free(path);
	free(circuit);
}

int main(int argc, char **argv)
{
	static struct options options = { .runs = 1, .csr = MFPGA_DESC_CSR_V5 };
	static struct design design;
	static struct shell shell;
	uint32_t regions;
	int next = 3;

	if (argc == 2 && !strcmp(argv[1], "--help")) {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	for (; next < argc && strcmp(argv[next], "--") != 0; next++)
		parse_option(&options, argv[next]);
	if (++next >= argc) {
		fputs(usage, stderr);
		return EX_USAGE;
	}
	shell_read(&shell, argv[1]);
	options.folder = realpath(argv[2], NULL);
	if (!options.folder)
		err(EXIT_FAILURE, "%s", argv[2]);

	compile(&design, argv + next, argc - next, &options);
	for (unsigned int i = 0; i < design.kernel_count; i++)
		layout_kernel(&design.kernels[i], &shell, &options);
	layout_wire(&design, &shell, &options);
	regions = choose_regions(&design, &shell, options.regions);
	if (design.native_inputs.count)
		hls_link(&design, &options);

	for (unsigned int i = 0; i < shell.region_count; i++)
		if (regions & BIT(shell.regions[i].index))
			write_region(&design, &shell, &shell.regions[i], &options);
	xml_write(format("%s/kernel.xml", options.folder), &design);
	return EXIT_SUCCESS;
}
