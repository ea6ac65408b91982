# SPDX-License-Identifier: MIT
"""Runs mfpga image on files in the current folder."""

import json
import subprocess
from pathlib import Path


def put(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def mfpga(*args, **options):
    return subprocess.run(["mfpga", "image", *args], capture_output=True, **options)


def output_of(run):
    assert (run.returncode, run.stderr) == (0, b""), run
    return run.stdout.decode()


def assert_refused(run, words, status=1):
    assert run.returncode == status and run.stderr.count(b"\n") == 1 and not run.stdout, run
    assert words in run.stderr.decode(), run.stderr


def info(path):
    return json.loads(output_of(mfpga("info", "--json", path)))


def column(rows, *keys):
    return [tuple(row.get(key) for key in keys) if keys[1:] else row.get(keys[0]) for row in rows]
