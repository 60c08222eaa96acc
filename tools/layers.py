#!/usr/bin/env python3
"""Check that each folder of src/ includes only from those above it in the table of docs/architecture.md."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def faults() -> Iterator[str]:
    layers = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    for path in sorted((ROOT / "src").rglob("*.*")):
        name = path.relative_to(ROOT)
        folder = name.parts[1]
        if folder not in layers:
            yield f"{name}: docs/architecture.md does not list {folder}"
            continue
        allowed = [] if folder == "cli" else layers[: layers.index(folder) + 1]
        for quote, used in re.findall(r'^#include (["<])([\w-]+)/', path.read_text(), re.M):
            if used in layers and quote == '"' and used not in allowed and not (path.parent / used).is_dir():
                yield f"{name}: {folder} must not include from {used}"
            if used == "llvm-c" and folder != "llvm":
                yield f"{name}: only src/llvm may include LLVM"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
