# SPDX-License-Identifier: MIT
"""mfpga image install, list and remove"""

import os
import resource
import signal
import tempfile
from pathlib import Path

import tap
from command import assert_refused, column, mfpga, output_of, put
from files import *

PARTS = [part(kernel_record(b"first")), part(kernel_record(b"second"), region=10)]
NAMES = [f"{AMD_UUID.hex()}-{region}.bin" for region in (0, 10)]


class Store:
    def __init__(self):
        self.top = Path(tempfile.mkdtemp(dir="."))
        self.images = self.top / "firmware/mfpga/images"

    def __call__(self, command, *args, **options):
        return mfpga(command, "--firmware", self.top / "firmware", *args, **options)

    def install(self, *args, parts=PARTS, **options):
        return self("install", put("blur.mfpga", image(*parts)), *args, **options)

    def contents(self):
        return {str(path.relative_to(self.images)): path.is_file() and path.read_bytes()
                for path in self.images.rglob("*")}

    def listed(self):
        return json.loads(output_of(self("list", "--json")))


INSTALLED = {"blur": False} | {f"blur/{name}": data for name, data in zip(NAMES, PARTS)}


def test_everyone_can_read_an_installed_image_whatever_the_umask():
    store = Store()
    assert output_of(store.install(umask=0o077)) == "installed blur\n"
    assert store.contents() == INSTALLED
    for path in store.top.rglob("*"):
        assert path.stat().st_mode & 0o777 == (0o755 if path.is_dir() else 0o644), path


def test_list_replace_and_remove():
    store = Store()
    assert store.listed() == []
    longest = "A-z_0.9+" + "x" * 55
    output_of(store.install())
    assert json.loads(output_of(store.install("--name", longest, "--json"))) == {
        "installed": longest}
    assert [(i["name"], column(i["parts"], "region")) for i in store.listed()] == [
        (longest, [0, 10]), ("blur", [0, 10])]
    assert f"blur\n  shell {AMD_UUID.hex()}, region 0: first\n" in output_of(store("list"))

    assert output_of(store("remove", longest)) == f"removed {longest}\n"
    output_of(store.install(parts=[part()]))
    assert store.contents() == {"blur": False, f"blur/{NAMES[0]}": part()}
    output_of(store("remove", "blur"))
    assert store.contents() == {}
    assert_refused(store("remove", "blur"), "no image named blur")


def test_a_failed_install_keeps_the_old_image():
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    store = Store()
    output_of(store.install())
    large = [part(), part(region=1, bitstream=bytes(8192))]
    assert_refused(store.install(parts=large, preexec_fn=limit_files), "File too large")
    assert_refused(store.install(parts=[PARTS[0][:-1] + b"!"]), "damaged")
    assert_refused(store("install", put("blur.bit", bit())), "not an mfpga image")
    assert store.contents() == INSTALLED


def test_list_shows_damage_beside_the_rest():
    store = Store()
    for name in "abc":
        output_of(store.install("--name", name))
    put(store.images / "a" / NAMES[0], PARTS[0][:-4])
    put(store.images / "b" / NAMES[0], PARTS[1])
    errors = column(store.listed(), "error")
    assert "truncated" in errors[0] and "that its name says" in errors[1] and not errors[2]


@tap.cases({repr(name): name for name in ["", ".a", "..", "../a", "a/b", "a b", "é", "x" * 64]})
def test_bad_name(name):
    store = Store()
    assert_refused(store.install("--name", name), "bad name")
    assert_refused(store("remove", name), "bad name")
    assert not os.listdir(store.top)
