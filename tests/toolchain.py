#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""The toolchain of the emulated shells, and the running of what it builds."""

import os
import re
import select
import struct
import sys
import time
import unittest
import xml.etree.ElementTree as ET
import zlib
from pathlib import Path

import numpy as np
from numpy import float32 as f32, uint32 as u32, uint64 as u64

import tap

sys.path.insert(0, str(Path(__file__).parent / "toolchain"))
from flow import (BANK, CMD, FAR, FDRI, ID, IDCODE, UUID, Board, Build, built, check_crcs, layout,
                  parameters, register_writes, shell, split_bit)

VENDORS = {"amd": "amd", "altera": "altera"}
OPENCL = "saxpy.cl work_items.cl local_memory.cl"
HLS = "hls_saxpy.cpp hang.cpp accumulate.cpp"
random = np.random.default_rng(1)


def sample(name):
    if "MFPGA_SAMPLES" not in os.environ:
        raise unittest.SkipTest("MFPGA_SAMPLES is not set")
    return (Path(os.environ["MFPGA_SAMPLES"]) / name).read_bytes()


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def whole_numbers(count):
    """Floats whose products and sums are exact, fused or not."""
    return random.integers(-1000, 1000, count).astype(f32)


@tap.cases({
    "HLS": ("embedded_metadata.xml", "vadd.cpp", """
        extern "C" void vadd(const unsigned *in1, const unsigned *in2, unsigned *out_r,
                             unsigned size) {}"""),
    "OpenCL task": ("f1_vadd_2018.3.awsxclbin", "vadd.cl", """
        kernel __attribute__((reqd_work_group_size(1, 1, 1)))
        void vector_add(global int *c, global const int *a, global const int *b,
                        const int n_elements) {}"""),
})
def test_the_layout_is_that_of_vitis(case):
    def facts(kernel):
        keys = "name", "id", "addressQualifier", "offset", "size", "hostOffset", "hostSize"
        return ([[arg.get(key) for key in keys] for arg in kernel.iter("arg")],
                kernel.get("language"), kernel.get("hwControlProtocol", "ap_ctrl_hs"),
                kernel.get("workGroupSize"), kernel.find("compileWorkGroupSize").attrib)

    real = ET.fromstring(re.search(rb"<kernel .*</kernel>", sample(case[0]), re.S)[0])
    assert facts(Build({case[1]: case[2]}).kernels[real.get("name")]) == facts(real)


def test_an_ndrange_has_the_registers_of_xrts_simple_kernel():
    kernel = Build({"k.cl": """kernel void simple(global int *s1, global const int *s2, int foo)
                               { s1[get_global_id(0)] = foo; }"""}).kernels["simple"]
    offsets = {}
    for arg in kernel.iter("arg"):
        offsets.setdefault(arg.get("name"), []).append(int(arg.get("offset"), 0))
    assert offsets["group_id"] == [0x10, 0x18, 0x20]
    assert offsets["global_offset"] == [0x28, 0x30, 0x38]
    assert layout(kernel) == [(0x40, 8), (0x4C, 8), (0x58, 4)]


@tap.cases({"version 5": ((), 5, 0x80), "version 4": (("--csr=4",), 4, 0x78)})
def test_a_csr_has_packed_arguments(case):
    options, version, first = case
    build = built("saxpy.cl", *options, vendor="altera")
    kernel = build.kernels["saxpy"]
    assert kernel.get("hwControlProtocol") == f"intel_csr_v{version}"
    assert layout(kernel) == [(first, 4), (first + 4, 8), (first + 12, 8), (first + 20, 4)]
    with Board() as board:
        check_saxpy(board, build)


@tap.cases({name: name for name in ("zu7ev_pr_0_gpio_partial.bit", "z7020_pr_0_gpio_partial.bit")})
def test_the_tests_crc_is_that_of_vivado(name):
    assert check_crcs(register_writes(split_bit(sample(name))[1])) >= 1


