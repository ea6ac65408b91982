# SPDX-License-Identifier: MIT
"""Compares what mfpga reads in an xclbin with what AMD's xclbinutil does."""

import json
import re
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from command import column, info


def xclbinutil(*args):
    return subprocess.run(["xclbinutil", "--force", *args], check=True, capture_output=True,
                          text=True).stdout


def assert_agrees(path):
    ours, report = info(path), xclbinutil("--info", "--input", path)

    def fact(label):
        return re.search(rf"^ +{re.escape(label)}: *(.*)", report, re.M)[1].strip()

    def section(name, form):
        if not re.search(rf"\b{name}\b", report.split("Sections:")[1].split("=====")[0]):
            return None
        xclbinutil("--input", path, "--dump-section", f"{name}:{form}:dump")
        return Path("dump").read_bytes()

    def table(name, key):
        data = section(name, "JSON")
        return json.loads(data)[name.lower()][key] if data else []

    assert ours["uuid"] == fact("UUID (xclbin)").replace("-", "")
    assert ours["version"] == fact("Version")
    assert ours.get("platform", "<not defined>") == fact("Platform VBNV")

    memories = table("MEM_TOPOLOGY", "m_mem_data")
    assert column(ours["banks"], "name", "used") == [
        (memory["m_tag"], memory["m_used"] == "1") for memory in memories]
    for bank, memory in zip(ours["banks"], memories):
        assert memory["m_type"].startswith("MEM_" + bank["type"].upper())
        if bank["type"] != "stream":
            assert bank["address"] == int(memory["m_base_address"], 0)
            assert bank["size"] == int(memory["m_sizeKB"], 0) * 1024

    wires = table("CONNECTIVITY", "m_connection")
    assert {
        f"{kernel['name']}:{instance['name']}": (
            instance["address"], kernel["protocol"].upper(),
            column(instance["connections"], "argument", "bank"))
        for kernel in ours["kernels"] for instance in kernel["instances"]
    } == {
        ip["m_name"]: (int(ip["m_base_address"], 0), ip["m_ip_control"],
                       [(int(wire["arg_index"]), int(wire["mem_data_index"]))
                        for wire in wires if int(wire["m_ip_layout_index"]) == index])
        for index, ip in enumerate(table("IP_LAYOUT", "m_ip_data")) if ip["m_type"] == "IP_KERNEL"
    }

    metadata = ElementTree.fromstring(section("EMBEDDED_METADATA", "RAW") or "<none/>")
    assert [column(kernel["arguments"], "name", "id", "type", "offset", "size")
            for kernel in ours["kernels"]] == [
        [(arg.get("name"), int(arg.get("id")), arg.get("type"), int(arg.get("offset"), 0),
          int(arg.get("size"), 0)) for arg in kernel.iter("arg")]
        for kernel in metadata.iter("kernel")]
    return ours
