// What a loop computes anew each time moves before it, but not a division that its bound guards. A loop that asks for it
// is unrolled, with its breaks, and one whose results nothing uses goes.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: %glsl %s -o %t.spv && whorl opt -O %t.spv -o %t.out.spv && whorl dis %t.out.spv | FileCheck %s
// RUN: whorl run %t.out.spv --check --groups 1 --in 0.0=u32:0,3,0,0 --print 0.0:u32 | grep -w '0 3 0 6'
// RUN: whorl run %t.out.spv --check --groups 1 --in 0.0=u32:2,9,0,0 --print 0.0:u32 | grep -w '2 9 170 10'
// CHECK: OpIMul
// CHECK: OpLoopMerge
// CHECK: OpUDiv
// CHECK-NOT: OpLoopMerge
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint count, factor, total, steps; };

void main() {
    uint n = count, f = factor, sum = 0, unused = 1, last = 0;
    for (uint i = 0; i < n; i++)
        sum += f * f + f / n;
    for (uint i = 0; i < n; i++)
        unused *= i;
    total = sum;
    [[unroll]] for (uint i = 1; i <= 4; i++) {
        last += i;
        if (i == f)
            break;
    }
    steps = last;
}
