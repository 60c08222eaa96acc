"""Make random programs in LLVM IR, and compare their results under lli with those of whorl's SPIR-V.

usage: differential.py FOLDER FIRST_SEED COUNT [OPT_FLAG]

The programs use integers of any width and vectors of any length, and hold no poison and no undefined behaviour.
Every value is written out, so a difference names the first instruction that went wrong.
"""

import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

INPUT_BYTES = 512
STEPS = 60
WIDTHS = [1, 1, 2, 3, 5, 7, 8, 8, 13, 16, 24, 31, 32, 32, 33, 48, 63, 64, 64, 65, 96, 128, 200]
LANES = [1, 2, 3, 4, 5, 7, 8, 16]
PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
LAYOUT = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"


@dataclass(frozen=True)
class Type:
    width: int
    lanes: int = 0

    def __str__(self):
        return self.shaped(f"i{self.width}")

    def shaped(self, scalar):
        return f"<{self.lanes} x {scalar}>" if self.lanes else scalar

    def of_width(self, width):
        return Type(width, self.lanes)

    @property
    def bits(self):
        return self.width * max(self.lanes, 1)

    def splat(self, number):
        number %= 1 << self.width
        return f"splat (i{self.width} {number})" if self.lanes else str(number)


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.variables, self.helpers = [], [], []
        self.values, self.outputs = [], []
        self.size, self.count, self.block = INPUT_BYTES, 0, "entry"
        for _ in range(STEPS):
            self.step(depth=0)

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def emit(self, text):
        name = "%" + self.name()
        self.lines.append(f"  {name} = {text}")
        return name

    def call(self, intrinsic, result, *arguments):
        return self.emit(f"call {result} @llvm.{intrinsic}({', '.join(arguments)})")

    def begin(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def address(self, offset):
        return "ptr addrspace(1) " + self.emit(f"getelementptr i8, ptr addrspace(1) %io, i64 {offset}")

    def any_type(self, lanes=None):
        if self.values and lanes is None and self.random.random() < 0.5:
            return self.random.choice(self.values)[0]
        if lanes is None:
            lanes = self.random.choice(LANES) if self.random.random() < 0.3 else 0
        return Type(self.random.choice([width for width in WIDTHS if width * lanes <= 512]), lanes)

    def resized(self, value, source, target, extension="zext"):
        if source == target:
            return value
        return self.emit(f"{'trunc' if target.width < source.width else extension} {source} {value} to {target}")

    def value(self, kind):
        known = [name for other, name in self.values if other == kind]
        chance = self.random.random()
        if known and chance < 0.5:
            return self.random.choice(known)
        if chance > 0.8:
            sign = 1 << (kind.width - 1)
            return kind.splat(self.random.choice([0, 1, -1, sign, sign - 1, self.random.getrandbits(kind.width)]))
        whole = kind.of_width(-(-kind.width // 8) * 8)
        pointer = self.address(self.random.randrange(INPUT_BYTES - whole.bits // 8))
        return self.resized(self.emit(f"load {whole}, {pointer}, align 1"), whole, kind)

    def typed(self, kind):
        return f"{kind} {self.value(kind)}"

    def keep(self, kind, value):
        self.outputs.append((self.size, f"{value} of type {kind}"))
        whole = kind.of_width(-(-kind.width // 8) * 8)
        stored = self.resized(value, kind, whole)
        self.lines.append(f"  store {whole} {stored}, {self.address(self.size)}, align 1")
        self.size += whole.bits // 8
        self.values.append((kind, value))

    def shift_amount(self, kind):
        if kind.width == 1:
            return kind.splat(0)
        if self.random.random() < 0.3:
            return kind.splat(self.random.randrange(kind.width))
        return self.emit(f"and {self.typed(kind)}, {kind.splat((1 << (kind.width.bit_length() - 1)) - 1)}")

    # Each of these makes one value, and returns it with its type.

    def arithmetic(self, kind):
        op = self.random.choice(["add", "sub", "mul", "and", "or", "xor"])
        return kind, self.emit(f"{op} {self.typed(kind)}, {self.value(kind)}")

    def shift(self, kind):
        op, operand, amount = self.random.choice(["shl", "lshr", "ashr"]), self.typed(kind), self.shift_amount(kind)
        if op == "shl" and kind.width > 1 and self.random.random() < 0.5:
            return kind, self.call(self.random.choice("su") + "shl.sat", kind, operand, f"{kind} {amount}")
        return kind, self.emit(f"{op} {operand}, {amount}")

    def division(self, kind):
        if kind.width < 3:
            return self.arithmetic(kind)
        divisor = self.emit(f"ashr {self.typed(kind)}, {self.shift_amount(kind)}")
        near_zero = self.emit(f"add {kind} {divisor}, {kind.splat(1)}")
        is_unsafe = self.emit(f"icmp ult {kind} {near_zero}, {kind.splat(2)}")
        divisor = self.emit(f"select {kind.of_width(1)} {is_unsafe}, {kind} {kind.splat(3)}, {kind} {divisor}")
        return kind, self.emit(f"{self.random.choice(['udiv', 'sdiv', 'urem', 'srem'])} {self.typed(kind)}, {divisor}")

    def comparison(self, kind):
        predicate = self.random.choice(PREDICATES)
        return kind.of_width(1), self.emit(f"icmp {predicate} {self.typed(kind)}, {self.value(kind)}")

    def selection(self, kind):
        condition = self.random.choice([Type(1), kind.of_width(1)])
        return kind, self.emit(f"select {self.typed(condition)}, {self.typed(kind)}, {self.typed(kind)}")

    def conversion(self, kind):
        source = self.any_type(kind.lanes)
        return kind, self.resized(self.value(source), source, kind, self.random.choice(["zext", "sext"]))

    def through_float(self, kind):
        source, floating = self.any_type(kind.lanes), kind.shaped(self.random.choice(["float", "double"]))
        number = self.emit(f"{self.random.choice('su')}itofp {self.typed(source)} to {floating}")
        return kind, self.call(f"fpto{self.random.choice('su')}i.sat", kind, f"{floating} {number}")

    def bitcast(self, kind):
        # lli gets a cast to lanes of an odd width wrong, and one to booleans whose count is no power of two.
        widths = (8, 16, 32, 64) if kind.bits & (kind.bits - 1) else (1, 8, 16, 32, 64)
        vectors = [Type(width, kind.bits // width) for width in widths if kind.bits % width == 0]
        target = self.random.choice([Type(kind.bits), *(vector for vector in vectors if vector.lanes <= 32)])
        return target, self.emit(f"bitcast {self.typed(kind)} to {target}")

    def intrinsic(self, kind):
        names = ["ctpop", "bitreverse", "abs", "ctlz", "cttz", "fshl", "fshr", "smin", "smax", "umin", "umax"]
        name = self.random.choice(names + ["sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "bswap"])
        name = "bitreverse" if name == "bswap" and kind.width % 16 else name
        count = 3 if name.startswith("fsh") else 2 if name[0] in "su" else 1
        flags = ["i1 false"] if name in ("abs", "ctlz", "cttz") else []
        return kind, self.call(name, kind, *(self.typed(kind) for _ in range(count)), *flags)

    def overflow(self, kind):
        name = self.random.choice("su") + self.random.choice(["add", "sub", "mul"]) + ".with.overflow"
        pair = f"{{{kind}, {kind.of_width(1)}}}"
        result = self.call(name, pair, self.typed(kind), self.typed(kind))
        return kind.of_width(1), self.emit(f"extractvalue {pair} {result}, 1")

    def ordering(self, kind):
        result = kind.of_width(self.random.choice([2, 8, 32]))
        return result, self.call(self.random.choice("su") + "cmp", result, self.typed(kind), self.typed(kind))

    def lanes(self, kind):
        vector = self.any_type(self.random.choice(LANES))
        scalar = Type(vector.width)
        index = self.emit(f"urem {self.typed(Type(32))}, {vector.lanes}")
        index = self.random.choice([index, self.random.randrange(vector.lanes)])
        choice = self.random.randrange(4)
        if choice == 0:
            return scalar, self.emit(f"extractelement {self.typed(vector)}, i32 {index}")
        if choice == 1:
            return vector, self.emit(f"insertelement {self.typed(vector)}, {self.typed(scalar)}, i32 {index}")
        if choice == 2:
            op = self.random.choice(["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"])
            return scalar, self.call(f"vector.reduce.{op}", scalar, self.typed(vector))
        kind = Type(vector.width, self.random.choice([lanes for lanes in LANES if lanes * vector.width <= 512]))
        mask = ", ".join(f"i32 {self.random.randrange(2 * vector.lanes)}" for _ in range(kind.lanes))
        operands = f"{self.typed(vector)}, {self.typed(vector)}"
        return kind, self.emit(f"shufflevector {operands}, <{kind.lanes} x i32> <{mask}>")

    def through_memory(self, kind):
        other = Type(self.random.choice([1, 8, 24, 64]))
        record, variable = f"{{{other}, [2 x {kind}]}}", "%" + self.name()
        self.variables.append(f"  {variable} = alloca {record}")
        whole = self.emit(f"insertvalue {record} zeroinitializer, {self.typed(kind)}, 1, {self.random.randrange(2)}")
        self.lines.append(f"  store {record} {whole}, ptr {variable}")
        index = self.emit(f"and {self.typed(Type(5))}, 1")
        pointer = self.emit(f"getelementptr {record}, ptr {variable}, i32 0, i32 1, i5 {index}")
        return kind, self.emit(f"load {kind}, ptr {pointer}")

    def from_table(self, kind):
        table, items = "@" + self.name(), [kind.splat(self.random.getrandbits(kind.width)) for _ in range(2)]
        initializer = ", ".join(f"{kind} {item}" for item in items)
        self.helpers.append(f"{table} = internal addrspace(2) constant [2 x {kind}] [{initializer}]")
        index = self.emit(f"and {self.typed(Type(32))}, 1")
        pointer = self.emit(f"getelementptr {kind}, ptr addrspace(2) {table}, i32 {index}")
        return kind, self.emit(f"load {kind}, ptr addrspace(2) {pointer}")

    def through_call(self, kind):
        helper = "@" + self.name()
        body = f"%sum = add {kind} %a, %b\n  ret {kind} %sum"
        self.helpers.append(f"define internal {kind} {helper}({kind} %a, {kind} %b) noinline {{\n  {body}\n}}")
        return kind, self.emit(f"call {kind} {helper}({self.typed(kind)}, {self.typed(kind)})")

    def body(self, kind, depth):
        """Some steps whose values do not outlive them, but for the one returned."""
        known = len(self.values)
        for _ in range(self.random.randrange(3)):
            self.step(depth + 1)
        result = self.value(kind)
        del self.values[known:]
        return result

    def switch(self, kind, depth):
        selector = Type(self.random.choice([1, 2, 3, 8, 33, 65]))
        operand = self.emit(f"and {self.typed(selector)}, {selector.splat(3)}")
        arms, join = [self.name() for _ in range(self.random.randrange(1, 4))], self.name()
        cases = [f"{selector} {case}, label %{self.random.choice(arms)}" for case in range(min(3, 1 << selector.width))]
        self.lines.append(f"  switch {selector} {operand}, label %{arms[0]} [{' '.join(cases)}]")
        edges = []
        for arm in arms:
            self.begin(arm)
            edges.append(f"[{self.body(kind, depth)}, %{self.block}]")
            self.lines.append(f"  br label %{join}")
        self.begin(join)
        return kind, self.emit(f"phi {kind} {', '.join(edges)}")

    def loop(self, kind, depth):
        start, before = self.value(kind), self.block
        header, latch, done, carried, counter = (self.name() for _ in range(5))
        self.lines.append(f"  br label %{header}")
        self.begin(header)
        self.lines.append(f"  %{carried} = phi {kind} [{start}, %{before}], [%{carried}.next, %{latch}]")
        self.lines.append(f"  %{counter} = phi i3 [0, %{before}], [%{counter}.next, %{latch}]")
        self.values.append((kind, f"%{carried}"))
        term = self.body(kind, depth)
        self.lines.append(f"  br label %{latch}")
        self.begin(latch)
        self.lines.append(f"  %{carried}.next = sub {kind} {term}, %{carried}")
        self.lines.append(f"  %{counter}.next = add i3 %{counter}, 1")
        again = self.emit(f"icmp sgt i3 %{counter}.next, 0")
        self.lines.append(f"  br i1 {again}, label %{header}, label %{done}")
        self.begin(done)
        return kind, f"%{carried}.next"

    def step(self, depth):
        if depth < 2 and self.random.random() < 0.1:
            self.keep(*self.random.choice([self.switch, self.loop])(self.any_type(), depth))
            return
        makers = [self.arithmetic, self.shift, self.division, self.comparison, self.selection, self.conversion]
        makers += [self.through_float, self.bitcast, self.intrinsic, self.intrinsic, self.overflow, self.ordering]
        makers += [self.lanes, self.lanes, self.through_memory, self.from_table, self.through_call]
        self.keep(*self.random.choice(makers)(self.any_type()))

    def text(self, convention):
        lines = [*self.helpers, f"define {convention} void @k(ptr addrspace(1) %io) {{", "entry:"]
        return "\n".join([*lines, *self.variables, *self.lines, "  ret void", "}", ""])


def on_host(program, data, path):
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    path.write_text(f"""{program.text("")}
@data = addrspace(1) global [{len(data)} x i8] c"{escaped}"
declare i64 @write(i32, ptr addrspace(1), i64)
define i32 @main() {{
  call void @k(ptr addrspace(1) @data)
  call i64 @write(i32 1, ptr addrspace(1) @data, i64 {len(data)})
  ret i32 0
}}
""")
    # With AVX-512, lli has other faults than without.
    command = ["lli", "--disable-symbolication", "-O0", "-mattr=-avx512f", path]
    return subprocess.run(command, check=False, capture_output=True).stdout


def on_whorl(program, data, path, opt_flags):
    path.write_text(f'target datalayout = "{LAYOUT}"\ntarget triple = "spir64"\n{program.text("spir_kernel")}')
    module, buffer = path.with_suffix(".spv"), path.with_suffix(".bin")
    buffer.write_bytes(data)
    if opt_flags:
        subprocess.run(
            ["opt", *opt_flags, "-mtriple=spirv64", "-S", path, "-o", path := path.with_suffix(".opt.ll")], check=True
        )
    subprocess.run(["whorl", "convert", path, "-o", module], check=True)
    bindings = ["--in", f"0={buffer}", "--out", f"0={buffer}"]
    subprocess.run(["whorl", "run", module, "--groups", "1", "--local", "1", *bindings], check=True)
    return buffer.read_bytes()


def main():
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    failures = unjudged = 0
    for seed in range(first, first + count):
        program, path = Program(seed), folder / f"{seed}.ll"
        choose = program.random.choice
        data = bytes(choose([0, 0, 0x80, 0xFF, 0xFF, *range(1, 256, 23)]) for _ in range(INPUT_BYTES))
        data = data.ljust(program.size, b"\0")
        wanted, got = on_host(program, data, path.with_suffix(".host.ll")), on_whorl(program, data, path, sys.argv[4:])
        if not wanted:  # LLVM's own code generator fails on some of these types.
            print(f"{path}: lli cannot run it")
            unjudged += 1
        elif got != wanted:
            at = next(i for i, pair in enumerate(zip(got, wanted, strict=True)) if pair[0] != pair[1])
            start, culprit = max(output for output in program.outputs if output[0] <= at)
            print(f"{path}: {culprit} is {got[start : at + 1].hex()}..., not {wanted[start : at + 1].hex()}...")
            failures += 1
    sys.exit(failures > 0 or unjudged > count // 2)


if __name__ == "__main__":
    main()
