# SPDX-License-Identifier: MIT
"""Regions on both vendors' boards, and AMD's isolators, firewall and INTC."""

import time

import tap
from .loading import *

BOARDS = {
    "HBICAP": "amd",
    "HWICAP": "amd:loader=hwicap:isolator=shutdown",
    "Arria 10": "altera",
    "Stratix 10": "altera:loader=stratix10",
}
VENDORS = {"amd": "amd", "altera": "altera"}
BLOCKED = 0xDEADFA11


@tap.cases(BOARDS)
def test_a_load_replaces_only_its_own_region(spec):
    with Machine(spec) as board:
        load(board, 0)
        load(board, 1)
        first, second = Count(board, 0), Count(board, 1)
        assert [first.run(), first.run(), second.run()] == [1, 2, 1]
        load(board, 0)
        assert [first.run(), second.run(), board.set()["loads"]] == [1, 2, 3]


@tap.cases(VENDORS)
def test_isolation_keeps_a_kernel_from_ddr(spec):
    with Machine(spec) as board:
        load(board)
        kernel = Count(board)
        kernel.start(for_ever=True)
        isolate(board)
        last = kernel.words[0]
        time.sleep(0.05)
        assert kernel.words[0] == last
        program(board, bitstream(board))
        couple(board)
        assert (kernel.run(), board.set()["kernel-crashes"]) == (1, 0)


@tap.cases(BOARDS)
def test_a_function_reset_leaves_everything_usable(spec):
    with Machine(spec) as board:
        load(board, 0)
        Count(board, 0).start(for_ever=True)
        isolate(board, 1)
        half = bitstream(board, 1)[:2000]
        if is_amd(board):
            Icap(board).send(numeric(half, swap=True))
        else:
            program_pr(board, half)
        board.reset()
        assert Count(board, 0).run() == 1
        load(board, 1)
        assert Count(board, 1).run() == 1


def touch_while_isolated(board):
    load(board)
    isolate(board)
    board.read(WINDOW, USER)


def load_into_another_region(board):
    isolate(board, 0)
    program(board, bitstream(board, 1))


def couple_after_a_failure(board):
    board.set("load-fault=corrupt")
    isolate(board)
    if is_amd(board):
        Icap(board).program(bitstream(board))
    else:
        program_pr(board, bitstream(board))
    couple(board)


@tap.cases({f"{name} on {vendor}": (spec, *case) for vendor, spec in VENDORS.items()
            for name, case in {
    "an empty region's registers": (lambda b: b.read(WINDOW, USER), "no kernel is configured"),
    "registers past the kernels": (lambda b: (load(b), b.read(WINDOW + 0x1000, USER)), "at 0x1000"),
    "an isolated region's registers": (touch_while_isolated, "while it was isolated"),
    "frames of a live region": (load_into_another_region, "region 1: its frames were written"),
    "coupling half a load": (couple_after_a_failure, "had not ended well"),
}.items()})
def test_forbids(case):
    spec, misuse, reason = case
    with Machine(spec) as board:
        forbids(board, misuse, reason)


def test_forbids_a_circuit_of_another_shell():
    with Machine("amd", "amd:shell=1") as (other, board):
        isolate(board)
        forbids(board, lambda b: program(b, bitstream(other)), "another shell")


@tap.cases({"decoupler": ("", 1), "shutdown manager": (":isolator=shutdown", 0xF),
            "its status refused": (":isolator=shutdown:refuse=shutdown-status", 1)})
def test_reading_back_the(case):
    with Machine("amd" + case[0]) as board:
        isolate(board, 1)
        assert [board.read(ISOLATOR + at, USER) for at in (0, 0x1000)] == [0, case[1]]


def test_a_kernel_that_was_cut_off_stays_hung():
    with Machine("amd") as board:
        load(board)
        kernel = Count(board)
        kernel.start(for_ever=True)
        isolate(board)
        couple(board)
        kernel.words[1] = 0
        time.sleep(0.05)
        assert board.read(WINDOW, USER) & 6 == 0


def test_the_firewall_trips_until_the_region_is_loaded_again():
    with Machine("amd") as board:
        load(board, 0)
        load(board, 1)
        board.set("trip=1")
        assert (board.read(WINDOW, USER), board.read(FIREWALL, USER)) == (BLOCKED, 2)
        assert Count(board, 1).run() == 1
        board.write(FIREWALL + 8, 1, USER)
        board.write(WINDOW, 1, USER)
        assert board.read(FIREWALL, USER) == 1 << 17
        load(board, 0)
        assert board.read(WINDOW, USER) == BLOCKED
        board.write(FIREWALL + 8, 1, USER)
        assert (Count(board, 0).run(), board.read(FIREWALL, USER)) == (1, 0)


def test_the_intc_latches_a_region_until_it_is_quiet_and_acknowledged():
    def seen():
        return board.read(INTC, USER), board.read(0x2048)

    with Machine("amd") as board:
        load(board, 1)
        kernel = Count(board, 1)
        for offset in 4, 8:
            board.write(kernel.base + offset, 1, USER)
        kernel.run()
        assert seen() == (0, 0)
        board.write(INTC + 0x1C, 3, USER)
        assert seen() == (2, 0)
        board.write(INTC + 0x10, 2, USER)
        board.write(INTC + 0x0C, 2, USER)
        assert seen() == (2, 1 << 7) and board.read(INTC + 0x18, USER) == 1
        isolate(board, 1)
        assert seen() == (2, 1 << 7)
        board.write(INTC + 0x0C, 2, USER)
        assert seen() == (0, 0)
