"""Apply arith, math, scf and cf ops to random and awkward numbers, run them, and compare with their definitions.

usage: meaning.py FOLDER shader|kernel SEED
"""

import math
import operator
import random
import struct
import subprocess
import sys
from pathlib import Path

WIDTHS = [1, 4, 8, 13, 32, 42, 64]
FLOATS = [0.0, -0.0, 0.5, -0.5, 2.5, -2.5, 0.49999997, 3.0, -3.0, 2.0, -8.0]
RELATIONS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt}


def signed(bits, width):
    return bits - (bits >> (width - 1) << width)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


UNSIGNED = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "ceildivui": lambda a, b: -(-a // b),
    "maxui": max,
    "minui": min,
}
SIGNED = {
    "divsi": quotient,
    "remsi": lambda a, b: a - quotient(a, b) * b,
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
    "maxsi": max,
    "minsi": min,
}


def extreme(pick, keeps_nan):
    def apply(a, b):
        if math.isnan(a) or math.isnan(b):
            return math.nan if keeps_nan else b if math.isnan(a) else a
        return pick(a, b, key=lambda x: (x, math.copysign(1, x)))

    return apply


CONTROL = """
func.func private @steps(%start: i64) -> (i64, i64) {
  %one = arith.constant 1 : i64
  %zero = arith.constant 0 : i64
  %r:2 = scf.while (%n = %start, %sum = %zero) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ugt, %n, %one : i64
    scf.condition(%more) %n, %sum : i64, i64
  } do {
  ^bb0(%n: i64, %sum: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> i64 {
      %inner = scf.for %i = %zero to %n step %one iter_args(%t = %sum) -> i64 : i64 {
        %u = arith.addi %t, %i : i64
        scf.yield %u : i64
      }
      scf.yield %inner : i64
    } else {
      scf.yield %sum : i64
    }
    %half = arith.shrui %n, %one : i64
    scf.yield %half, %next : i64, i64
  }
  %small = arith.trunci %start : i64 to i4
  cf.switch %small : i4, [default: ^done(%r#0 : i64), -5: ^done(%start : i64), 3: ^done(%zero : i64)]
^done(%x: i64):
  return %x, %r#1 : i64, i64
}
"""

SHADER = """module {{
spirv.GlobalVariable @out bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
{control}
spirv.func @store(%i: i32, %x: i64) "None" {{
  %out = spirv.mlir.addressof @out : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
  %zero = spirv.Constant 0 : i32
  %p = spirv.AccessChain %out[%zero, %i] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>,
      StorageBuffer>, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
  spirv.Store "StorageBuffer" %p, %x : i64
  spirv.Return
}}
spirv.func @main() "None" {{
{body}
  spirv.Return
}}
spirv.EntryPoint "GLCompute" @main
spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}}
"""

KERNEL = """module {{
{control}
spirv.func @store(%out: !spirv.ptr<i64, CrossWorkgroup>, %i: i32, %x: i64) "None" {{
  %p = spirv.PtrAccessChain %out[%i] : !spirv.ptr<i64, CrossWorkgroup>, i32 -> !spirv.ptr<i64, CrossWorkgroup>
  spirv.Store "CrossWorkgroup" %p, %x : i64
  spirv.Return
}}
spirv.func @main(%out: !spirv.ptr<i64, CrossWorkgroup>) "None" {{
{body}
  spirv.Return
}}
spirv.EntryPoint "Kernel" @main
}}
"""


class Program:
    def __init__(self, is_kernel):
        self.is_kernel = is_kernel
        self.lines = []
        self.expected = []

    def value(self, text, results=""):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name}{results} = {text}")
        return name

    def integer(self, bits, width, noise=0):
        """Truncated from more bits, so that what holds an odd width has ones above it."""
        wide = self.value(f"arith.constant {signed((noise << width | bits) % 2**64, 64)} : i64")
        return wide if width == 64 else self.value(f"arith.trunci {wide} : i64 to i{width}")

    def real(self, number):
        return self.value(f"arith.constant 0x{struct.unpack('<I', struct.pack('<f', number))[0]:08X} : f32")

    def expect(self, what, name, width, wanted):
        if isinstance(wanted, float):
            name = self.value(f"arith.bitcast {name} : f32 to i32")
        else:
            wanted %= 2**width
        wide = name if width == 64 else self.value(f"arith.extui {name} : i{width} to i64")
        place = self.value(f"arith.constant {len(self.expected)} : i32")
        out, pointer = ("%out, ", "!spirv.ptr<i64, CrossWorkgroup>, ") if self.is_kernel else ("", "")
        self.lines.append(f"  spirv.FunctionCall @store({out}{place}, {wide}) : ({pointer}i32, i64) -> ()")
        self.expected.append((what, wanted))


