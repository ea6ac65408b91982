// SPDX-License-Identifier: MIT
/* mfpga-bench: each speed target beside its peer or limit. It runs in the lab, as root. */
#include <getopt.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define OWN_MODULE "/usr/lib/mfpga/modules/mfpga.ko"
#define DEFAULT_MEMLOCK (8 * MIB)

const char *peer_module;
static unsigned int *tally;

static const struct {
	const char *group;
	const char *name;
	void (*run)(void);
} benchmarks[] = {
	{ "dma", "transfers", bench_transfers }, { "dma", "paced", bench_paced },
	{ "dma", "counts", bench_counts },	 { "dma", "saxpy", bench_saxpy },
	{ "copy", "copy", bench_copies },	 { "load", "image", bench_load },
	{ "load", "altera", bench_altera_link }, { "opencl", "opencl", bench_opencl },
};

void verdict(enum verdict verdict, const char *format, ...)
{
	static const char *const words[] = { "met", "MISSED", "not run", "" };
	va_list args;

	tally[verdict]++;
	printf("%-8s ", words[verdict]);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

static void reap(pid_t child, const char *what)
{
	int status;

	must(waitpid(child, &status, 0) == child);
	if (status)
		errx(1, "%s failed", what);
}

void shell(const char *script, const char *argument)
{
	pid_t child = fork();

	if (!child)
		_exit(execlp("sh", "sh", "-ec", script, "sh", argument, NULL));
	reap(child, script);
}

/* The boards clear their memory in the background after a load, and a claim waits for that. */
static void await_boards(void *unused)
{
	struct mfpga_context *context;

	ok(mfpga_context_create(NULL, 0, &context));
	mfpga_context_free(context);
}

void load_driver(enum driver driver)
{
	static const char *const scripts[] = {
		[MFPGA] = "insmod \"$1\"; chmod 666 /dev/accel/*",
		[AMD_IRQ] = "insmod \"$1\"; chmod 666 /dev/xdma*_?2?_*",
		[AMD_POLLED] = "insmod \"$1\" poll_mode=1; chmod 666 /dev/xdma*_?2?_*",
	};

	shell("for m in mfpga xdma; do [ ! -d /sys/module/$m ] || rmmod $m; done", "");
	shell("for card in /sys/bus/pci/devices/0000:0[1-9]*; do [ -d $card/pci_bus ] || echo 1 >$card/reset; done",
	      "");
	shell(scripts[driver], driver == MFPGA ? OWN_MODULE : peer_module);
	if (driver == MFPGA)
		run_as_user(await_boards, NULL);
}

void allow_pinning(bool unlimited)
{
	struct rlimit limit = { unlimited ? RLIM_INFINITY : DEFAULT_MEMLOCK, RLIM_INFINITY };

	must(!setrlimit(RLIMIT_MEMLOCK, &limit));
}

void run_as_user(void (*run)(void *), void *arg)
{
	pid_t child = fork();

	if (!child) {
		allow_pinning(false);
		lab_become(LAB_UID);
		run(arg);
		exit(0);
	}
	reap(child, "a measurement");
}

void run_with_each_driver(void (*run)(void *driver))
{
	for (enum driver driver = MFPGA; driver < (peer_module ? DRIVERS : AMD_IRQ); driver++) {
		load_driver(driver);
		run_as_user(run, &driver);
	}
}

unsigned int rounds_wanted(void)
{
	return MIN(MAX(lab_setting("MFPGA_ROUNDS", 5), 1), MAX_ROUNDS);
}

/* Zeroed memory in which a child can leave its results. */
void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED);
	return memory;
}

struct mfpga_context *open_first_board(void)
{
	struct mfpga_context *context;
	struct mfpga_board **boards;

	ok(mfpga_board_list(&boards) < 1);
	ok(mfpga_context_create((struct mfpga_board *[]){ boards[0], NULL }, 0, &context));
	mfpga_board_list_free(boards);
	return context;
}

int main(int argc, char **argv)
{
	const char *wanted = NULL;
	bool any = false;
	int option;

	while ((option = getopt(argc, argv, "p:")) != -1) {
		if (option != 'p')
			errx(2, "usage: mfpga-bench [-p XDMA.KO] [GROUP]");
		peer_module = optarg;
	}
	/* Each group needs its own boards. */
	wanted = argv[optind] ?: "dma";
	setvbuf(stdout, NULL, _IOLBF, 0);
	tally = shared_memory((FIGURE + 1) * sizeof(*tally));

	for (size_t i = 0; i < ARRAY_SIZE(benchmarks); i++) {
		if (strcmp(wanted, benchmarks[i].group) != 0 &&
		    strcmp(wanted, benchmarks[i].name) != 0)
			continue;
		any = true;
		benchmarks[i].run();
	}
	if (!any)
		errx(2,
		     "no benchmark '%s'; there are the groups dma (transfers, paced, counts, saxpy), copy, load (image, altera) and opencl",
		     wanted);
	printf("%u met, %u missed, %u not run\n", tally[MET], tally[MISSED], tally[NOT_RUN]);
	return tally[MISSED] != 0;
}
