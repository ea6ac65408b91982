# SPDX-License-Identifier: MIT
"""Shells that come from boards. Needs a guest with these:

amd:regions=1,xdma,amd:regions=2:shell=1,amd:regions=1
"""

from command import assert_refused, column, info, mfpga, output_of, put
from files import *


def test_build_serves_each_distinct_shell_of_the_boards():
    source = put("k.cl", "kernel void twice(global int *v) { v[get_global_id(0)] *= N; }")
    output_of(mfpga("build", "-DN=2", source, "-o", "all"))
    parts = read_image("all")
    assert len(set(column(parts, "shell"))) == 2 and sorted(column(parts, "region")) == [0, 0, 1]
    assert {k["name"] for p in parts for k in p["kernels"]} == {"twice"}


def test_pack_takes_the_shell_of_the_board_that_is_named():
    def pack(board, *options):
        return mfpga("pack", "--board", board, *options, "k.bit", "k.xml", "-o", board)

    put("k.bit", bit())
    put("k.xml", kernel_xml())
    output_of(pack("0"))
    output_of(pack("2", "--region", "1"))
    output_of(pack("3"))
    first, other, twin = [info(board)["parts"][0]["shell"] for board in "023"]
    assert first == twin != other
    assert_refused(pack("2"), "a region must be named")
