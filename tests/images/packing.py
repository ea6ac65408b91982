# SPDX-License-Identifier: MIT
"""mfpga image pack"""

import glob
from pathlib import Path

import tap
from command import assert_refused, column, info, mfpga, output_of, put
from files import *

READ, WRITE, BOTH = 1, 2, 3


def try_pack(*options, xml=kernel_xml(), bitstream=bit(), name="in", target=shell(), region="0"):
    return mfpga("pack", "--shell", put("shell", target), *(["--region", region] if region else []),
                 put(name, bitstream), *([put("k.xml", xml)] if xml else []), "-o", "out.mfpga",
                 *options)


def pack(*options, **inputs):
    assert output_of(try_pack(*options, **inputs)) == ""
    [made] = read_image("out.mfpga")
    return made


def packed_kernel(*children, **attributes):
    return pack(xml=kernel_xml(kernel(*children, **attributes)))["kernels"][0]


def one(*children, **attributes):
    return {"xml": kernel_xml(kernel(*children, **attributes))}


def banks_of(made):
    return [column(k["args"], "banks") for k in made["kernels"]]


def test_notes_keep_what_only_user_space_needs():
    long = "k" * 70
    made = pack(**one(instance("unit", 0), name=long, attributes="vec_type_hint(int)", localMemory=64,
                      nullIsOnes="true", args=[arg("t", 0, 0x10, 8, 2, port="gmem", type="int*")]))
    assert column(made["kernels"], "name", "flags") == [(long[:63], 2)]
    assert made["notes"] == [
        (long[:63], 1, long), (long[:63], 2, "unit"), (long[:63], 3, "vec_type_hint(int)"),
        (long[:63], 4, "64"), ("t", 5, "int*"), ("t", 6, "")]


def test_a_part_is_a_region_image():
    made = pack(bitstream=bit(payload(idcode=IDCODE | 1 << 28)))
    assert column([made], "shell", "idcode", "region", "name", "flags") == [
        (AMD_UUID, IDCODE | 1 << 28, 0, "out", 0)]
    assert made["bitstream"] == payload(idcode=IDCODE | 1 << 28)
    common = {"role": 0, "dimension": 0, "pad": 0}
    assert made["kernels"] == [{
        "name": "saxpy", "flags": 0, "offset": 0, "size": 0x1000, "bar": 0, "protocol": 1,
        "reset": 0, "irq": 0xFFFF, "pad": 0, "x": 0, "y": 0, "z": 0, "max": 0, "args": [
            {"name": "a", "flags": 0, "offset": 0x10, "size": 4, "banks": 0} | common,
            {"name": "x", "flags": READ, "offset": 0x18, "size": 8, "banks": 3} | common,
            {"name": "y", "flags": BOTH, "offset": 0x24, "size": 8, "banks": 3} | common]}]
    assert pack(bitstream=payload())["bytes"] == pack()["bytes"]


def test_an_rbf_is_padded():
    made = pack(bitstream=b"12345", name="in.rbf", target=shell(loader=3))
    assert (made["bitstream"], made["idcode"]) == (b"12345\0\0\0", IDCODE)


def test_regions_and_names():
    made = pack("--name", "mine", region="SLOT1")
    assert (made["region"], made["name"], banks_of(made)) == (1, "mine", [[0, 4, 4]])
    assert pack(region=None, target=shell(regions=REGIONS[:1]))["region"] == 0
    assert json.loads(output_of(try_pack("--json"))) == info("out.mfpga")
    output_of(try_pack("-o", "my image.v2.mfpga"))
    assert read_image("my image.v2.mfpga")[0]["name"] == "my_image.v2"


def test_kernel_attributes():
    made = packed_kernel(element("compileWorkGroupSize", x=8, y=2, z=1), workGroupSize=64,
                         hwControlProtocol="AP_CTRL_CHAIN", interrupt="true", swReset="True")
    assert column([made], "protocol", "reset", "irq", "x", "y", "z", "max") == [
        (2, 1, 0, 8, 2, 1, 64)]
    assert packed_kernel(element("maxWorkGroupSize", x=4, y=4, z=2), workGroupSize=1)["max"] == 32


