// SPDX-License-Identifier: MIT
/* mfpga image pack and build */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "image.h"
#include "output.h"

#define COMMON_HELP                                                                            \
	"  --board N         The shell of a board, by its position in mfpga list, from 0.\n"   \
	"  --shell FILE      The shell of a board's description file.\n"                       \
	"  --connect K.A=B   Argument A of kernel or instance K is wired to the banks B,...\n" \
	"  --name NAME       The image's name; by default that of OUT.\n"                      \
	"  --json            Prints what mfpga image info would.\n"

static const char pack_help[] =
	"Usage: mfpga image pack [OPTION]... FILE... -o OUT\n"
	"\n"
	"Makes an image of xclbins, of partial bitstreams with their kernel XML, and of other\n"
	"images. Give the shell, the region, the base and the XML either once for all\n"
	"bitstreams, or once for each and in their order.\n"
	"\n"
	"  --region R        The region that a bitstream is for, by name or number.\n"
	"  --base ADDRESS    The address of the region's window in the metadata.\n" COMMON_HELP;

static const char build_help[] =
	"Usage: mfpga image build [OPTION]... SOURCE... -o OUT\n"
	"\n"
	"Compiles OpenCL C or HLS C/C++ into an image, with the toolchain of each shell that\n"
	"is given, or else of every board's.\n"
	"\n"
	"  -I DIR            Looks for included files in DIR.\n"
	"  -D NAME[=VALUE]   Defines a macro.\n"
	"  -X OPTION         Passes OPTION, one word that starts with '-', to the toolchain.\n" COMMON_HELP;

struct list {
	void **items;
	size_t count;
};

struct request {
	const char *command, *output_path, *name;
	bool json;
	struct list shells, regions, bases, connections, options;
	struct mfpga_image_packer *packer;
	struct output output;
};

static atomic_bool interrupted;

/* The items stay followed by NULL. */
static void append(struct list *list, void *item)
{
	list->items = (void **)reallocarray((void *)list->items, list->count + 2, sizeof(item));
	if (!list->items)
		errx(EXIT_FAILURE, "out of memory");
	list->items[list->count++] = item;
	list->items[list->count] = NULL;
}

static int add_shell_of(struct request *request, const struct mfpga_board *board)
{
	struct mfpga_image_shell *shell;
	size_t size;
	const void *description = mfpga_board_description(board, &size);
	int error = mfpga_image_shell_create(description, size, &shell);

	if (!error)
		append(&request->shells, shell);
	return error;
}

static void add_board(struct request *request, const char *text)
{
	struct mfpga_board **boards;

	check(mfpga_board_list(&boards));
	if (add_shell_of(request, choose_board(request->command, boards, text)))
		errx(EXIT_FAILURE, "board %s: %s", text, mfpga_image_error());
	mfpga_board_list_free(boards);
}

static void add_all_boards(struct request *request)
{
	struct mfpga_board **boards;
	int count = check(mfpga_board_list(&boards));

	for (int i = 0; i < count; i++) {
		int error = add_shell_of(request, boards[i]);

		if (error != -ENODEV)
			check_image(error);
	}
	mfpga_board_list_free(boards);
	if (!request->shells.count)
		errx(EXIT_FAILURE, "found no board with regions; --shell FILE builds without one");
}

static void add_compiler_option(struct request *request, int option)
{
	const char prefix[] = { '-', (char)option, 0 };
	char *word;

	if (!*optarg)
		usage_error(request->command, "-I, -D and -X take a word that is not empty");
	if (asprintf(&word, "%s%s", option == 'X' ? "" : prefix, optarg) < 0)
		errx(EXIT_FAILURE, "out of memory");
	append(&request->options, word);
}

static void take_option(struct request *request, int option)
{
	struct mfpga_image_shell *shell;

	switch (option) {
	case 'b':
		add_board(request, optarg);
		break;
	case 's':
		check_image(mfpga_image_shell_open(optarg, &shell));
		append(&request->shells, shell);
		break;
	case 'r':
		append(&request->regions, optarg);
		break;
	case 'a':
		append(&request->bases, optarg);
		break;
	case 'c':
		append(&request->connections, optarg);
		break;
	case 'I':
	case 'D':
	case 'X':
		add_compiler_option(request, option);
		break;
	case 'n':
		request->name = optarg;
		break;
	case 'o':
		request->output_path = optarg;
		break;
	case 'j':
		request->json = true;
		break;
	default:
		usage_error(request->command, NULL);
	}
}

static void create_packer(struct request *request)
{
	char name[IMAGE_NAME_SIZE], *stem = file_stem(request->output_path);

	snprintf(name, sizeof(name), "%s", *stem ? stem : "image");
	free(stem);
	for (char *at = name; *at; at++)
		if (!isgraph((unsigned char)*at))
			*at = '_';
	check_image(mfpga_image_packer_create(request->name ?: name, &request->packer));
	for (size_t i = 0; i < request->connections.count; i++)
		if (mfpga_image_packer_connect(request->packer, request->connections.items[i]))
			usage_error(request->command, mfpga_image_error());
}