def add_integers(program, rng, width):
    a, b = (rng.choice([rng.getrandbits(width), rng.getrandbits(2) % 2**width, 2**width - 1]) for _ in range(2))
    b, count = b or 1, rng.randrange(width)
    x, y, shift = (program.integer(bits, width, rng.getrandbits(64)) for bits in (a, b, count))
    sa, sb = signed(a, width), signed(b, width)

    def check(text, wanted, result=width, types=""):
        program.expect(f"{text} of {a}, {b} in i{width}", program.value(f"{text} : i{width}{types}"), result, wanted)

    for name, meaning in UNSIGNED.items():
        check(f"arith.{name} {x}, {y}", meaning(a, b))
    for name, meaning in SIGNED.items():
        if (sa, sb) != (-(2 ** (width - 1)), -1):
            check(f"arith.{name} {x}, {y}", meaning(sa, sb))
    for name, wanted in ("shli", a << count), ("shrui", a >> count), ("shrsi", sa >> count):
        check(f"arith.{name} {x}, {shift}", wanted)
    for name, holds in RELATIONS.items():
        for prefix, pair in [("", (a, b))] if name in ("eq", "ne") else [("u", (a, b)), ("s", (sa, sb))]:
            check(f"arith.cmpi {prefix}{name}, {x}, {y}", int(holds(*pair)), 1)
    check(f"math.absi {x}", abs(sa))
    check(f"math.ctpop {x}", a.bit_count())
    check(f"math.cttz {x}", (a & -a).bit_length() - 1 if a else width)
    check(f"math.ctlz {x}", width - a.bit_length())
    if width < 64:
        check(f"arith.extsi {x}", sa, 64, " to i64")
    check(f"arith.sitofp {x}", float(sa), 32, " to f32")
    check(f"arith.uitofp {x}", float(a), 32, " to f32")
    pair = program.value(f"arith.addui_extended {x}, {y} : i{width}, i1", ":2")
    program.expect(f"the carry of {a} + {b} in i{width}", f"{pair}#1", 1, (a + b) >> width)
    for name, product in ("mului", a * b), ("mulsi", sa * sb):
        pair = program.value(f"arith.{name}_extended {x}, {y} : i{width}", ":2")
        program.expect(f"the high {name} of {a}, {b} in i{width}", f"{pair}#1", width, product >> width)


def add_floats(program, a, b):
    x, y = program.real(a), program.real(b)

    def check(text, wanted, width=32):
        program.expect(f"{text} of {a}, {b}", program.value(f"{text} : f32"), width, wanted)

    check(f"arith.maximumf {x}, {y}", extreme(max, True)(a, b))
    check(f"arith.minimumf {x}, {y}", extreme(min, True)(a, b))
    check(f"arith.cmpf uno, {x}, {y}", int(math.isnan(a + b)), 1)
    check(f"arith.cmpf ule, {x}, {y}", int(not a > b), 1)
    check(f"math.isnormal {x}", int(a != 0 and math.isfinite(a)), 1)
    if a != b:
        check(f"arith.maxnumf {x}, {y}", extreme(max, False)(a, b))
    if math.isnan(a + b):
        return
    check(f"math.copysign {x}, {y}", math.copysign(a, b))
    check(f"math.round {x}", math.copysign(math.floor(abs(a) + 0.5), a))
    check(f"math.cbrt {x}", math.copysign(abs(a) ** (1 / 3), a))
    if a:
        check(f"math.powf {x}, {y}", math.nan if a < 0 and b % 1 else a**b)
        check(f"math.expm1 {x}", math.expm1(a))
    if a > 0:
        check(f"math.log10 {x}", math.log10(a))


def add_control(program, start):
    pair = program.value(f"func.call @steps({program.integer(start, 64)}) : (i64) -> (i64, i64)", ":2")
    halves = [start >> shift for shift in range(start.bit_length() - 1)]
    program.expect(f"the case of {start}", f"{pair}#0", 64, {11: start, 3: 0}.get(start % 16, 1))
    program.expect(f"the sum for {start}", f"{pair}#1", 64, sum(sum(range(n)) for n in halves if n % 2))


def agrees(bits, wanted):
    if not isinstance(wanted, float):
        return bits == wanted
    (got,) = struct.unpack("<f", struct.pack("<I", bits))
    if math.isnan(wanted):
        return math.isnan(got)
    return math.isclose(got, wanted, rel_tol=1e-5) and math.copysign(1, got) == math.copysign(1, wanted)


def main(folder, target, seed):
    rng, program = random.Random(seed), Program(target == "kernel")
    for width in WIDTHS * 2:
        add_integers(program, rng, width)
    for a, b in [(0.0, -0.0), (-0.0, 0.0), (math.nan, 2.0), (2.0, math.nan)]:
        add_floats(program, a, b)
    for a in FLOATS:
        add_floats(program, a, rng.choice(FLOATS))
    for start in 27, 19, 100:
        add_control(program, start)

    text = (KERNEL if program.is_kernel else SHADER).format(control=CONTROL, body="\n".join(program.lines))
    source, out = folder / f"{target}.mlir", folder / f"{target}.bin"
    source.write_text(text)
    at, size = "0" if program.is_kernel else "0.0", 8 * len(program.expected)
    launch = ["--groups", "1", "--zeros", f"{at}={size}", "--out", f"{at}={out}"]
    launch += ["--local", "1", "--target-env", "opencl2.2"] if program.is_kernel else ["--target-env", "vulkan1.1"]
    subprocess.run(["whorl", "run", source, *launch], check=True)
    results = struct.unpack(f"<{len(program.expected)}Q", out.read_bytes())
    wrong = [
        f"{what}: {bits:#x}, not {wanted}"
        for bits, (what, wanted) in zip(results, program.expected, strict=True)
        if not agrees(bits, wanted)
    ]
    sys.exit("\n".join(wrong) or 0)


main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
