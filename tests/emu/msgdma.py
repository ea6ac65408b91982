# SPDX-License-Identifier: MIT
"""Altera's mSGDMA, with its prefetcher and without."""

import random
import struct
import time

import tap
from . import peers
from .harness import *

TXS = 1 << 48
ON_BOARD, TO_BOARD, FROM_BOARD = 0x10000, 0x11000, 0x12000
FEED, RESPONSE = 0x100, 0x200
CHANNEL_RECORD = 7
GO, OWNED, IRQ, ERROR_IRQS = 1 << 31, 1 << 30, 1 << 14, 0xFF0000
STOP, RESET, STOP_ON_ERROR, IRQ_ENABLE = 1, 2, 4, 0x10
BUSY, FULL, RESETTING, STOPPED_ON_ERROR = 1, 4, 0x40, 0x80
POLL, RESET_PREFETCHER, PREFETCHER_IRQ = 2, 4, 8
MODES = {"by the port": "altera:prefetcher=0", "by the prefetcher": "altera"}


def halves(address):
    return address & 0xFFFFFFFF, address >> 32


def push(board, channel=TO_BOARD, source=TXS + DATA, destination=0, length=64, control=GO,
         strides=0x10001):
    (source, source_high), (destination, destination_high) = halves(source), halves(destination)
    for i, word in enumerate((source, destination, length, 0, strides, source_high,
                              destination_high, control)):
        board.write(channel + FEED + 4 * i, word, USER)


def enlist(board, index, following=None, source=TXS + DATA, destination=0, length=64, control=GO):
    low, high = zip(*map(halves, (source, destination,
                                  TXS + RAM + 64 * (index + 1 if following is None else following))))
    struct.pack_into("<4I16xI3I", board.ram, 64 * index, *low[:2], length, low[2], 0x10001, *high)
    struct.pack_into("<I", board.ram, 64 * index + 0x3C, control | OWNED)


def is_back(board, index):
    return not board.ram[64 * index + 0x3F] & OWNED >> 24


def run_list(board, channel=TO_BOARD, control=0, first=TXS + RAM):
    for offset, word in zip((4, 8, 0), (*halves(first), RUN | control)):
        board.write(channel + FEED + offset, word, USER)


def has_prefetcher(board):
    return "prefetcher=0" not in board.machine.process.args[2 + board.index]


def start(board, channel=TO_BOARD, **fields):
    if has_prefetcher(board):
        enlist(board, 0, **fields)
        run_list(board, channel, PREFETCHER_IRQ)
    else:
        push(board, channel, **fields)


def transfer(board, channel=TO_BOARD, **fields):
    """Returns the error bits."""
    start(board, channel, **fields)
    if has_prefetcher(board):
        until(lambda: is_back(board, 0))
        return board.ram[0x14]
    until(lambda: board.read(channel + 0x0C, USER))
    return board.read(channel + RESPONSE + 4, USER)


def reset(board, channel=TO_BOARD):
    if has_prefetcher(board):
        board.write(channel + FEED, RESET_PREFETCHER, USER)
    board.write(channel + 4, RESET, USER)


@tap.cases(MODES)
def test_any_bytes_go_to_the_board_across_it_and_back(spec):
    data = random.Random(3).randbytes(300001)
    with Machine(spec + ":ddr=8G") as board:
        board.data[1:1 + len(data)] = data
        for channel, source, destination in ((TO_BOARD, TXS + DATA + 1, 2),
                                             (ON_BOARD, 2, (9 << 30) + 3),
                                             (FROM_BOARD, (9 << 30) + 3, TXS + DATA + 0x80005)):
            assert not transfer(board, channel, source=source, destination=destination,
                                length=len(data))
        assert board.data[0x80004:0x80006 + len(data)] == b"\0" + data + b"\0"
        counters = board.set()
        assert {counters[name + "-bytes"] for name in ("h2c", "copy", "c2h")} == {len(data)}


def test_without_a_response_port_only_the_fill_level_tells():
    with Machine("altera:prefetcher=0:response-port=0") as board:
        board.data[:4] = b"data"
        # More than a response FIFO would hold.
        for first in range(0, 300, 100):
            board.write(TO_BOARD + 4, STOP, USER)
            for i in range(first, first + 100):
                push(board, destination=4 * i, length=4, control=GO | IRQ)
            assert board.read(TO_BOARD + 8, USER) == 100 << 16 | 100
            board.write(TO_BOARD + 4, IRQ_ENABLE, USER)
            until(lambda: not board.read(TO_BOARD, USER) & BUSY)
        assert [board.read(TO_BOARD + at, USER) for at in (8, 0x0C)] == [0, 0]
        assert board.memory_bar()[:1200] == b"data" * 300 and board.read(0x40) == 1 << 7
        assert [channel[32:48] for channel in board.records(CHANNEL_RECORD)] == [bytes(16)] * 3
        forbids(board, lambda b: b.read(TO_BOARD + RESPONSE + 4, USER), "nothing")


def test_a_peer_is_reached_through_txs():
    with Machine("altera", "amd") as (board, peer):
        memory = peers.place(peer)
        memory[:4] = b"peer"
        transfer(board, source=TXS + peers.BAR, length=4)
        transfer(board, FROM_BOARD, source=0, destination=TXS + peers.BAR + 9, length=4)
        assert (memory[9:13], board.set()["peer-bytes"]) == (b"peer", 8)