def test_a_bit_file_has_the_steps_of_a_real_one():
    def steps(payload):
        return [(register, words[0] if register == CMD else None)
                for register, words in register_writes(payload)]

    real_fields, real = split_bit(sample("zu7ev_pr_0_gpio_partial.bit"))
    fields, ours = split_bit(built("saxpy.cl").bitstream())
    assert list(fields) == list(real_fields) and fields["start"] == real_fields["start"]
    assert ours[:84] == real[:84]
    remaining = iter(steps(real))
    assert all(step in remaining for step in steps(ours))


def test_a_bit_file_names_its_device_and_region():
    for region in 0, 1:
        fields, payload = split_bit(built("saxpy.cl").bitstream(region))
        writes = register_writes(payload)
        assert "PARTIAL=TRUE" in fields["a"].split(";") and fields["b"] == shell("amd")["part"]
        assert dict(writes)[ID] == [IDCODE] and len(dict(writes)[FDRI]) % 93 == 0
        assert next(words for register, words in writes if register == FAR) == [region << 18]
        assert check_crcs(writes) == 2
        assert built("saxpy.cl").circuit(region)[12:32] == struct.pack("<I", region) + UUID


def test_an_rbf_has_the_shells_id():
    rbf = built("saxpy.cl", vendor="altera").bitstream(1)
    assert rbf[284:296] == UUID[:4] + struct.pack("<II", len(rbf), 1)
    assert rbf[-4:] == struct.pack("<I", zlib.crc32(rbf[:-4]))


@tap.cases(VENDORS)
def test_padding_keeps_the_circuit(vendor):
    build = Build("saxpy.cl", "--pad=200k", "--region=1", vendor=vendor)
    assert 0 <= len(build.bitstream(1)) - 200 * 1024 < 1024
    assert build.circuit(1).startswith(built("saxpy.cl", vendor=vendor).circuit(1)[:-4])
    assert not list(build.out.glob("region0.*"))
    if vendor == "amd":
        assert check_crcs(register_writes(split_bit(build.bitstream(1))[1])) == 2


@tap.cases({"OpenCL": "saxpy.cl", "HLS": "hls_saxpy.cpp"})
def test_a_source_as_saved_on_windows_gives_the_same_bytes(name):
    text = (Path(__file__).parent / "toolchain/kernels" / name).read_text()
    saved = Build({"-my " + name.upper(): "\ufeff" + text.replace("\n", "\r\n")})
    assert saved.bitstream() == built(name).bitstream()


def test_pragmas_are_read_as_vitis_does():
    build = Build({"k.cpp": """
        #define PRAGMA(x) _Pragma(#x)
        static void helper(int *p) {
        #pragma HLS INTERFACE ap_fifo port=p
        }
        extern "C" void unused(int *p) {}
        extern "C" {
        void top(const int *a, int b[16], int *const c, const int d[4][4], char e, long f) {
        #pragma hls interface M_AXI PORT = a Offset = SLAVE  bundle = ddr1 depth=16 // port=b
            # pragma HLS Interface mode=m_axi bundle=other \\
                port=b
            PRAGMA(HLS INTERFACE m_axi port=c bundle=other)
        #pragma HLS INTERFACE s_axilite register port=f offset=0x28 bundle=control
        #if 0
        #pragma HLS INTERFACE axis port=d
        #endif
        /*
        #pragma HLS INTERFACE axis port=d
        */
        #ifdef SIMPLE
        #pragma HLS INTERFACE AP_CTRL_HS port=return
        #else
        #pragma HLS INTERFACE ap_ctrl_none port=return
        #endif
            helper(b);
        }
        }"""}, "-DSIMPLE", "--bank=top.c:bank0", "-Werror")
    kernel = build.kernels["top"]
    banks = {port.get("name"): port.get("banks") for port in kernel.iter("port")}
    assert list(build.kernels) == ["top"] and kernel.get("hwControlProtocol") == "ap_ctrl_hs"
    assert [(arg.get("access"), banks[arg.get("port")]) for arg in parameters(kernel)[:4]] == [
        ("read", "1"), ("read_write", "0"), ("read_write", "0"), ("read", None)]
    assert layout(kernel) == [(0x10, 8), (0x1C, 8), (0x34, 8), (0x40, 8), (0x4C, 4), (0x28, 8)]
    assert "region 1 is left out: it does not reach DDR1, which top.a is wired to" in build.log
    assert not (build.out / "region1.bit").exists()


