"""Tries each row of the optimizer's rules.def on the evaluator: rules.py RULES_DEF

A shader stores the row's pattern for many operands. Its variables are specialization constants, so there are two ways
to a constant result: optimize, freeze and optimize again, which takes the rule; or freeze first, which takes only the
evaluator. They must agree, within the freedoms that the row claims, and the rule must have changed the shader.
"""

import math
import random
import re
import struct
import subprocess
import sys

SAMPLES = 24
GLSL = {"FAbs", "FMix", "FMin", "FMax", "FClamp"}
INTEGERS = [0, 1, 2, 3, 31, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF]
PLAIN_FLOATS = [1.0, -1.0, 0.5, 2.0, -4.0, 8.0]  # Sums and products of these are exact, however they are grouped.
ODD_FLOATS = [0.1, -3.3, 1e30, -1e-30, 0.0]
LITERALS = {"ZERO": 0, "ONE": 1, "MINUS_ONE": -1, "NEGATIVE_ZERO": -0.0, "FALSE": 0, "TRUE": 1}


def parse(text):
    """A term as a name, or as a tuple of an operation and its arguments."""
    return eval(re.sub(r"(\w+)(\(?)", lambda m: f'("{m[1]}",' if m[2] else f'"{m[1]}"', text))


def types_of(operation, result):
    """The types of an operation's result and arguments. A select takes the type that is wanted of it."""
    if operation == "Select":
        return result, ["bool", result, result]
    if operation in ("VectorTimesScalar", "Dot"):
        return ("f32", ["vec", "vec"]) if operation == "Dot" else ("vec", ["vec", "f32"])
    if operation.startswith("Convert"):
        return "f32", ["u32"]
    if operation.startswith("Logical"):
        return "bool", ["bool"] * 2
    if operation[0] == "F":
        return result if result == "vec" else "f32", [result if result == "vec" else "f32"] * 3
    return "bool" if re.search("Equal|Than", operation) else "u32", ["u32"] * 2


class Shader:
    def __init__(self, freedoms, chance):
        self.globals, self.code, self.count, self.freedoms, self.chance = [], [], 0, freedoms, chance

    def add(self, section, text):
        self.count += 1
        section.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def number(self, kind, is_small):
        if kind != "f32":
            return self.chance.choice([0, 1] if kind == "bool" else [0, 1, 5, 31] if is_small else INTEGERS)
        odd = [] if "REGROUP" in self.freedoms else ODD_FLOATS
        if self.freedoms == "IGNORE_NANS":  # Other rules may then ignore the sign of zero.
            return self.chance.choice(PLAIN_FLOATS)
        special = [] if "NANS" in self.freedoms or not odd else [math.inf, -math.inf, math.nan]
        return self.chance.choice(PLAIN_FLOATS + odd + special + [-0.0] * bool(odd))

    def constant(self, kind, opcode, value=None, is_small=False):
        if kind == "vec":
            parts = " ".join(self.constant("f32", opcode, value) for _ in range(2))
            return self.add(self.globals, f"{opcode}Composite %vec {parts}")
        value = self.number(kind, is_small) if value is None else value
        if kind == "bool":
            return self.add(self.globals, f"{opcode}{bool(value)} %bool")
        bits = struct.unpack("I", struct.pack("f", value))[0] if kind == "f32" else int(value) % 2**32
        return self.add(self.globals, f"{opcode} %{kind} !{bits}")

    def term(self, term, kind, bound, is_small=False):
        if term in LITERALS:
            return self.constant(kind, "OpConstant", LITERALS[term])
        if isinstance(term, str):
            if term not in bound:
                bound[term] = self.constant(kind, "OpConstant" if term in "abc" else "OpSpecConstant", None, is_small)
            return bound[term]
        result, kinds = types_of(term[0], kind)
        operands = " ".join(self.term(*pair, bound, "Shift" in term[0]) for pair in zip(term[1:], kinds, strict=False))
        operation = f"OpExtInst %{result} %glsl {term[0]}" if term[0] in GLSL else f"Op{term[0]} %{result}"
        return self.add(self.code, f"{operation} {operands}")


