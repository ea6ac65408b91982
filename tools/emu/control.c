// SPDX-License-Identifier: MIT
/*
 * The control socket. A request is one line, "BOARD [NAME=VALUE]...". The reply
 * is "ok" and the board's counters, or "error" and the cause.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "board.h"
#include "control.h"
#include "util.h"

#define BLANKS " \t\r\n"

static void print_counters(FILE *out, const struct board *board)
{
	const struct counters *c = &board->counters;
	const struct {
		const char *name;
		uintmax_t value;
	} rows[] = {
		{ "reads", c->reads },
		{ "writes", c->writes },
		{ "interrupts", c->interrupts },
		{ "descriptors", c->descriptors },
		{ "fetches", c->fetches },
		{ "h2c-bytes", c->bytes[H2C] },
		{ "c2h-bytes", c->bytes[C2H] },
		{ "copy-bytes", c->bytes[ON_CARD] },
		{ "peer-bytes", c->peer_bytes },
		{ "loads", c->loads },
		{ "launches", c->launches },
		{ "kernel-crashes", c->kernel_crashes },
		{ "ddr-resident", ddr_resident_bytes(&board->ddr) },
		{ "late-ns", board->pace.late_ns },
	};

	fputs("ok", out);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		fprintf(out, " %s=%ju", rows[i].name, rows[i].value);
	fputc('\n', out);
}

/* Applies all of the assignments, or none. */
static void apply(FILE *out, struct board *board, char *words)
{
	struct settings settings = board->settings;
	char *word;

	while ((word = strtok_r(words, BLANKS, &words))) {
		const char *problem = settings_apply(&settings, word, true);

		if (problem) {
			fprintf(out, "error %s: %s\n", word, problem);
			return;
		}
	}
	board->settings = settings;
	print_counters(out, board);
}

static void answer(FILE *out, struct board **boards, unsigned int count, char *line)
{
	char *rest;
	unsigned long index = strtoul(line, &rest, 10);

	if (rest == line || index >= count) {
		fputs("error no such board\n", out);
		return;
	}
	pthread_mutex_lock(&boards[index]->lock);
	apply(out, boards[index], rest);
	pthread_mutex_unlock(&boards[index]->lock);
}

void control_serve(struct board **boards, unsigned int count, const char *path)
{
	int listener = listen_on(path);
	char line[1024];

	for (;;) {
		int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
		FILE *stream = socket < 0 ? NULL : fdopen(socket, "r");
		FILE *out = stream ? fdopen(fcntl(socket, F_DUPFD_CLOEXEC, 0), "w") : NULL;

		if (!out)
			err(EXIT_FAILURE, "%s", path);
		while (fgets(line, sizeof(line), stream)) {
			answer(out, boards, count, line);
			fflush(out);
		}
		fclose(out);
		fclose(stream);
	}
}
