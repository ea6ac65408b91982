# SPDX-License-Identifier: MIT
"""Shells that come from boards. Needs a guest with --boards amd,xdma,altera,amd."""

from command import assert_refused, column, mfpga, output_of, put
from files import *


def test_build_serves_each_distinct_shell_of_the_boards():
    source = put("k.cl", "kernel void twice(global int *v) { v[get_global_id(0)] *= N; }")
    output_of(mfpga("build", "-DN=2", source, "-o", "all"))
    output_of(mfpga("build", "-DN=2", source, "--board", "2", "--name", "all", "-o", "altera"))
    parts, alteras = read_image("all"), read_image("altera")
    assert len(set(column(parts, "shell"))) == 2
    assert [p for p in parts if p["shell"] == alteras[0]["shell"]] == alteras
    assert {k["name"] for p in parts for k in p["kernels"]} == {"twice"}


def test_pack_checks_against_the_board():
    inputs = ["--region", "0", put("k.bit", bit(payload(idcode=0x93))), put("k.xml", kernel_xml())]
    assert_refused(mfpga("pack", "--board", "0", *inputs, "-o", "out"), "found 0x00000093")
    assert_refused(mfpga("pack", "--board", "2", *inputs, "-o", "out"), "expected an Altera")
