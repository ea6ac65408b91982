# SPDX-License-Identifier: MIT
"""DMA from one board to another's memory BAR."""

import random
import struct
import time

import tap
from .harness import *

BAR, IOVA = 0x3800000000, 0xFFF00000
DONE, UNSUPPORTED = STOPPED | COMPLETED, 1 << 9
DMA_READ, DMA_WRITE, REPLY, FAILED = 11, 12, 1, 0x20


def place(peer):
    peer.write(0x20, BAR & 0xFFFFFFFF, CONFIG)
    peer.write(0x24, BAR >> 32, CONFIG)
    return peer.memory_bar()


@tap.cases({"without an IOMMU": ("", "amd"), "around the IOMMU": (":iommu=1:switch=1", "altera")})
def test_bus_addresses(case):
    settings, kind = case
    data = random.Random(2).randbytes(300001)
    with Machine("xdma" + settings, kind + settings) as (board, peer):
        memory = place(peer)
        memory[1:1 + len(data)] = data
        assert board.run_one(source=BAR + 1, destination=7, length=len(data)) == DONE
        board.run_one(channel=C2H, source=7, destination=BAR + 0x80003, length=len(data))
        assert memory[0x80003:0x80003 + len(data)] == data
        counters = board.set()
        assert [counters[name + "-bytes"] for name in ("peer", "h2c", "c2h")] == \
            [2 * len(data), 0, 0]


def test_a_peer_that_is_switched_off_answers_nothing():
    with Machine("xdma", "amd") as (board, peer):
        memory = place(peer)
        memory[:4] = b"kept"
        peer.write(4, 0, CONFIG)
        assert board.run_one(source=BAR) == UNSUPPORTED
        assert board.run_one(channel=C2H, source=0, destination=BAR) == DONE
        assert memory[:4] == b"kept"


def test_the_slower_board_sets_the_pace():
    with Machine("xdma:pace=1", "amd:pace=256") as (board, peer):
        place(peer)
        begin = time.monotonic_ns()
        board.run_one(source=BAR, length=0x80000)
        assert time.monotonic_ns() - begin >= 256 * 0x80000 / 12


@tap.cases({"an address that the IOMMU lacks": (":iommu=1", BAR),
            "the end of the BAR": ("", BAR + 0xFFFFF), "a ROM": ("", IOVA)})
def test_forbids(case):
    with Machine("xdma" + case[0], "amd") as (board, peer):
        place(peer)
        board.map(IOVA, 4096)
        forbids(board, lambda b: b.run_one(source=case[1]), "not mapped for reading")


def request(board, channel, **fields):
    board.map(IOVA + channel, 4096)
    board.descriptor(0, flags=STOP_FLAG | COMPLETED_FLAG, length=5, **fields)
    board.start(channel=channel)
    return board.next_request()


def test_translated_addresses_go_through_qemu():
    with Machine("xdma:iommu=1") as board:
        number, command, body = request(board, 0, source=IOVA + 1)
        assert (command, body) == (DMA_READ, struct.pack("<QQ", IOVA + 1, 5))
        assert board.read(0x40) == 1
        board.send(command, body + b"bytes", number=number, flags=REPLY)
        assert board.status_when_idle() == DONE

        number, command, body = request(board, C2H, source=0, destination=IOVA + C2H)
        assert (command, body) == (DMA_WRITE, struct.pack("<QQ", IOVA + C2H, 5) + b"bytes")
        board.send(command, b"", number=number, flags=REPLY)
        assert board.status_when_idle(C2H) == DONE and board.set()["peer-bytes"] == 10


def test_a_failed_request_is_an_error():
    with Machine("xdma:iommu=1") as board:
        number, command, _ = request(board, 0, source=IOVA)
        board.send(command, b"", number=number, flags=REPLY | FAILED)
        assert board.status_when_idle() == UNSUPPORTED


def test_a_reset_does_not_wait_for_qemu():
    with Machine("xdma:iommu=1") as board:
        number, command, body = request(board, 0, source=IOVA)
        board.reset()
        board.send(command, body + b"stale", number=number, flags=REPLY)
        board.run_one(channel=C2H, source=0, destination=DATA)
        assert board.data[:5] == bytes(5)
