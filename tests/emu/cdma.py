# SPDX-License-Identifier: MIT
"""The AXI CDMA."""

import random
import time

import tap
from .harness import *

CONTROL, STATUS, LENGTH = 0x10000, 0x10004, 0x10028
RESET, IDLE, COMPLETE, ERROR = 4, 2, 0x1000, 0x4000
LINE = 1 << 6


def start(board, source=0, destination=0x80000, length=64):
    for at, value in (0x10018, source), (0x10020, destination):
        board.write(at, value & 0xFFFFFFFF, USER)
        board.write(at + 4, value >> 32, USER)
    board.write(LENGTH, length, USER)


def copy(board, **fields):
    start(board, **fields)
    until(lambda: board.read(STATUS, USER) & IDLE)
    return board.read(STATUS, USER)


def test_copies_any_bytes_between_banks():
    data = random.Random(1).randbytes(300001)
    with Machine("amd:ddr=8G") as board:
        memory = board.memory_bar()
        memory[3:3 + len(data)] = data
        assert copy(board, source=3, destination=9 << 30, length=len(data)) == IDLE | COMPLETE
        copy(board, source=9 << 30, destination=0x100001, length=len(data))
        assert memory[0x100000:0x100002 + len(data)] == b"\0" + data + b"\0"
        counters = board.set()
        assert (counters["copy-bytes"], counters["h2c-bytes"]) == (2 * len(data), 0)


def test_the_line_is_high_while_enabled_and_unacknowledged():
    with Machine("amd") as board:
        copy(board)
        for register, value, line in (CONTROL, ERROR, 0), (CONTROL, COMPLETE, LINE), \
                (STATUS, COMPLETE, 0):
            board.write(register, value, USER)
            assert board.read(0x2048) == line


@tap.cases({"no bytes": ("", dict(length=0), 0x10), "past DDR": ("", dict(source=2 << 20), 0x40),
            "a fault": (":copy-fault=card-error", {}, 0x40)})
def test_an_error_lasts_until_a_reset(case):
    settings, fields, bit = case
    with Machine("amd" + settings) as board:
        assert copy(board, **fields) == IDLE | COMPLETE | ERROR | bit
        board.write(CONTROL, RESET, USER)
        assert copy(board) == IDLE | COMPLETE


@tap.cases({"stall": "stall", "stuck": "stuck"})
def test_recovery_from(fault):
    with Machine("amd:copy-fault=" + fault) as board:
        start(board)
        time.sleep(0.1)
        board.write(CONTROL, RESET, USER)
        if fault == "stuck":
            time.sleep(0.1)
            assert board.read(CONTROL, USER) == RESET
            board.reset()
        until(lambda: not board.read(CONTROL, USER))
        assert copy(board) == IDLE | COMPLETE


def test_the_pace_is_never_beaten():
    with Machine("amd:pace=256") as board:
        begin = time.monotonic_ns()
        copy(board, length=0x80000)
        assert time.monotonic_ns() - begin >= 256 * 2 * 0x80000 / 19


@tap.cases({
    "a transfer while busy": (":copy-fault=stall", lambda b: (start(b), start(b)), "gone idle"),
    "a start after an error": ("", lambda b: (copy(b, length=0), start(b)), "without a reset"),
    "too many bytes": ("", lambda b: start(b, length=1 << 23), "does not fit"),
    "an overlap": ("", lambda b: start(b, destination=63), "overlap"),
})
def test_forbids(case):
    settings, misuse, reason = case
    with Machine("amd" + settings) as board:
        forbids(board, misuse, reason)