def test_kernels_without_pragmas_are_the_uncalled_c_functions():
    build = Build({"a.cpp": """#include <algorithm>
                       extern "C" void helper(int *p);
                       extern "C" void fill(int *p) { std::fill(p, p + 4, 1); helper(p); }
                       void mangled(int *p) {}""",
                   "b.c": """void helper(int *p) {}
                       int value(void) { return 1; }
                       static void own(void) {}
                       void plain(void) {}"""})
    assert list(build.kernels) == ["fill", "plain"]


def hls(parameter, pragma="s_axilite port=return"):
    return {"k.cpp": f'extern "C" void k({parameter})\n{{\n#pragma HLS INTERFACE {pragma}\n}}'}


EMPTY = {"k.cl": "kernel void k(global int *p) {}"}


@tap.cases({
    "syntax": ({"k.cl": "#define A \\\n 1\nkernel void k() {\n x = A; }"}, r"k.cl:4:2: error: .*'x'"),
    "in a header": ({"k.c": '#include "a.h"', "a.h": "\n\nint x = y;"}, r"a.h:3:9: error: .*'y'"),
    "no header": ({"k.cpp": "\n#include <ap_int.h>"}, r"k.cpp:2:10: .*ap_int.h"),
    "warning": ({"k.cl": "kernel void k() {\nchar c = 999; }"}, r"k.cl:2:\d+: error", "-Werror"),
    "undefined": ({"k.cl": "int f(void);\nkernel void k() { f(); }"}, r"k.cl:2:19: .*'f' is used"),
    "recursion": ({"k.cl": "void g(void); void f(void) { g(); }\nvoid g(void) { f(); }"},
                  r"k.cl:(2:16: error: 'f'|1:30: error: 'g') is recursive"),
    "undefined in HLS": ({"k.c": "void f(void);\nvoid k(void) { f(); }"}, r"k.c:2:.*undefined .*f"),
    "defined twice": ({**EMPTY, "l.cl": EMPTY["k.cl"]}, r"l.cl:1:13: .*'k' is defined twice"),
    "same name": ({**EMPTY, **hls("")}, r"k.cpp:1:\d+: .*two kernels named 'k'"),
    "no kernel": ({"k.cpp": "void k(int *p) {}"}, r"no kernel"),
    "image": ({"k.cl": "kernel void k(read_only image2d_t i) {}"}, r"k.cl:1:\d+: .*images are not"),
    "pipe": ({"k.cl": "pipe int p __attribute__((xcl_reqd_pipe_depth(32)));"}, r":1:1: .*pipes are"),
    "pipe argument": ({"k.cl": "kernel void k(read_only pipe int p) {}"}, r"pipes are not"),
    "pipe in 3.0": ({"k.cl": "kernel void k(read_only pipe int p) {}"}, r"pipes are not",
                    "-cl-std=CL3.0"),
    "channel in a header": ({"k.cl": '#include "c.h"', "c.h": "channel uint c[2];"},
                            r"c.h:1:1: error: channels are not"),
    "channel": ({"k.cl": "\nchannel int c;"}, r"k.cl:2:1: error: channels are not supported"),
    "large group": ({"k.cl": "kernel __attribute__((reqd_work_group_size(64, 64, 2))) void k() {}"},
                    r"at most 4096 work-items"),
    "axis": (hls("int *p", "axis port=p"), r"k.cpp:3:1: error: streams \(axis\)"),
    "stream": ({"k.cpp": '#include <hls_stream.h>\nextern "C" void k(hls::stream<int> &s) {}'},
               r"k.cpp:2:\d+: error: streams \(hls::stream\)"),
    "free running": (hls("", "ap_ctrl_none port=return"), r"k.cpp:3:1: .*ap_ctrl_none is not"),
    "block RAM": (hls("int p[4]", "bram port=p"), r"bram is not supported"),
    "direct": (hls("int *p", "m_axi port=p offset=direct"), r"offset=direct is not supported"),
    "wrong port": (hls("int *p", "m_axi port=q"), r"k.cpp:3:1: .*no argument 'q'"),
    "no port": (hls("int *p", "m_axi"), r"needs a mode and a port"),
    "scalar master": (hls("int n", "m_axi port=n"), r"m_axi needs a pointer"),
    "control register": (hls("int n", "s_axilite port=n offset=4"), r"offset=4 is no place"),
    "reference": (hls("int &n"), r"references are not supported"),
    "hidden pointer": ({"k.c": "struct s { int *p[2]; }; void k(struct s s) {}"}, r"holds a pointer"),
    "large value": ({"k.c": "struct s { char c[4090]; }; void k(struct s s) {}"}, r"4096 bytes"),
    "long name": ({"k.c": f"void {'k' * 1024}(void) {{}}"}, r"longer than 1023"),
    "many arguments": ({"k.cl": "kernel void k(%s) {}" % ",".join(f"int a{i}" for i in range(150))},
                       r"more than 160 arguments"),
    "many kernels": ({"k.cl": "".join(f"kernel void k{i}() {{}}" for i in range(49))}, r"most 48"),
    "suffix": ({"k.v": ""}, r"k.v: a source's name ends in"),
    "option": (EMPTY, r"'-cl-std=CL2.0' is not supported", "-cl-std=CL2.0"),
    "padding": (EMPTY, r"--pad=999M: expected a number", "--pad=999M"),
    "no bank": (EMPTY, r"no bank 'HBM'", "--bank=k.p:HBM"),
    "no such port": (EMPTY, r"buffer or bundle 'q'", "--bank=k.q:DDR0"),
    "bank out of reach": (EMPTY, r"not reach DDR2(.|\n)*no region can take", "--bank=k.p:DDR2"),
    "no region": (EMPTY, r"no region 5", "--region=5"),
    "small region": (OPENCL, r"region 1 cannot be built: it has room for 2", "--region=1"),
})
def test_refused(case):
    build = Build(case[0], *case[2:])
    assert build.status > 0 and re.search(case[1], build.log), build.log
    assert not list(build.out.glob("region*"))


