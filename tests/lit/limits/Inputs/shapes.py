"""shapes.py SHAPE N: prints a module that is N deep or N long in one respect."""

import sys

SHAPES = {}


def shape(function):
    SHAPES[function.__name__.replace("_", "-")] = function
    return function


def each(n, pattern):
    """The pattern's lines n times: {i} counts from 1, {h} is the number before it and {j} the one after."""
    return "".join(pattern.format(h=i - 1, i=i, j=i + 1) + "\n" for i in range(1, n + 1))


def shader(notes="", declarations="", body="", functions="", size=1):
    """%x0 is a word of the buffer that %p points to, and %c a condition on it."""
    return f"""; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize {size} 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
{notes}
%void = OpTypeVoid
%bool = OpTypeBool
%action = OpTypeFunction %void
%t0 = OpTypeInt 32 0
%zero = OpConstant %t0 0
%k0 = OpConstant %t0 1
%block = OpTypeStruct %t0
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %t0
%buffer = OpVariable %to_block StorageBuffer
{declarations}
%main = OpFunction %void None %action
%entry = OpLabel
%p = OpAccessChain %to_word %buffer %zero
%x0 = OpLoad %t0 %p
%c = OpULessThan %bool %x0 %k0
{body}
OpReturn
OpFunctionEnd
{functions}"""


def kernel(body, declarations=""):
    return f"""OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical32 OpenCL
OpEntryPoint Kernel %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%t0 = OpTypeInt 32 0
%k0 = OpConstant %t0 1
%to_word = OpTypePointer CrossWorkgroup %t0
%action = OpTypeFunction %void %to_word
{declarations}
%main = OpFunction %void None %action
%p = OpFunctionParameter %to_word
%entry = OpLabel
%x0 = OpLoad %t0 %p
%c = OpULessThan %bool %x0 %k0
{body}
OpReturn
OpFunctionEnd
"""


def variable_of(n, types):
    return shader(
        declarations=f"{types}%to_deep = OpTypePointer Private %t{n}\n%deep = OpVariable %to_deep Private %k{n}",
        body=f"%whole = OpLoad %t{n} %deep\nOpStore %deep %whole",
    )


@shape
def arrays(n):
    return variable_of(n, each(n, "%t{i} = OpTypeArray %t{h} %k0\n%k{i} = OpConstantComposite %t{i} %k{h}"))


@shape
def structs(n):
    return variable_of(n, each(n, "%t{i} = OpTypeStruct %t{h}\n%k{i} = OpConstantComposite %t{i} %k{h}"))


@shape
def laid_out_arrays(n):
    return shader(
        each(n, "OpDecorate %t{i} ArrayStride 8") + "OpDecorate %outer Block\nOpMemberDecorate %outer 0 Offset 0\n"
        "OpDecorate %deep DescriptorSet 0\nOpDecorate %deep Binding 1",
        each(n, "%t{i} = OpTypeArray %t{h} %k0") + f"%outer = OpTypeStruct %t{n}\n"
        "%to_deep = OpTypePointer StorageBuffer %outer\n%deep = OpVariable %to_deep StorageBuffer",
        "%whole = OpLoad %outer %deep\nOpStore %deep %whole",
    )


@shape
def pointers(n):
    return kernel("", each(n, "%t{i} = OpTypePointer Function %t{h}") + f"%null = OpConstantNull %t{n}")


@shape
def struct_cycles(n):
    """Structs that all point to one another, which MLIR's text must write out along every path."""
    structs = "%s{i} = OpTypeStruct " + each(n, "%to{i}") + "%to{i} = OpTypePointer CrossWorkgroup %s{i}"
    forward = each(n, "OpTypeForwardPointer %to{i} CrossWorkgroup")
    return kernel("%u = OpUndef %to1", forward + each(n, structs))


@shape
def spec_constants(n):
    chain = each(n, "%k{i} = OpSpecConstantOp %t0 IAdd %k{h} %k0")
    return shader(declarations=chain, body=f"OpStore %p %k{n}")


@shape
def inserts(n):
    """Each constant is a copy of a long array with one element changed."""
    array = f"%n = OpConstant %t0 {n}\n%t1 = OpTypeArray %t0 %n\n%a0 = OpConstantNull %t1\n"
    return shader(declarations=array + each(n, "%a{i} = OpSpecConstantOp %t1 CompositeInsert %k0 %a{h} {h}"))


@shape
def group_decorations(n):
    notes = "%group = OpDecorationGroup\nOpGroupDecorate %group " + each(n, "%k{i}")
    return shader("OpDecorate %group RelaxedPrecision\n" * n + notes, each(n, "%k{i} = OpSpecConstant %t0 {i}"))


@shape
def long_array(n):
    return shader(
        "OpDecorate %t1 ArrayStride 8\nOpDecorate %outer Block\nOpMemberDecorate %outer 0 Offset 0\n"
        "OpDecorate %long DescriptorSet 0\nOpDecorate %long Binding 1",
        f"%n = OpConstant %t0 {n}\n%t1 = OpTypeArray %t0 %n\n%outer = OpTypeStruct %t1\n"
        "%to_long = OpTypePointer StorageBuffer %outer\n%long = OpVariable %to_long StorageBuffer",
        "%whole = OpLoad %outer %long\nOpStore %long %whole",
    )


