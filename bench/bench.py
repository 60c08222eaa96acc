#!/usr/bin/env python3
"""Measure whorl beside its peers: bench.py BUILD [small | large] [commands | library | python | JOB...]

A command's time is the CPU time of a whole process: the best of up to five runs, taken in turns with the peer's.
A call's time is what the program that makes it prints. Peers come from PATH, with the folders in $WHORL_PEERS first:
put a newer release there to compare with it. $WHORL_PYTHON may name a Python that has whorl's package.
"""

from __future__ import annotations

import contextlib
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import workloads

HERE = Path(__file__).resolve().parent
PEERS = Path(os.environ.get("WHORL_PEERS", Path.home() / ".cache/whorl-peers"))
PYTHON = os.environ.get("WHORL_PYTHON", sys.executable)
SIZES = {"small": 4, "large": 4000}  # In functions.
RUNS, ENOUGH_SECONDS, LIMIT_SECONDS = 5, 0.5, 10

# A job's name, whorl's arguments, and the peer's command, if any. With `{}` it runs for each file in many/.
COMMANDS = [
    ("dis", "dis shader.spv -o out.spvasm", "spirv-dis shader.spv -o out.spvasm"),
    ("as", "as shader.spvasm -o out.spv", "spirv-as shader.spvasm -o out.spv"),
    ("val", "val shader.spv", "spirv-val shader.spv"),
    ("strip", "opt --strip-debug shader.spv -o out.spv", "spirv-opt --strip-debug shader.spv -o out.spv"),
    ("optimize", "opt -O shader.spv -o out.spv", "spirv-opt -O shader.spv -o out.spv"),
    ("shrink", "opt -Os shader.spv -o out.spv", "spirv-opt -Os shader.spv -o out.spv"),
    ("link", "link one.spv two.spv -o out.spv", "spirv-link one.spv two.spv -o out.spv"),
    ("diff", "diff shader.spv edited.spv", "spirv-diff shader.spv edited.spv"),
    ("info", "info --json shader.spv", "spirv-cross shader.spv --reflect"),
    ("graph", "graph shader.spv -o out.dot", "spirv-cfg shader.spv -o out.dot"),
    ("query", "query Capability Int8", ""),
    ("out-dir", "convert many --to spvasm --out-dir out", "spirv-dis {} -o out.spvasm"),
    ("to-mlir", "convert shader.spv -o out.mlir", "mlir-translate --deserialize-spirv shader.spv -o out.mlir"),
    (
        "from-mlir",
        "convert theirs.mlir -o out.spv",
        "mlir-translate --no-implicit-module --serialize-spirv theirs.mlir -o out.spv",
    ),
    (
        "gpu",
        "convert gpu.mlir -o out.spv",
        "mlir-opt gpu.mlir --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce -o out.mlir",
    ),
    (
        "llvm-dialect",
        "convert flat.mlir --to llvm-dialect -o out.mlir",
        "mlir-opt flat.mlir --convert-spirv-to-llvm -o out.mlir",
    ),
    ("to-llvm", "convert one.spv -o out.bc", "llvm-spirv -r one.spv -o out.bc"),
    ("from-llvm", "convert theirs.bc -o out.spv", "llvm-spirv theirs.bc -o out.spv"),
    ("translate-r", "translate -r one.spv -o out.bc", "llvm-spirv -r one.spv -o out.bc"),
    ("translate", "translate theirs.bc -o out.spv", "llvm-spirv theirs.bc -o out.spv"),
    ("compile", "compile few.spv -o out.o", ""),
]
# A call's name, its input, and the peer's library that does the same, if any.
LIBRARY = [
    ("read", "shader.spv", "SPIRV-Tools"),
    ("validate", "shader.spv", "SPIRV-Tools"),
    ("reflect", "shader.spv", "SPIRV-Cross"),
    ("optimize", "shader.spv", "SPIRV-Tools"),
    ("rebind", "shader.spv", ""),
    ("edit", "shader.spv", ""),
    ("build", "shader.spv", ""),
]
PACKAGE = [
    *((name, "shader.spv", "") for name in ("read", "validate", "reflect", "optimize", "convert")),
    ("dispatch", "few.spv", ""),
]


class Unmeasured(Exception):
    """Says why a job has no time."""


def find_peer(name: str) -> str:
    path = os.pathsep.join([*map(str, sorted(PEERS.glob("*/bin"))), "/usr/lib/llvm-22/bin", os.environ["PATH"]])
    for suffix in "", *(f"-{release}" for release in range(22, 13, -1)):
        if found := shutil.which(name + suffix, path=path):
            return found
    raise Unmeasured(f"{name} is not installed")


@cache
def release_of(program: str) -> str:
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout.split()
    return next((word for word in said if word.lstrip("v")[:1].isdigit()), "")


def execute(command: list[str], output: int = subprocess.DEVNULL) -> str:
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, timeout=LIMIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unmeasured(f"{name} takes over {LIMIT_SECONDS} s") from None
    # A diff's status is 1 if the modules differ.
    if done.returncode and (done.stderr or command[1] != "diff"):
        raise Unmeasured(f"{name} failed: {done.stderr.strip()[:200]}")
    return done.stdout


