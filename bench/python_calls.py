"""Times calls of the Python package: python_calls.py JOB FILE prints the CPU seconds of one."""

from __future__ import annotations

import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import whorl

BUDGET = 0.1
# Each makes the call to time from the module's bytes.
CALLS: dict[str, Callable[[bytes], Callable[[], object]]] = {
    "read": lambda binary: partial(whorl.read, binary),
    "validate": lambda binary: partial(whorl.validate, binary),
    "reflect": lambda binary: partial(whorl.reflect, binary),
    "optimize": lambda binary: partial(whorl.optimize, binary),
    "convert": lambda binary: partial(whorl.convert, binary, "spvasm"),
    "dispatch": lambda binary: partial(whorl.Kernel(binary).run, 1, {0: np.arange(64, dtype=np.uint32)}),
}

if __name__ == "__main__":
    timer = timeit.Timer(CALLS[sys.argv[1]](Path(sys.argv[2]).read_bytes()), timer=time.process_time)
    first = timer.timeit(1)
    print(min([first, *timer.repeat(int(BUDGET / first), 1)]))