@shape
def scattered_array(n):
    """Each invocation copies a long array of its own choice, in one block."""
    return shader(
        "OpDecorate %t1 ArrayStride 8\nOpDecorate %t2 ArrayStride 8000000\nOpDecorate %outer Block\n"
        "OpMemberDecorate %outer 0 Offset 0\nOpDecorate %long DescriptorSet 0\nOpDecorate %long Binding 1",
        f"%n = OpConstant %t0 {n}\n%t1 = OpTypeArray %t0 %n\n%t2 = OpTypeRuntimeArray %t1\n%outer = OpTypeStruct %t2\n"
        "%to_row = OpTypePointer StorageBuffer %t1\n%to_long = OpTypePointer StorageBuffer %outer\n"
        "%long = OpVariable %to_long StorageBuffer",
        "%i = OpAtomicIAdd %t0 %p %k0 %zero %k0\n%row = OpAccessChain %to_row %long %zero %i\n"
        "%whole = OpLoad %t1 %row\n%first = OpAccessChain %to_row %long %zero %zero\nOpStore %first %whole",
        size=64,
    )


@shape
def selections(n):
    opening = each(n, "OpSelectionMerge %m{i} None\nOpBranchConditional %c %b{i} %m{i}\n%b{i} = OpLabel")
    closing = "".join(f"OpBranch %m{i}\n%m{i} = OpLabel\n" for i in range(n, 0, -1))
    return shader(body=f"{opening}OpStore %p %k0\n{closing}")


@shape
def loops(n):
    opening = each(n, "OpBranch %h{i}\n%h{i} = OpLabel\nOpLoopMerge %m{i} %n{i} None\nOpBranch %b{i}\n%b{i} = OpLabel")
    closing = "".join(
        f"OpBranch %n{i}\n%n{i} = OpLabel\nOpBranchConditional %c %h{i} %m{i}\n%m{i} = OpLabel\n"
        for i in range(n, 0, -1)
    )
    return shader(body=f"{opening}OpStore %p %k0\n{closing}")


@shape
def irreducible(n):
    loop = "OpBranchConditional %c %a{i} %b{i}\n%a{i} = OpLabel\nOpBranch %b{i}\n%b{i} = OpLabel\nOpStore %p %k0\n"
    return kernel(each(n, loop + "OpBranchConditional %c %a{i} %m{i}\n%m{i} = OpLabel"))


def call_chain(n, calls):
    start = "%f{i} = OpFunction %void None %action\n%l{i} = OpLabel\n"
    last = start.format(i=n) + "%q = OpAccessChain %to_word %buffer %zero\nOpStore %q %k0\nOpReturn\nOpFunctionEnd"
    functions = each(n - 1, start + calls + "OpReturn\nOpFunctionEnd") + last
    return shader(body="%r = OpFunctionCall %void %f1", functions=functions)


@shape
def calls(n):
    return call_chain(n, "%r{i} = OpFunctionCall %void %f{j}\n")


@shape
def double_calls(n):
    return call_chain(n, "%r{i} = OpFunctionCall %void %f{j}\n%s{i} = OpFunctionCall %void %f{j}\n")


@shape
def access_chains(n):
    """Two ways out of a loop: once they share one, the pointer no longer dominates its use."""
    return shader(
        body="OpBranch %head\n%head = OpLabel\nOpBranchConditional %c %inside %other\n%inside = OpLabel\n"
        "%q0 = OpAccessChain %to_word %buffer %zero\n"
        + each(n - 1, "%q{i} = OpAccessChain %to_word %q{h}")
        + f"OpBranchConditional %c %head %use\n%use = OpLabel\nOpStore %q{n - 1} %k0\nOpBranch %end\n"
        "%other = OpLabel\nOpStore %p %k0\nOpBranch %end\n%end = OpLabel"
    )


@shape
def invocations(n):
    return shader(size=n)


@shape
def workgroup_words(n):
    return shader(
        declarations=f"%n = OpConstant %t0 {n}\n%t1 = OpTypeArray %t0 %n\n%to_all = OpTypePointer Workgroup %t1\n"
        "%to_one = OpTypePointer Workgroup %t0\n%all = OpVariable %to_all Workgroup",
        body="%q = OpAccessChain %to_one %all %x0\nOpStore %q %k0",
    )


@shape
def descriptors(n):
    return shader(
        "OpDecorate %all DescriptorSet 0\nOpDecorate %all Binding 1",
        f"%n = OpConstant %t0 {n}\n%t1 = OpTypeArray %block %n\n%to_all = OpTypePointer StorageBuffer %t1\n"
        "%all = OpVariable %to_all StorageBuffer",
        "%q = OpAccessChain %to_word %all %x0 %zero\nOpStore %q %k0",
    )


def mlir(body="", attribute="0", aliases=""):
    return f"""{aliases}spirv.module Logical GLSL450 attributes {{a.b = {attribute}}} {{
spirv.func @main(%c: i1) "None" {{
{body}
spirv.Return
}}
}}"""


