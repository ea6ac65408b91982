# SPDX-License-Identifier: MIT
"""What the full shells have around their blocks: the ROM and the memory BAR."""

import os
import struct

import tap
from .harness import *

KERNEL, APERTURE = 4, 6


@tap.cases({"amd": ("amd", 0x10EE), "altera": ("altera", 0x1172)})
def test_only_a_board_without_a_rom_has_a_file(case):
    kind, vendor = case
    with Machine("xdma", kind, kind + ":subsystem=0x000710ee") as boards:
        files = [name for name in os.listdir(boards[0].machine.folder.name) if ".bin" in name]
        assert sorted(files) == ["0.bin", "2.bin"]
        assert boards[1].read(0x2C, CONFIG) == 0x4D46 << 16 | vendor
        assert len(boards[1].records(KERNEL)) == 6


def test_the_rom_is_read_only():
    with Machine("amd") as board:
        forbids(board, lambda b: b.write(0, 0, USER), "ROM was written")


@tap.cases({"by default": (":ddr=16G", 256 << 20), "a small bank": (":ddr=3M", 2 << 20),
            "above 4 GiB": (":ddr=8G:bar=8G", 8 << 30), "none": (":bar=0", 0)})
def test_the_size_of_the_memory_bar(case):
    settings, size = case
    with Machine("amd" + settings) as board:
        for at in 0x20, 0x24:
            board.write(at, 0xFFFFFFFF, CONFIG)
        mask = board.read(0x20, CONFIG) | board.read(0x24, CONFIG) << 32
        assert mask == (2**64 - size | 0xC if size else 0)
        assert len(board.memory_bar() or "") == size
        apertures = [struct.unpack("<QQQII", body) for body in board.records(APERTURE)]
        assert apertures == [(0, 0, size, MEMORY, 0)] * bool(size)


def test_the_memory_bar_and_dma_see_the_same_bytes():
    with Machine("amd") as board:
        memory = board.memory_bar()
        board.data[:5] = b"first"
        board.run_one(destination=100, length=5)
        memory[0x80000:0x80006] = b"second"
        board.run_one(channel=C2H, source=0x80000, destination=DATA, length=6)
        assert (memory[100:105], board.data[:6]) == (b"first", b"second")
        assert board.read(100, MEMORY) == int.from_bytes(b"firs", "little")
