// REQUIRES: glslang-16, opt
// RUN: glslangValidator --target-env vulkan1.1 -gVS %s -o %t.spv
// RUN: whorl convert %t.spv -o %t.bc && %verify %t.bc | FileCheck %s
// RUN: opt -O2 %t.bc -o %t.fast.bc && whorl convert %t.fast.bc --target-env vulkan1.1 -o %t.fast.spv
// RUN: whorl dis %t.fast.spv | FileCheck %s --check-prefix=FAST
// RUN: whorl convert %t.fast.spv -o %t.again.bc && %verify %t.again.bc | FileCheck %s --check-prefix=AGAIN
// RUN: whorl convert %t.bc --target-env vulkan1.1 -o %t.back.spv
// RUN: for module in %t.spv %t.back.spv %t.fast.spv; do \
// RUN:   whorl run $module --groups 1 --in 0.0=u32:4,0 --print 0.0:u32 | FileCheck %s --check-prefix=RESULT || exit 1; done
// RESULT: 4 14

// FAST-NOT: OpCapability Int64
// FAST: OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
// FAST: DebugInlinedAt
// FAST: DebugFunctionDefinition
// FAST: DebugValue
// AGAIN-DAG: #dbg_value(i32 %
// AGAIN-DAG: !DILocalVariable(name: "sum",
// AGAIN-DAG: !DILocation({{.*}}inlinedAt:

// RUN: grep -v spirv.Extension %t.bc.ll | whorl convert - --to spvasm -o - 2>&1 | FileCheck %s --check-prefix=LINES
// LINES: warning: of the debug information only lines are kept; {{.*}} --spirv-ext=+SPV_KHR_non_semantic_info
// LINES-NOT: DebugInfo
// LINES: OpLine
#version 450
layout(local_size_x = 1) in;
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_member, name: "result", {{.*}}size: 32, offset: 32
layout(binding = 0) buffer Data { uint limit; uint result; } data;

// CHECK-DAG: distinct !DISubprogram(name: "squares", {{.*}}DISPFlagDefinition
uint squares(uint limit)
{
    // CHECK-DAG: #dbg_declare(ptr %sum,
    // CHECK-DAG: !DILocalVariable(name: "sum", {{.*}}line: [[@LINE+1]],
    uint sum = 0;
    for (uint i = 0; i < limit; i++) {
        if (sum > 100)
            return sum;
        sum += i * i;
    }
    return sum;
}

void main()
{
    data.result = squares(data.limit);
}
