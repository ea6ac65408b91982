// SPDX-License-Identifier: MIT
/*
 * The process that runs one kernel of a circuit.
 *
 * Each set of banks that a port reaches has its own view of DDR, in which the
 * other banks fault. The pages that the views hold tell how much was touched.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>

#include "circuit_process.h"
#include "util.h"

/* A pointer may lie this far outside DDR. As much again keeps a 32-bit index from leaving. */
#define MARGIN (128 * GIB)
/* What hardware keeps in block RAM is on a stack here, PoCL's thread's included. */
#define STACK_SIZE (256 * MIB)
/* That of long16 and double16. */
#define VALUE_ALIGNMENT 128

struct process {
	struct circuit_setup setup;
	const struct circuit_kernel *kernel;
	void (*entry)(void **values);
	int ddr_fd;
	uint64_t ddr_size;
	/* By argument; buffers with the same banks share one. */
	uint8_t *views[MFPGA_DESC_MAX_ARGS];
	struct circuit_start start;
	/* The parameter that gets what the kernel prints, or NULL. */
	struct mfpga_printf **printf_arg;

	int status_fd;
	uint64_t resident;
	uint64_t last_group[3];
};

static uint8_t *map_view(const struct process *process, uint32_t banks)
{
	uint64_t bank_size = process->setup.bank_size;
	uint8_t *view = mmap(NULL, process->ddr_size + 4 * MARGIN, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (view == MAP_FAILED)
		err(EXIT_FAILURE, "reserving addresses for DDR");
	view += 2 * MARGIN;
	for (uint64_t at = 0; banks && at < process->ddr_size; at += bank_size, banks >>= 1)
		if (banks & 1 &&
		    mmap(view + at, bank_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			 process->ddr_fd, (off_t)at) == MAP_FAILED)
			err(EXIT_FAILURE, "mapping DDR");
	return view;
}

static uint8_t *find_view(const struct process *process, unsigned int index)
{
	const struct circuit_arg *args = process->kernel->args;

	for (unsigned int i = 0; i < index; i++)
		if (args[i].banks == args[index].banks)
			return process->views[i];
	return map_view(process, args[index].banks & process->setup.banks);
}

static void prepare_args(struct process *process)
{
	void **value = process->start.values;

	for (unsigned int i = 0; i < process->kernel->arg_count; i++) {
		const struct circuit_arg *arg = &process->kernel->args[i];
		size_t size = roundup((size_t)arg->size, VALUE_ALIGNMENT);

		if (arg->banks)
			process->views[i] = find_view(process, i);
		if (!circuit_is_parameter(arg))
			continue;
		*value = aligned_alloc(VALUE_ALIGNMENT, size);
		if (!*value)
			err(EXIT_FAILURE, "aligned_alloc");
		if (process->kernel->prints && arg->banks)
			process->printf_arg = (struct mfpga_printf **)*value;
		memset(*value++, 0, size);
	}
}

static void load_native(struct process *process, const struct circuit *circuit)
{
	const struct circuit_unit *unit = circuit_units(circuit);
	char name[sizeof(CIRCUIT_ENTRY_PREFIX) + CIRCUIT_NAME_SIZE];
	int fd = memfd_create("circuit", MFD_CLOEXEC);
	void *library;

	while (unit->language != CIRCUIT_NATIVE)
		unit++;
	if (fd < 0 || write(fd, circuit_code(circuit, unit), unit->size) != unit->size)
		err(EXIT_FAILURE, "storing a kernel's code");
	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	library = dlopen(name, RTLD_NOW);
	snprintf(name, sizeof(name), CIRCUIT_ENTRY_PREFIX "%s", process->kernel->name);
	process->entry = library ? dlsym(library, name) : NULL;
	if (!process->entry)
		errx(EXIT_FAILURE, "kernel %s: %s", process->kernel->name, dlerror());
}

static void *to_pointer(const struct process *process, uint8_t *view, uint64_t address)
{
	if (address == UINT64_MAX)
		return NULL;
	if (address + MARGIN > process->ddr_size + 2 * MARGIN)
		return view - MARGIN;
	return view + (int64_t)address;
}

/* Returns the address of the first buffer. */
static uint64_t decode(struct process *process, const uint32_t *registers)
{
	void **value = process->start.values;
	bool has_buffer = false;
	uint64_t first = 0;

	for (unsigned int i = 0; i < process->kernel->arg_count; i++) {
		const struct circuit_arg *arg = &process->kernel->args[i];
		const uint32_t *words = &registers[arg->offset / 4];
		uint64_t number = 0;

		memcpy(&number, words, MIN(arg->size, sizeof(number)));
		if (!circuit_is_parameter(arg)) {
			process->start.hidden[arg->role][arg->dimension] = number;
		} else if (arg->banks) {
			*(void **)*value++ = to_pointer(process, process->views[i], number);
			first = has_buffer ? first : number;
			has_buffer = true;
		} else {
			memcpy(*value++, words, arg->size);
		}
	}
	return first;
}

static uint64_t resident_bytes(const struct process *process)
{
	static const char field[] = "RssShmem:";
	char status[8192] = "";
	const char *line;

	if (pread(process->status_fd, status, sizeof(status) - 1, 0) < 0)
		err(EXIT_FAILURE, "/proc/self/status");
	line = strstr(status, field);
	if (!line)
		errx(EXIT_FAILURE, "/proc/self/status lacks %s", field);
	return strtoull(line + strlen(field), NULL, 10) * KIB;
}

/* Groups are started in order, x fastest. */
static bool continues_range(const struct process *process, const uint64_t *group)
{
	for (int i = 2; i >= 0; i--)
		if (group[i] != process->last_group[i])
			return group[i] > process->last_group[i];
	return false;
}

/* The groups of one range share pages, which must count once. */
static void begin_measuring(struct process *process)
{
	const uint64_t *group = process->start.hidden[MFPGA_DESC_ROLE_GROUP_ID];

	if (!continues_range(process, group)) {
		for (unsigned int i = 0; i < process->kernel->arg_count; i++)
			if (process->views[i])
				madvise(process->views[i], process->ddr_size, MADV_DONTNEED);
		process->resident = resident_bytes(process);
	}
	memcpy(process->last_group, group, sizeof(process->last_group));
}

static uint64_t end_measuring(struct process *process)
{
	uint64_t before = process->resident;

	process->resident = resident_bytes(process);
	return process->resident - MIN(before, process->resident);
}

/* Without a buffer, what a kernel has printed joins the emulator's messages. */
static void deliver_output(const struct process *process)
{
	struct mfpga_printf *out = *process->printf_arg;
	off_t size = lseek(STDOUT_FILENO, 0, SEEK_CUR);
	ssize_t count;

	if (size <= 0)
		return;
	if (out) {
		count = pread(STDOUT_FILENO, out->text + out->used,
			      out->room - MIN(out->used, out->room), 0);
		out->used += MAX(count, 0);
	} else {
		sendfile(STDERR_FILENO, STDOUT_FILENO, &(off_t){ 0 }, size);
	}
	if (ftruncate(STDOUT_FILENO, 0) || lseek(STDOUT_FILENO, 0, SEEK_SET))
		err(EXIT_FAILURE, "discarding a kernel's output");
}

static struct circuit_traffic run(struct process *process, const struct circuit_request *request)
{
	struct circuit_traffic traffic = { .address = decode(process, request->registers) };

	if (request->measure)
		begin_measuring(process);
	if (process->entry)
		process->entry(process->start.values);
	else
		circuit_opencl_run(process->kernel, &process->start);
	fflush(stdout);
	if (process->printf_arg)
		deliver_output(process);
	if (request->measure)
		traffic.bytes = end_measuring(process);
	return traffic;
}

static void set_up(struct process *process)
{
	struct circuit_setup *setup = &process->setup;
	struct circuit *circuit;

	if (!circuit_receive(CIRCUIT_SOCKET_FD, setup, sizeof(*setup)))
		_exit(EXIT_FAILURE);
	circuit = must_calloc(1, setup->circuit_size);
	if (!circuit_receive(CIRCUIT_SOCKET_FD, circuit, setup->circuit_size))
		_exit(EXIT_FAILURE);

	process->kernel = &circuit->kernels[setup->kernel];
	prepare_args(process);
	if (process->printf_arg && dup2(memfd_create("printf", MFD_CLOEXEC), STDOUT_FILENO) < 0)
		err(EXIT_FAILURE, "catching a kernel's output");
	if (process->kernel->language == CIRCUIT_NATIVE)
		load_native(process, circuit);
	else
		circuit_opencl_build(circuit, process->kernel);
}

static void *serve(void *arg)
{
	struct process *process = arg;
	struct circuit_request request;

	set_up(process);
	while (circuit_receive(CIRCUIT_SOCKET_FD, &request, sizeof(request))) {
		struct circuit_traffic traffic = run(process, &request);

		circuit_send(CIRCUIT_SOCKET_FD, &traffic, sizeof(traffic));
	}
	return NULL;
}

int circuit_process_main(void)
{
	struct pollfd hangup = { .fd = CIRCUIT_SOCKET_FD };
	static struct process process;
	pthread_attr_t attributes;

	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	process.ddr_size = lseek(CIRCUIT_DDR_FD, 0, SEEK_END);
	process.ddr_fd = fcntl(CIRCUIT_DDR_FD, F_DUPFD_CLOEXEC, 0);
	process.status_fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	/* What a kernel prints joins the emulator's messages. */
	if (process.ddr_fd < 0 || process.status_fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		err(EXIT_FAILURE, "preparing a kernel's process");

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_setattr_default_np(&attributes);
	spawn_thread(serve, &process);

	/* Even a kernel in an endless loop must not outlive the emulator. */
	while (poll(&hangup, 1, -1) < 1)
		;
	_exit(EXIT_SUCCESS);
}
