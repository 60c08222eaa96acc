"""Modules of any size for the benchmark, as text. They keep to what every peer can read."""

from __future__ import annotations

from collections.abc import Iterator

SHADER_HEAD = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 64 1 1
{names}
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
{types}
%u32x3 = OpTypeVector %u32 3
%words = OpTypeRuntimeArray %u32
%Data = OpTypeStruct %words
%to_id = OpTypePointer Input %u32x3
%to_data = OpTypePointer StorageBuffer %Data
%to_word = OpTypePointer StorageBuffer %u32
%id = OpVariable %to_id Input
%data = OpVariable %to_data StorageBuffer
%action = OpTypeFunction %void
"""
SHADER_MAIN = """\
%main = OpFunction %void None %action
%start = OpLabel
%position = OpLoad %u32x3 %id
%index = OpCompositeExtract %u32 %position 0
%slot = OpAccessChain %to_word %data %zero %index
"""
KERNEL_HEAD = """\
OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "{unit}"
{names}
OpDecorate %f0 LinkageAttributes "{unit}_root" Export
{types}
%to_word = OpTypePointer CrossWorkgroup %u32
%action = OpTypeFunction %void %to_word
"""
KERNEL_MAIN = """\
%main = OpFunction %void None %action
%slot = OpFunctionParameter %to_word
%start = OpLabel
"""
TYPES = """\
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%step = OpTypeFunction %u32 %u32
%zero = OpConstant %u32 0
%shift = OpConstant %u32 15
%golden = OpConstant %u32 2654435761
"""
TAIL = """\
%before = OpLoad %u32 %slot
%after = OpFunctionCall %u32 %f0 %before
OpStore %slot %after
OpReturn
OpFunctionEnd
"""
ROUNDS = 6


def function(number: int, count: int) -> Iterator[str]:
    """Some rounds of mixing, and then a branch between the function's two children in a binary tree."""
    f = f"%f{number}"
    yield f"{f} = OpFunction %u32 None %step\n{f}x0 = OpFunctionParameter %u32\n{f}entry = OpLabel"
    for i in range(ROUNDS):
        yield f"{f}p{i} = OpIMul %u32 {f}x{i} %golden"
        yield f"{f}h{i} = OpShiftRightLogical %u32 {f}p{i} %shift"
        yield f"{f}x{i + 1} = OpBitwiseXor %u32 {f}p{i} {f}h{i}"
    x = f"{f}x{ROUNDS}"
    yield f"{f}low = OpULessThan %bool {x} %golden"
    yield f"OpSelectionMerge {f}end None\nOpBranchConditional {f}low {f}b1 {f}b2"
    for side in 1, 2:
        child = 2 * number + side
        work = f"OpFunctionCall %u32 %f{child} {x}" if child < count else f"OpIAdd %u32 {x} %shift"
        yield f"{f}b{side} = OpLabel\n{f}r{side} = {work}\nOpBranch {f}end"
    yield f"{f}end = OpLabel\n{f}r = OpPhi %u32 {f}r1 {f}b1 {f}r2 {f}b2\nOpReturnValue {f}r\nOpFunctionEnd"


def module(count: int, kernel: str = "") -> str:
    """A compute shader of `count` functions with named values, or a kernel of that name."""
    names = [f'OpName %f{n} "{kernel}step{n}"' for n in range(count)]
    names += [f'OpName %f{n}x{i} "state{n}_{i}"' for n in range(count) for i in range(1, ROUNDS)]
    head = (KERNEL_HEAD if kernel else SHADER_HEAD).format(unit=kernel, names="\n".join(names), types=TYPES)
    bodies = (line for number in reversed(range(count)) for line in function(number, count))
    return "\n".join([head, *bodies, KERNEL_MAIN if kernel else SHADER_MAIN, TAIL])


GPU_HEAD = """\
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
gpu.module @kernels {"""
GPU_KERNEL = """\
gpu.func @scale{number}(%data: {memref}) kernel
    attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}} {{
  %i = gpu.thread_id x
  %step = arith.constant 64 : index
  %end = arith.constant 1024 : index
  %factor = arith.constant {number}.5 : f32
  scf.for %at = %i to %end step %step {{
    %x = memref.load %data[%at] : {memref}
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %data[%at] : {memref}
  }}
  gpu.return
}}"""


def gpu_file(count: int) -> str:
    """MLIR with `count` kernels, as a GPU pipeline leaves it."""
    memref = "memref<1024xf32, #spirv.storage_class<StorageBuffer>>"
    return "\n".join([GPU_HEAD, *(GPU_KERNEL.format(number=n, memref=memref) for n in range(count)), "}}\n"])


def flat_mlir(count: int) -> str:
    """MLIR's spirv dialect with `count` functions and no branch, since MLIR's pass to the llvm dialect takes few."""
    steps = (
        f"  %p{i} = spirv.IMul %x{i}, %x0 : i32\n  %x{i + 1} = spirv.BitwiseXor %p{i}, %x{i} : i32"
        for i in range(ROUNDS)
    )
    body = "\n".join([*steps, f"  spirv.ReturnValue %x{ROUNDS} : i32"])
    functions = (f'spirv.func @step{n}(%x0: i32) -> i32 "None" {{\n{body}\n}}' for n in range(count))
    return "\n".join(["spirv.module Logical GLSL450 {", *functions, "}\n"])
