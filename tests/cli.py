#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""The mfpga command on two boards, with NumPy to write its input and to judge its output."""

import io
import json
import os
import resource
import signal
import stat
import subprocess
import tempfile
import time

import numpy as np

import tap
from images import files

X = np.array([1, -2.5, 1000, 0.125], np.float32)
Y = np.array([10, 0.5, -3, 0], np.float32)
RESULT = "12\n-4.5\n1997\n0.25\n"
ROWS = "1,10\n-2.5,0.5\n1000,-3\n0.125,0\n"
SWAPPED = "10,1\n0.5,-2.5\n-3,1000\n0,0.125\n"

os.chdir(tempfile.mkdtemp())


def mfpga(*args, data=b"", **options):
    return subprocess.run(["mfpga", *args], input=data, capture_output=True, **options)


def saxpy(data, *args, **options):
    with open("input", "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return mfpga("saxpy", "-a", "2", "input", *args, **options)


def output_of(run):
    assert (run.returncode, run.stderr) == (0, b""), run.stderr
    return run.stdout.decode()


def assert_refused(run, words, status=1):
    assert run.returncode == status and run.stderr.count(b"\n") == 1, run
    assert words in run.stderr.decode(), run.stderr


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def each_row(before="", after="", rows=ROWS):
    return "".join(before + row + after + "\n" for row in rows.splitlines())


def test_list():
    boards = json.loads(output_of(mfpga("list", "--json")))
    assert [(b["slot"], b["memory"], b["owner"]) for b in boards] == [
        ("0000:01:00.0", 1 << 30, None), ("0000:02:00.0", 1 << 30, None)]
    assert boards[0]["kernels"][0] == {"name": "saxpy", "arguments": ["a", "x", "y", "n"]}
    text = output_of(mfpga("list", env=os.environ | {"MFPGA_BOARDS": "1"}))
    assert "0000:02:00.0" in text and "0000:01:00.0" not in text and "saxpy(a, x, y, n)" in text


def test_images_need_a_board_with_regions():
    open("k.cl", "w").close()
    build = ["image", "build", "k.cl", "-o", "k.mfpga"]
    assert_refused(mfpga(*build), "found no board with regions")
    assert_refused(mfpga(*build, "--board", "1"), "board 1: the design xdma")
    assert_refused(mfpga(*build, "--board", "2"), "no board 2: 2 found")
    assert not os.path.exists("k.mfpga")


def test_only_the_administrator_installs_images():
    run = mfpga("image", "install", "--name", "k", "-", data=files.image(files.part()))
    assert_refused(run, "only the administrator may install")
    assert json.loads(output_of(mfpga("image", "list", "--json"))) == []


@tap.cases({
    "no header": ROWS,
    "header": "x,y\n" + ROWS,
    "upper case, swapped": "Y,X\n" + SWAPPED,
    "tabs": ("x,y\n" + ROWS).replace(",", "\t"),
    "semicolons": ("x,y\n" + ROWS).replace(",", ";"),
    "bars": ("x,y\n" + ROWS).replace(",", " | "),
    "aligned with blanks": each_row("  ", " ", "x,y\n" + ROWS).replace(",", "  \t "),
    "comma and blank": ROWS.replace(",", ", "),
    "decimal commas": ROWS.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": ROWS.replace(",", "\t").replace(".", ","),
    "decimal commas and blanks": ROWS.replace(",", " ").replace(".", ","),
    "quoted decimal commas": each_row('"', '"', ROWS.replace(",", '";"').replace(".", ","))
    .replace(";", ","),
    "quotes": each_row('"', '"', "x,y\n" + ROWS).replace(",", '","'),
    "CR LF and a byte order mark": "\ufeff" + ("x,y\n" + ROWS).replace("\n", "\r\n"),
    "CR": ROWS.replace("\n", "\r"),
    "no last newline": ROWS.rstrip(),
    "empty rows": "\n,\nx,y\n\n" + ROWS.replace("\n", "\n , \n\n"),
    "title": 'Run 7, "cold", 3" probe\n\nx,y\n' + ROWS,
    "title that names the columns": "Values of x and y\nx,y\n" + ROWS,
    "Excel's separator line": "sep=;\n" + ("x,y\n" + ROWS).replace(",", ";"),
    "comments": "# made by hand\n" + ROWS.replace("\n", "\n# 5,6\n#7,8\n", 1),
    "header from numpy.savetxt": "# y x\n" + SWAPPED.replace(",", " "),
    "comment that mentions y and x": "# y against x\n" + ROWS,
    "comment after the header": "y,x\n# x, y\n" + SWAPPED,
    "savetxt header of three": "# t y x\n" + each_row("7 ", rows=SWAPPED.replace(",", " ")),
    "cells that say X and Y": "x,y,a,b\n" + each_row(after=",Y,X"),
    "notes left off": "x,y,note\n" + ROWS.replace("\n", ",n\n", 1),
    "rule of hashes": ROWS.replace("\n", "\n########\n#note\n", 1),
    "other columns": "id,x,y,note\n" + each_row("7,", ',"a, ""b""\nc"'),
    "index from pandas": ",x,y\n" + each_row("0,"),
    "labels with a hash": "#,x,y\n" + each_row("#12,"),
    "trailing separators": each_row(after=",,", rows="x,y\n" + ROWS),
    "exponents and signs": "+1e0,1E1\n\u22122.5,.5\n1e3,-3.\n125e-3,0\n",
    "npy": npy(np.c_[X, Y]),
    "npy of doubles": npy(np.c_[X, Y].astype("f8")),
    "npy of halves": npy(np.c_[X, Y].astype("f2")),
    "npy, big-endian": npy(np.c_[X, Y].astype(">f8")),
    "npy in Fortran order": npy(np.asfortranarray(np.c_[X, Y])),
    "npy of two rows": npy([X, Y]),
    "npy of two rows in Fortran order": npy(np.c_[X, Y].T),
    "npy with fields": npy(np.rec.fromarrays([["a", "b", "c", "d"], Y.astype(">f4"), X],
                                             names="name,Y,x")),
    "npy version 2": npy(np.c_[X, Y], (2, 0)),
    "npy version 3": npy(np.c_[X, Y], (3, 0)),
})
def test_reads(data):
    assert output_of(saxpy(data)) == RESULT


@tap.cases({kind: kind for kind in ["i1", ">i2", "i4", "i8", "u1", ">u4", "u8"]})
def test_reads_integers(kind):
    limits = np.iinfo(kind)
    table = np.array([[limits.min, 3], [limits.max, 1]], kind)
    expected = np.float32(2) * table[:, 0].astype("f4") + table[:, 1].astype("f4")
    assert np.array_equal(np.array(output_of(saxpy(npy(table))).split(), "f4"), expected)


@tap.cases({
    "a word": ("x,y\n1,2\n\n3,four\n", "line 4: y = 'four' is not a number"),
    "a bad first row": ("1,two\n3,4\n", "line 1: this is neither"),
    "a bad first row under a header": ("x,y\none,two\n3,4\n", "line 2: "),
    "a title of two numbers": ("2027 1\nx,y\n" + ROWS, "line 2: "),
    "a missing value": ("1,2\n3,\n", "line 2: there is no value for y"),
    "a spreadsheet's error": ("1,2\n#N/A,4\n", "line 2: x = '#N/A'"),
    "two such errors": ("1,2\n#N/A,#N/A\n", "line 2: x = '#N/A'"),
    "such an error in German": ("x;y\n1,5;2\n#NV;3\n", "line 3: x = '#NV'"),
    "a row or a comment": ("id,x,y\n1,1,2\n#2,3,4\n", "line 3: this may be a row or a comment"),
    "a stray quote": ('x,y,n\n1,2,"5 in\n3,4,b\n5,6,"7 in\n', "line 2: a quote is not closed"),
    "a shifted row": ("x,y,note\n900,2,\n1,200,3,\n", "line 3: expected 3 columns, found 4"),
    "a short row": ("id,x,y,z\n1,2,3,4\n5,6,7\n", "line 3: expected 4 columns, found 3"),
    "grouped thousands": ("1;2\n1.234,5;2\n", "line 2: x = '1.234,5' is not a number; thousands"),
    "an extra value": ("1,2\n3,4,5\n", "line 2: expected 2 columns, found 3"),
    "a gap among blanks": ("n x y\n1 2 3\n4 5\n", "line 3: expected 3 columns, found 2"),
    "three unnamed columns": ("1,2,3\n", "line 1: 3 columns need a header"),
    "other names": ("a,b\n1,2\n", "line 1: this is neither"),
    "a name twice": ("x,y,X\n1,2,3\n", "line 1: two columns have the same name"),
    "thousands or decimals": ("1,234\t5\n", "line 1: x = '1,234' is ambiguous"),
    "two decimal marks": ("1,5;2\n1.234;2\n", "line 2: x = '1.234' has another decimal mark"),
    "too large": ("1,1e39\n", "line 1: y = '1e39' is too large"),
    "an open quote": ('x,y,z\n1,2,"a\nb\n', "line 2: a quote is never closed"),
    "control characters": ("1,2\n3,\x1b[2J\n", "y = '?[2J'"),
    "an endless line": ("1,2\n" + "3" * 2000000, "line 2: longer than"),
    "an empty file": ("\n", "input is empty"),
    "UTF-16": (ROWS.encode("utf-16"), "neither UTF-8 text nor"),
    "npy of one column": (npy(X), "the shape (N, 2)"),
    "npy of three": (npy(np.ones((4, 3))), "the shape (N, 2)"),
    "npy in three dimensions": (npy(np.ones((2, 2, 2))), "more than two dimensions"),
    "npy of complex numbers": (npy(np.ones((3, 2), "c8")), "integers or real numbers"),
    "npy of objects": (npy(np.array([[1, None]])), "Python objects"),
    "npy with other fields": (npy(np.rec.fromarrays([X, Y], names="x,z")), "fields x and y"),
    "npy too large": (npy([[1, 2], [3, 4], [5, 1e300]]), "y[2] is too large"),
    "npy cut short": (npy(np.c_[X, Y])[:-1], "ends before its 4 rows"),
    "npy header cut short": (npy(np.c_[X, Y])[:40], "cut short"),
    "two npy arrays": (npy(np.c_[X, Y]) * 2, "more in the file"),
})
def test_refuses_and_keeps_the_old_output(case):
    with open("out", "w") as file:
        file.write("old")
    assert_refused(saxpy(case[0], "-o", "out"), case[1])
    assert open("out").read() == "old" and not any(n.startswith(".") for n in os.listdir())


@tap.cases({"text": "x,y\n", "npy": npy(np.ones((0, 2)))})
def test_no_rows_give_no_results(data):
    output_of(saxpy(data, "-o", "out.npy"))
    assert np.load("out.npy").shape == (0,)


def test_a_large_file_is_spread_over_both_boards():
    x, y = np.random.default_rng(1).standard_normal((2, 3000001), np.float32)
    for table in np.c_[x, y], [x, y]:
        summary = json.loads(output_of(saxpy(npy(table), "-o", "out.NPY", "--json")))
        assert np.array_equal(np.load("out.NPY"), 2 * x + y)
        assert summary["rows"] == len(x) == sum(board["rows"] for board in summary["boards"])
        assert all(board["rows"] > len(x) / 4 for board in summary["boards"])


def test_text_reads_back_exactly_across_buffer_ends():
    x = np.random.default_rng(2).integers(0, 0x7E000000, 20000, np.uint32).view(np.float32)
    text = "x,y,note\r\n" + "".join(f"{value!r},0,{'n' * 200}\r\n" for value in x.tolist())
    assert np.array_equal(np.array(output_of(saxpy(text)).split(), np.float32), 2 * x)
    assert_refused(saxpy(text + "?,0"), "line 20002: ")


def test_json_holds_the_result_and_stays_valid():
    answer = json.loads(output_of(saxpy("1,2\nnan,0\n-inf,0\n", "--json")))
    assert (answer["result"], answer["rows"]) == ([4, "nan", "-inf"], 3)


def test_pipes_work_where_they_can():
    for data in ROWS.encode(), npy(np.c_[X, Y]):
        assert output_of(mfpga("saxpy", "-a2", "-", "-o", "/dev/stdout", data=data)) == RESULT
    assert_refused(mfpga("saxpy", "-a2", "-", data=npy([X, Y])), "cannot come from a pipe")


def test_output_keeps_links_and_rights_and_may_replace_the_input():
    with open("private", "w"):
        os.chmod("private", 0o600)
    os.symlink("private", "link")
    output_of(saxpy(ROWS, "-o", "link"))
    assert open("private").read() == RESULT and stat.S_IMODE(os.stat("private").st_mode) == 0o600
    os.chmod("private", 0o400)
    assert_refused(saxpy("5,5", "-o", "link"), "Permission denied")
    output_of(saxpy(ROWS, "-o", "input"))
    assert open("input").read() == RESULT


def test_a_full_disk_is_an_error():
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))

    assert_refused(saxpy(ROWS, "-o", "/dev/full"), "No space left")
    assert_refused(saxpy(ROWS, "-o", "new", preexec_fn=limit), "File too large")
    assert not os.path.exists("new")


