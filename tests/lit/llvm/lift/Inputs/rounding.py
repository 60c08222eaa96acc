"""Compares constrained arithmetic in each direction with exact fractions, on edge values and seeded ones."""

import itertools
import math
import random
import struct
import subprocess
import sys
from fractions import Fraction

OPERATIONS = "fadd", "fsub", "fmul", "fdiv", "sqrt"
MODES = "towardzero", "upward", "downward"
SIGN, INFINITY = 1 << 31, 0x7F800000


def number(bits: int) -> float:
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def kernel() -> str:
    lines = [
        'target triple = "spir64-unknown-unknown"',
        "declare i64 @_Z13get_global_idj(i32)",
        "define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) strictfp {",
        "%id = call i64 @_Z13get_global_idj(i32 0) strictfp",
    ]
    for i, name in enumerate("xy"):
        lines.append(f"%{name}.at = getelementptr [2 x float], ptr addrspace(1) %in, i64 %id, i64 {i}")
        lines.append(f"%{name} = load float, ptr addrspace(1) %{name}.at")
    for i, (operation, mode) in enumerate(itertools.product(OPERATIONS, MODES)):
        arguments = "float %x" if operation == "sqrt" else "float %x, float %y"
        modes = f'metadata !"round.{mode}", metadata !"fpexcept.ignore"'
        lines.append(f"%r{i} = call float @llvm.experimental.constrained.{operation}({arguments}, {modes}) strictfp")
        lines.append(f"%at{i} = getelementptr [15 x float], ptr addrspace(1) %out, i64 %id, i64 {i}")
        lines.append(f"store float %r{i}, ptr addrspace(1) %at{i}")
    return "\n".join([*lines, "ret void", "}"])


def exact(operation: str, x: float, y: float) -> Fraction | float:
    """A fraction (of a root, its square), or a float where there is nothing to round."""
    if operation == "sqrt":
        return Fraction(x) if 0 < x < math.inf else x if x >= 0 else math.nan
    if operation == "fdiv" and y == 0:
        return x * math.copysign(math.inf, y)
    apply = {
        "fadd": lambda a, b: a + b,
        "fsub": lambda a, b: a - b,
        "fmul": lambda a, b: a * b,
        "fdiv": lambda a, b: a / b,
    }
    is_finite = math.isfinite(x) and math.isfinite(y)
    return (is_finite and apply[operation](Fraction(x), Fraction(y))) or apply[operation](x, y)


def expected(operation: str, mode: str, x: float, y: float) -> float:
    value = exact(operation, x, y)
    if isinstance(value, float):
        cancels_downward = value == 0 and mode == "downward" and operation in ("fadd", "fsub")
        return -exact(operation, -x, -y) if cancels_downward else value
    power = 2 if operation == "sqrt" else 1
    low, high = 0, INFINITY
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if Fraction(number(middle)) ** power <= abs(value) else (low, middle)
    steps = Fraction(number(low)) ** power != abs(value) and mode == ("upward" if value > 0 else "downward")
    return number(low + steps) * (1 if value > 0 else -1)


def main() -> None:
    work, seeded = sys.argv[1], random.Random(1)
    edges = [0, 1, 0x00800000, 0x3F800000, 0x40400000, INFINITY - 1, INFINITY]
    pairs = list(itertools.product([*edges, *(SIGN | bits for bits in edges)], repeat=2))
    pairs += [(seeded.getrandbits(32), seeded.getrandbits(32)) for _ in range(60)]
    with open(f"{work}.in", "wb") as file:
        file.write(b"".join(struct.pack("<2I", *pair) for pair in pairs))
    bindings = ["--in", f"0={work}.in", "--zeros", f"1={60 * len(pairs)}", "--out", f"1={work}.out"]
    subprocess.run(
        ["whorl", "run", "-", "--groups", str(len(pairs)), "--local", "1", *bindings],
        input=kernel().encode(),
        check=True,
    )
    with open(f"{work}.out", "rb") as file:
        results = struct.iter_unpack("<f", file.read())
    for (x, y), operation, mode in itertools.product(pairs, OPERATIONS, MODES):
        (got,), wanted = next(results), expected(operation, mode, number(x), number(y))
        if repr(got) != repr(wanted):
            sys.exit(f"{operation} {mode} of {number(x)} and {number(y)} gives {got}, not {wanted}")


main()
