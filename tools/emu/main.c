// SPDX-License-Identifier: MIT
/* mfpga-emu: FPGA boards for QEMU, built from models of stock vendor blocks. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "board.h"
#include "control.h"
#include "design.h"
#include "kernel_process.h"
#include "util.h"
#include "vfio_user.h"

#define EXIT_USAGE 2
#define KIND_LIST "xdma, amd or altera"

static void usage(FILE *out)
{
	fputs("Usage: mfpga-emu DIRECTORY KIND[:NAME=VALUE]...\n"
	      "\n"
	      "Serves one board for each KIND, which is " KIND_LIST ".\n"
	      "In DIRECTORY it makes N.sock for QEMU's vfio-user-pci, the description N.bin\n"
	      "unless board N has it in a ROM, and last of all control.sock.\n"
	      "\n"
	      "Settings:\n",
	      out);
	settings_print_help(out);
}

static void parse_board(char *text, struct settings *settings)
{
	const char *kind = strsep(&text, ":");

	if (!settings_init(settings, kind))
		errx(EXIT_USAGE, "unknown kind of board '%s'; it is " KIND_LIST, kind);
	while (text) {
		char *assignment = strsep(&text, ":");
		const char *problem = settings_apply(settings, assignment, false);

		if (problem)
			errx(EXIT_USAGE, "%s: %s (see mfpga-emu --help)", assignment, problem);
	}
}

int main(int argc, char **argv)
{
	struct board **boards;
	unsigned int count;

	if (argc == 2 && !strcmp(argv[1], KERNEL_PROCESS_OPTION))
		return kernel_process_main();
	if (argc == 2 && !strcmp(argv[1], CIRCUIT_PROCESS_OPTION))
		return circuit_process_main();
	if (argc == 2 && !strcmp(argv[1], "--help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (argc < 3) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (chdir(argv[1]))
		err(EXIT_FAILURE, "%s", argv[1]);

	signal(SIGPIPE, SIG_IGN);
	/* The default slack of 50 us would be most of a small paced transfer. */
	prctl(PR_SET_TIMERSLACK, 1);

	count = argc - 2;
	boards = (struct board **)must_calloc(count + 1, sizeof(struct board *));
	for (unsigned int i = 0; i < count; i++) {
		struct settings settings;

		parse_board(argv[i + 2], &settings);
		boards[i] = board_create(i, boards, &settings);
	}
	for (unsigned int i = 0; i < count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "%u.bin", i);
		if (!design_describes_itself(boards[i]))
			describe_save(&boards[i]->description, name);
		snprintf(name, sizeof(name), "%u.sock", i);
		vfio_user_serve(boards[i], name);
	}
	control_serve(boards, count, "control.sock");
}
