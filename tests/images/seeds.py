# SPDX-License-Identifier: MIT
"""seeds.py TARGET FOLDER: the tests' inputs, and the samples, for a fuzz target to start from."""

import gzip
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

import packing
import reading
from files import *

MAX_SIZE = 16384


def inputs(value):
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, (dict, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from inputs(item)


def tested():
    for module in reading, packing:
        for test in vars(module).values():
            yield from inputs(getattr(test, "cases", None))
    yield from reading.GOOD.values()


def samples():
    folder = os.environ.get("MFPGA_SAMPLES")
    for path in sorted(Path(folder).glob("*.*")) if folder else []:
        data = path.read_bytes()
        yield from [data, gzip.decompress(data)] if path.suffix == ".gz" else [data]


def is_ours(data):
    return data.startswith((b"MPFD", b"mfpga-image.json"))


target, folder = sys.argv[1:]
if target == "records":
    seeds = [*filter(is_ours, tested()), shell(), shell(loader=3), b"saxpy.x=DDR0,1"]
else:
    seeds = [data for data in [*tested(), *samples()] if not is_ours(data)]
for number, data in enumerate(seeds):
    Path(folder, str(number)).write_bytes(data[:MAX_SIZE])
# What the targets pack their input with.
for name, data in {"shell": shell(), "bit": bit(), "xml": kernel_xml()}.items():
    Path(folder).with_name(f"good.{name}").write_bytes(data)
