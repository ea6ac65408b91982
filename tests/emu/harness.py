# SPDX-License-Identifier: MIT
"""Plays QEMU's part: starts the emulator, and speaks vfio-user to its boards."""

import mmap
import os
import select
import socket
import struct
import subprocess
import tempfile
import time
import zlib

USER, XDMA, MEMORY, CONFIG = 0, 2, 4, 7
RAM, RAM_SIZE = 0x10000000, 0x100000
DATA, WRITE_BACK = RAM + 0x10000, RAM + 0x8000
RUN, STOPPED, COMPLETED, ERRORS, FIXED, WRITE_BACK_ON = 1, 2, 4, 0xFFFE38, 1 << 25, 1 << 26
STOP_FLAG, COMPLETED_FLAG = 1, 2
C2H = 0x1000


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


class Machine:
    """One emulator. Each board is KIND[:NAME=VALUE]..., with small banks by default."""

    def __init__(self, *boards):
        self.folder = tempfile.TemporaryDirectory()
        specs = ["{}:ddr=1M{}{}".format(*board.partition(":")) for board in boards]
        self.process = subprocess.Popen(["mfpga-emu", self.folder.name, *specs],
                                        stderr=subprocess.PIPE, text=True)
        until(lambda: os.path.exists(self.folder.name + "/control.sock"))
        self.boards = [Board(self, index) for index in range(len(boards))]
        self.control = self.connect("control").makefile("rw")

    def __enter__(self):
        return self.boards if len(self.boards) > 1 else self.boards[0]

    def __exit__(self, *details):
        self.process.kill()
        errors = self.process.communicate()[1] if not self.process.stderr.closed else ""
        if details[0]:
            print("# " + errors.strip())

    def connect(self, name):
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(f"{self.folder.name}/{name}.sock")
        return connection


def forbids(board, misuse, reason):
    try:
        misuse(board)
    except ConnectionError:
        pass
    errors = board.machine.process.communicate(timeout=20)[1]
    assert board.machine.process.returncode == 3 and reason in errors, errors


class Board:
    def __init__(self, machine, index):
        self.machine, self.index = machine, index
        self.socket = machine.connect(index)
        # Requests of the emulator's own, which a test answers or leaves waiting.
        self.requests = []

        memory = os.memfd_create("ram")
        os.ftruncate(memory, RAM_SIZE)
        self.ram = mmap.mmap(memory, RAM_SIZE)
        self.data = memoryview(self.ram)[DATA - RAM:]
        self.map(RAM, RAM_SIZE, fds=[memory])
        self.map(2 * RAM, RAM_SIZE, flags=1, fds=[memory])
        os.close(memory)
        msix = self.read(0x48, CONFIG) & 0xFF == 0x11
        self.vectors = [os.eventfd(0) for _ in range(8 if msix else 1)]
        self.call(8, struct.pack("<5I", 20, 0x24, 1 + msix, 0, len(self.vectors)), self.vectors)
        self.write(4, 6, CONFIG)

    def send(self, command, body, fds=(), number=0, flags=0):
        header = struct.pack("<HHIII", number, command, 16 + len(body), flags, 0)
        socket.send_fds(self.socket, [header + body], fds)

    def receive(self):
        header, self.fds, _, _ = socket.recv_fds(self.socket, 16, 1, socket.MSG_WAITALL)
        if not header:
            raise ConnectionError
        number, command, size, flags, error = struct.unpack("<HHIII", header)
        assert not error
        body = self.socket.recv(size - 16, socket.MSG_WAITALL) if size > 16 else b""
        if flags & 1:
            return body
        self.requests.append((number, command, body))
        return None

    def call(self, command, body, fds=()):
        self.send(command, body, fds)
        while (reply := self.receive()) is None:
            pass
        return reply

    def next_request(self):
        if not self.requests:
            self.receive()
        return self.requests.pop(0)

    def map(self, address, size, flags=3, fds=()):
        self.call(2, struct.pack("<IIQQQ", 32, flags, 0, address, size), fds)

    def memory_bar(self):
        reply = self.call(5, struct.pack("<4IQQ", 32, 0, MEMORY, 0, 0, 0))
        size, offset = struct.unpack_from("<QQ", reply, 16)
        return mmap.mmap(self.fds[0], size, offset=offset) if size else None

    def reset(self):
        self.write(0x78, 0x8000, CONFIG)

    def set(self, settings=""):
        """Returns the counters."""
        print(self.index, settings, file=self.machine.control, flush=True)
        verdict, *words = self.machine.control.readline().split()
        assert verdict == "ok", words
        return {name: int(value) for name, value in (word.split("=") for word in words)}

    def records(self, kind):
        """The bodies of the ROM's records of one type."""
        magic, _, size, crc = (self.read(at, USER) for at in range(0, 16, 4))
        rest = b"".join(struct.pack("<I", self.read(at, USER)) for at in range(16, size, 4))
        assert (magic, crc) == (0x4446504D, zlib.crc32(rest))
        found = []
        while rest:
            this, size = struct.unpack_from("<HH", rest)
            found += [rest[8:size]] * (this == kind)
            rest = rest[size:]
        return found

    def read(self, offset, region=XDMA):
        return struct.unpack("<I", self.call(9, struct.pack("<QII", offset, region, 4))[16:])[0]

    def write(self, offset, value, region=XDMA):
        self.call(10, struct.pack("<QIII", offset, region, 4, value))

    def post(self, offset, values):
        """Writes one register of the user BAR again and again, without waiting."""
        self.socket.sendall(b"".join(struct.pack("<HHIIIQIII", 0, 10, 36, 0x10, 0, offset, USER, 4,
                                                 value) for value in values))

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
