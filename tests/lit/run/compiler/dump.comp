// --dump-lir shows the code after each pass, and verifies it. This kernel takes every pass but the one for tails.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl compile %t.spv -o %t.o --dump-lir 2>&1 | FileCheck %s --implicit-check-not=error
// CHECK: ; after flatten
// CHECK-NEXT: function @kernel
// CHECK: = INPUT [0] -> i32
// CHECK: ; after unroll
// CHECK: ; after split_pointers
// CHECK: BARRIER
// CHECK: = MATH tan
// CHECK: ; after vectorize
// CHECK: x float>
// CHECK: ; after finish
// CHECK: call @Sleef_tan
// RUN: whorl run %t.spv --groups 1 --zeros 0.0=256 --check --dump-lir 2>&1 | FileCheck %s --check-prefix=CHECKS
// CHECKS: ; after add_checks
// CHECKS: = HOOK
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main()
{
    uint me = gl_LocalInvocationID.x;
    tile[me] = data[me];
    barrier();
    float sum = 0;
    for (uint i = 0; i < 4; i++)
        sum += tile[me ^ i];
    data[me] = tan(sum);
}
