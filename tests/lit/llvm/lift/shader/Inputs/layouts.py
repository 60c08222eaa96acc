"""Make a shader that copies random parts between two layouts of one random block, and work out what it writes.

usage: layouts.py SEED FOLDER

FOLDER gets shader.spvasm, source.bin and expected.bin. The layouts have random gaps, strides, member orders and
row-major matrices. Indices are constant or known only at run time, and some parts pass through a function's variable.
"""

import random
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

COPIES = 40
MOST_INDEX = 4
SCALARS = ["%u32", "%i32", "%f32"]


@dataclass
class Shape:
    kind: str
    parts: list
    name: str = ""  # Of a scalar, a vector or a matrix, which all layouts share.


@dataclass
class Laid:
    """A shape in one layout, with the offset of each part."""

    name: str
    size: int = 4
    parts: list = field(default_factory=list)

    def words(self, start):
        return [at for offset, part in self.parts for at in part.words(start + offset)] or [start // 4]


def random_shape(rng, depth):
    kinds = ["scalar", "vector", "matrix"] + ["array", "struct"] * 2 * bool(depth)
    kind = "struct" if depth == 3 else rng.choice(kinds)
    scalar, count = Shape("scalar", [], rng.choice(SCALARS)), rng.randint(2, MOST_INDEX)
    if kind == "vector":
        return Shape(kind, [scalar] * count, f"{scalar.name}x{count}")
    if kind == "matrix":
        rows = rng.randint(2, MOST_INDEX)
        column = Shape("vector", [Shape("scalar", [], "%f32")] * rows, f"%f32x{rows}")
        return Shape(kind, [column] * count, f"%mat{count}x{rows}")
    if kind == "array":
        return Shape(kind, [random_shape(rng, depth - 1)] * (count - 1))
    return Shape(kind, [random_shape(rng, depth - 1) for _ in range(count)]) if kind == "struct" else scalar


class Shader:
    def __init__(self, rng):
        self.rng, self.decorations, self.types, self.code = rng, [], [], []

    def add(self, section, text):
        name = f"%v{len(self.types) + len(self.code)}"
        section.append(f"{name} = {text}")
        return name

    def gap(self):
        return self.rng.choice([0, 0, 4, 12])

    def lay_out(self, shape, explicit, matrix_stride=0, row_major=False):
        count = len(shape.parts)
        if shape.kind == "struct":
            return self.lay_out_struct(shape, explicit)
        if shape.kind == "scalar":
            return Laid(shape.name)
        part = self.lay_out(shape.parts[0], explicit, matrix_stride, row_major)
        if shape.kind == "array":
            stride, name = part.size + self.gap(), self.add(self.types, f"OpTypeArray {part.name} %c{count}")
            self.decorations += [f"OpDecorate {name} ArrayStride {stride}"] * explicit
            return Laid(name, stride * count, [(stride * i, part) for i in range(count)])
        stride = matrix_stride if matrix_stride and (shape.kind == "vector") == row_major else 4
        size = MOST_INDEX * matrix_stride if shape.kind == "matrix" else 4 * count
        return Laid(shape.name, size, [(stride * i, part) for i in range(count)])

    def lay_out_struct(self, shape, explicit):
        parts, notes, end = [None] * len(shape.parts), [], 0
        for i in self.rng.sample(range(len(parts)), len(parts)):
            inner = shape.parts[i]
            while inner.kind == "array":
                inner = inner.parts[0]
            stride = 4 * MOST_INDEX + self.gap() if inner.kind == "matrix" else 0
            row_major = bool(stride) and self.rng.random() < 0.5
            parts[i] = (end + self.gap(), self.lay_out(shape.parts[i], explicit, stride, row_major))
            end = parts[i][0] + parts[i][1].size
            notes += [f"{i} Offset {parts[i][0]}"]
            notes += [f"{i} MatrixStride {stride}", f"{i} {'RowMajor' if row_major else 'ColMajor'}"] * bool(stride)
        name = self.add(self.types, "OpTypeStruct " + " ".join(part.name for _, part in parts))
        self.decorations += [f"OpMemberDecorate {name} {note}" for note in notes] * explicit
        return Laid(name, end, parts)

    def pointer(self, base, storage, part, indices):
        pointer_type = self.add(self.types, f"OpTypePointer {storage} {part.name}")
        return self.add(self.code, f"OpAccessChain {pointer_type} {base} {' '.join(indices)}")

    def as_type(self, value, old, new):
        return value if old.name == new.name else self.add(self.code, f"OpCopyLogical {new.name} {value}")

    def copy(self, shape, layouts):
        """Copies one part, and returns the words that it writes and reads."""
        places, indices = [(0, laid) for laid in layouts], []
        while shape.parts and (not indices or self.rng.random() < 0.75):
            i = self.rng.randrange(len(shape.parts))
            indices.append(f"%c{i}" if shape.kind == "struct" or self.rng.random() < 0.4 else f"%d{i}")
            shape = shape.parts[i]
            places = [(start + laid.parts[i][0], laid.parts[i][1]) for start, laid in places]
        (read_at, source), (written_at, target), (_, local) = places
        value = self.add(self.code, f"OpLoad {source.name} {self.pointer('%source', 'StorageBuffer', source, indices)}")
        held = source
        if self.rng.random() < 0.3:
            stop = self.pointer("%local", "Function", local, indices)
            self.code.append(f"OpStore {stop} {self.as_type(value, source, local)}")
            value, held = self.add(self.code, f"OpLoad {local.name} {stop}"), local
        value = self.as_type(value, held, target)
        self.code.append(f"OpStore {self.pointer('%target', 'StorageBuffer', target, indices)} {value}")
        return zip(target.words(written_at), source.words(read_at), strict=True)

    def text(self, source, target, local):
        counts = range(2, MOST_INDEX + 1)
        lines = ["; Version: 1.4", "OpCapability Shader", "OpMemoryModel Logical GLSL450"]
        lines += ['OpEntryPoint GLCompute %main "main" %source %target %zero', "OpExecutionMode %main LocalSize 1 1 1"]
        lines += ["OpDecorate %zero BuiltIn LocalInvocationIndex", *self.decorations]
        for binding, (name, block) in enumerate([("%source", source), ("%target", target)]):
            lines += [f"OpDecorate {name} DescriptorSet 0", f"OpDecorate {name} Binding {binding}"]
            lines += [f"OpDecorate {block.name} Block"]
        lines += ["%void = OpTypeVoid", "%u32 = OpTypeInt 32 0", "%i32 = OpTypeInt 32 1", "%f32 = OpTypeFloat 32"]
        lines += [f"{scalar}x{count} = OpTypeVector {scalar} {count}" for scalar in SCALARS for count in counts]
        lines += [f"%mat{count}x{rows} = OpTypeMatrix %f32x{rows} {count}" for count in counts for rows in counts]
        lines += [f"%c{i} = OpConstant %u32 {i}" for i in range(MOST_INDEX)] + self.types
        for name, storage, held in [
            ("source", "StorageBuffer", source.name),
            ("target", "StorageBuffer", target.name),
            ("zero", "Input", "%u32"),
        ]:
            lines += [f"%to_{name} = OpTypePointer {storage} {held}", f"%{name} = OpVariable %to_{name} {storage}"]
        lines += [f"%to_local = OpTypePointer Function {local.name}", "%action = OpTypeFunction %void"]
        lines += ["%main = OpFunction %void None %action", "%entry = OpLabel", "%local = OpVariable %to_local Function"]
        lines += ["%d0 = OpLoad %u32 %zero"] + [f"%d{i} = OpIAdd %u32 %d0 %c{i}" for i in range(1, MOST_INDEX)]
        return "\n".join([*lines, *self.code, "OpReturn", "OpFunctionEnd", ""])


def main(seed, folder):
    rng = random.Random(seed)
    shape, shader = random_shape(rng, 3), Shader(rng)
    layouts = [shader.lay_out(shape, explicit) for explicit in (True, True, False)]
    source = [0x3F800000 + i for i in range(layouts[0].size // 4)]
    target = [0] * (layouts[1].size // 4)
    for _ in range(COPIES):
        for written, read in shader.copy(shape, layouts):
            target[written] = source[read]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "shader.spvasm").write_text(shader.text(*layouts))
    for name, words in ("source", source), ("expected", target):
        (folder / f"{name}.bin").write_bytes(struct.pack(f"<{len(words)}I", *words))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