def test_a_board_fault_or_a_signal_leaves_no_output():
    folder = tempfile.mkdtemp()
    with open("/dev/mfpga-emu", "r+b", 0) as port:
        port.write(b"1 c2h-fault=card-error\n")
        assert port.readline().startswith(b"ok")
    assert_refused(saxpy(ROWS * 100, "-o", folder + "/out"), "a read on board 0000:02:00.0 failed")

    with subprocess.Popen(["mfpga", "saxpy", "-a1", "-", "-o", folder + "/out"],
                          stdin=subprocess.PIPE) as run:
        run.stdin.write(npy(np.ones((9, 2)))[:-8])
        run.stdin.flush()
        while not os.listdir(folder):
            time.sleep(0.01)
        run.terminate()
        assert run.wait() == -signal.SIGTERM
    assert not os.listdir(folder)


@tap.cases({
    "no factor": (["saxpy", "input"], "-a is missing", 2),
    "a bad factor": (["saxpy", "-a", "2x", "input"], "'2x' is not a number", 2),
    "no file": (["saxpy", "-a", "2"], "expected one FILE", 2),
    "a missing file": (["saxpy", "-a", "2", "nonesuch"], "nonesuch: No such file", 1),
    "a folder": (["saxpy", "-a", "2", "."], "Is a directory", 1),
    "a missing folder": (["saxpy", "-a", "2", "-", "-o", "no/out"], "no/out: No such file", 1),
    "an unknown option": (["list", "--all"], "unrecognized option", 2),
    "an unknown command": (["daxpy"], "unknown command 'daxpy'", 2),
})
def test_usage(case):
    assert_refused(mfpga(*case[0], data=ROWS.encode()), *case[1:])


tap.run(globals())
