# SPDX-License-Identifier: MIT
"""Runs the toolchain, reads what it writes, and starts kernels as a driver would."""

import functools
import itertools
import json
import mmap
import os
import struct
import subprocess
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np

PROGRAMS = Path("/usr/libexec/mfpga")
KERNELS = Path(__file__).resolve().parent / "kernels"
UUID = bytes(range(0xA0, 0xB0))
IDCODE = 0x04B31093
BANK = 4 << 20
CRC, FAR, FDRI, CMD, ID = 0, 1, 2, 4, 12
RCRC, DESYNC = 7, 13

scratch = tempfile.TemporaryDirectory()


def shell(vendor):
    """The last region is small, and lacks a bank."""
    return {
        "version": 1, "uuid": UUID.hex(), "idcode": IDCODE, "part": "xcvu9p-flga2104-2-i",
        "loader": {"amd": "hbicap", "altera": "pr_arria10"}[vendor],
        "banks": [{"index": i, "name": f"DDR{i}", "address": i * BANK, "size": BANK}
                  for i in range(3)],
        "regions": [{"index": 0, "size": 0x40000, "banks": [0, 1]},
                    {"index": 1, "size": 0x2000, "banks": [0]}],
    }


def split_bit(data):
    """Returns the fields of a .bit file's header, and its payload."""
    fields, at = {"start": data[:13]}, 13
    while data[at] != ord("e"):
        size, = struct.unpack_from(">H", data, at + 1)
        fields[chr(data[at])] = data[at + 3:at + 2 + size].decode()
        at += 3 + size
    assert struct.unpack_from(">I", data, at + 1) == (len(data) - at - 5,)
    return fields, data[at + 5:]


def register_writes(payload):
    """Returns the register and the words of each packet that has any."""
    words = np.frombuffer(payload, ">u4").tolist()
    writes, at, synced, register = [], 0, False, None
    while at < len(words):
        header = words[at]
        at += 1
        if not synced:
            synced = header == 0xAA995566
            continue
        assert header >> 29 in (1, 2)
        count = header & (0x7FF if header >> 29 == 1 else 0x7FFFFFF)
        register = header >> 13 & 31 if header >> 29 == 1 else register
        if count:
            writes.append((register, words[at:at + count]))
            synced = writes[-1] != (CMD, [DESYNC])
        at += count
    assert not synced
    return writes


def check_crcs(writes):
    """Returns how many there are."""
    crc = checked = 0
    for register, words in writes:
        for word in words:
            if register == CRC:
                assert word == crc
                checked += 1
            crc ^= register << 32 | word
            for _ in range(37):
                crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
            if (register, word) == (CMD, RCRC):
                crc = 0
    return checked


class Build:
    """Sources are names in kernels/, or a dictionary of texts in which headers are not built."""

    def __init__(self, sources, *options, vendor="amd", target=None):
        self.vendor = vendor
        self.folder = Path(tempfile.mkdtemp(dir=scratch.name))
        self.out = self.folder / "out"
        self.out.mkdir()
        (self.folder / "shell.json").write_text(json.dumps(target or shell(vendor)))
        if isinstance(sources, dict):
            for name, text in sources.items():
                (self.folder / name).parent.mkdir(exist_ok=True)
                (self.folder / name).write_bytes(text.encode())
            names = [name for name in sources if not name.endswith(".h")]
        else:
            names = [KERNELS / name for name in sources.split()]
        done = subprocess.run([PROGRAMS / "mfpga-toolchain-emu", "shell.json", "out", *options,
                               "--", *names], cwd=self.folder, stderr=subprocess.PIPE, text=True)
        self.status, self.log = done.returncode, done.stderr

    @functools.cached_property
    def kernels(self):
        assert self.status == 0, self.log
        return {k.get("name"): k for k in ET.parse(self.out / "kernel.xml").iter("kernel")}

    def bitstream(self, region=0):
        assert self.status == 0, self.log
        suffix = "bit" if self.vendor == "amd" else "rbf"
        return (self.out / f"region{region}.{suffix}").read_bytes()

    def circuit(self, region=0):
        if self.vendor == "altera":
            return self.bitstream(region)[512:]
        writes = register_writes(split_bit(self.bitstream(region))[1])
        return np.array(dict(writes)[FDRI], ">u4").tobytes()


built = functools.cache(Build)