def nest(n, opening, middle, closing):
    return opening * n + middle + closing * n


@shape
def mlir_selections(n):
    opening = "spirv.mlir.selection {\nspirv.BranchConditional %c, ^then, ^merge\n^then:\n"
    return mlir(nest(n, opening, "", "spirv.Branch ^merge\n^merge:\nspirv.mlir.merge\n}\n"))


@shape
def mlir_generic_regions(n):
    opening = '"spirv.mlir.selection"() <{selection_control = #spirv.selection_control<None>}> ({\n'
    opening += "spirv.BranchConditional %c, ^then, ^merge\n^then:\n"
    return mlir(nest(n, opening, "", "spirv.Branch ^merge\n^merge:\nspirv.mlir.merge\n}) : () -> ()\n"))


@shape
def mlir_modules(n):
    return nest(n, "module {\n", mlir(), "}\n")


@shape
def mlir_ifs(n):
    return "func.func @main(%c: i1) {\n" + nest(n, "scf.if %c {\n", "", "}\n") + "return\n}"


@shape
def mlir_fors(n):
    return (
        "func.func @main(%n: i32) {\n" + each(n, "scf.for %i{i} = %n to %n step %n : i32 {{") + "}\n" * n + "return\n}"
    )


@shape
def mlir_arrays(n):
    return mlir("%u = spirv.Undef : " + nest(n, "!spirv.array<1 x ", "i32", ">"))


@shape
def mlir_structs(n):
    return mlir("%u = spirv.Undef : " + nest(n, "!spirv.struct<(", "i32", ")>"))


@shape
def mlir_named_structs(n):
    return mlir("%u = spirv.Undef : " + each(n, "!spirv.struct<s{i}, (") + "i32" + ")>" * n)


@shape
def mlir_function_types(n):
    return mlir(attribute=nest(n, "(", "i32", ") -> i32"))


@shape
def mlir_lists(n):
    return mlir(attribute=nest(n, "[", "0", "]"))


@shape
def mlir_dictionaries(n):
    return mlir(attribute=nest(n, "{a = ", "0", "}"))


@shape
def mlir_locations(n):
    return mlir("%u = spirv.Undef : i32 loc(" + nest(n, "fused[", '"a":1:1', "]") + ")")


@shape
def mlir_constants(n):
    return mlir(
        "%k = spirv.Constant " + nest(n, "[", "1 : i32", "]") + " : " + nest(n, "!spirv.array<1 x ", "i32", ">")
    )


@shape
def mlir_dense(n):
    tensor = "tensor<" + "1x" * n + "i32>"
    return mlir(
        f"%k = spirv.Constant dense<{nest(n, '[', '1', ']')}> : {tensor} : " + nest(n, "!spirv.array<1 x ", "i32", ">")
    )


@shape
def mlir_splats(n):
    return mlir(each(n, "%k{i} = spirv.Constant dense<{i}> : tensor<60000xi32> : !spirv.array<60000 x i32>"))


@shape
def mlir_aliases(n):
    return mlir(attribute=f"#a{n}", aliases="#a0 = 0\n" + each(n, "#a{i} = [#a{h}]"))


@shape
def mlir_decorated_types(n):
    one = "!t{i} = !spirv.struct<(i32 [Location=" + "[" * 1000 + "!t{h}" + "]" * 1000 + "])>"
    return mlir(attribute=f"!t{n}", aliases="!t0 = i32\n" + each(n, one))


@shape
def mlir_doubling_types(n):
    return mlir(attribute=f"!t{n}", aliases="!t0 = i32\n" + each(n, "!t{i} = (" + "!t{h}, " * 99 + "i32) -> ()"))


@shape
def mlir_doubling_aliases(n):
    return mlir(attribute=f"#a{n}", aliases="#a0 = 0\n" + each(n, "#a{i} = [#a{h}, #a{h}]"))


@shape
def mlir_type_aliases(n):
    return mlir(f"%u = spirv.Undef : !t{n}", aliases="!t0 = i32\n" + each(n, "!t{i} = !spirv.struct<s{i}, (!t{h})>"))


def llvm(body, declarations=""):
    return f"""target triple = "spirv64"
{declarations}
define spir_kernel void @main(ptr addrspace(1) %p, i32 %x0) {{
{body}
ret void
}}"""


@shape
def llvm_types(n):
    types = "%t0 = type {i32}\n" + each(n - 1, "%t{i} = type {{[1 x %t{h}]}}")
    return llvm(f"store %t{n - 1} zeroinitializer, ptr addrspace(1) %p", types)


@shape
def llvm_integer(n):
    return llvm(f"%a = load i{n}, ptr addrspace(1) %p\n%b = add i{n} %a, %a\nstore i{n} %b, ptr addrspace(1) %p")


@shape
def llvm_vector(n):
    kind = f"<{n} x i32>"
    return llvm(f"%a = load {kind}, ptr addrspace(1) %p\n%b = add {kind} %a, %a\nstore {kind} %b, ptr addrspace(1) %p")


if __name__ == "__main__":
    print(SHAPES[sys.argv[1]](int(sys.argv[2])))