@tap.cases(MODES)
def test_the_interrupt_is_asked_for_by_the_descriptor(spec):
    with Machine(spec) as board:
        board.write(TO_BOARD + 4, IRQ_ENABLE, USER)
        for control, line in (GO, 0), (GO | IRQ, 1 << 7):
            transfer(board, control=control)
            assert board.read(0x40) == line
        board.write(*((TO_BOARD + FEED + 0x10, 1) if has_prefetcher(board) else (TO_BOARD, 1 << 9)),
                    USER)
        assert board.read(0x40) == 0


@tap.cases({f"{name}, {mode}": (spec + settings, fields) for mode, spec in MODES.items()
            for name, settings, fields in (("past DDR", "", dict(destination=2 << 20)),
                                           ("a fault", ":h2c-fault=host-error", {}))})
def test_an_error_stops_it_until_a_reset(case):
    with Machine(case[0]) as board:
        board.write(TO_BOARD + 4, STOP_ON_ERROR | IRQ_ENABLE, USER)
        assert transfer(board, control=GO | ERROR_IRQS, **case[1])
        assert board.read(TO_BOARD, USER) & STOPPED_ON_ERROR and board.read(0x40)
        reset(board)
        assert not transfer(board)


@tap.cases({"a stall": ":h2c-fault=stall", "being stuck": ":h2c-fault=stuck",
            "an error that is not reported": ":h2c-fault=card-error:refuse=msgdma-errors"})
def test_recovery_from(settings):
    with Machine("altera" + settings) as board:
        start(board)
        until(lambda: board.read(TO_BOARD, USER) & 3 == BUSY | 2)
        assert not is_back(board, 0)
        reset(board)
        if "stuck" in settings:
            time.sleep(0.1)
            assert board.read(TO_BOARD, USER) & RESETTING
            board.reset()
        until(lambda: not board.read(TO_BOARD, USER) & (RESETTING | BUSY))
        assert not transfer(board)


def test_full_fifos_hold_the_engine_back():
    with Machine("altera:prefetcher=0") as board:
        push(board)
        for pushed in range(1, 384):
            until(lambda: not board.read(TO_BOARD, USER) & FULL)
            board.write(TO_BOARD + FEED + 0x1C, GO, USER)
        assert [board.read(TO_BOARD + at, USER) for at in (0, 8, 0x0C)] == [0x15, 0x800080, 256]
        board.read(TO_BOARD + RESPONSE + 4, USER)
        until(lambda: board.set()["descriptors"] == 257)


def test_without_polling_run_falls_and_the_pointer_stays():
    with Machine("altera") as board:
        for index in range(3):
            enlist(board, index)
        run_list(board)
        until(lambda: is_back(board, 2))
        assert [board.read(TO_BOARD + FEED + at, USER) for at in (0, 4)] == [0, RAM]


def test_setting_run_while_it_is_set_is_lost():
    with Machine("altera:h2c-fault=stall") as board:
        start(board)
        until(lambda: board.set()["fetches"])
        enlist(board, 1)
        run_list(board, first=TXS + RAM + 64)
        time.sleep(0.05)
        assert board.set()["fetches"] == 1


def test_polling_follows_a_ring_without_a_register_access():
    with Machine("altera") as board:
        run_list(board, control=POLL)
        for turn in range(10):
            enlist(board, turn % 3, (turn + 1) % 3)
            until(lambda: is_back(board, turn % 3))
        assert board.set()["writes"] == 3 and board.read(TO_BOARD + FEED + 4, USER) == RAM + 64
        board.write(TO_BOARD + FEED, 0, USER)
        until(lambda: not board.read(TO_BOARD + FEED, USER))


@tap.cases({"the link": (1, 0x80000, 0x80000 / 12), "fetching": (500, 1, 500 * 1000)})
def test_the_pace_is_never_beaten_by(case):
    count, length, card_ns = case
    with Machine("altera:pace=64") as board:
        for index in range(count):
            enlist(board, index, length=length)
        begin = time.monotonic_ns()
        run_list(board)
        until(lambda: is_back(board, count - 1))
        assert time.monotonic_ns() - begin >= 64 * card_ns


def overfill(board):
    board.write(TO_BOARD + 4, STOP, USER)
    for _ in range(129):
        push(board)


def ring_without_an_end(board):
    enlist(board, 0, following=0)
    run_list(board)


@tap.cases({
    "a full FIFO": (":prefetcher=0", overfill, "full FIFO"),
    "no response": (":prefetcher=0", lambda b: b.read(TO_BOARD + RESPONSE, USER), "was empty"),
    "strides of 0": (":prefetcher=0", lambda b: push(b, strides=0), "strides"),
    "no bytes": ("", lambda b: start(b, length=0), "length 0"),
    "too many bytes": ("", lambda b: start(b, length=0x100001), "length 1048577"),
    "a bare bus address": ("", lambda b: start(b, source=DATA), "outside the TXS"),
    "an unmapped source": ("", lambda b: start(b, source=TXS), "not mapped for reading"),
    "a misaligned list": ("", lambda b: run_list(b, first=TXS + RAM + 32), "64-byte aligned"),
    "no Go": ("", lambda b: start(b, control=0), "lacks Go"),
    "a ring that is all the hardware's": ("", ring_without_an_end, "was changed after"),
})
def test_forbids(case):
    settings, misuse, reason = case
    with Machine("altera" + settings) as board:
        forbids(board, misuse, reason)
