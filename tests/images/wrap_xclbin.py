#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Usage: wrap_xclbin.py IMAGE XCLBIN

Has xclbinutil wrap hls_saxpy's bitstream for the amd shell's second region, as Vitis would.
"""

import struct
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import files

SECOND_REGION = 0x300000

with tarfile.open(sys.argv[1]) as image, tempfile.TemporaryDirectory() as folder:
    parts = [image.extractfile(member).read() for member in image if member.name.endswith("-1.bin")]
    bitstreams = [part[struct.unpack_from("<I", part, 8)[0]:] for part in parts]
    metadata = files.linked_xml(files.arg("n", 3, 0x30), files.instance("unit", SECOND_REGION))
    Path(folder, "bit").write_bytes(files.bit(next(b for b in bitstreams if files.SYNC in b[:256])))
    Path(folder, "xml").write_bytes(
        metadata.replace(b'name="saxpy"', b'name="saxpy" hwControlProtocol="ap_ctrl_chain"'))
    subprocess.run(["xclbinutil", "--quiet", "--force", "--output", sys.argv[2],
                    "--add-section", f"BITSTREAM:RAW:{folder}/bit",
                    "--add-section", f"EMBEDDED_METADATA:RAW:{folder}/xml"], check=True)
