"""Random control flow for the structurizer, and an interpreter that tells whether it kept its meaning.

    random_graphs.py write SEED FUNCTIONS BLOCKS > in.spvasm
    random_graphs.py compare before.spv after.spv

Each block mixes a phi with a value and a pointer from blocks that dominate it, and stores the result. Two functions
mean the same if they store the same values at the same places.
"""

import random
import struct
import sys

PREAMBLE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
{constants}
%odd = OpConstant %u32 2654435761
%array = OpTypeArray %u32 %c8
%array_pointer = OpTypePointer Private %array
%pointer = OpTypePointer Private %u32
%cells = OpVariable %array_pointer Private
%procedure = OpTypeFunction %void
%function = OpTypeFunction %u32 %u32
%main = OpFunction %void None %procedure
%main_entry = OpLabel
OpReturn
OpFunctionEnd"""
STORES = 150


def random_targets(rng, count):
    """Short steps make nests and chains, and long ones irreducible tangles."""
    reach, backward = rng.choice([2, 4, count]), rng.choice([0, 0.1, 0.3])
    graph, reached = [], {0}
    for block in range(count):
        goes_on = block + 1 not in reached and rng.random() > 1 / count
        arity = 0 if block == count - 1 else rng.choices([0, 1, 2, 4], [0 if goes_on else 3, 8, 20, 3])[0]
        steps = [rng.randint(1, reach) for _ in range(arity)]
        graph.append([min(count - 1, max(1, block + (1 - s if rng.random() < backward else s))) for s in steps])
        if arity and goes_on:
            graph[-1][rng.randrange(arity)] = block + 1
        reached.update(graph[-1] if block in reached else [])
    return graph


def dominators(graph, predecessors):
    """For each reached block, its dominators as a bit set."""
    found, pending = {0: 1}, list(graph[0])
    while pending:
        block, common = pending.pop(), -1
        for predecessor in predecessors[block]:
            common &= found.get(predecessor, -1)
        if found.get(block) != common | 1 << block:
            found[block] = common | 1 << block
            pending += graph[block]
    return found


def write_function(rng, f, count):
    graph = random_targets(rng, count)
    predecessors = [[] for _ in graph]
    for block, targets in enumerate(graph):
        for target in sorted(set(targets)):
            predecessors[target].append(block)
    above = dominators(graph, predecessors)
    yield f"%{f} = OpFunction %u32 None %function\n%{f}_seed = OpFunctionParameter %u32"
    for block in [0, *rng.sample(range(1, count), count - 1)]:
        b, labels = f"%{f}_{block}", [f"%{f}_{target}" for target in graph[block]]
        choices = [other for other in range(count) if above.get(block, 1 << block) >> other & 1]
        far, near = rng.choice(choices), rng.choice(choices)
        incoming = " ".join(f"%{f}_{other}_out %{f}_{other}" for other in predecessors[block])
        yield f"{b} = OpLabel"
        yield f"{b}_in = OpPhi %u32 {incoming}" if incoming else f"{b}_in = OpCopyObject %u32 %{f}_seed"
        yield f"{b}_sum = OpIAdd %u32 {b}_in %{f}_{far}_in\n{b}_next = OpIAdd %u32 {b}_sum %c{block % 9 + 1}"
        yield f"{b}_wide = OpIMul %u32 {b}_next %odd\n{b}_index = OpShiftRightLogical %u32 {b}_wide %c29"
        yield f"{b}_out = OpIAdd %u32 {b}_wide {b}_index\n{b}_cell = OpAccessChain %pointer %cells {b}_index"
        yield f"OpStore %{f}_{near}_cell {b}_out"
        if len(labels) == 4:
            yield f"OpSwitch {b}_index {labels[0]} 0 {labels[1]} 1 {labels[2]} 2 {labels[3]} 3 {labels[1]}"
        elif len(labels) == 2:
            yield f"{b}_test = OpULessThan %bool {b}_index %c4\nOpBranchConditional {b}_test {labels[0]} {labels[1]}"
        else:
            yield f"OpBranch {labels[0]}" if labels else f"OpReturnValue %{f}_{far}_out"
    yield "OpFunctionEnd"


def write(seed, functions, blocks):
    rng = random.Random(seed)
    print(PREAMBLE.format(constants="\n".join(f"%c{n} = OpConstant %u32 {n}" for n in range(32))))
    for number in range(functions):
        print(*write_function(rng, f"f{number}", rng.randint(max(2, blocks // 4), blocks)), sep="\n")


CONSTANT, FUNCTION, PARAMETER, VARIABLE, LOAD, STORE, PHI, LABEL = 43, 54, 55, 59, 61, 62, 245, 248
BRANCH, CONDITIONAL, SWITCH, RETURN_VALUE = 249, 250, 251, 254
IGNORED = 54, 56, 246, 247  # OpFunction, OpFunctionEnd, OpLoopMerge, OpSelectionMerge
OPERATIONS = {
    65: lambda base, index: ("cell", index),  # OpAccessChain
    83: lambda a: a,  # OpCopyObject
    128: lambda a, b: (a + b) % 2**32,  # OpIAdd
    130: lambda a, b: (a - b) % 2**32,  # OpISub
    132: lambda a, b: a * b % 2**32,  # OpIMul
    169: lambda test, a, b: a if test else b,  # OpSelect
    170: lambda a, b: a == b,  # OpIEqual
    176: lambda a, b: a < b,  # OpULessThan
    194: lambda a, b: a >> b,  # OpShiftRightLogical
}


def read(path):
    """The module's constants and variables, its blocks by label, and each function's parameter and first block."""
    with open(path, "rb") as file:
        words = [word for (word,) in struct.iter_unpack("<I", file.read())]
    values, blocks, entries, at, block, parameter = {}, {}, [], 5, [], None
    while at < len(words):
        opcode, operands = words[at] & 0xFFFF, words[at + 1 : at + (words[at] >> 16)]
        at += words[at] >> 16
        if opcode in (CONSTANT, VARIABLE):
            values[operands[1]] = operands[2] if opcode == CONSTANT else ("variable", operands[1])
        elif opcode == PARAMETER:
            parameter = operands[1]
        elif opcode == LABEL:
            block = blocks[operands[0]] = []
            entries += [(parameter, operands[0])] if parameter else []
            parameter = None
        elif opcode not in IGNORED:
            block.append((opcode, operands))
    return values, blocks, entries


def run(values, blocks, label):
    """The first stores and the result. Reading what was never written is a KeyError."""
    memory, trace, previous = {}, [], None
    for _ in range(STORES * len(blocks)):
        phis = [operands for opcode, operands in blocks[label] if opcode == PHI]
        values.update({phi[1]: values[phi[2 + 2 * phi[3::2].index(previous)]] for phi in phis})
        previous = label
        for opcode, operands in blocks[label][len(phis) :]:
            if opcode == STORE:
                memory[values[operands[0]]] = values[operands[1]]
                if values[operands[0]][0] == "cell":
                    trace.append((values[operands[0]], values[operands[1]]))
            elif opcode == LOAD:
                values[operands[1]] = memory[values[operands[2]]]
            elif opcode == RETURN_VALUE:
                return [*trace, values[operands[0]]]
            elif opcode == BRANCH:
                label = operands[0]
            elif opcode == CONDITIONAL:
                label = operands[1] if values[operands[0]] else operands[2]
            elif opcode == SWITCH:
                label = dict(zip(operands[2::2], operands[3::2], strict=True)).get(values[operands[0]], operands[1])
            else:
                values[operands[1]] = OPERATIONS[opcode](*(values[operand] for operand in operands[2:]))
        if len(trace) >= STORES:
            return trace
    sys.exit("a function spins without storing anything")


def compare(*paths):
    traces = []
    for values, blocks, entries in map(read, paths):
        traces.append([run({**values, name: seed}, blocks, label) for name, label in entries for seed in range(4)])
    different = [at // 4 for at, (before, after) in enumerate(zip(*traces, strict=True)) if before != after]
    if different or not traces[0]:
        sys.exit(f"these functions changed their meaning: {different}")


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(*map(int, sys.argv[2:]))
    else:
        compare(*sys.argv[2:])
