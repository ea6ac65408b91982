# SPDX-License-Identifier: MIT
"""Runs a module's test_ functions, and reports in TAP."""

import sys
import traceback
import unittest


def cases(table):
    """Runs the test once for each entry of a dictionary, with its value."""
    def decorate(test):
        test.cases = table
        return test
    return decorate


def run(namespace):
    failures = number = 0
    for name, test in list(namespace.items()):
        if not name.startswith("test_"):
            continue
        table = getattr(test, "cases", None)
        for case, args in [(f": {k}", [v]) for k, v in table.items()] if table else [("", [])]:
            number += 1
            try:
                test(*args)
                print(f"ok {number} {name[5:]}{case}", flush=True)
            except unittest.SkipTest as reason:
                print(f"ok {number} {name[5:]}{case} # SKIP {reason}", flush=True)
            except Exception:
                failures += 1
                print("# " + traceback.format_exc().rstrip().replace("\n", "\n# "))
                print(f"not ok {number} {name[5:]}{case}", flush=True)
    print(f"1..{number}")
    sys.exit(failures != 0)
