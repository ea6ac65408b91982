# SPDX-License-Identifier: MIT
"""mfpga image build, and the library's call, with shell scripts for toolchains."""

import glob
import os
import signal
import subprocess
from pathlib import Path

import tap
from command import assert_refused, mfpga, output_of, put
from files import *

BOTH_REGIONS = 'cp made.bit "$2/region0.bit"; cp made.bit "$2/region1.bit"; cp k.xml "$2/kernel.xml"'


def toolchain(script):
    for folder in "bin", "tmp":
        os.makedirs(folder, exist_ok=True)
    os.chmod(put("bin/mfpga-toolchain-test", f"#!/bin/sh\n{script}\n"), 0o755)
    for name, data in {"made.bit": bit(), "k.xml": kernel_xml(), "shell": shell(),
                       "k.cl": ""}.items():
        put(name, data)
    return os.environ | {"PATH": f"/absent::{Path('bin').resolve()}:{os.environ['PATH']}",
                         "TMPDIR": "tmp"}


def build(script, *args):
    run = mfpga("build", "--shell", "shell", "k.cl", "-o", "built", *args, env=toolchain(script),
                input=b"unread")
    assert not os.listdir("tmp") and not glob.glob(".mfpga*")
    return run


def test_the_toolchain_is_given_the_shell_and_words_as_they_are():
    source = put("$(a) b;.cl", "")
    output_of(build(f'{BOTH_REGIONS}; cp "$1" seen; cat >input; shift 2; printf "%s\\n" "$@" >words',
                    "-I", "my dir", "-DN=`4` *", "-D", "M", "-X", "--pad=1", source))
    assert Path("words").read_text().splitlines() == [
        "-Imy dir", "-DN=`4` *", "-DM", "--pad=1", "--", "k.cl", source]
    assert Path("input").read_text() == ""
    assert json.loads(Path("seen").read_text()) == {
        "version": 1, "board": "card", "uuid": AMD_UUID.hex(), "idcode": IDCODE, "part": "xcvu9p",
        "toolchain": "test", "loader": "hwicap",
        "banks": [{"index": i, "name": f"DDR{i}", "address": i * GIB, "size": GIB}
                  for i in range(3)],
        "regions": [
            {"index": 0, "name": "slot0", "bar": 0, "offset": 0x100000, "size": 65536,
             "banks": [0, 1]},
            {"index": 1, "name": "slot1", "bar": 0, "offset": 0x110000, "size": 65536,
             "banks": [2]}]}
    assert [(p["region"], p["bitstream"]) for p in read_image("built")] == [
        (0, payload()), (1, payload())]


def test_each_distinct_shell_is_built_once():
    put("made.xclbin", xclbin())
    put("own.xml", kernel_xml(kernel(name="own")))
    output_of(build('''jq -r .loader "$1" >>runs
        if grep -q hwicap "$1"; then cp made.xclbin "$2/region0.xclbin"; exit; fi
        echo abc >"$2/region1.rbf"; cp own.xml "$2/region1.xml"; cp k.xml "$2/kernel.xml"''',
                    "--shell", put("altera", shell(uuid=ALTERA_UUID, loader=3)), "--shell", "shell"))
    assert Path("runs").read_text().split() == ["hwicap", "pr_arria10"]
    assert [(p["shell"], p["region"], p["kernels"][0]["name"]) for p in read_image("built")] == [
        (AMD_UUID, 0, "saxpy"), (ALTERA_UUID, 1, "own")]


def test_compile_errors_pass_through():
    put("built", "old")
    run = build('echo "$4:3:7: error: oops"; echo more >&2; exit 3')
    assert (run.returncode, run.stdout, Path("built").read_text()) == (1, b"", "old")
    assert run.stderr.decode().splitlines() == [
        "k.cl:3:7: error: oops", "more", "mfpga: mfpga-toolchain-test failed with status 3"]


@tap.cases({
    "no output": ("true", [], "mfpga-toolchain-test: it left no regionN"),
    "no XML": ('cp made.bit "$2/region0.bit"', [], "needs kernel XML"),
    "cut output": ('head -c 200 made.bit >"$2/region0.bit"', [], "truncated"),
    "killed": ("kill -9 $$", [], "killed by signal 9"),
    "no source": ("echo ran", ["absent.cl"], "absent.cl: No such file"),
    "no option": ("echo ran", ["-X", "--"], "'--' is not an option"),
    "no toolchain": ("echo ran", ["--shell", "absent"], "toolchain mfpga-toolchain-absent, which"),
    "path for a name": ("echo ran", ["--shell", "path"], "'a/b' cannot be the name"),
    "no place for the image": ("echo ran", ["-o", "absent.d/out"], "absent.d/out: No such file"),
})
def test_build_fails(case):
    put("absent", shell(uuid=ALTERA_UUID, toolchain="absent"))
    put("path", shell(uuid=ALTERA_UUID, toolchain="a/b"))
    assert_refused(build(case[0], *case[1]), case[2])


def test_an_interrupt_leaves_nothing_behind():
    with subprocess.Popen(["mfpga", "image", "build", "--shell", "shell", "k.cl", "-o", "never"],
                          env=toolchain("echo started; exec sleep 60"), stderr=subprocess.PIPE,
                          start_new_session=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        assert run.stderr.readline() == b"started\n"
        os.killpg(run.pid, signal.SIGINT)
    assert run.returncode == -signal.SIGINT
    assert not os.listdir("tmp") and not glob.glob(".mfpga*") and not os.path.exists("never")


def test_the_library_builds_in_memory_and_returns_the_log():
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "mfpga-image"]).split()
    subprocess.run(["cc", "-o", "user", Path(__file__).with_name("library_user.c"), *flags],
                   check=True)

    def user(script):
        return subprocess.run(["./user", "shell", "k.cl"], env=toolchain(script),
                              capture_output=True)

    assert output_of(user(f'{BOTH_REGIONS}; echo "$3"; echo warning >&2')) == (
        "-cl-std=CL1.2\nwarning\npart 0 is at byte 1536\npart 1 is at byte 3072\n")
    failed = user("echo k.cl:1: error; false")
    assert (failed.returncode, failed.stdout) == (1, b"k.cl:1: error\n")
    assert failed.stderr == b"user: mfpga-toolchain-test failed with status 1\n"