/* Returns false after printing the help. The output is opened now, as a build can take hours. */
static bool begin(struct request *request, int argc, char **argv, const char *help)
{
	enum { ONLY_FOR_PACK = 2 };
	static const struct option options[] = {
		{ "region", 1, 0, 'r' },  { "base", 1, 0, 'a' },
		{ "board", 1, 0, 'b' },	  { "shell", 1, 0, 's' },
		{ "connect", 1, 0, 'c' }, { "name", 1, 0, 'n' },
		{ "output", 1, 0, 'o' },  { "json", 0, 0, 'j' },
		{ "help", 0, 0, 'h' },	  {},
	};
	bool packs = help == pack_help;
	int option;

	while ((option = getopt_long(argc, argv, packs ? "ho:" : "ho:I:D:X:",
				     packs ? options : options + ONLY_FOR_PACK, NULL)) != -1) {
		if (option == 'h') {
			fputs(help, stdout);
			return false;
		}
		take_option(request, option);
	}
	if (optind == argc)
		usage_error(request->command, "no input is given");
	if (!request->output_path)
		usage_error(request->command, "-o must name the image");
	create_packer(request);
	output_open(&request->output, request->output_path, OUTPUT_BYTES);
	if (request->json && !request->output.target)
		usage_error(request->command, "with --json, -o must name a regular file");
	return true;
}

static int finish(struct request *request)
{
	struct list *lists[] = { &request->shells, &request->regions, &request->bases,
				 &request->connections, &request->options };

	check_image(mfpga_image_packer_write(request->packer, request->output.file));
	output_close(&request->output);
	mfpga_image_packer_free(request->packer);
	for (size_t i = 0; i < request->shells.count; i++)
		mfpga_image_shell_free(request->shells.items[i]);
	for (size_t i = 0; i < request->options.count; i++)
		free(request->options.items[i]);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		free((void *)lists[i]->items);

	if (request->json)
		print_json(describe_image_file(request->output_path));
	return EXIT_SUCCESS;
}

static void require_one_or_each(const struct list *list, size_t count, const char *what)
{
	char problem[128];

	if (!list->count || (list->count == 1 && count) || list->count == count)
		return;
	snprintf(problem, sizeof(problem), "%s is given %zu times for %zu bitstreams", what,
		 list->count, count);
	usage_error("image pack", problem);
}

static void *pick(const struct list *list, size_t index)
{
	return list->count ? list->items[list->count == 1 ? 0 : index] : NULL;
}

static bool is_bare(const struct mfpga_image_file *bitstream)
{
	return mfpga_image_file_format(bitstream) != MFPGA_IMAGE_XCLBIN;
}

static void add_parts(struct request *request, const struct list *bitstreams,
		      const struct list *metadata)
{
	size_t bare = 0;

	for (size_t i = 0; i < bitstreams->count; i++)
		bare += is_bare(bitstreams->items[i]);
	require_one_or_each(metadata, bare, "kernel XML");
	require_one_or_each(&request->regions, bitstreams->count, "--region");
	require_one_or_each(&request->bases, bitstreams->count, "--base");
	require_one_or_each(&request->shells, bitstreams->count, "a shell");
	if (bitstreams->count && !request->shells.count)
		usage_error("image pack", "--board or --shell must say what a bitstream is for");

	bare = 0;
	for (size_t i = 0; i < bitstreams->count; i++) {
		const struct mfpga_image_shell *shell = pick(&request->shells, i);
		int region =
			check_image(mfpga_image_shell_region(shell, pick(&request->regions, i)));
		const struct mfpga_image_file *bitstream = bitstreams->items[i];
		const char *base_text = pick(&request->bases, i);
		uint64_t base;

		if (base_text && !parse_number(base_text, &base))
			usage_error("image pack", "--base takes an address");
		check_image(
			mfpga_image_packer_add(request->packer, shell, region, bitstream,
					       is_bare(bitstream) ? pick(metadata, bare++) : NULL,
					       base_text ? &base : NULL));
	}
}

static void free_files(struct list *files)
{
	for (size_t i = 0; i < files->count; i++)
		mfpga_image_file_free(files->items[i]);
	free((void *)files->items);
}

int image_pack_main(int argc, char **argv)
{
	struct request request = { .command = "image pack" };
	struct list bitstreams = {}, metadata = {};

	if (!begin(&request, argc, argv, pack_help))
		return EXIT_SUCCESS;
	for (int i = optind; i < argc; i++) {
		struct mfpga_image_file *file = open_image_file(argv[i]);

		switch (mfpga_image_file_format(file)) {
		case MFPGA_IMAGE_PACKED:
			check_image(mfpga_image_packer_merge(request.packer, file));
			mfpga_image_file_free(file);
			break;
		case MFPGA_IMAGE_KERNEL_XML:
		case MFPGA_IMAGE_HWH:
			append(&metadata, file);
			break;
		default:
			append(&bitstreams, file);
		}
	}
	add_parts(&request, &bitstreams, &metadata);
	free_files(&bitstreams);
	free_files(&metadata);
	return finish(&request);
}

static void note_interruption(int number)
{
	interrupted = true;
}

/* The terminal's interrupt ends the toolchain too. Outliving it lets its files be removed. */
static void build_for(struct request *request, const struct mfpga_image_shell *shell,
		      char **sources)
{
	const struct sigaction action = { .sa_handler = note_interruption };
	struct sigaction old;
	int error;

	sigaction(SIGINT, NULL, &old);
	if (old.sa_handler != SIG_IGN)
		sigaction(SIGINT, &action, NULL);
	error = mfpga_image_packer_build(request->packer, shell,
					 (const char *const *)request->options.items,
					 (const char *const *)sources, NULL);
	sigaction(SIGINT, &old, NULL);
	if (interrupted)
		raise(SIGINT);
	check_image(error);
}

int image_build_main(int argc, char **argv)
{
	struct request request = { .command = "image build" };

	if (!begin(&request, argc, argv, build_help))
		return EXIT_SUCCESS;
	if (!request.shells.count)
		add_all_boards(&request);
	for (size_t i = 0; i < request.shells.count; i++)
		check_image(mfpga_image_shell_find_toolchain(request.shells.items[i], NULL));
	for (size_t i = 0; i < request.shells.count; i++)
		build_for(&request, request.shells.items[i], argv + optind);
	return finish(&request);
}
