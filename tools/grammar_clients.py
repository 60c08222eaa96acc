"""What lets a Vulkan or OpenCL device take each capability and extension, for tools/grammar.py."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

NEVER = 255


@dataclass
class Enabler:
    subject: str  # A capability or a SPIR-V extension.
    client: str
    first_version: int  # 12 for 1.2.
    type: str
    name: str
    structure: str = ""


def first_vulkan_version(condition: str, depends: dict[str, str]) -> int:
    """The earliest version in which a condition of vk.xml can hold: "+" is "and", "," is "or", from left to right."""
    tokens = re.findall(r"[\w:]+|[+,()]", condition)[::-1]

    def operand() -> int:
        token = tokens.pop()
        if token == "(":
            return expression()
        if version := re.search(r"VERSION_(\d)_(\d)", token):
            return int(version[1] + version[2])
        return first_vulkan_version(depends[token], depends) if token in depends else NEVER

    def expression() -> int:
        first = operand()
        while tokens and (operator := tokens.pop()) != ")":
            first = (max if operator == "+" else min)(first, operand())
        return first

    return expression()


def vulkan_enablers(path: Path) -> Iterator[Enabler]:
    registry = ElementTree.parse(path)
    depends = {one.attrib["name"]: one.get("depends", "VK_VERSION_1_0") for one in registry.findall("extensions/*")}
    for subject in registry.findall("spirvextensions/*") + registry.findall("spirvcapabilities/*"):
        for enable in subject.findall("enable"):
            facts = enable.attrib
            condition = facts.get("version") or facts.get("extension") or facts["requires"]
            if "feature" in facts:
                how = "FEATURE", facts["feature"], facts["struct"]
            elif "property" in facts:
                member = facts["member"] + ("" if facts["value"] == "VK_TRUE" else f" & {facts['value']}")
                how = "PROPERTY", member, facts["property"]
            else:
                how = "VERSION" if "version" in facts else "EXTENSION", condition, ""
            yield Enabler(subject.attrib["name"], "VULKAN", first_vulkan_version(condition, depends), *how)


def opencl_enablers(path: Path) -> Iterator[Enabler]:
    for line in path.read_text().splitlines():
        if not line.startswith("#"):
            subject, version, *query = line.split()
            name = query[0] if query else f"CL_VERSION_{version.replace('.', '_')}"
            how = "VERSION" if not query else "EXTENSION" if name.startswith("cl_") else "PROPERTY"
            yield Enabler(subject, "OPENCL", int(version.replace(".", "")), how, name)
