"""Prints the names on which the grammar and the table of carriers disagree."""

import json
import re
import subprocess
import sys
from pathlib import Path

table = Path(sys.argv[1]).read_text()
for row, kind in ("DECORATION", "Decoration"), ("MODE", "ExecutionMode"), ("MEMORY_OPERAND", "MemoryAccess"):
    known = {entry["name"] for entry in json.loads(subprocess.check_output(["whorl", "query", "--json", kind]))}
    listed = set(re.findall(rf"^{row}\((\w+), \w+\)$", table, re.M))
    print(f"{kind}: {sorted((known - {'None'}) ^ listed)}")
