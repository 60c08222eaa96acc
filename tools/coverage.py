#!/usr/bin/env python3
"""Sum up gcov's counts for a build, and fail where the tests cover too few lines: coverage.py BUILD_FOLDER"""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
LEAST_IN_ALL, LEAST_IN_FILE, LISTED = 92, 60, 25
# What runs there depends on the machine's drivers.
DEVICES = "run/device/"


def lines_of(build: Path) -> dict[str, dict[int, bool]]:
    """Whether each line of each file has run. A header's lines count once, whichever files include it."""
    files: dict[str, dict[int, bool]] = defaultdict(dict)
    notes = sorted(build.resolve().glob("CMakeFiles/*.dir/**/*.gcno"))
    printed = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True).stdout
    for unit in map(json.loads, printed.splitlines()):
        for file in unit["files"]:
            path = Path(unit["current_working_directory"], file["file"]).resolve()
            for line in file["lines"] if path.is_relative_to(SOURCE) else []:
                lines = files[path.relative_to(SOURCE).as_posix()]
                lines[line["line_number"]] = lines.get(line["line_number"], False) or line["count"] > 0
    return {name: lines for name, lines in files.items() if not name.startswith(DEVICES)}


def main() -> int:
    files = lines_of(Path(sys.argv[1]))
    shares = {name: 100 * sum(lines.values()) / len(lines) for name, lines in files.items()}
    for name in sorted(shares, key=shares.__getitem__)[:LISTED]:
        print(f"{shares[name]:5.1f}% of {len(files[name]):4} lines  src/{name}")
    count = sum(map(len, files.values()))
    share = 100 * sum(sum(lines.values()) for lines in files.values()) / count
    print(f"{share:5.1f}% of {count} lines in all; the goal is {LEAST_IN_ALL}%, and {LEAST_IN_FILE}% of each file")
    return share < LEAST_IN_ALL or min(shares.values()) < LEAST_IN_FILE


if __name__ == "__main__":
    sys.exit(main())
