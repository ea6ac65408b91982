# SPDX-License-Identifier: MIT
"""Files that vendors' tools wrote, from the folder that $MFPGA_SAMPLES names."""

import gzip
import os
import unittest
from pathlib import Path

import tap
from command import assert_refused, column, info, mfpga, output_of, put
from files import *
from xclbinutil import assert_agrees

FOLDER = os.environ.get("MFPGA_SAMPLES") and Path(os.environ["MFPGA_SAMPLES"]).resolve()
BITS = {
    "z7020_pr_0_gpio_partial.bit": ("7z020clg400", 0x03727093, 151484, True),
    "zu7ev_pr_0_gpio_partial.bit": ("xczu7ev-ffvc1156-2-e", 0x04A5A093, 472504, True),
    "spiOverJtag_xc7k325tffg900.bit.gz": ("7k325tffg900", 0x03651093, 1036524, False),
    "spiOverJtag_xcvu9p-flga2104.bit.gz": ("xcvu9p-flga2104-1-e", 0x04B31093, 19196356, False),
}


def sample(name):
    if not FOLDER:
        raise unittest.SkipTest("MFPGA_SAMPLES is not set")
    return FOLDER / name


def contents(name):
    data = sample(name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


@tap.cases({name: name for name in BITS})
def test_sample_bitstream_with_and_without_its_header(name):
    device, idcode, size, partial = BITS[name]
    bare = contents(name)[-size:]
    assert info(sample(name))["device"] == device
    assert column([info(sample(name)), info(put("bare", bare))], "idcode", "bitstream_size",
                  "partial") == [(idcode, size, partial)] * 2
    assert_refused(mfpga("info", put("cut", bare[:size // 2])), "truncated")


@tap.cases({
    name: (name, kernels, banks) for name, kernels, banks in [
        ("f1_vadd_2018.3.awsxclbin", ["vector_add"], 4), ("pynq_default.xclbin", [], 1),
        ("xrt_valid.xclbin", [], 0)]
})
def test_sample_agrees_with_xclbinutil(case):
    found = assert_agrees(sample(case[0]))
    assert (column(found["kernels"], "name"), len(found["banks"])) == case[1:]


@tap.cases({
    "embedded_metadata.xml": ("embedded_metadata.xml", "vadd", "ap_ctrl_chain", 0x80000,
                              ["in1", "in2", "out_r", "size"]),
    "rtl_vadd_kernel.xml": ("rtl_vadd_kernel.xml", "krnl_vadd_rtl", "ap_ctrl_hs", 0,
                            ["a", "b", "c", "length_r"]),
})
def test_sample_xml_is_read_and_packed(case):
    path, base, names = sample(case[0]), *case[3:]
    [found] = info(path)["kernels"]
    assert (found["name"], found["protocol"], found["instances"][0]["address"]) == case[1:4]

    partial = "zu7ev_pr_0_gpio_partial.bit"
    _, idcode, size, _ = BITS[partial]
    output_of(mfpga("pack", "--shell", put("shell", shell(idcode=idcode)), "--region", "0",
                    "--base", hex(base), sample(partial), path, "-o", "out"))
    [made] = read_image("out")
    assert made["bitstream"] == contents(partial)[-size:]
    assert column(made["kernels"][0]["args"], "name", "offset", "size", "banks") == list(
        zip(names, [0x10, 0x1C, 0x28, 0x34], [8, 8, 8, 4], [3, 3, 3, 0]))


def test_the_samples_shared_port_is_connected_as_one():
    output_of(mfpga("pack", "--shell", put("shell", shell()), "--region", "0", put("in", bit()),
                    sample("rtl_vadd_kernel.xml"), "--connect", "krnl_vadd_rtl.a=DDR1", "-o", "out"))
    assert column(read_image("out")[0]["kernels"][0]["args"], "banks") == [2, 2, 2, 0]


def test_other_samples():
    rbf = "spiOverJtag_ep4ce622.rbf.gz"
    assert info(sample(rbf))["bitstream_size"] == len(contents(rbf))
    assert_refused(mfpga("info", sample("spiOverJtag_xc6slx9tqg144.bit.gz")), "Spartan-6")
    assert info(sample("z7020_pr_0_gpio.hwh"))["device"] == "7z020"
    assert {"name": "resize_accel_0", "address": 0xA0010000, "size": 0x10000} in info(
        sample("zcu104_resizer.hwh"))["blocks"]
