#!/usr/bin/env python3
"""Check that each folder of src/ includes only from those above it in the table of docs/architecture.md."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def layer_of(path: str, layers: list[str]) -> int | None:
    """The row of the folder that holds a path below src/."""
    return next((row for row, folder in enumerate(layers) if path.startswith(folder)), None)


def faults() -> Iterator[str]:
    layers = re.findall(r"^\| `([\w/]+/)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    for path in sorted((ROOT / "src").rglob("*.*")):
        name = path.relative_to(ROOT / "src").as_posix()
        layer = layer_of(name, layers)
        if layer is None:
            yield f"src/{name}: docs/architecture.md does not list its folder"
            continue
        text = path.read_text()
        for header in re.findall(r'^#include "(.+)"', text, re.M):
            used = layer_of(header, layers)
            if used is not None and (used > layer or layers[layer] == "cli/"):
                yield f"src/{name}: {layers[layer]} must not include from {layers[used]}"
        if "#include <llvm-c/" in text and layers[layer] != "bridge/":
            yield f"src/{name}: only bridge/ may include LLVM"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
