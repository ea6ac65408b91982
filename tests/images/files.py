# SPDX-License-Identifier: MIT
"""Writes vendors' files and descriptions, and reads images, without the library's help."""

import io
import json
import struct
import tarfile
import zlib

IDCODE = 0x04B31093
AMD_UUID = bytes(range(16))
ALTERA_UUID = bytes(range(0xA0, 0xB0))
GIB = 1 << 30
# Of each region: where its window is in the BAR, and its banks. The windows have 64 KiB.
REGIONS = [(0x100000, 0b011), (0x110000, 0b100)]
SYNC = bytes.fromhex("aa995566")


def words(*values):
    return struct.pack(f">{len(values)}I", *values)


def write_register(register, value):
    return words(0x30000001 | register << 13, value)


def command(number):
    return write_register(4, number)


def payload(idcode=IDCODE, full=False, frames=bytes(range(40))):
    """Two runs of packets, as UltraScale+ has: the first shuts down, the second starts."""
    start = words(*[0xFFFFFFFF] * 8, 0xBB, 0x11220044, 0xFFFFFFFF) + SYNC + words(0x20000000)
    start += write_register(12, idcode)
    end = command(13) + words(0x20000000, 0x20000000)
    return (start + (write_register(14, 0) + command(9) if full else command(11)) + end + start +
            words(0x30004000, 0x50000000 | len(frames) // 4) + frames + command(5) + end)


def bit(data=None, design="top;UserID=0XFFFFFFFF;PARTIAL=TRUE", device="xcvu9p-flga2104-2-e"):
    data = payload() if data is None else data
    fields = b"".join(tag.encode() + struct.pack(">H", len(text) + 1) + text.encode("latin-1") +
                      b"\0" for tag, text in zip("abcd", [design, device, "2025/01/02", "03:04:05"]))
    return bytes.fromhex("00090ff00ff00ff00ff0000001") + fields + b"e" + words(len(data)) + data


def element(tag, *children, **attributes):
    text = "".join(f' {key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<{tag}{text}>\n{''.join(children)}</{tag}>\n" if children else f"<{tag}{text}/>\n"


def arg(name, id, offset, size=4, qualifier=0, **more):
    return element("arg", name=name, id=id, offset=hex(offset), size=hex(size),
                   addressQualifier=qualifier, **more)


def buffer(name, id, offset, size=8, port="gmem", **more):
    return arg(name, id, offset, size, 1, port=port, **more)


def instance(name, base):
    return element("instance", element("addrRemap", base=hex(base)), name=name)


ARGS = [arg("a", 0, 0x10, type="float"), buffer("x", 1, 0x18, type="const float*"),
        buffer("y", 2, 0x24, type="float*")]
CONTROL = element("port", name="control", mode="slave", range="0x1000")
PORTS = [CONTROL, element("port", name="gmem", mode="master", range="0xFFFFFFFF")]


def kernel(*children, name="saxpy", args=ARGS, ports=PORTS, **attributes):
    return element("kernel", element("ports", *ports), element("args", *args), *children,
                   name=name, **attributes)


def kernel_xml(*kernels):
    return ('<?xml version="1.0" encoding="UTF-8"?>\n' +
            element("root", *kernels or [kernel()])).encode()


def linked_xml(*instances):
    body = element("kernel", *PORTS, *ARGS, *instances, name="saxpy", interrupt="true")
    device = element("device", element("core", body), fpgaDevice="virtexuplus:xcvu9p")
    return element("project", element("platform", device), name="linked").encode()


def xclbin(wires=((1, 0, 1), (2, 0, 0), (1, 1, 0), (2, 1, 0), (2, 1, 1)), without=(),
           base=REGIONS[0][0], bitstream=None, ip_name="saxpy:saxpy_{}", interface=b"",
           clearing=None):
    """Two instances of a chained kernel. A wire is an argument, an instance and a memory."""
    memories = [struct.pack("<BB6xQQ16s", 1, 1, GIB >> 10, i * GIB, f"DDR[{i}]".encode())
                for i in range(3)] + [struct.pack("<BB6xQQ16s", 3, 0, 7, 9, b"stream")]
    ips = [struct.pack("<IIQ64s", 1, 0x101, base + i * 0x2000, ip_name.format(i + 1).encode())
           for i in range(2)]
    sections = {
        0: bitstream or bit(),
        2: linked_xml(instance("saxpy_2", 0), instance("saxpy_1", 0)),
        6: struct.pack("<Q", len(memories)) + b"".join(memories),
        7: struct.pack("<I", len(wires)) + b"".join(struct.pack("<3i", *wire) for wire in wires),
        8: struct.pack("<Q", len(ips)) + b"".join(ips),
    } | ({1: clearing} if clearing else {})
    sections = {kind: data for kind, data in sections.items() if kind not in without}
    table, body = b"", b""
    for kind, data in sections.items():
        table += struct.pack("<I20xQQ", kind, 456 + 40 * len(sections) + len(body), len(data))
        body += data + bytes(-len(data) % 8)
    header = struct.pack("<8si292xQ16xHBBH2x16s64s16s16xI4x", b"xclbin2", -1,
                         456 + len(table + body), 3, 2, 1, 1, interface, b"test_platform",
                         b"U" * 16, len(sections))
    return header + table + body


def record(type, layout, *values, flags=0):
    body = struct.pack("<" + layout, *values)
    return struct.pack("<HHI", type, 8 + len(body), flags) + body


def description(*records, version=1):
    body = b"".join(records)
    return struct.pack("<4sIII", b"MPFD", version, 16 + len(body), zlib.crc32(body)) + body


def shell_records(uuid=AMD_UUID, loader=1, toolchain="test", regions=REGIONS, bank_size=GIB,
                  idcode=IDCODE):
    return [
        record(1, "HH4x64s", 0x10EE, 0x9038, b"card"),
        record(2, "QIIIIQ", 0, 0x10000, 2, 1, 0, 0),
        *[record(3, "QQ64s", i * bank_size, bank_size, f"DDR{i}".encode(), flags=1)
          for i in range(3)],
        record(9, "16sI4x64s64s", uuid, idcode, b"xcvu9p", toolchain.encode()),
        record(10, "QIIQII", 0x1000, 0x1000, 0, 0, 0, loader),
        *[record(11, "QII32xHHI64s", offset, 0x10000, 0, 1, i, banks, f"slot{i}".encode())
          for i, (offset, banks) in enumerate(regions)],
    ]


def shell(**changes):
    return description(*shell_records(**changes))


def part(*records, bitstream=b"bits", region=0, uuid=AMD_UUID):
    head = record(12, "16sIIII64s", uuid, IDCODE, region, len(bitstream), zlib.crc32(bitstream),
                  b"made")
    return description(head, *records) + bitstream


def kernel_record(name=b"k", protocol=1, flags=0):
    return record(4, "QIIHHH2x4I64s", 0, 0x1000, 0, protocol, 0, 0, 0, 0, 0, 0, name, flags=flags)


def arg_record(name=b"x", role=0, flags=1):
    return record(5, "HHIHH4x64s", 0x10, 8, 5, role, 0, name, flags=flags)


def image(*parts, **manifest):
    members = [json.dumps({"version": 1, "parts": len(parts)} | manifest).encode(), *parts]
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for i, data in enumerate(members):
            member = tarfile.TarInfo(f"{i}.bin" if i else "mfpga-image.json")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def fields(names, layout, data):
    values = struct.unpack("<4xI" + layout, data)
    return {name: value.rstrip(b"\0").decode() if name == "name" else value
            for name, value in zip(["flags", *names.split()], values, strict=True)}


def read_part(data):
    magic, version, size, crc = struct.unpack_from("<4sIII", data)
    assert (magic, version, crc) == (b"MPFD", 1, zlib.crc32(data[16:size]))
    assert struct.unpack_from("<HH", data, 16) == (12, 104)
    result = fields("shell idcode region size crc name", "16sIIII64s", data[16:120])
    result |= {"bitstream": data[size:], "kernels": [], "notes": [], "bytes": data}
    assert (result["size"], result["crc"]) == (len(data) - size, zlib.crc32(data[size:]))
    at = 120
    while at < size:
        type, length = struct.unpack_from("<HH", data, at)
        if type == 4:
            result["kernels"].append(fields("offset size bar protocol reset irq pad x y z max name",
                                            "QIIHHHH4I64s", data[at:at + length]) | {"args": []})
        elif type == 0x8001:
            kernel = result["kernels"][-1]
            subject = kernel["args"][-1] if kernel["args"] else kernel
            assert length % 8 == 0 and data[at + length - 1] == 0
            result["notes"].append((subject["name"], data[at + 8],
                                    data[at + 12:at + length].rstrip(b"\0").decode()))
        else:
            assert type == 5
            result["kernels"][-1]["args"].append(fields("offset size banks role dimension pad name",
                                                        "HHIHHI64s", data[at:at + length]))
        at += length
    return result


def read_image(path):
    with tarfile.open(path) as archive:
        members = {member.name: archive.extractfile(member).read() for member in archive}
    manifest = json.loads(members.pop("mfpga-image.json"))
    parts = [read_part(data) for data in members.values()]
    assert manifest == {"version": 1, "parts": len(parts)}
    assert list(members) == [f"{p['shell'].hex()}-{p['region']}.bin" for p in parts]
    return parts
