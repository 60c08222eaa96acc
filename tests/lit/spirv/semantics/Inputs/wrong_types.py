"""Prints each instruction that matches a pattern, and that the validator passes with a struct for its result and
for each operand: wrong_types.py PATTERN"""

import json
import re
import subprocess
import sys

OPERANDS = {"IdRef": "%wrong", "IdScope": "%subgroup", "IdMemorySemantics": "%zero", "GroupOperation": "Reduce"}
MODULE = """OpCapability Linkage
OpCapability Addresses
OpCapability Kernel
{declarations}
OpMemoryModel Physical64 OpenCL
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%struct = OpTypeStruct %u32 %u32 %u32
%procedure = OpTypeFunction %void
%zero = OpConstant %u32 0
%subgroup = OpConstant %u32 3
%wrong = OpUndef %struct
%function = OpFunction %void None %procedure
%entry = OpLabel
{instruction}
OpReturn
OpFunctionEnd
"""


def query(*words):
    return json.loads(subprocess.run(["whorl", "query", "--json", *words], capture_output=True, check=True).stdout)


extensions_of = {entry["name"]: entry["extensions"] for entry in query("Capability")}
tried = 0
for op in query("op"):
    kinds = [operand["kind"] for operand in op["operands"] if not operand["quantifier"]]
    if not re.match(sys.argv[1], op["name"]) or "IdRef" not in kinds:
        continue
    extensions = op["extensions"] + [name for one in op["capabilities"][:1] for name in extensions_of[one]]
    declarations = [f"OpCapability {name}" for name in op["capabilities"][:1]]
    declarations += [f'OpExtension "{name}"' for name in extensions]
    start = f"%result = {op['name']} %struct" if "IdResult" in kinds else op["name"]
    operands = [OPERANDS.get(kind, "0") for kind in kinds if not kind.startswith("IdResult")]
    text = MODULE.format(declarations="\n".join(declarations), instruction=" ".join([start, *operands]))
    said = subprocess.run(["whorl", "val", "--pedantic", "-"], input=text, capture_output=True, text=True).stderr
    tried += 1
    if not re.search(f"error: {op['name']}: .*struct", said):
        print(op["name"], said.partition("\n")[0])
print("tried", tried)