def shader_for(pattern, replacement, freedoms, chance):
    is_boolean = re.search("Logical|TRUE|FALSE", f"{pattern}{replacement}")
    kind = types_of(pattern[0], "bool" if is_boolean else "u32")[0]
    shader = Shader(freedoms, chance)
    for _ in range(SAMPLES):
        value = shader.term(pattern, kind, {})
        shader.code.append(f"OpStore %result {value} Volatile")
    return kind, "\n".join(
        [
            "OpCapability Shader",
            "OpCapability SignedZeroInfNanPreserve" if freedoms == "EXACT" else "",  # No other rule may take any.
            '%glsl = OpExtInstImport "GLSL.std.450"',
            "OpMemoryModel Logical GLSL450",
            'OpEntryPoint GLCompute %main "main" %result',
            "OpExecutionMode %main LocalSize 1 1 1",
            "%void = OpTypeVoid\n%bool = OpTypeBool\n%u32 = OpTypeInt 32 0\n%f32 = OpTypeFloat 32",
            "%vec = OpTypeVector %f32 2\n%procedure = OpTypeFunction %void",
            f"%pointer = OpTypePointer Workgroup %{kind}\n%result = OpVariable %pointer Workgroup",
            *shader.globals,
            "%main = OpFunction %void None %procedure\n%entry = OpLabel",
            *shader.code,
            "OpReturn\nOpFunctionEnd",
        ]
    )


def optimize(text, *passes):
    """The module's instructions as tuples of words, each with its opcode first."""
    binary = subprocess.run(
        ["whorl", "opt", "-", "-o", "-", *passes], input=text.encode(), stdout=-1, check=True
    ).stdout
    words, found = struct.unpack(f"{len(binary) // 4}I", binary)[5:], []
    while words:
        found.append((words[0] & 0xFFFF, *words[1 : words[0] >> 16]))
        words = words[words[0] >> 16 :]
    return found


def stored(instructions):
    """For each store: the scalars of its constant, or None if it has not been folded."""
    true, false, constant, composite, store = 41, 42, 43, 44, 62
    values = {}
    for opcode, *words in instructions:
        if opcode in (true, false, constant, composite):
            parts = [part for one in words[2:] for part in values[one]] if opcode == composite else words[2:]
            values[words[1]] = parts or [opcode == true]
    return [values.get(words[1]) for opcode, *words in instructions if opcode == store]


def agree(kind, freedoms, got, wanted):
    if kind not in ("f32", "vec") or got == wanted:
        return got == wanted
    one, other = (struct.unpack("f", struct.pack("I", bits))[0] for bits in (got, wanted))
    if "NANS" in freedoms and not math.isfinite(other):
        return True
    return (math.isnan(one) and math.isnan(other)) or ("ZERO_SIGN" in freedoms and one == other)


def check(row, chance):
    pattern, replacement, freedoms = row
    kind, text = shader_for(pattern, replacement, freedoms, chance)
    store = 62
    results = {words[2] for words in optimize(text, "--compact-ids", "-O") if words[0] == store}
    before = {words[2] for words in optimize(text, "--compact-ids") if words[0] == store}
    assert not results >= before, f"{pattern} is never applied"
    by_rule, by_evaluator = (
        stored(optimize(text, "-O", "--freeze-spec-const", "-O")),
        stored(optimize(text, "--freeze-spec-const", "-O")),
    )
    pairs = [(got, wanted) for got, wanted in zip(by_rule, by_evaluator, strict=True) if wanted is not None]
    assert len(pairs) >= SAMPLES // 2, f"{pattern} is seldom evaluated"
    for got, wanted in pairs:
        assert got and all(agree(kind, freedoms, *pair) for pair in zip(got, wanted, strict=True)), (
            pattern,
            got,
            wanted,
        )


text = open(sys.argv[1]).read()
rows = [(*parse(f"[{terms}]"), freedoms) for terms, freedoms in re.findall(r"^RULE\((.*), ([A-Z_| ]+)\)$", text, re.M)]
assert len(rows) == text.count("\nRULE(")
for number, row in enumerate(rows):
    check(row, random.Random(number))
print(len(rows), "rules hold")
