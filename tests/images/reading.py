# SPDX-License-Identifier: MIT
"""mfpga image info"""

import gzip
import os
import re
import struct

import tap
from command import assert_refused, column, info, mfpga, output_of, put
from files import *
from xclbinutil import assert_agrees, xclbinutil

PART = part(kernel_record(), arg_record())
HWH = element(
    "EDKSYSTEM", element("SYSTEMINFO", DEVICE="7z020"),
    element("MODULES", element("MODULE", element("MEMORYMAP", *[element(
        "MEMRANGE", INSTANCE="gpio", BASEVALUE="0x1000", HIGHVALUE="0x1FFF")] * 2)))).encode()
GOOD = {
    "bit": bit(),
    "bin": payload(),
    "xclbin": xclbin(),
    "kernel-xml": kernel_xml(),
    "hwh": HWH,
    "mfpga": image(PART, part(region=1)),
}


def patched(data, at, value):
    return data[:at] + value + data[at + len(value):]


def with_arg(text):
    return kernel_xml(kernel(args=[text]))


@tap.cases({name: name for name in GOOD})
def test_contents_decide_the_format_and_gzip_changes_nothing(name):
    data = GOOD[name]
    plain = info(put("file.txt", data))
    assert (plain["format"], plain["gzipped"]) == (name, False)
    members = gzip.compress(data[:9]) + gzip.compress(data[9:]) + bytes(5)
    assert info(put("file", members)) == plain | {"gzipped": True}
    assert json.loads(output_of(mfpga("info", "--json", "-", input=data))) == plain


def test_an_rbf_is_known_by_its_name():
    assert info(put("A.RBF", b"<opaque")) == {"format": "rbf", "gzipped": False,
                                              "bitstream_size": 7}
    assert info(put("a.rbf.gz", gzip.compress(b"opaque")))["bitstream_size"] == 6
    assert info(put("a.rbf", bit()))["format"] == "bit"


def test_bit():
    assert info(put("file", bit())) == {
        "format": "bit", "gzipped": False, "design": "top", "date": "2025/01/02 03:04:05",
        "device": "xcvu9p-flga2104-2-e", "bitstream_size": len(payload()), "idcode": IDCODE,
        "partial": True}
    assert not info(put("file", bit(payload(full=True), design="top")))["partial"]


def test_packets_tell_whether_a_bin_is_partial():
    assert info(put("file", payload()))["partial"]
    assert not info(put("file", payload(full=True)))["partial"]


def test_frames_are_not_taken_for_packets():
    found = info(put("file", payload(frames=payload(idcode=0x1234093, full=True))))
    assert (found["idcode"], found["partial"]) == (IDCODE, True)


def test_a_files_text_stays_text():
    assert info(put("file", bit(design='a"\\\n\x1b\xff')))["design"] == 'a"\\???'


def test_hwh():
    assert info(put("file", HWH))["blocks"] == [{"name": "gpio", "address": 4096, "size": 4096}]


def test_xclbin_as_text():
    text = output_of(mfpga("info", put("file", xclbin())))
    for line in ["device     xcvu9p-flga2104-2-e", "idcode     0x04b31093",
                 "bank       DDR[1]: 1 GiB of ddr4 at 0x40000000",
                 "kernel     saxpy: ap_ctrl_chain, interrupt",
                 "  1        x: buffer, const float*, read, 8 bytes at 0x18",
                 "  instance saxpy_1 at 0x100000; wires argument 1 to DDR[1], 2 to DDR[0]"]:
        assert line in text.splitlines(), text


def test_xclbin_agrees_with_xclbinutil():
    ours = assert_agrees(put("ours.xclbin", xclbin()))
    xclbinutil("--input", "ours.xclbin", "--output", "theirs.xclbin")
    theirs = assert_agrees("theirs.xclbin")
    assert (theirs["kernels"], theirs["idcode"]) == (ours["kernels"], IDCODE)