def cpu_seconds(commands: list[list[str]]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        execute(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def make_inputs(whorl: str, functions: int) -> None:
    """few.spv has a fortieth of the functions, since compiling inlines them all. many/ has as many small files."""
    shader, few = workloads.module(functions), max(functions // 40, 4)
    for name, text, env in [
        ("shader", shader, "spv1.3"),
        ("edited", shader.replace("OpIMul", "OpISub", 1), "spv1.3"),
        ("few", workloads.module(few), "spv1.3"),
        ("each", workloads.module(SIZES["small"]), "spv1.3"),
        ("one", workloads.module(functions, "one"), "spv1.0"),
        ("two", workloads.module(functions, "two"), "spv1.0"),
    ]:
        Path("source.spvasm").write_text(text)
        execute([whorl, "convert", "source.spvasm", "--target-env", env, "-o", f"{name}.spv"])
    execute([whorl, "dis", "shader.spv", "-o", "shader.spvasm"])
    Path("gpu.mlir").write_text(workloads.gpu_file(functions // 4))
    Path("flat.mlir").write_text(workloads.flat_mlir(functions))
    Path("many").mkdir()
    for number in range(few):
        shutil.copy("each.spv", f"many/{number}.spv")
    for line in "mlir-translate --deserialize-spirv shader.spv -o theirs.mlir", "llvm-spirv -r one.spv -o theirs.bc":
        program, *arguments = line.split()
        with contextlib.suppress(Unmeasured):  # The job that reads the file then says that it is missing.
            execute([find_peer(program), *arguments])


def time_command(whorl: str, arguments: str, peer_line: str) -> tuple[float, float, str]:
    """whorl's time, the peer's or 0, and the peer's name or why it has no time."""
    ours = [[whorl, *arguments.split()]]
    times: list[float] = []
    own = cpu_seconds(ours)
    try:
        if not peer_line:
            raise Unmeasured("")
        program, *words = peer_line.split()
        files = sorted(map(str, Path("many").iterdir())) if "{}" in words else [""]
        theirs = [[find_peer(program), *(word.format(file) for word in words)] for file in files]
        while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
            times.append(cpu_seconds(theirs))
            own = min(own, cpu_seconds(ours))
        note = f"{program} {release_of(theirs[0][0])}"
    except Unmeasured as why:
        note = str(why)
    for _ in range(RUNS - 1 - len(times) if own < ENOUGH_SECONDS else 0):
        own = min(own, cpu_seconds(ours))
    return own, min(times, default=0), note


@cache
def peer_calls() -> str:
    """Compiles the peers' program, with the libraries that lie beside spirv-opt."""
    prefix, program = Path(find_peer("spirv-opt")).parent.parent, str(Path("../peer_calls").resolve())
    flags = f"-I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lSPIRV-Tools-opt -lSPIRV-Tools"
    execute(["c++", "-O1", f"{HERE}/peer_calls.cpp", "-o", program, *flags.split(), "-lspirv-cross-c-shared"])
    return program


def time_call(program: list[str], name: str, file: str, peer: str) -> tuple[float, float, str]:
    """As time_command."""
    own = float(execute([*program, name, file], subprocess.PIPE))
    try:
        return own, float(execute([peer_calls(), name, file], subprocess.PIPE)) if peer else 0, peer
    except Unmeasured as why:
        return own, 0, str(why)


def shown(seconds: float) -> str:
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.2f} us"


def print_table(
    title: str, jobs: list[tuple[str, str, str]], measure: Callable[[str, str, str], tuple[float, float, str]]
) -> bool:
    """Returns whether whorl did every job."""
    print(f"\n{title:<13}{'whorl':>11}{'peer':>12}{'ratio':>9}")
    complete = True
    for job in jobs:
        try:
            own, peer, note = measure(*job)
            beside = f"{shown(peer):>12}{peer / own:>8.1f}x" if peer else " " * 21
            print(f"{job[0]:<13}{shown(own):>11}{beside}  {note}".rstrip(), flush=True)
        except Unmeasured as why:
            print(f"{job[0]:<13}{why}", flush=True)
            complete = False
    return complete


def main() -> None:
    build, wanted = Path(sys.argv[1]).resolve(), set(sys.argv[2:])
    whorl, sizes = f"{build}/bin/whorl", [size for size in SIZES if size in wanted] or list(SIZES)
    wanted -= set(SIZES)
    tables = {"commands": COMMANDS, "library": LIBRARY, "python": PACKAGE}
    tables = {title: [job for job in jobs if not wanted or {title, job[0]} & wanted] for title, jobs in tables.items()}
    measures: dict[str, Callable[[str, str, str], tuple[float, float, str]]] = {
        "commands": lambda _, arguments, peer: time_command(whorl, arguments, peer),
        "library": lambda *job: time_call([f"{build}/bin/bench-calls"], *job),
        "python": lambda *job: time_call([PYTHON, f"{HERE}/python_calls.py"], *job),
    }
    if tables["python"] and subprocess.run([PYTHON, "-c", "import whorl"], capture_output=True).returncode:
        print(f"Python is skipped: {PYTHON} does not have the package. `pip install .` installs it.")
        tables["python"] = []
    complete = True
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes if any(tables.values()) else []:
            Path(folder, size).mkdir()
            os.chdir(Path(folder, size))
            make_inputs(whorl, SIZES[size])
            print(f"\nA {size} module: {SIZES[size]} functions, {Path('shader.spv').stat().st_size >> 10} KiB.")
            for title, jobs in tables.items():
                complete &= not jobs or print_table(title, jobs, measures[title])
    sys.exit(not complete)


if __name__ == "__main__":
    main()
