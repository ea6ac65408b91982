# SPDX-License-Identifier: MIT
"""Intel's kernel CSR, and the interrupts of the Avalon-MM bridge."""

import tap
from .harness import *

EMPTY, DELAY, DELAY_V4 = (0x100000 + (n << 16) for n in range(2, 5))
DONE, BUSY, RUNNING = 2, 1 << 14, 1 << 15
LINES, ENABLE = 0x40, 0x50
FOR_EVER = 0xFFFFFFFF


def start_delay(board, microseconds, value=0, out=0, kernel=DELAY):
    first, start = (0x80, 8) if kernel == DELAY else (0x78, 0)
    for offset, word in (0, microseconds), (4, value), (8, out):
        board.write(kernel + first + offset, word, USER)
    board.write(kernel + start, 1, USER)


@tap.cases({"version 5": (DELAY, 5, 0x30), "version 4": (DELAY_V4, 4, 0x28)})
def test_launches_queue_and_are_counted(case):
    kernel, version, counter = case
    with Machine("altera") as board:
        start_delay(board, 20000, 7, 0, kernel)
        start_delay(board, 0, 9, 4, kernel)
        until(lambda: board.read(kernel, USER) == version << 16 | DONE)
        assert board.memory_bar()[:5] == bytes([7, 0, 0, 0, 9]) and board.read(LINES)
        assert [board.read(kernel + counter, USER) for _ in range(2)] == [2, 0]
        assert (board.read(kernel, USER), board.read(LINES)) == (version << 16, 0)


def test_a_function_reset_ends_a_hung_kernel():
    with Machine("altera") as board:
        for status in RUNNING, RUNNING | BUSY:
            start_delay(board, FOR_EVER)
            assert board.read(DELAY, USER) & 0xFFFF == status
        board.reset()
        start_delay(board, 0)
        until(lambda: board.read(DELAY + 0x30, USER) == 1)


@tap.cases({"a third launch": ("", 3), "a refused queue": (":refuse=queued-launch", 2)})
def test_forbids(case):
    with Machine("altera" + case[0]) as board:
        forbids(board, lambda b: [start_delay(b, FOR_EVER) for _ in range(case[1])], "no room")


def test_all_lines_share_one_edge():
    with Machine("altera") as board:
        board.write(ENABLE, 0xFFFF)
        board.write(EMPTY + 8, 1, USER)
        start_delay(board, 0)
        until(lambda: board.read(LINES) == 0b1100)
        board.read(DELAY + 0x30, USER)
        assert board.messages() == 1
        board.read(EMPTY + 0x30, USER)
        start_delay(board, 0)
        until(board.messages)


@tap.cases({"as usual": ("", 1), "refused": (":refuse=unmask-irq", 0)})
def test_unmasking_a_high_line(case):
    with Machine("altera" + case[0]) as board:
        start_delay(board, 0)
        until(lambda: board.read(LINES))
        board.write(ENABLE, 0xFFFF)
        assert board.messages() == case[1]