def test_a_wrong_shell_is_refused():
    for key, value in ("version", 2), ("uuid", "12"), ("loader", "jtag"), ("regions", [{}]):
        build = Build(EMPTY, target={**shell("amd"), key: value})
        assert build.status == 1 and "is missing or wrong" in build.log


def check_saxpy(board, build, name="saxpy", bias=0):
    x, y = whole_numbers(1024), whole_numbers(1024)
    (x_at, _), (y_at, result) = board.put(x, 0x1000), board.put(y, BANK + 0x40)
    board.load(build, name)
    board.run(f32(3), x_at, y_at, u32(1000),
              **({"sizes": [1024], "local": [256]} if name == "saxpy" else {}))
    y[:1000] += 3 * x[:1000] + bias
    assert np.array_equal(result, y)


@tap.cases(VENDORS)
def test_saxpy_in_both_languages(vendor):
    with Board() as board:
        check_saxpy(board, built("saxpy.cl", vendor=vendor))
        check_saxpy(board, built(HLS, vendor=vendor), "hls_saxpy")
        mixed = Build("saxpy.cl hls_saxpy.cpp", "-DBIAS=7", vendor=vendor)
        check_saxpy(board, mixed, "hls_saxpy", 7)
        check_saxpy(board, mixed)


def work_item_table(sizes, local, offset):
    rows = []
    for index in np.ndindex(*reversed(sizes)):
        rows.append([len(sizes)])
        for i, size, each, start in zip(reversed(index), sizes, local, offset):
            rows[-1] += size, start, each, size // each, i // each, i % each, start + i
        rows[-1] += [1, 0, 1, 1, 0, 0, 0] * (4 - len(sizes))
    return np.array(rows, u32)