def test_old_xclbins_name_only_the_instance():
    assert info(put("old", xclbin(ip_name="saxpy_{}"))) == info(put("file", xclbin()))


def test_xclbins_may_lack_sections():
    found = info(put("file", xclbin(without=[0, 2, 6, 7])))
    assert column(found["kernels"], "name", "arguments") == [("saxpy", [])] * 2
    assert "idcode" not in found and not found["banks"]
    assert info(put("file", xclbin(without=range(9))))["kernels"] == []


@tap.cases({
    "CR LF": kernel_xml().replace(b"\n", b"\r\n"),
    "BOM": b"\xef\xbb\xbf" + kernel_xml(),
    "UTF-16": kernel_xml().decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    "no declaration": b"\n" + kernel_xml().split(b"\n", 1)[1],
    "letter case": kernel_xml().replace(b"0x", b"0X").replace(b"slave", b"Slave").replace(
        b"addressQualifier", b"addressqualifier"),
    "decimal and blanks": kernel_xml().replace(b'"0x10"', b'" 016 "'),
    "comments and strangers": kernel_xml().replace(b"<args>", b"<args><!-- <arg/> --><other/>"),
})
def test_xml_as_users_save_it(data):
    assert info(put("file", data)) == info(put("clean", kernel_xml()))


def test_xml_references_are_resolved():
    found = info(put("file", with_arg(arg("s", 0, 16, type="box&lt;a&amp;b&#x3e; c"))))
    assert found["kernels"][0]["arguments"][0]["type"] == "box<a&b> c"


def test_image():
    newer = record(0x8001, "Q", 0), struct.pack("<HH", 5, 96) + arg_record()[4:] + bytes(8)
    found = info(put("file", image(part(kernel_record(), *newer), part(region=3))))
    assert column(found["parts"], "shell", "region") == [(AMD_UUID.hex(), 0), (AMD_UUID.hex(), 3)]
    assert found["parts"][0]["kernels"][0]["arguments"] == [
        {"name": "x", "id": 0, "kind": "buffer", "offset": 16, "size": 8, "access": "read",
         "banks": "0,2"}]
    assert info(put("file", PART))["parts"] == found["parts"][:1]


