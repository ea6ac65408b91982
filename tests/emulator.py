#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Speaks vfio-user to the emulator, for what the driver never does: above all, to see it refuse."""

import mmap
import os
import select
import socket
import struct
import subprocess
import tempfile
import time

import tap

USER, XDMA, CONFIG = 0, 2, 7
RAM, RAM_SIZE = 0x10000000, 0x100000
DATA, WRITE_BACK = RAM + 0x10000, RAM + 0x8000
RUN, STOPPED, COMPLETED, ERRORS, FIXED, WRITE_BACK_ON = 1, 2, 4, 0xFFFE38, 1 << 25, 1 << 26
STOP_FLAG, COMPLETED_FLAG = 1, 2
EMPTY, DELAY, DELAY_CHAIN, DELAY_NO_RESET = (n << 16 for n in range(2, 6))


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


class Board:
    def __init__(self, settings=""):
        self.folder = tempfile.TemporaryDirectory()
        self.process = subprocess.Popen(["mfpga-emu", self.folder.name, "xdma:ddr=1M" + settings],
                                        stderr=subprocess.PIPE, text=True)
        until(lambda: os.path.exists(self.folder.name + "/control.sock"))
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(self.folder.name + "/0.sock")

        memory = os.memfd_create("ram")
        os.ftruncate(memory, RAM_SIZE)
        self.ram = mmap.mmap(memory, RAM_SIZE)
        self.call(2, struct.pack("<IIQQQ", 32, 3, 0, RAM, RAM_SIZE), [memory])
        self.call(2, struct.pack("<IIQQQ", 32, 1, 0, 2 * RAM, RAM_SIZE), [memory])
        msix = "msix" in settings
        self.vectors = [os.eventfd(0) for _ in range(8 if msix else 1)]
        self.call(8, struct.pack("<5I", 20, 0x24, 1 + msix, 0, len(self.vectors)), self.vectors)
        self.write(4, 6, CONFIG)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.kill()
        self.process.communicate()

    def call(self, command, body, fds=()):
        socket.send_fds(self.socket, [struct.pack("<HHII", 0, command, 16 + len(body), 0) +
                                      bytes(4) + body], fds)
        header = self.socket.recv(16, socket.MSG_WAITALL)
        if not header:
            raise ConnectionError
        _, _, size, _, error = struct.unpack("<HHIII", header)
        assert not error
        return self.socket.recv(size - 16, socket.MSG_WAITALL) if size > 16 else b""

    def read(self, offset, region=XDMA):
        return struct.unpack("<I", self.call(9, struct.pack("<QII", offset, region, 4))[16:])[0]

    def write(self, offset, value, region=XDMA):
        self.call(10, struct.pack("<QIII", offset, region, 4, value))

    def descriptor(self, at, source=DATA, destination=0, length=64, flags=0, adjacent=0,
                   magic=0xAD4B):
        struct.pack_into("<BBHIQQQ", self.ram, at, flags, adjacent, magic, length, source,
                         destination, RAM + at + 32)

    def start(self, control=0, first=0, adjacent=0, channel=0):
        self.write(channel + 0x88, WRITE_BACK)
        self.write(channel + 0x4080, RAM + first)
        self.write(channel + 0x4088, adjacent)
        self.write(channel + 0x04, RUN | STOPPED | COMPLETED | ERRORS | control)

    def status_when_idle(self, channel=0):
        until(lambda: not self.read(channel + 0x40) & 1)
        return self.read(channel + 0x40)

    def run_one(self, control=0, channel=0, **fields):
        self.write(channel + 0x0C, RUN)
        self.descriptor(0, flags=STOP_FLAG | COMPLETED_FLAG, **fields)
        self.start(control, channel=channel)
        return self.status_when_idle(channel)

    def write_back(self):
        return struct.unpack_from("<I", self.ram, WRITE_BACK - RAM)[0]

    def messages(self, vector=0):
        self.read(0)
        ready = select.select([self.vectors[vector]], [], [], 0)[0]
        return os.eventfd_read(ready[0]) if ready else 0

    def run_kernel(self, kernel):
        self.write(kernel + 4, 1, USER)
        self.write(kernel + 8, 1, USER)
        self.write(kernel, 1, USER)
        until(lambda: self.read(0x2048))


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


def while_running(board, offset, value):
    board.write(DELAY + 0x10, 0xFFFFFFFF, USER)
    board.write(DELAY, 1, USER)
    board.write(DELAY + offset, value, USER)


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
    "argument of a running kernel": ("", lambda b: while_running(b, 0x18, 1), "an argument was"),
    "start of a running kernel": ("", lambda b: while_running(b, 0, 1), "started again"),
    "reset that was not built": ("", lambda b: b.write(EMPTY, 0x100, USER), "no soft reset"),
})
def test_forbids(case):
    settings, misuse, reason = case
    with Board(settings) as board:
        try:
            misuse(board)
        except ConnectionError:
            pass
        assert board.process.wait(20) == 3
        assert reason in board.process.stderr.read()