@tap.cases({
    "HLS C": ({"language": "c"}, 0),
    "OpenCL C": ({"language": "clc"}, 1),
    "group ids": ({"args": [arg("group_id", "", 0x10)]}, 1),
    "Intel's": ({"language": "clc", "hwControlProtocol": "intel_csr_v5", "args": []}, 0),
    "declared": ({"oneGroup": "true"}, 1),
    "denied": ({"language": "clc", "oneGroup": "false"}, 0),
})
def test_one_group(case):
    assert packed_kernel(**case[0])["flags"] == case[1]


def test_users_arguments_come_by_id_and_hidden_ones_become_roles():
    hidden = ["work_dim", "group_items", *["global_size"] * 3, "global_offset", "local_size",
              "num_groups", *["group_id"] * 2, "global_id", *["local_id"] * 2]
    args = [arg(name, "", 0x40 + 8 * i) for i, name in enumerate(hidden)]
    made = packed_kernel(args=[*args, arg("tile", 1, 0x18, qualifier=3), arg("work_dim", 0, 0x10)])
    assert column(made["args"], "name") == ["work_dim", "tile", *hidden]
    assert column(made["args"], "role", "dimension") == [
        (0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (4, 1), (4, 2), (5, 0), (6, 0), (7, 0), (8, 0),
        (8, 1), (9, 0), (10, 0), (10, 0)]


def test_a_value_may_be_narrower_than_its_registers():
    made = packed_kernel(args=[arg("c", 0, 0x10, hostSize=1), arg("n", 1, 0x18, hostSize=8),
                               buffer("p", 2, 0x20, hostSize=4)])
    assert column(made["args"], "size") == [1, 4, 8]


@tap.cases({"intel_csr_v4": ("intel_csr_v4", 3, 0), "intel_csr_v5": ("intel_csr_v5", 4, 8)})
def test_intels_launch_block_is_added(case):
    name, protocol, shift = case
    made = packed_kernel(hwControlProtocol=name, args=[arg("n", 0, 0x78 + shift)])
    assert made["protocol"] == protocol
    assert [(a["role"], a["dimension"], a["offset"] - shift, a["size"]) for a in made["args"]] == [
        (0, 0, 0x78, 4), (2, 0, 0x30, 4), (3, 0, 0x34, 4),
        *[(role, i, offset + i * size, size)
          for role, offset, size in [(4, 0x38, 4), (7, 0x44, 4), (6, 0x50, 4), (5, 0x60, 8)]
          for i in range(3)]]


@tap.cases({
    "unknown": (buffer("p", 0, 16), BOTH),
    "attribute": (buffer("p", 0, 16, access="write", type="const int*"), WRITE),
    "constant": (arg("p", 0, 16, 8, qualifier=2), READ),
    "const": (buffer("p", 0, 16, type="__global int const *"), READ),
    "const pointer": (buffer("p", 0, 16, type="int *const"), BOTH),
    "const in a name": (buffer("p", 0, 16, type="my_const constants*"), BOTH),
    "const in a template": (buffer("p", 0, 16, type="box&lt;const int&gt;*"), BOTH),
    "port that reads": (buffer("p", 0, 16, port="in"), READ),
    "port that writes": (buffer("p", 0, 16, port="OUT"), WRITE),
})
def test_access(case):
    ports = [element("port", name="in", mode="read_only"),
             element("port", name="out", mode="write_only")]
    assert packed_kernel(args=[case[0]], ports=ports)["args"][0]["flags"] == case[1]


def test_banks_come_from_the_option_the_argument_or_the_port():
    inputs = one(instance("k1", 0), instance("k2", 0x1000),
                 ports=[CONTROL, element("port", name="gmem", banks="ddr1")],
                 args=[buffer("p", 0, 16), buffer("q", 1, 32, banks="0")])
    assert banks_of(pack(**inputs)) == [[2, 1], [2, 1]]
    assert banks_of(pack("--connect", "saxpy.q=DDR0,1", "--connect", "k2.q=1", **inputs)) == [
        [3, 3], [2, 2]]


def test_a_connection_wires_the_whole_port():
    inputs = one(instance("k1", 0), instance("k2", 0x1000), args=[
        buffer("p", 0, 16), buffer("q", 1, 24, port="GMEM"), buffer("r", 2, 32, port="other"),
        buffer("s", 3, 40, port=None), buffer("t", 4, 48, port=None)])

    def options(*connections):
        return [word for text in connections for word in ("--connect", text)]

    assert banks_of(pack(*options("k2.q=0", "saxpy.p=1", "saxpy.q=DDR1", "saxpy.s=0"),
                         **inputs)) == [[2, 2, 3, 1, 3], [1, 1, 3, 1, 3]]
    for pair in ("saxpy.p=0", "saxpy.q=1"), ("k2.p=0,1", "k2.q=1"), ("saxpy.s=0", "saxpy.s=1"):
        assert_refused(try_pack(*options(*pair), **inputs),
                       " and ".join(pair) + " connect one port differently")


def test_xclbin():
    made = pack(bitstream=xclbin(), xml=None)
    assert made["bitstream"] == payload()
    assert column(made["kernels"], "name", "offset", "protocol", "irq") == [
        ("saxpy", 0x2000, 2, 0), ("saxpy", 0, 2, 0)]
    assert banks_of(made) == [[0, 1, 3], [0, 2, 1]]
    assert pack(bitstream=xclbin(interface=AMD_UUID), xml=None) == made
    assert pack("--base", "0x1800000", bitstream=xclbin(base=0x1800000), xml=None) == made
    assert banks_of(pack("--connect", "saxpy.y=1", bitstream=xclbin(), xml=None)) == [
        [0, 2, 2], [0, 2, 2]]


def test_several_regions_and_technologies_at_once_or_merged():
    amd = ["--shell", put("amd", shell())]
    altera = ["--shell", put("altera", shell(uuid=ALTERA_UUID, loader=4))]
    xml = put("k.xml", kernel_xml())
    inputs = [[*altera, "--region", "1", put("a.rbf", b"rbf!"), xml],
              [*amd, "--region", "0", put("b.xclbin", xclbin())],
              [*amd, "--region", "1", put("c.bit", bit()), put("c.xml", one(name="c")["xml"])]]
    output_of(mfpga("pack", "--name", "n", *sum(inputs, []), "-o", "all"))
    assert [(p["shell"], p["region"], p["kernels"][0]["name"]) for p in read_image("all")] == [
        (AMD_UUID, 0, "saxpy"), (AMD_UUID, 1, "c"), (ALTERA_UUID, 1, "saxpy")]

    output_of(mfpga("pack", "--name", "n", *inputs[0], "-o", "first"))
    output_of(mfpga("pack", "--name", "n", *inputs[1], "-o", "second"))
    output_of(mfpga("pack", "--name", "n", "second", "first", "first", *inputs[2], "-o", "first"))
    assert Path("first").read_bytes() == Path("all").read_bytes()
    assert_refused(mfpga("pack", "all", *inputs[1], "-o", "clash"), "another part for region 0")


def test_an_image_can_go_to_a_pipe():
    run = try_pack("--name", "out", "-o", "/dev/stdout")
    assert read_image(put("piped", run.stdout)) == [pack()]


@tap.cases({
    "wrong device": ({"bitstream": bit(payload(idcode=0x3727093), device="7z020")},
                     "expected IDCODE 0x04b31093 (xcvu9p), found 0x03727093 (7z020)"),
    "Altera's for AMD": ({"bitstream": b"x", "name": "x.rbf"}, "expected an AMD bitstream"),
    "AMD's for Altera": ({"target": shell(loader=3)}, "expected an Altera bitstream"),
    "full bit": ({"bitstream": bit(payload(full=True), design="top")},
                 "expected a partial bitstream, found a full one"),
    "full bin": ({"bitstream": payload(full=True)}, "found a full one"),
    "truncated": ({"bitstream": bit()[:-1]}, "truncated"),
    "no XML": ({"xml": None}, "needs kernel XML"),
    "no bitstream": ({"bitstream": xclbin(without=[0]), "xml": None}, "holds no bitstream"),
    "AWS": ({"bitstream": xclbin(bitstream=b"agfi-123"), "xml": None}, "AWS's agfi-123"),
    "xclbin of another shell": (
        {"bitstream": xclbin(interface=ALTERA_UUID), "xml": None},
        f"expected interface UUID {AMD_UUID.hex()}, found {ALTERA_UUID.hex()}"),
    "clearing": ({"bitstream": xclbin(clearing=bit()), "xml": None}, "has a clearing bitstream"),
    "no metadata": ({"bitstream": xclbin(without=[2]), "xml": None}, "does not give its arguments"),
    "no kernel": ({"xml": b"<project/>"}, "describes no kernel"),
    "hwh": ({"xml": b"<EDKSYSTEM/>"}, "k.xml is not kernel XML"),
    "no such region": ({"region": "2"}, "expected one of slot0 (0), slot1 (1), found '2'"),
    "no region": ({"region": None}, "a region must be named"),
    "no regions": ({"target": shell(regions=[])}, "shell: the design card has no regions"),
    "no description": ({"target": bit()}, "shell: not a description"),
    "cut description": ({"target": shell()[:-8]}, "truncated"),
    "past the window": (one(instance("k", 0xF004)),
                        "region slot0: expected 0x0 to 0x10000, found 0xf004 to 0x10004"),
    "xclbin of another region": ({"bitstream": xclbin(), "xml": None, "region": "1"},
                                 "expected 0x110000 to 0x120000, found 0x102000 to 0x103000"),
    "kernels overlap": ({"xml": kernel_xml(kernel(), kernel(name="b"))}, "b: it overlaps saxpy"),
    "49 kernels": (one(*[instance("k", i * 64) for i in range(49)],
                       ports=[element("port", name="c", mode="slave", range=64)]), "more than 48"),
    "bank of another region": (one(args=[buffer("p", 0, 16, banks="DDR2")]),
                               "slot0 lacks: expected DDR0 (0), DDR1 (1), found DDR2"),
    "wired to another bank": ({"bitstream": xclbin(wires=[(1, 0, 2)]), "xml": None},
                              "found DDR[2], of 0x40000000 bytes at 0x80000000"),
    "narrow address": (one(args=[buffer("p", 0, 16, 4)]) | {"target": shell(bank_size=4 * GIB)},
                       "does not reach all of bank DDR1"),
    "odd address": (one(args=[buffer("p", 0, 16, 6)]), "expected 4 or 8 bytes, found 6"),
    "control register": (one(args=[arg("n", 0, 8)]), "expected 0x10 to 0x1000, found 0x8 to 0xc"),
    "past the registers": (one(args=[arg("n", 0, 0xFFC, 5)]), "found 0xffc to 0x1004"),
    "misaligned": (one(args=[arg("n", 0, 0x12)]), "multiple of 4"),
    "arguments overlap": (one(args=[buffer("p", 0, 16), arg("n", 1, 20)]), "n: it overlaps p"),
    "in the launch block": (one(hwControlProtocol="intel_csr_v5", args=[arg("n", 0, 0x78)]),
                            "global_offset: it overlaps n"),
    "one id twice": (one(args=[arg("a", 0, 16), arg("b", 0, 24)]), "found none with 1"),
    "161 arguments": (one(args=[arg("a", i, 16 + 4 * i) for i in range(161)]), "more than 160"),
    "stream": (one(args=[arg("s", 0, 0, qualifier=4)]), "s: streams are not supported"),
    "printf": (one(args=[buffer("printf_buffer", "", 16)]), "printf_buffer: it has no id"),
    "free-running": (one(hwControlProtocol="ap_ctrl_none"), "found ap_ctrl_none"),
    "name with a space": (one(name="k k"), "no spaces"),
    "name beyond ASCII": (one(name="größe"), "ASCII"),
})
def test_refused_and_nothing_is_lost(case):
    put("out.mfpga", "old")
    assert_refused(try_pack(**case[0]), case[1])
    assert Path("out.mfpga").read_text() == "old" and not glob.glob(".mfpga*")


def test_bad_options():
    assert_refused(try_pack("--connect", "saxpy.z=0"), "cannot connect saxpy.z")
    assert_refused(try_pack("--connect", "saxpy.x=HBM"), "found HBM")
    assert_refused(try_pack("--connect", "saxpy=0"), "expected KERNEL.ARGUMENT=BANK", 2)
    assert_refused(try_pack("--region", "1"), "--region is given 2 times for 1", 2)
    assert_refused(try_pack(bitstream=xclbin()), "kernel XML is given 1 times for 0", 2)
    assert_refused(try_pack("--base", "-1"), "--base takes an address", 2)
    assert_refused(try_pack("--name", "a b"), "no spaces")
    assert_refused(try_pack("-o", "/dev/full"), "No space left")
    assert_refused(mfpga("pack", "in", "k.xml", "-o", "out"), "--board or --shell", 2)
    assert_refused(mfpga("pack", "in"), "-o must name", 2)
