// SPDX-License-Identifier: MIT
/*
 * A card's timing, slowed by the board's pace factor.
 *
 * Each engine keeps a clock of its own, which work moves forward, and sleeps
 * until real time catches up. Oversleeping is thus made good while work lasts.
 * All functions need the board's lock.
 */
#include <err.h>

#include "board.h"
#include "util.h"

#define LINK_BYTES_PER_NS 12
#define BANK_BYTES_PER_NS 19
#define PORT_BYTES_PER_US 800
#define FETCH_NS 1000

/* How far an engine may run ahead while nothing that it does can be seen. */
#define SLACK_NS 200000
#define WARN_NS 10000000

static uint64_t occupy(uint64_t *free_at, uint64_t start, uint64_t ns)
{
	*free_at = MAX(*free_at, start) + ns;
	return *free_at;
}

/* Each of these returns when the work ends, if it can begin at start. */
uint64_t pace_fetch(const struct board *board, uint64_t start)
{
	return start + FETCH_NS * board->settings.pace;
}

uint64_t pace_link(struct board *board, unsigned int direction, uint64_t start, uint64_t bytes)
{
	return occupy(&board->pace.link[direction], start,
		      howmany(bytes * board->settings.pace, LINK_BYTES_PER_NS));
}

uint64_t pace_bank(struct board *board, uint64_t address, uint64_t start, uint64_t bytes)
{
	return occupy(&board->pace.bank[address / board->settings.ddr % board->settings.banks],
		      start, howmany(bytes * board->settings.pace, BANK_BYTES_PER_NS));
}

uint64_t pace_port(struct board *board, uint64_t start, uint64_t bytes)
{
	return occupy(&board->pace.port, start,
		      howmany(bytes * board->settings.pace * 1000, PORT_BYTES_PER_US));
}

bool pace_port_is_busy(const struct board *board)
{
	return board->pace.port > now_ns();
}

/* Drops the lock to sleep. */
void pace_wait(struct board *board, uint64_t until, bool exactly)
{
	if (!board->settings.pace || until <= now_ns() + (exactly ? 0 : SLACK_NS))
		return;
	pthread_mutex_unlock(&board->lock);
	sleep_until(until);
	pthread_mutex_lock(&board->lock);
}

/* An engine has run out of work, and can no longer make up for being late. */
void pace_finish(struct board *board, uint64_t due)
{
	uint64_t now = now_ns();

	if (!board->settings.pace || now <= due)
		return;
	board->pace.late_ns += now - due;
	if (now - due > WARN_NS && !board->pace.warned) {
		board->pace.warned = true;
		warnx("board %u fell %.0f ms behind its pace; such timings do not count",
		      board->index, (double)(now - due) / 1e6);
	}
}
