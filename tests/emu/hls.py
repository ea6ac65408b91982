# SPDX-License-Identifier: MIT
"""The control block of HLS kernels, and XDMA's user interrupts."""

import tap
from .harness import *

EMPTY, DELAY, DELAY_CHAIN, DELAY_NO_RESET = (n << 16 for n in range(2, 6))


def run_kernel(board, kernel):
    board.write(kernel + 4, 1, USER)
    board.write(kernel + 8, 1, USER)
    board.write(kernel, 1, USER)
    until(lambda: board.read(0x2048))


def while_running(board, offset, value):
    board.write(DELAY + 0x10, 0xFFFFFFFF, USER)
    board.write(DELAY, 1, USER)
    board.write(DELAY + offset, value, USER)


@tap.cases({
    "argument of a running kernel": ("", lambda b: while_running(b, 0x18, 1), "an argument was"),
    "start of a running kernel": ("", lambda b: while_running(b, 0, 1), "started again"),
    "reset that was not built": ("", lambda b: b.write(EMPTY, 0x100, USER), "no soft reset"),
})
def test_forbids(case):
    settings, misuse, reason = case
    with Machine("xdma" + settings) as board:
        forbids(board, misuse, reason)


@tap.cases({"as usual": ("", 1), "refused": (":refuse=all", 0)})
def test_unmasking_a_high_user_line(case):
    with Machine("xdma" + case[0]) as board:
        run_kernel(board, EMPTY)
        board.write(0x2008, 1)
        assert board.messages() == case[1]


def test_a_shared_line_interrupts_only_as_it_rises():
    with Machine("xdma") as board:
        board.write(0x2008, 1)
        run_kernel(board, EMPTY)
        run_kernel(board, DELAY)
        until(lambda: board.read(DELAY + 0x0C, USER))
        assert board.messages() == 1


def test_status_toggles_and_done_clears_on_read():
    with Machine("xdma") as board:
        run_kernel(board, EMPTY)
        assert [board.read(EMPTY, USER) & 7 for _ in range(2)] == [6, 4]
        for level in 0, 1:
            board.write(EMPTY + 0x0C, 1, USER)
            assert board.read(0x2048) == board.read(EMPTY + 0x0C, USER) == level


def test_status_clears_on_read():
    with Machine("xdma") as board:
        run_kernel(board, DELAY_NO_RESET)
        assert [board.read(DELAY_NO_RESET + 0x0C, USER) for _ in range(2)] == [1, 0]


def test_a_chained_kernel_holds_done_until_continue():
    with Machine("xdma") as board:
        run_kernel(board, DELAY_CHAIN)
        board.write(DELAY_CHAIN + 0x0C, 1, USER)
        assert [board.read(DELAY_CHAIN, USER) & 2 for _ in range(2)] == [2, 2]
        assert board.read(0x2048) == 1
        board.write(DELAY_CHAIN, 0x10, USER)
        board.write(DELAY_CHAIN + 0x0C, 1, USER)
        assert (board.read(DELAY_CHAIN, USER) & 7, board.read(0x2048)) == (4, 0)