def parameters(kernel):
    return [arg for arg in kernel.iter("arg") if arg.get("id")]


def layout(kernel):
    return [(int(arg.get("offset"), 0), int(arg.get("size"), 0)) for arg in parameters(kernel)]


def csr_range(version, sizes, local, offset):
    """The launch block of Intel's runtime, which has 1 in the dimensions that are unused."""
    def three(values, unused):
        return [*values, unused, unused][:3]

    groups = [size // each for size, each in zip(sizes, local)]
    return {4: 0x30, 5: 0x38}[version], struct.pack(
        "<11I4x3Q", len(sizes), int(np.prod(local)), *three(sizes, 1), *three(groups, 1),
        *three(local, 1), *three(offset, 0))


class Board:
    """Three banks, of which the region reaches two."""

    def __init__(self):
        fd = os.memfd_create("ddr")
        os.ftruncate(fd, 3 * BANK)
        self.ddr = mmap.mmap(fd, 3 * BANK)
        self.folder = Path(tempfile.mkdtemp(dir=scratch.name))
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [PROGRAMS / "circuit-harness", str(fd), str(BANK), "3"], pass_fds=[fd], text=True,
                cwd=scratch.name, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        os.close(fd)
        self.free = 0

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self.process.kill()
        self.process.wait()
        if kind:
            print("# " + self.log().replace("\n", "\n# "))

    def log(self):
        return (self.folder / "log").read_text()

    def children(self):
        tasks = Path(f"/proc/{self.process.pid}/task")
        return {int(pid) for task in tasks.iterdir()
                for pid in (task / "children").read_text().split()}

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def put(self, array, address=None):
        """Returns the address of a copy in DDR, and that copy."""
        if address is None:
            address = self.free
            self.free += -(-array.nbytes // 0x10000) * 0x10000
        copy = np.ndarray(array.shape, array.dtype, self.ddr, address)
        copy[...] = array
        return np.uint64(address), copy

    def offer(self, circuit, index=0):
        (self.folder / "circuit").write_bytes(circuit)
        return self.ask(f"load {index} {self.folder}/circuit")

    def load(self, build, name):
        self.kernel = build.kernels[name]
        base = int(self.kernel.find("instance/addrRemap").get("base"), 0)
        assert self.offer(build.circuit(), base // 0x1000) == "ok"

    def start(self, values, blocks=()):
        registers = bytearray(b"\xEE" * 0x1000)
        for arg, value in zip(parameters(self.kernel), values, strict=True):
            assert value.nbytes == int(arg.get("hostSize"), 0)
            blocks = [*blocks, (int(arg.get("offset"), 0), value.tobytes())]
        for offset, data in blocks:
            registers[offset:offset + len(data)] = data
        (self.folder / "registers").write_bytes(registers)
        assert self.ask(f"start {self.folder}/registers") == "ok"

    def wait(self):
        """Returns the bytes that the start touched, or None after a fault."""
        answer = self.ask("wait")
        return None if answer == "fault" else int(answer.split()[0])

    def hidden_blocks(self, sizes, local, offset):
        """Yields the hidden registers of each start."""
        protocol = self.kernel.get("hwControlProtocol")
        if protocol.startswith("intel_csr_v"):
            yield [csr_range(int(protocol[-1]), sizes, local, offset)]
            return
        groups = [size // each for size, each in zip(sizes, local)]
        for group in itertools.product(*map(range, reversed(groups))):
            known = {"work_dim": [len(sizes)], "group_id": [*reversed(group), 0, 0],
                     "global_offset": [*offset, 0, 0], "local_size": [*local, 1, 1],
                     "num_groups": [*groups, 1, 1]}
            yield [(int(arg.get("offset"), 0),
                    struct.pack("<I", known[arg.get("name")][int(arg.get("hostOffset"), 0) // 8]))
                   for arg in self.kernel.iter("arg") if not arg.get("id")]

    def attempt(self, *values, sizes=(1,), local=(1,), offset=None):
        """Returns the bytes that the range touched, or None after a fault."""
        total = 0
        for blocks in self.hidden_blocks(sizes, local, offset or [0] * len(sizes)):
            self.start(values, blocks)
            touched = self.wait()
            if touched is None:
                return None
            total += touched
        return total

    def run(self, *values, **shape):
        touched = self.attempt(*values, **shape)
        assert touched is not None
        return touched
