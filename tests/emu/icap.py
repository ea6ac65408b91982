# SPDX-License-Identifier: MIT
"""AMD's configuration ports, and the packets behind them."""

import os
import time
import unittest

import tap
from . import cdma
from .loading import *

LOADERS = {"HBICAP": "amd", "HWICAP": "amd:loader=hwicap"}
SAMPLES = {"7Z020": ("z7020_pr_0_gpio_partial.bit", 0x23727093),
           "ZU7EV": ("zu7ev_pr_0_gpio_partial.bit", 0x14A5A093)}
WRITE_CRC = bytes.fromhex("30000001")
SYNC = bytes.fromhex("aa995566")
# RCRC, the IDCODE, one word of frames, START and DESYNC.
VENDORS_RUN = SYNC + bytes.fromhex("30008001 00000007 30018001 04b31093 30004001 00000000"
                                   "30008001 00000005 30008001 0000000d")


def runs(data):
    return [SYNC + run for run in data.split(SYNC)[1:]]


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]


@tap.cases({f"{part} through the {port}": (spec, *sample) for part, sample in SAMPLES.items()
            for port, spec in LOADERS.items()})
def test_a_real_bitstream_is_walked_to_its_end(case):
    spec, name, idcode = case
    if "MFPGA_SAMPLES" not in os.environ:
        raise unittest.SkipTest("MFPGA_SAMPLES is not set")
    data = payload((Path(os.environ["MFPGA_SAMPLES"]) / name).read_bytes())
    with Machine(f"{spec}:idcode={idcode}") as board:
        icap = Icap(board)
        isolate(board, 1)
        # Each run clears the errors of the one before, so each is checked by itself.
        for run in runs(data):
            assert icap.program(run) == 0
        assert icap.program(data) == 0 and board.set()["loads"] == 2
        couple(board, 1)

        isolate(board, 1)
        assert icap.program(flip(data, data.rindex(WRITE_CRC) + 4)) == CRC_ERROR


@tap.cases(LOADERS)
def test_errors_show_in_the_status_until_the_next_load(spec):
    with Machine(spec) as board:
        icap, data = Icap(board), bitstream(board)
        isolate(board)
        assert icap.register(READ_IDCODE) == 0x04B31093
        assert icap.program(flip(data, data.index(bytes.fromhex("04b31093")) + 2)) == ID_ERROR
        assert icap.program(flip(data, len(data) // 2)) == CRC_ERROR
        board.set("load-fault=corrupt")
        assert (icap.program(data), board.set()["loads"]) == (CRC_ERROR, 0)
        assert (icap.program(data), board.set()["loads"]) == (0, 1)


@tap.cases(LOADERS)
def test_the_status_can_be_read_after_each_run(spec):
    with Machine(spec + ":load-fault=corrupt") as board:
        icap, data = Icap(board), bitstream(board, options=("--runs=3",))
        isolate(board)
        assert [icap.program(run) for run in runs(data)] == [CRC_ERROR, 0, 0]
        assert [icap.program(run) for run in runs(data)] == [0, 0, 0]
        couple(board)
        assert (Count(board).run(), board.set()["loads"]) == (1, 1)


@tap.cases({f"{name} through the {port}": (spec, spoil) for port, spec in LOADERS.items()
            for name, spoil in {
    "frames": lambda data: flip(data, len(data) // 2),
    "a run without frames": lambda data: flip(data, data.rindex(WRITE_CRC) + 4),
}.items()})
def test_a_later_run_does_not_mend(case):
    spec, spoil = case
    with Machine(spec) as board:
        data = spoil(bitstream(board, options=("--runs=3",))) + VENDORS_RUN
        isolate(board)
        program(board, data)
        board.write(CONTROL, ABORT, USER)
        program(board, VENDORS_RUN)
        couple(board)
        isolate(board)
        program(board, data)
        forbids(board, couple, "had not ended well")


@tap.cases({f"{name} on the {port}": (spec, writes) for port, spec in LOADERS.items()
            for name, writes in {"set": [8], "set and cleared": [8, 0]}.items()})
def test_a_reset_drops_what_is_pending(case):
    spec, writes = case
    with Machine(spec) as board:
        board.write(SIZE if Icap(board).by_dma else LOADER + 0x100, 5, USER)
        board.post(CONTROL, writes)
        assert [board.read(at, USER) for at in (CONTROL, STATUS, LOADER + 0x114)] == [0, 5, 1023]
        load(board)
        assert Count(board).run() == 1


@tap.cases(LOADERS)
def test_only_an_abort_ends_a_stall(spec):
    with Machine(spec + ":load-fault=stall") as board:
        icap, data = Icap(board), bitstream(board)
        isolate(board)
        for control in 8, ABORT:
            icap.send(numeric(data, swap=True))
            assert not icap.is_done()
            board.write(CONTROL, control, USER)
        assert (icap.program(data), board.set()["loads"]) == (0, 1)


def test_words_in_the_order_of_the_file_never_sync():
    with Machine("amd") as board:
        Icap(board).send(numeric(bitstream(board), swap=False))
        assert board.set()["loads"] == 0


def test_the_cdma_can_feed_the_port():
    with Machine("amd") as board:
        data = numeric(bitstream(board), swap=True).tobytes()
        board.memory_bar()[:len(data)] = data
        isolate(board)
        board.write(SIZE, len(data) // 4, USER)
        cdma.copy(board, destination=PORT, length=len(data))
        assert board.set()["loads"] == 1


def test_a_refused_readback_reads_zero():
    with Machine("amd:refuse=hbicap-readback") as board:
        assert Icap(board).register(READ_IDCODE) == 0


def test_the_pace_is_never_beaten():
    with Machine("amd:pace=64") as board:
        icap, begin = Icap(board), time.monotonic_ns()
        icap.send([0] * 100000)
        assert time.monotonic_ns() - begin >= 64 * 400000 / 0.8


@tap.cases({
    "words that were not announced": ("", lambda b: b.run_one(destination=PORT), "more words"),
    "half a word": ("", lambda b: b.run_one(destination=PORT, length=2), "whole words"),
    "a second size": ("", lambda b: (b.post(SIZE, [1, 1]), b.read(0)), "still to come"),
    "reading nothing": (
        "", lambda b: b.run_one(channel=C2H, source=PORT, destination=DATA), "was empty"),
    "an HWICAP's FIFO": ("", lambda b: b.write(LOADER + 0x100, 0, USER), "no FIFO registers"),
    "a full FIFO": (":loader=hwicap", lambda b: b.post(LOADER + 0x100, [0] * 1024), "was full"),
    "a reboot": ("", lambda b: Icap(b).send([0xAA995566, 0x30008001, 15]), "IPROG"),
})
def test_forbids(case):
    settings, misuse, reason = case
    with Machine("amd" + settings) as board:
        forbids(board, misuse, reason)
