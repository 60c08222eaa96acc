#!/usr/bin/env python3
"""Measure whorl beside its peers: bench.py WHORL [JOB...]

Each job is a whole process, and its time is the CPU time of the best of five runs, taken in turns with the peer's.
Peers come from PATH, with the folders in $WHORL_PEERS first: put a newer release there to compare with it.
"""

from __future__ import annotations

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import workloads

FUNCTIONS = 4000
RUNS = 5
PEERS = Path(os.environ.get("WHORL_PEERS", Path.home() / ".cache/whorl-peers"))

# A job's name, whorl's arguments, and the peer's command. A peer's output may be a later job's input.
JOBS = [
    ("dis", "dis shader.spv -o out.spvasm", "spirv-dis shader.spv -o theirs.spvasm"),
    ("as", "as shader.spvasm -o out.spv", "spirv-as shader.spvasm -o theirs.spv"),
    ("val", "val shader.spv", "spirv-val shader.spv"),
    ("strip", "opt --strip-debug shader.spv -o out.spv", "spirv-opt --strip-debug shader.spv -o theirs.spv"),
    ("optimize", "opt -O shader.spv -o out.spv", "spirv-opt -O shader.spv -o theirs.spv"),
    ("link", "link one.spv two.spv -o out.spv", "spirv-link one.spv two.spv -o theirs.spv"),
    ("to-mlir", "convert shader.spv -o out.mlir", "mlir-translate --deserialize-spirv shader.spv -o theirs.mlir"),
    (
        "from-mlir",
        "convert theirs.mlir -o out.spv",
        "mlir-translate --no-implicit-module --serialize-spirv theirs.mlir -o theirs.spv",
    ),
    ("to-llvm", "convert one.spv -o out.bc", "llvm-spirv -r one.spv -o theirs.bc"),
    ("from-llvm", "convert theirs.bc -o out.spv", "llvm-spirv theirs.bc -o theirs.spv"),
]


def find_peer(name: str) -> str:
    path = os.pathsep.join([*map(str, sorted(PEERS.glob("*/bin"))), "/usr/lib/llvm-22/bin", os.environ["PATH"]])
    for suffix in "", *(f"-{release}" for release in range(22, 13, -1)):
        if found := shutil.which(name + suffix, path=path):
            return found
    sys.exit(f"bench: {name} is not installed")


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def release_of(program: str) -> str:
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout.split()
    return next((word for word in said if word.lstrip("v")[:1].isdigit()), "")


def make_inputs(whorl: str) -> None:
    for name, kernel, env in ("shader", "", "spv1.3"), ("one", "one", "spv1.0"), ("two", "two", "spv1.0"):
        Path("source.spvasm").write_text(workloads.module(FUNCTIONS, kernel))
        subprocess.run([whorl, "convert", "source.spvasm", "--target-env", env, "-o", f"{name}.spv"], check=True)
    subprocess.run([whorl, "dis", "shader.spv", "-o", "shader.spvasm"], check=True)


def main() -> None:
    whorl, wanted = str(Path(sys.argv[1]).resolve()), sys.argv[2:]
    if wanted and not any(name in wanted for name, *_ in JOBS):
        return
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs(whorl)
        print(f"A module of {FUNCTIONS} functions, {Path('shader.spv').stat().st_size >> 10} KiB.\n")
        print(f"{'job':<11}{'whorl':>9}{'peer':>11}{'ratio':>8}")
        for name, arguments, peer_line in JOBS:
            program, *peer_arguments = peer_line.split()
            ours, theirs = [whorl, *arguments.split()], [find_peer(program), *peer_arguments]
            if wanted and name not in wanted:
                if name.replace("to-", "from-") in wanted:
                    cpu_seconds(theirs)
                continue
            pairs = [(cpu_seconds(theirs), cpu_seconds(ours)) for _ in range(RUNS)]
            peer, own = (1000 * min(column) for column in zip(*pairs, strict=True))
            print(f"{name:<11}{own:>6.1f} ms{peer:>8.1f} ms{peer / own:>7.1f}x  {program} {release_of(theirs[0])}")


if __name__ == "__main__":
    main()