@tap.cases({
    "bad magic": (dict(magic=0), 1 << 4),
    "write past DDR": (dict(destination=0xFFFFF), 1 << 14),
    "read past DDR": (dict(channel=0x1000, source=1 << 40, destination=DATA), 1 << 9),
    "fixed address, misaligned": (dict(control=FIXED, destination=4), 1 << 3),
    "fixed address, odd length": (dict(control=FIXED, length=65), 1 << 5),
})
def test_status_reports(case):
    fields, bit = case
    with Board() as board:
        assert board.run_one(**fields) == bit
        assert board.read(fields.get("channel", 0) + 0x44) == bit
        assert board.read(fields.get("channel", 0) + 0x40) == 0


@tap.cases({"as usual": ("", 1 << 31), "refused": (":refuse=all", 0)})
def test_write_back_after_an_error(case):
    with Board(case[0]) as board:
        board.run_one(WRITE_BACK_ON, magic=0)
        assert board.write_back() == case[1]


def test_a_fixed_address_keeps_the_last_beat():
    with Board() as board:
        board.ram[0x10000:0x10080] = bytes(range(128))
        board.run_one(FIXED, length=128)
        board.run_one(channel=0x1000, source=0, destination=DATA, length=128)
        assert board.ram[0x10000:0x10080] == bytes(range(64, 128)) + bytes(64)


def test_the_monitor_counts_beats_and_cycles():
    with Board() as board:
        board.write(0xC0, 5)
        for beats in 10, 3:
            board.run_one(length=64 * beats)
            assert (board.read(0xCC), board.read(0xD0)) == (beats, 0) and board.read(0xC4)


def test_credits_meter_the_engine():
    with Board() as board:
        for i in range(5):
            board.descriptor(32 * i, flags=COMPLETED_FLAG)
        board.write(0x6024, 1)
        board.start(WRITE_BACK_ON)
        for credits, total in (2, 2), (3, 5):
            board.write(0x408C, credits)
            until(lambda: board.write_back() == total)
            assert (board.read(0x48), board.read(0x408C), board.read(0x40) & 1) == (total, 0, 1)


def test_msix_numbers_the_channels_without_gaps():
    with Board(":irq=msix:channels=2") as board:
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
    with Board(case[0]) as board:
        board.write(0x2014, 1)
        board.write(0x94, COMPLETED)
        board.run_one(WRITE_BACK_ON)
        assert (board.write_back(), board.messages()) == case[1]


@tap.cases({"as usual": ("", 1), "refused": (":refuse=all", 0)})
def test_unmasking_a_high_user_line(case):
    with Board(case[0]) as board:
        board.run_kernel(EMPTY)
        board.write(0x2008, 1)
        assert board.messages() == case[1]


def test_a_shared_line_interrupts_only_as_it_rises():
    with Board() as board:
        board.write(0x2008, 1)
        board.run_kernel(EMPTY)
        board.run_kernel(DELAY)
        until(lambda: board.read(DELAY + 0x0C, USER))
        assert board.messages() == 1


def test_status_toggles_and_done_clears_on_read():
    with Board() as board:
        board.run_kernel(EMPTY)
        assert [board.read(EMPTY, USER) & 7 for _ in range(2)] == [6, 4]
        for level in 0, 1:
            board.write(EMPTY + 0x0C, 1, USER)
            assert board.read(0x2048) == board.read(EMPTY + 0x0C, USER) == level


def test_status_clears_on_read():
    with Board() as board:
        board.run_kernel(DELAY_NO_RESET)
        assert [board.read(DELAY_NO_RESET + 0x0C, USER) for _ in range(2)] == [1, 0]


def test_a_chained_kernel_holds_done_until_continue():
    with Board() as board:
        board.run_kernel(DELAY_CHAIN)
        board.write(DELAY_CHAIN + 0x0C, 1, USER)
        assert [board.read(DELAY_CHAIN, USER) & 2 for _ in range(2)] == [2, 2]
        assert board.read(0x2048) == 1
        board.write(DELAY_CHAIN, 0x10, USER)
        board.write(DELAY_CHAIN + 0x0C, 1, USER)
        assert (board.read(DELAY_CHAIN, USER) & 7, board.read(0x2048)) == (4, 0)


@tap.cases({"the link": (1, 0x80000, 0x80000 / 12), "fetching": (2000, 1, 2000 * 1000)})
def test_the_pace_is_never_beaten_by(case):
    count, length, card_ns = case
    with Board(":pace=64") as board:
        for i in range(count):
            board.descriptor(32 * i, length=length, flags=STOP_FLAG * (i == count - 1))
        start = time.monotonic_ns()
        board.start()
        assert board.status_when_idle() == STOPPED
        assert time.monotonic_ns() - start >= 64 * card_ns


tap.run(globals())
