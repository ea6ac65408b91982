# SPDX-License-Identifier: MIT
"""Builds a circuit with the toolchain, and loads it as a driver would."""

import array
import functools
import json
import struct
import subprocess
import tempfile
from pathlib import Path

from .harness import *

SHELL, LOADER_RECORD = 9, 10
LOADER, INTC, ISOLATOR, FIREWALL, WINDOW = 0x20000, 0x30000, 0x40000, 0x50000, 0x200000
SIZE, CONTROL, STATUS, ABORT = LOADER + 0x108, LOADER + 0x10C, LOADER + 0x110, 0x10
PORT, AP_CONTINUE, PR_BUSY = 1 << 40, 0x10, 1 << 1
READ_STAT, READ_IDCODE, CRC_ERROR, ID_ERROR = 0x2800E001, 0x28018001, 1, 1 << 15

# It adds to its first word for ever if the second is set, and else counts its runs there.
SOURCE = """
void count(volatile unsigned *out)
{
#pragma HLS INTERFACE m_axi port=out
	static unsigned runs;

	while (out[1])
		out[0]++;
	out[0] = ++runs;
}
"""


def is_amd(board):
    return board.read(0, CONFIG) & 0xFFFF == 0x10EE


@functools.cache
def build(shell, amd, options):
    uuid, idcode = struct.unpack_from("<16sI", shell)
    target = {
        "version": 1, "uuid": uuid.hex(), "idcode": idcode, "part": "any",
        "loader": "hbicap" if amd else "pr_arria10",
        "banks": [{"index": 0, "name": "ddr0", "address": 0, "size": 1 << 20}],
        "regions": [{"index": i, "size": 1 << 20, "banks": [0]} for i in range(2)],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "shell.json").write_text(json.dumps(target))
        (folder / "count.c").write_text(SOURCE)
        subprocess.run(["/usr/libexec/mfpga/mfpga-toolchain-emu", "shell.json", ".", *options,
                        "--", "count.c"], cwd=folder, check=True)
        files = [file.read_bytes() for file in sorted(folder.glob("region*"))]
    return [payload(file) for file in files] if amd else files


def payload(bit_file):
    return bit_file[bit_file.index(b"\xff" * 8):]


def bitstream(board, region=0, options=()):
    return build(board.records(SHELL)[0], is_amd(board), options)[region]


def numeric(data, swap):
    words = array.array("I", data)
    if swap:
        words.byteswap()
    return words


class Icap:
    def __init__(self, board):
        self.board = board
        self.by_dma = struct.unpack_from("<Q", board.records(LOADER_RECORD)[0], 16)[0] == PORT

    def send(self, words):
        board = self.board
        if self.by_dma:
            board.write(SIZE, len(words), USER)
            board.data[:4 * len(words)] = array.array("I", words).tobytes()
            assert board.run_one(destination=PORT, length=4 * len(words)) == STOPPED | COMPLETED
            return
        for first in range(0, len(words), 1023):
            board.post(LOADER + 0x100, words[first:first + 1023])
            board.write(CONTROL, 1, USER)

    def is_done(self):
        return self.board.read(STATUS, USER) & 1

    def register(self, header):
        board = self.board
        self.send([0xFFFFFFFF, 0xAA995566, 0x20000000, header, 0x20000000, 0x20000000])
        board.write(SIZE, 1, USER)
        board.write(CONTROL, 2, USER)
        if self.by_dma:
            board.run_one(channel=C2H, source=PORT, destination=DATA, length=4)
        value = struct.unpack("<I", board.data[:4])[0] if self.by_dma else \
            board.read(LOADER + 0x104, USER)
        self.send([0x30008001, 13, 0x20000000, 0x20000000])
        return value

    def program(self, data):
        """Returns the status register's errors."""
        self.send(numeric(data, swap=True))
        until(self.is_done)
        return self.register(READ_STAT) & (CRC_ERROR | ID_ERROR)


def settled_pr(board):
    """Returns the control register, once it does not show a Stratix 10's busy state."""
    until(lambda: board.read(LOADER + 4, USER) != PR_BUSY)
    return board.read(LOADER + 4, USER)


def program_pr(board, data):
    settled_pr(board)
    board.write(LOADER + 4, 1, USER)
    board.post(LOADER, numeric(data, swap=False))
    return settled_pr(board)


def isolate(board, region=0):
    if is_amd(board):
        board.write(ISOLATOR + 0x1000 * region, 1, USER)
    else:
        for request in 3, 2:
            board.write(ISOLATOR + 0x1000 * region + 4, request, USER)


def couple(board, region=0):
    if is_amd(board):
        board.write(ISOLATOR + 0x1000 * region, 0, USER)
    else:
        for request in 0, 4, 0:
            board.write(ISOLATOR + 0x1000 * region + 4, request, USER)


def program(board, data):
    if is_amd(board):
        assert not Icap(board).program(data)
    else:
        assert program_pr(board, data) in (5 << 2, 3 << 1)


def load(board, region=0):
    isolate(board, region)
    program(board, bitstream(board, region))
    couple(board, region)


class Count:
    """The kernel of SOURCE in one region, with its two words in the memory BAR."""

    def __init__(self, board, region=0):
        self.board, self.base, self.amd = board, WINDOW + (region << 20), is_amd(board)
        self.words = memoryview(board.memory_bar())[64 * region:].cast("I")
        self.address = 64 * region

    def start(self, for_ever=False):
        self.words[0], self.words[1] = 0, for_ever
        self.board.write(self.base + (0x10 if self.amd else 0x80), self.address, USER)
        self.board.write(self.base + (0 if self.amd else 8), 1, USER)
        until(lambda: self.words[0])

    def run(self):
        self.start()
        until(lambda: self.board.read(self.base + (0 if self.amd else 0x30), USER) &
              (2 if self.amd else 1))
        if self.amd:
            self.board.write(self.base, AP_CONTINUE, USER)
        return self.words[0]
