#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Speaks vfio-user to the emulator, for what the driver never does: above all, to see it refuse."""

import importlib
import sys

import tap

PARTS = "xdma", "hls", "shell", "cdma", "peers", "msgdma", "csr", "regions", "icap", "pr"

tap.run({f"test_{part} {name[5:]}": test for part in sys.argv[1:] or PARTS
         for name, test in vars(importlib.import_module("emu." + part)).items()
         if name.startswith("test_")})
