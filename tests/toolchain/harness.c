// SPDX-License-Identifier: MIT
/*
 * Runs circuits as the emulator does, without a board around them.
 *
 * Usage: circuit-harness DDR-FD BANK-SIZE BANKS. Each line of input is answered with one:
 *   load KERNEL FILE  unloads any kernel, and loads one from the circuit in FILE
 *   start FILE        starts it with the registers in FILE, and returns at once
 *   wait              gives "fault", or the bytes that it touched and their address
 *   kill
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "circuit.h"

static struct circuit_memory memory;
static struct circuit_runner *runner;
static uint32_t registers[CIRCUIT_WORDS];
static struct circuit_traffic traffic;
static pthread_t thread;

static size_t read_file(const char *path, void *bytes, size_t size)
{
	FILE *file = fopen(path, "re");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	size = fread(bytes, 1, size, file);
	fclose(file);
	return size;
}

static const char *load(char *arguments)
{
	unsigned int kernel = strtoul(arguments, &arguments, 10);
	static char bytes[CIRCUIT_MAX_SIZE];
	size_t size = read_file(arguments + 1, bytes, sizeof(bytes));
	struct circuit *circuit;
	const char *problem;

	circuit = circuit_parse(bytes, size, &problem);
	if (!circuit)
		return problem;
	if (runner) {
		circuit_runner_kill(runner);
		circuit_runner_destroy(runner);
	}
	runner = circuit_runner_create(circuit, kernel, &memory);
	free(circuit);
	return "ok";
}

static void *run(void *unused)
{
	return circuit_runner_run(runner, registers, &traffic) ? &traffic : NULL;
}

static void obey(const char *command, char *arguments)
{
	void *done;

	if (!strcmp(command, "load")) {
		puts(load(arguments));
	} else if (!strcmp(command, "start")) {
		read_file(arguments, registers, sizeof(registers));
		puts(pthread_create(&thread, NULL, run, NULL) ? "no thread" : "ok");
	} else if (!strcmp(command, "kill")) {
		circuit_runner_kill(runner);
		puts("ok");
	} else if (!pthread_join(thread, &done) && done) {
		printf("%ju %ju\n", (uintmax_t)traffic.bytes, (uintmax_t)traffic.address);
	} else {
		puts("fault");
	}
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char line[4096];

	if (argc == 2 && !strcmp(argv[1], CIRCUIT_PROCESS_OPTION))
		return circuit_process_main();
	if (argc != 4)
		errx(EXIT_FAILURE, "usage: circuit-harness DDR-FD BANK-SIZE BANKS");
	memory.fd = (int)strtol(argv[1], NULL, 0);
	memory.bank_size = strtoull(argv[2], NULL, 0);
	memory.banks = strtoul(argv[3], NULL, 0);

	while (fgets(line, sizeof(line), stdin)) {
		char *arguments;

		line[strcspn(line, "\n")] = 0;
		arguments = strchrnul(line, ' ');
		if (*arguments)
			*arguments++ = 0;
		obey(line, arguments);
	}
	return EXIT_SUCCESS;
}
