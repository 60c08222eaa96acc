// REQUIRES: clang, opt
// DEFINE: %{clang} = clang -cl-std=CL2.0 -target spir64 -c -emit-llvm %s
// RUN: %{clang} -g -O0 -o %t.bc
// RUN: whorl convert %t.bc -o %t.spv && whorl dis %t.spv | FileCheck %s --check-prefix=OPENCL
// RUN: whorl convert %t.spv -o %t.back.bc && %verify %t.back.bc | FileCheck %s --check-prefixes=CHECK,CYCLE
// RUN: whorl translate %t.bc --spirv-debug-info-version=nonsemantic-shader-100 --spirv-ext=+SPV_KHR_non_semantic_info -o %t.spv
// RUN: whorl val %t.spv && whorl dis %t.spv | FileCheck %s --check-prefix=SHADER
// RUN: whorl translate -r %t.spv -o %t.back.bc && %verify %t.back.bc | FileCheck %s --check-prefixes=CHECK,BARE
// OPENCL: OpExtInstImport "OpenCL.DebugInfo.100"
// SHADER: OpExtInstImport "NonSemantic.Shader.DebugInfo.100"

// Optimized, the code is the same with and without it.
// RUN: %{clang} -g -O2 -o %t.bc && whorl convert %t.bc -o %t.spv
// RUN: whorl convert %t.spv -o %t.back.bc && %verify %t.back.bc | FileCheck %s --check-prefix=FAST
// RUN: %{clang} -O2 -o %t.plain.bc
// RUN: whorl opt %t.spv --strip-debug -o %t.stripped.spv && whorl opt %t.plain.bc --strip-debug -o %t.plain.spv
// RUN: whorl dis %t.stripped.spv | sed -n '/OpFunction /,$p' | grep -o 'Op[A-Za-z]*' > %t.with
// RUN: whorl dis %t.plain.spv | sed -n '/OpFunction /,$p' | grep -o 'Op[A-Za-z]*' | diff - %t.with
// RUN: whorl run %t.spv --groups 1 --local 1 --in 0=i32:5,0 --print 0:i32 | FileCheck %s --check-prefix=RESULT
// RESULT: 5 19

// RUN: %{clang} -gline-tables-only -O2 -o %t.bc
// RUN: whorl convert %t.bc --to spvasm -o - | FileCheck %s --check-prefix=LINES --implicit-check-not=Debug
// LINES: OpLine

// CHECK-DAG: !DIDerivedType(tag: DW_TAG_typedef, name: "count", {{.*}}line: [[@LINE+1]],
typedef unsigned short count;
// CHECK-DAG: !DIEnumerator(name: "BELOW", value: -1)
enum side { BELOW = -1, ABOVE = 1 };
// CHECK-DAG: !DICompositeType(tag: DW_TAG_union_type, name: "cell", {{.*}}size: 512,
// CHECK-DAG: !DICompositeType(tag: DW_TAG_array_type, {{.*}}size: 128, flags: DIFlagVector
typedef union { float3 few; int16 many; } cell;

// CYCLE-DAG: ![[NODE:[0-9]+]] = !DICompositeType(tag: DW_TAG_structure_type, name: "node", {{.*}}size: 256, elements:
// BARE-DAG: ![[NODE:[0-9]+]] = !DICompositeType(tag: DW_TAG_structure_type, name: "node", {{.*}}DIFlagFwdDecl
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: ![[NODE]], size: 64, dwarfAddressSpace: 1)
struct node {
    global struct node *next;
    // CHECK-DAG: !DIDerivedType(tag: DW_TAG_member, name: "grid", {{.*}}line: [[@LINE+1]], {{.*}}size: 96, offset: 64)
    count grid[2][3];
    const volatile global void *anything;
};

// CHECK-DAG: @gain = {{.*}}!dbg
// CHECK-DAG: !DIGlobalVariable(name: "gain", {{.*}}line: [[@LINE+1]], {{.*}}isLocal: false, isDefinition: true)
global int gain = 3;

// FAST-DAG: ![[SCALE:[0-9]+]] = distinct !DISubprogram(name: "scale",
// FAST-DAG: !DILocation(line: [[@LINE+5]], {{.*}}scope: ![[SCALE]], inlinedAt:
// FAST-DAG: #dbg_value(i32 %{{[0-9]+}},
// CHECK-DAG: !DILocalVariable(name: "by", arg: 2, {{.*}}line: [[@LINE+1]],
static int scale(int x, enum side by)
{
    return x * gain + by;
}

kernel void work(global int *data)
{
    // CHECK-DAG: #dbg_declare(ptr %{{[0-9]+}},
    struct node head = {0};
    cell spare;
    // CHECK-DAG: !DILexicalBlock({{.*}}line: [[@LINE+1]], column: 5)
    {
        long wide = data[0] + 1L;
        data[1] = scale(wide, ABOVE);
    }
}
