# SPDX-License-Identifier: MIT
"""Altera's PR controller and freeze controller."""

import tap
from .icap import flip
from .loading import *

FREEZE_STATUS, FREEZE_CONTROL, ILLEGAL = ISOLATOR, ISOLATOR + 4, ISOLATOR + 8
FREEZE, RESET, UNFREEZE, FROZEN, UNFROZEN = 1, 2, 4, 1, 2


@tap.cases({"arria10": ("arria10", 2, dict(loading=4, done=5, crc=2, foreign=3)),
            "stratix10": ("stratix10", 1, dict(loading=2, done=3, crc=4, foreign=4))})
def test_the_status_field_of(case):
    loader, shift, codes = case
    with Machine("altera:loader=" + loader) as board:
        data = bitstream(board)
        assert settled_pr(board) == 0
        assert board.read(LOADER + 0x0C, USER) == int.from_bytes(data[284:288], "little")
        isolate(board)
        for fault, sent, outcome in (
                ("none", data[:-4], "loading"), ("none", flip(data, 284), "foreign"),
                ("none", flip(data, len(data) // 2), "crc"), ("corrupt", data, "crc"),
                ("stall", data, "loading"), ("none", data, "done")):
            board.set("load-fault=" + fault)
            assert program_pr(board, sent) == codes[outcome] << shift
        assert board.set()["loads"] == 1


def send_without_waiting(board):
    isolate(board)
    board.write(LOADER + 4, 1, USER)
    board.post(LOADER, numeric(bitstream(board), swap=False))


@tap.cases({"a load": send_without_waiting, "a reset": lambda b: b.reset()})
def test_stratix_10_is_busy_and_cannot_be_started_after(event):
    with Machine("altera:loader=stratix10") as board:
        settled_pr(board)
        event(board)
        assert board.read(LOADER + 4, USER) == PR_BUSY
        forbids(board, lambda b: b.write(LOADER + 4, 1, USER), "while it was busy")


def test_forbids_data_without_a_start():
    with Machine("altera") as board:
        forbids(board, lambda b: b.write(LOADER, 0, USER), "without a start")


@tap.cases({"its end": False, "a reset": True})
def test_a_running_kernel_holds_up_a_freeze_until(reset):
    with Machine("altera") as board:
        load(board)
        kernel = Count(board)
        kernel.start(for_ever=True)
        board.write(FREEZE_CONTROL, FREEZE, USER)
        assert board.read(FREEZE_STATUS, USER) == 0
        if reset:
            board.write(FREEZE_CONTROL, FREEZE | RESET, USER)
        else:
            kernel.words[1] = 0
        until(lambda: board.read(FREEZE_STATUS, USER) == FROZEN)
        couple(board)
        assert (board.read(FREEZE_STATUS, USER), board.read(ILLEGAL, USER)) == (UNFROZEN, 0)
        assert board.read(0x40) == (0 if reset else 1 << 12)


@tap.cases({"unfreezing": [UNFREEZE], "freezing twice": [FREEZE, 0, FREEZE],
            "both at once": [FREEZE | UNFREEZE]})
def test_an_illegal_request(requests):
    with Machine("altera") as board:
        board.post(FREEZE_CONTROL, requests)
        assert board.read(ILLEGAL, USER) == 1
        board.write(ILLEGAL, 1, USER)
        assert board.read(ILLEGAL, USER) == 0


def test_a_loaded_kernel_can_have_the_older_csr():
    with Machine("altera") as board:
        isolate(board)
        program(board, bitstream(board, options=("--csr=4",)))
        couple(board)
        board.write(WINDOW + 0x78, 8, USER)
        board.write(WINDOW, 1, USER)
        until(lambda: board.read(WINDOW, USER) == 4 << 16 | 2)
        assert board.memory_bar()[8] == 1
