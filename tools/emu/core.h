/* SPDX-License-Identifier: MIT */
#ifndef EMU_CORE_H
#define EMU_CORE_H

#include <stdbool.h>
#include <stdint.h>

#include "circuit.h"

struct board;
struct kernel;

/* All of these need the board's lock, and done is called with it. */
struct core *core_create_fixed(struct board *board, const struct kernel *kernel);
struct core *core_create_loaded(struct board *board, const struct circuit *circuit,
				unsigned int index);
void core_connect(struct core *core, void (*done)(void *control), void *control);
void core_destroy(struct core *core);

void core_start(struct core *core, const uint32_t registers[CIRCUIT_WORDS]);
void core_cut_off(struct core *core);
void core_begin_reset(struct core *core);
bool core_is_stopping(const struct core *core);
void core_wait_stopped(struct core *core);
bool core_is_busy(const struct core *core);
_Noreturn void core_forbid(const struct core *core, const char *what);

#endif
