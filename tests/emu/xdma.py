# SPDX-License-Identifier: MIT
"""XDMA's engines."""

import struct
import time

import tap
from .harness import *


def block(board, count, first=0, **fields):
    for i in range(count):
        board.descriptor(first + 32 * i, **fields)
    board.start(first=first, adjacent=count - 1)


def change_a_fetched_descriptor(board):
    block(board, 64, length=0x80000)
    until(lambda: board.read(0x48))
    board.descriptor(32 * 63, flags=STOP_FLAG)


def change_the_next_descriptor(board):
    board.descriptor(32, flags=STOP_FLAG)
    board.descriptor(0, length=0xF0000)
    board.write(0xC0, 4)
    board.start()
    until(lambda: board.read(0xCC))
    board.descriptor(32)


def too_many_credits(board):
    board.write(0x6014, 1)
    board.write(0x6024, 1)
    board.start()
    board.write(0x408C, 1023)
    board.write(0x408C, 1)


def restart(board, idle_first):
    board.descriptor(0, flags=STOP_FLAG, length=0x80000)
    board.start()
    if idle_first:
        board.status_when_idle()
    else:
        time.sleep(0.1)
    board.write(0x0C, RUN)
    board.write(0x08, RUN)


@tap.cases({
    "unmapped source": ("", lambda b: b.run_one(source=RAM - 1), "not mapped for reading"),
    "source that runs off its mapping": (
        "", lambda b: b.run_one(source=RAM + RAM_SIZE - 1), "not mapped for reading"),
    "read-only destination": (
        "", lambda b: b.run_one(channel=0x1000, source=0, destination=2 * RAM), "for writing"),
    "unmapped descriptor": ("", lambda b: b.start(first=RAM_SIZE), "descriptor at"),
    "misaligned descriptor": ("", lambda b: b.start(first=16), "32-byte aligned"),
    "block across 4 KiB": ("", lambda b: block(b, 2, first=4064), "crosses 4 KiB"),
    "Stop within a block": ("", lambda b: block(b, 2, flags=STOP_FLAG), "Stop is set"),
    "empty descriptor": ("", lambda b: b.run_one(length=0), "length 0"),
    "long block": (":small-blocks=1", lambda b: block(b, 17), "read request size"),
    "long descriptor in a block": (
        ":small-blocks=1", lambda b: block(b, 2, length=4097), "shares a block"),
    "appending to a live list": (":pace=256", change_a_fetched_descriptor, "was changed after"),
    "changing what was read ahead": (":pace=256", change_the_next_descriptor, "was changed"),
    "too many credits": ("", too_many_credits, "1024 credits"),
    "restart while busy": (":h2c-fault=stuck", lambda b: restart(b, False), "had gone idle"),
    "restart at a kept address": (":refuse=all", lambda b: restart(b, True), "started again"),
    "narrow access": ("", lambda b: b.call(9, struct.pack("<QII", 0, XDMA, 2)), "2-byte access"),
    "nothing at the address": ("", lambda b: b.read(0xF0000, USER), "nothing answers"),
})
def test_forbids(case):
    settings, misuse, reason = case
    with Machine("xdma" + settings) as board:
        forbids(board, misuse, reason)


@tap.cases({
    "bad magic": (dict(magic=0), 1 << 4),
    "write past DDR": (dict(destination=0xFFFFF), 1 << 14),
    "read past DDR": (dict(channel=0x1000, source=1 << 40, destination=DATA), 1 << 9),
    "fixed address, misaligned": (dict(control=FIXED, destination=4), 1 << 3),
    "fixed address, odd length": (dict(control=FIXED, length=65), 1 << 5),
})
def test_status_reports(case):
    fields, bit = case
    with Machine("xdma") as board:
        assert board.run_one(**fields) == bit
        assert board.read(fields.get("channel", 0) + 0x44) == bit
        assert board.read(fields.get("channel", 0) + 0x40) == 0


@tap.cases({"as usual": ("", 1 << 31), "refused": (":refuse=all", 0)})
def test_write_back_after_an_error(case):
    with Machine("xdma" + case[0]) as board:
        board.run_one(WRITE_BACK_ON, magic=0)
        assert board.write_back() == case[1]


def test_a_fixed_address_keeps_the_last_beat():
    with Machine("xdma") as board:
        board.ram[0x10000:0x10080] = bytes(range(128))
        board.run_one(FIXED, length=128)
        board.run_one(channel=0x1000, source=0, destination=DATA, length=128)
        assert board.ram[0x10000:0x10080] == bytes(range(64, 128)) + bytes(64)


def test_the_monitor_counts_beats_and_cycles():
    with Machine("xdma") as board:
        board.write(0xC0, 5)
        for beats in 10, 3:
            board.run_one(length=64 * beats)
            assert (board.read(0xCC), board.read(0xD0)) == (beats, 0) and board.read(0xC4)


def test_credits_meter_the_engine():
    with Machine("xdma") as board:
        for i in range(5):
            board.descriptor(32 * i, flags=COMPLETED_FLAG)
        board.write(0x6024, 1)
        board.start(WRITE_BACK_ON)
        for credits, total in (2, 2), (3, 5):
            board.write(0x408C, credits)
            until(lambda: board.write_back() == total)
            assert (board.read(0x48), board.read(0x408C), board.read(0x40) & 1) == (total, 0, 1)


def test_msix_numbers_the_channels_without_gaps():
    with Machine("xdma:irq=msix:channels=2") as board:
        assert [board.read(0x1000 + n * 0x100) >> 8 for n in range(3)] == [0x1FC100, 0x1FC101, 0]
        board.write(0x20A0, 0x05040302)
        board.write(0x2014, 4)
        board.write(0x1094, COMPLETED)
        board.run_one(channel=0x1000, source=0, destination=DATA)
        assert board.read(0x2044) == 4
        assert [board.messages(vector) for vector in range(6)] == [0, 0, 0, 0, 1, 0]


@tap.cases({"as usual": ("", (1, 1)), "no interrupt": (":refuse=ring-irq", (1, 0)),
            "no write-back": (":refuse=irq-write-back", (0, 1))})
def test_interrupt_together_with_write_back(case):
    with Machine("xdma" + case[0]) as board:
        board.write(0x2014, 1)
        board.write(0x94, COMPLETED)
        board.run_one(WRITE_BACK_ON)
        assert (board.write_back(), board.messages()) == case[1]


@tap.cases({"the link": (1, 0x80000, 0x80000 / 12), "fetching": (2000, 1, 2000 * 1000)})
def test_the_pace_is_never_beaten_by(case):
    count, length, card_ns = case
    with Machine("xdma:pace=64") as board:
        for i in range(count):
            board.descriptor(32 * i, length=length, flags=STOP_FLAG * (i == count - 1))
        start = time.monotonic_ns()
        board.start()
        assert board.status_when_idle() == STOPPED
        assert time.monotonic_ns() - start >= 64 * card_ns