@tap.cases(VENDORS)
def test_work_item_functions(vendor):
    with Board() as board:
        board.load(built(OPENCL, vendor=vendor), "work_items")
        for dimensions in [1, 2, 3] * 4:
            local = random.integers(1, 5, dimensions)
            sizes = local * random.integers(1, 4, dimensions)
            offset = (random.integers(0, 1 << 31, dimensions) * random.integers(2)).tolist()
            expected = work_item_table(sizes, local, offset)
            at, result = board.put(np.full_like(expected, 99), 0)
            board.run(at, sizes=sizes, local=local, offset=offset)
            assert np.array_equal(result, expected), (sizes, local, offset, result, expected)


@tap.cases(VENDORS)
def test_local_memory_and_barriers(vendor):
    build = built(OPENCL, vendor=vendor)
    values = random.integers(0, 1 << 20, 8192, u32)
    assert build.kernels["reverse"].find("compileWorkGroupSize").attrib == dict(x="16", y="1", z="1")
    with Board() as board:
        (values_at, copy), (sums_at, sums) = board.put(values), board.put(np.zeros(128, u32))
        board.load(build, "group_sum")
        for local in 64, int(build.kernels["group_sum"].get("workGroupSize")):
            board.run(values_at, sums_at, u32(4 * local), sizes=[8192], local=[local])
            assert np.array_equal(sums[:8192 // local], values.reshape(-1, local).sum(1))

        board.load(build, "reverse")
        board.run(values_at, sizes=[64], local=[16])
        assert np.array_equal(copy[:64], values[:64].reshape(-1, 16)[:, ::-1].ravel())
        assert board.attempt(values_at, sizes=[64], local=[8]) is None


VALUES = """
    typedef struct { char c; double d; short s[3]; } record;
    enum colour { RED, BLUE = 5 };
    TOP void values(char c, record r, float4 v, ushort s, const long l, enum colour e,
                    CONSTANT float *table, GLOBAL double *out)
    {
        out[0] = c; out[1] = r.c; out[2] = r.d; out[3] = r.s[2]; out[4] = v.x; out[5] = v.w;
        out[6] = s; out[7] = l; out[8] = e; out[9] = sqrt(table[1]) + shared(TWO);
    }"""
HLS_TYPES = """#include <math.h>
    typedef float float4 __attribute__((ext_vector_type(4)));
    typedef unsigned short ushort;
    #define CONSTANT const
    #define GLOBAL
    """


@tap.cases({
    "OpenCL": ("cl", "amd", "#define TOP kernel\n#define CONSTANT constant\n#define GLOBAL global\n"),
    "C": ("c", "altera", HLS_TYPES + "#define TOP\n"),
    "C++": ("cpp", "amd", HLS_TYPES + '#define TOP extern "C"\n'),
})
def test_every_kind_of_value_from_several_sources(case):
    suffix, vendor, prefix = case
    build = Build({f"top.{suffix}": prefix + "#include <shared.h>\n" + VALUES,
                   f"shared.{suffix}": "#include <shared.h>\nint shared(int x) { return own(x); }",
                   "my headers/shared.h": "int shared(int); static int own(int x) { return 9 * x; }"},
                  "-Imy headers", "-DTWO=1 + 1", "-Werror", vendor=vendor)
    record = np.array((4, 2.5, [0, 0, -7]), np.dtype("i1, f8, 3i2", align=True))
    with Board() as board:
        (table_at, _), (out_at, out) = board.put(f32([0, 16])), board.put(np.zeros(10))
        board.load(build, "values")
        board.run(np.int8(3), record, f32([1, 2, 3, 8]), np.uint16(65535), np.int64(-1 << 40),
                  u32(5), table_at, out_at)
        assert out.tolist() == [3, 4, 2.5, -7, 1, 8, 65535, -1 << 40, 5, 22]


def test_opencl_options_and_built_ins():
    build = Build({"k.cl": """
        #if !defined(cl_khr_fp64) || defined(cl_khr_fp16) || defined(__IMAGE_SUPPORT__) || !INT_MAX
        #error
        #endif
        __attribute__((reqd_work_group_size(1, 1, 1)))
        kernel void k(global uint *out __attribute__((annotate("whole"))));
        inline uint bits(float f) { return as_uint(f); }
        kernel void k(global uint *out) {
            __attribute__((opencl_unroll_hint(2))) as_in_vitis : for (int i = 0; i < 1; i++)
                atomic_add(out, get_global_linear_id());
            out[1] = sizeof(1.0); out[2] = __OPENCL_C_VERSION__; out[3] = bits(M_PI_F);
            if (get_global_id(0) == 7 && get_global_id(1) == 1)
                printf("group %u\\n", (uint)get_group_id(0));
        }"""}, "-cl-std=CL3.0", "-cl-single-precision-constant", "-Werror")
    assert build.kernels["k"].get("workGroupSize") == "1"
    with Board() as board:
        at, out = board.put(np.zeros(4, u32))
        board.load(build, "k")
        board.run(at, np.uint64(2**64 - 1), sizes=[3, 2], local=[1, 1], offset=[5, 1])
        assert out.tolist() == [sum(range(6)), 4, 300, f32(np.pi).view(u32)]
        assert board.log() == "group 2\n"


@tap.cases({version: version for version in ("1.0", "1.1", "1.2", "3.0")})
def test_each_version_of_opencl_c_runs(version):
    with Board() as board:
        at, out = board.put(u32([0]))
        board.load(Build({"k.cl": "kernel void k(global uint *p) { *p = get_num_groups(0); }"},
                         f"-cl-std=CL{version}"), "k")
        board.run(at, sizes=[3])
        assert out.tolist() == [3]


def test_opencl_may_divide_by_zero():
    with Board() as board:
        at, data = board.put(u32([1, 0, 0]))
        board.load(Build({"k.cl": "kernel void k(global int *p) { p[0] /= p[1]; p[2] = 5; }"}), "k")
        board.run(at)
        assert data[2] == 5


def test_streams_and_large_arrays_inside_a_kernel():
    build = Build({"k.cpp": """#include <hls_stream.h>
        static void load(const int *in, hls::stream<int> &s) { while (*in) s << *in++; }
        extern "C" void k(int *data) {
            volatile int ram[8 << 20];
            hls::stream<int, 4> s("s");
        #pragma HLS dataflow
            load(data, s);
            for (ram[0] = 0; !s.empty(); data++) *data = ram[0] += s.read();
        }"""})
    with Board() as board:
        at, data = board.put(u32([*range(1, 50), 0]))
        board.load(build, "k")
        board.run(at)
        assert np.array_equal(data[:-1], np.cumsum(range(1, 50)))


def test_static_variables_last_until_the_next_load():
    with Board() as board:
        at, total = board.put(u32([0]))
        for _ in range(2):
            board.load(built(HLS), "accumulate")
            for value, expected in (5, 5), (6, 11):
                board.run(u32(value), at)
                assert total[0] == expected


@tap.cases({
    "HLS": ({"k.cpp": 'extern "C" void k(volatile int *p) { for (*p = 1;;); }'}),
    "OpenCL": ({"k.cl": "kernel void k(volatile global int *p) { for (*p = 1; *p;); }"}),
})
def test_an_endless_loop_ends_when_killed_or_abandoned(sources):
    def spin():
        at, flag = board.put(u32([0]))
        board.load(build, "k")
        board.start([at], next(board.hidden_blocks([1], [1], [0])))
        until(lambda: flag[0])
        return os.pidfd_open(board.children().pop())

    build = Build(sources)
    with Board() as board:
        process = spin()
        board.ask("kill")
        assert board.wait() is None and board.attempt(u64(0)) is None
        assert select.select([process], [], [], 0)[0]
        process = spin()
    assert select.select([process], [], [], 20)[0]


@tap.cases({"OpenCL": ("saxpy.cl", "saxpy"), "HLS": ("hls_saxpy.cpp", "hls_saxpy")})
def test_a_port_reaches_only_its_banks(case):
    source, name = case
    build = Build(source, f"--bank={name}.y:DDR1", vendor="altera")
    with Board() as board:
        for x, y, works in ((BANK, BANK + 64, True), (0, BANK, True), (0, 64, False),
                            (2 * BANK, BANK, False), (0, 2 * BANK - 4, False),
                            (3 * BANK, BANK, False), (1 << 63, BANK, False)):
            board.load(build, name)
            assert (board.attempt(f32(1), u64(x), u64(y), u32(2), sizes=[2]) is not None) == works


def test_a_pointer_may_start_below_its_bank():
    with Board() as board:
        (_, x), (_, y) = board.put(f32([2]), 0), board.put(f32([1]), 8)
        board.load(built("saxpy.cl"), "saxpy")
        board.run(f32(3), np.int64(-400), np.int64(-392), u32(101), offset=[100])
        assert y[0] == 7


def test_an_inconsistent_range_is_a_fault():
    with Board() as board:
        board.load(built("saxpy.cl", vendor="altera"), "saxpy")
        assert board.attempt(f32(1), u64(0), u64(0), u32(0), sizes=[10], local=[4]) is None
        assert "no valid range" in board.log()


@tap.cases(VENDORS)
def test_traffic_is_the_bytes_of_the_ranges(vendor):
    with Board() as board:
        (x, _), (y, _) = board.put(np.ones(1 << 19, f32)), board.put(np.ones(1 << 19, f32))
        board.load(built("saxpy.cl", vendor=vendor), "saxpy")
        for count in 1 << 17, 1 << 17, 1 << 16:
            touched = board.run(f32(1), x, y, u32(count), sizes=[count], local=[512])
            assert abs(touched - 8 * count) <= 0x20000, touched


def test_swapping_images_starts_no_process():
    with Board() as board:
        seen = set()
        for _ in range(50):
            for build in built("saxpy.cl"), built(OPENCL):
                check_saxpy(board, build)
                seen |= board.children()
        assert len(seen) == 2


def test_a_damaged_circuit_is_refused():
    good = built("saxpy.cl").circuit()
    size, = struct.unpack_from("<I", good, 8)
    unit = 40 + 1040 + 160 * 12

    def changed(offset, data):
        body = (good[:offset] + data + good[offset + len(data):size])[8:]
        return good[:4] + struct.pack("<I", zlib.crc32(body)) + body

    with Board() as board:
        assert board.offer(changed(12, b"\1")) == "ok"
        for circuit, problem in (
                (bytes(4096), "no circuit"), (good[:size - 1], "size is wrong"),
                (good[:size - 9] + b"?" + good[size - 8:], "corrupt"),
                (changed(32, b"\x09"), "too many parts"), (changed(40, b"k" * 1024), "no name"),
                (changed(1064, b"\5"), "protocol"), (changed(1068, b"\0"), "no code"),
                (changed(1076, b"\xA1"), "too many arguments"),
                (changed(1080, b"\0\x10"), "impossible argument"),
                (changed(unit + 4, b"\xff" * 4), "malformed"), (changed(size - 1, b"?"), "malformed")):
            assert problem in board.offer(circuit)


tap.run(globals())