@tap.cases({
    "bit": (bit(), 13, len(bit())),
    "bin": (payload(), 48, len(payload()) - 8),
    "xclbin": (xclbin(), 8, len(xclbin())),
    "gzip": (gzip.compress(xclbin()), 3, len(gzip.compress(xclbin()))),
    "part": (PART, 4, len(PART)),
    "image": (GOOD["mfpga"], 17, 2560 + len(part())),
})
def test_every_truncation_is_refused_with_sizes(case):
    data, first, end = case
    for size in {*range(first, end, max(4, end // 40)), *range(512, end, 512), end - 1}:
        run = mfpga("info", put("file", data[:size]))
        assert_refused(run, "truncated: expected")
        assert re.search(rf"\b{size}\b", run.stderr.decode()), (size, run.stderr)


@tap.cases({
    "empty": (b"", "file: the file is empty"),
    "text": (b"hello", "not an mfpga image"),
    "aocx": (b"\x7fELF\x01" + bytes(60) + b".acl.board\0", "need Intel's own shells"),
    "another ELF": (b"\x7fELF\x01" + bytes(60), "not an mfpga image"),
    "damaged gzip": (gzip.compress(bit())[:-8] + bytes(8), "gzip stream is damaged"),
    "short bit": (bit()[:-4], f"expected {len(bit())} bytes, found {len(bit()) - 4}"),
    "bit without sync": (bit(bytes(64)), "no sync word"),
    "bit of cut packets": (bit(payload()[:-16]), "before its DESYNC"),
    "Spartan-6": (bit(device="6slx9tqg144"), "Spartan-6"),
    "bad packet": (SYNC + words(0xE0000000), "0xe0000000 at byte 4"),
    "swapped bytes": (words(0xFFFFFFFF, 0xBB000000, 0x44002211, 0x665599AA), "swapped"),
    "two devices": (payload() + payload(idcode=0x93), "0x04b31093 and 0x00000093"),
    "section outside": (patched(xclbin(), 480, b"\xff" * 8), "section 0"),
    "wire to nothing": (xclbin(wires=[(1, 0, 9)]), "memory 9, but there are 2 IPs and 4 memories"),
    "cut bitstream inside": (xclbin(bitstream=bit()[:-4]), "BITSTREAM: the .bit file is truncated"),
    "cut XML": (kernel_xml()[:-20], "bad XML"),
    "wrong encoding": (b'<?xml version="1.0" encoding="EUC-JP"?><root a="\xff\xff"/>', "bad XML"),
    "other XML": (b"<html/>", "found <html>"),
    "no kernel": (b"<root/>", "has no <kernel>"),
    "entities": (b'<!DOCTYPE root [<!ENTITY a "b">]><root/>', "DOCTYPE"),
    "deep XML": (b"<root>" * 100000, "bad XML"),
    "large XML": (b"<root>" + b" " * (16 << 20), "limit of 16 MiB"),
    "many kernels": (kernel_xml(*[kernel()] * 257), "more than 256 kernels"),
    "no offset": (with_arg('<arg name="a" addressQualifier="0"/>'), "line 9: <arg> has no offset"),
    "bad number": (with_arg(arg("a", "1st", 16)), "found '1st'"),
    "negative number": (with_arg(arg("a", 0, -16)), "found '-0x10'"),
    "bad access": (with_arg(buffer("a", 0, 16, access="rw")), "read_write, found 'rw'"),
    "bad flag": (kernel_xml(kernel(interrupt="yes")), "true or false, found 'yes'"),
    "four dimensions": (with_arg(arg("group_id", "", 16) * 4), "more than three"),
    "newer image": (image(PART, version=2), "version 1, found 2"),
    "extra part": (image(PART, part(region=1), parts=1), "more than its 1 parts"),
    "one region twice": (image(PART, PART), "same region"),
    "damaged header": (patched(image(PART), 1030, b"x"), "damaged"),
    "damaged bitstream": (image(PART[:-1] + b"!"), "part 0: the bitstream is damaged"),
    "damaged records": (image(patched(PART, 60, b"!")), "description is damaged"),
    "long part": (image(PART + bytes(4)), f"expected {len(PART)} bytes, found {len(PART) + 4}"),
    "newer part": (patched(PART, 4, b"\2"), "version 1, found 2"),
    "newer record": (part(record(77, "Q", 0)), "type 77 needs a newer"),
    "newer flag": (part(kernel_record(flags=4)), "flags 0x4 need a newer"),
    "newer protocol": (part(kernel_record(protocol=9)), "needs a newer"),
    "newer role": (part(kernel_record(), arg_record(role=99)), "needs a newer"),
    "stray argument": (part(arg_record()), "before any kernel"),
    "endless name": (part(kernel_record(name=b"k" * 64)), "bad name"),
    "description": (shell(), "a board's description, not an image"),
})
def test_refused(case):
    assert_refused(mfpga("info", put("file", case[0])), case[1])


def test_paths_that_cannot_be_read():
    assert_refused(mfpga("info", "absent"), "absent: No such file")
    assert_refused(mfpga("info", "."), "Is a directory")
    os.truncate(put("huge", b""), GIB + 1)
    assert_refused(mfpga("info", "huge"), "limit of 1024 MiB")


def test_usage():
    for name in "info", "build", "pack", "install", "list", "remove":
        assert name in output_of(mfpga("--help"))
        assert output_of(mfpga(name, "--help")).startswith(f"Usage: mfpga image {name}")
    assert_refused(mfpga("info"), "one file", 2)
    assert_refused(mfpga("frob"), "see mfpga image --help", 2)
