"""seed.py WHORL TARGET FOLDER: fills a fuzzer's first corpus from the project's own tests."""

import hashlib
import itertools
import math
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

whorl, target, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
tests = Path(__file__).resolve().parent.parent
C_ARRAYS = [
    b"const uint32_t a[] = {%s};",
    b"// A shader.\n#pragma once\n#include <array>\nconstexpr std::array<uint32_t, 50> a = {{%s}};",
    b"namespace n { /* { */ static const std::vector<uint32_t> a{%s,}; }",
]


def pieces(suffix):
    """Each test's parts without their comments, as they are and with their wrong lines let in."""
    for path in sorted(tests.glob(f"lit/**/*{suffix}")):
        for piece in re.split(rb"(?m)^(?:// -----|(?://|;)--- .*)$", path.read_bytes()):
            for text in piece, piece.replace(b"\n;! ", b"\n"):
                yield re.sub(rb"(?m)^\s*(;|//).*\n", b"", text)


def converted(form, texts):
    for text in texts:
        yield subprocess.run(
            [whorl, "convert", "-", "--no-validate", "--to", form], input=text, capture_output=True
        ).stdout


def arrays():
    """A .npy file of each version, with each kind of number and of shape."""
    shapes = [(), (0,), (3,), (2, 3), (1,) * 32]
    for version, kind, shape in itertools.product((1, 2, 3), ("|b1", "|i1", "<u2", "<f2", "<f4", "<i8", ">f8"), shapes):
        header = repr({"descr": kind, "fortran_order": version == 3, "shape": shape}).encode() + b" \n"
        size = struct.pack("<H" if version == 1 else "<I", len(header))
        yield b"\x93NUMPY" + bytes([version, 0]) + size + header + bytes(range(math.prod(shape) * int(kind[2])))


def seeds():
    if target == "optimize":
        return [random.Random(seed).randbytes(64 * seed) for seed in range(1, 24)]
    if target == "npy":
        return arrays()
    if target == "values":
        return b"0 -128 4294967295 0x10 1.5 -3e4 0x1p-24 inf nan true u32:64 f16:1.5 hex:40000000 1,-2.5,3e4".split()
    if target == "pair":
        texts = [text for text in pieces(".spvasm") if b"OpMemoryModel" in text]
        return [b"\f".join(pair) for pair in (*itertools.pairwise(texts), *zip(texts, texts, strict=True))]
    if target == "assembly":
        return [*pieces(".spvasm"), *converted("spvasm", set(pieces(".spvasm")))]
    if target == "mlir":
        return [*pieces(".mlir"), *converted("mlir", set(pieces(".spvasm")))]
    binaries = list(converted("spv", {*pieces(".spvasm"), *pieces(".mlir")}))
    if target != "hex":
        return binaries
    words = [b", ".join(b"0x%08x" % word for word in struct.iter_unpack("<I", one[:200])) for one in binaries[:10]]
    sources = [source % one for source in C_ARRAYS for one in words]
    return [*words, *sources, binaries[0][:200].hex(" ").encode()]


folder.mkdir(parents=True, exist_ok=True)
for seed in [*seeds(), *(path.read_bytes() for path in tests.glob(f"fuzz/findings/{target}/*"))]:
    (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
