#!/usr/bin/env python3
"""Measure `whorl run` on the CPU beside Vulkan and OpenCL drivers: running.py WHORL [KERNEL...]

Each kernel of kernels/ runs with the same command line on each, and must give the same bytes. The drivers are those
that the folders in $WHORL_PEERS hold, or else the system's. A ratio is the best driver's time over whorl's.
"""

from __future__ import annotations

import itertools
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bench import PEERS, Unmeasured, find_peer

SOURCES = Path(__file__).resolve().parent / "kernels"
REPEATS = 8
NO_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "POCL_KERNEL_CACHE": "0"}
# The variable by which each API's loader is told of drivers, and where a folder of peers has them.
DRIVERS = {
    "vulkan": ("VK_DRIVER_FILES", "share/vulkan/icd.d/lvp_icd*.json"),
    "opencl": ("OCL_ICD_VENDORS", "etc/OpenCL/vendors"),
}


def numbers(code: str, count: int, limit: int) -> bytes:
    """Whole numbers below the limit, so that sums of floats are exact in any order. They repeat after a prime count."""
    period = array(code, random.Random(count + limit).choices(range(limit), k=100_003)).tobytes()
    return (period * (4 * count // len(period) + 1))[: 4 * count]


def sparse_inputs() -> list[bytes]:
    """Rows of ten numbers on average, and a few of hundreds."""
    generator, size = random.Random(1), 1 << 17
    starts = [0, *itertools.accumulate(min(int(4 * generator.paretovariate(1.5)), 400) for _ in range(size))]
    count = starts[-1]
    return [array("I", starts).tobytes(), numbers("I", count, size), numbers("f", count, 16), numbers("f", size, 16)]


def search_inputs() -> list[bytes]:
    return [array("I", range(0, 1 << 18, 4)).tobytes(), numbers("I", 1 << 19, 1 << 18)]


@dataclass
class Kernel:
    """Its inputs are its first buffers. The last is its result, with `results` words for each invocation."""

    groups: tuple[int, int]
    local: tuple[int, int]
    inputs: Callable[[], list[bytes]]
    results: int = 1


KERNELS = {
    "scan": Kernel((8192, 1), (256, 1), lambda: [numbers("I", 1 << 21, 1000)]),
    "sweep": Kernel((4096, 1), (128, 1), lambda: [numbers("I", 1 << 20, 1000)], results=2),
    "sparse": Kernel((2048, 1), (64, 1), sparse_inputs),
    "search": Kernel((8192, 1), (64, 1), search_inputs),
    "transpose": Kernel((128, 128), (16, 16), lambda: [numbers("f", 1 << 22, 1 << 20)]),
    "collatz": Kernel((16384, 1), (64, 1), list),
}


class Times(NamedTuple):
    compile: float
    dispatch: float


def prepare(name: str, api: str) -> list[str]:
    """Compile the kernel, write its inputs, and return the arguments of `whorl run`."""
    kernel = KERNELS[name]
    if api == "vulkan":
        compiler = [find_peer("glslangValidator"), "--quiet", "--target-env", "vulkan1.1", f"{SOURCES / name}.comp"]
    else:
        compiler = [find_peer("clang"), "--target=spirv64", "-cl-std=CL1.2", "-O2", "-c", f"{SOURCES / name}.cl"]
    subprocess.run([*compiler, "-o", "kernel.spv"], check=True)
    (columns, rows), (width, height), inputs = kernel.groups, kernel.local, kernel.inputs()
    arguments = f"kernel.spv --groups {columns},{rows} --local {width},{height} --repeat {REPEATS}"
    for i, data in enumerate(inputs):
        Path(f"{i}.in").write_bytes(data)
        arguments += f" --in {i}={i}.in"
    size = 4 * kernel.results * columns * rows * width * height
    return f"{arguments} --zeros {len(inputs)}={size} --out {len(inputs)}=result".split()


def run(command: list[str], environment: dict[str, str]) -> tuple[Times, bytes] | str:
    """The times and the result, or else what went wrong."""
    done = subprocess.run(command, env=os.environ | NO_CACHES | environment, capture_output=True, text=True)
    times = re.search(r"compile_ms=(\S+) dispatch_ms=(\S+)", done.stderr)
    if done.returncode or not times:
        return done.stderr.strip()
    return Times(*map(float, times.groups())), Path("result").read_bytes()


def measure(whorl: str, name: str, api: str) -> Times | None:
    """Print the kernel's row, and return its ratios if any driver ran it."""
    command = [whorl, "run", *prepare(name, api)]
    ours = run(command, {})
    if isinstance(ours, str):
        sys.exit(f"bench: {name}: {ours}")
    variable, pattern = DRIVERS[api]
    drivers = {path.relative_to(PEERS).parts[0]: {variable: str(path)} for path in sorted(PEERS.glob(f"*/{pattern}"))}
    theirs = {}
    for driver, environment in (drivers or {"system": {}}).items():
        outcome = run([*command, "--device", api], environment)
        if isinstance(outcome, str):
            print(f"{name:<10} {driver} did not run it: {outcome}")
        elif outcome[1] != ours[1]:
            sys.exit(f"bench: {name}: the results of whorl and {driver} differ")
        else:
            theirs[driver] = outcome[0]
    if not theirs:
        return None
    ratios = Times(*(min(column) / own for own, *column in zip(ours[0], *theirs.values(), strict=True)))
    cells = (
        f"{who} {times.compile:.0f} + {times.dispatch:.2f}" for who, times in ({"whorl": ours[0]} | theirs).items()
    )
    print(f"{name:<10}{ratios.compile:>7.2f}x{ratios.dispatch:>9.2f}x  {', '.join(cells)}", flush=True)
    return ratios


def main() -> None:
    whorl, wanted = str(Path(sys.argv[1]).resolve()), sys.argv[2:]
    names = [name for name in KERNELS if not wanted or name in wanted or "run" in wanted]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for api in DRIVERS if names else []:
            print(f"\n{api:<10}{'compile':>8}{'dispatch':>10}  compile + dispatch, ms")
            if ratios := [one for name in names if (one := measure(whorl, name, api))]:
                means = Times(*map(statistics.geometric_mean, zip(*ratios, strict=True)))
                print(f"{'mean':<10}{means.compile:>7.2f}x{means.dispatch:>9.2f}x")


if __name__ == "__main__":
    try:
        main()
    except Unmeasured as why:
        sys.exit(f"bench: {why}")
