// -O must not take a specialization constant's default for its value: not in a branch, a loop, an array's length or the workgroup's size.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl run out.spv --groups 1 --spec 0=u32:2 --spec 1=u32:4 --spec 2=u32:1 --zeros 0.0=12 --print 0.0:u32 | FileCheck %s
// CHECK: 142 143 0{{$}}
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint N = 1;
layout(constant_id = 2) const uint EXTRA = 0;
layout(binding = 0) buffer Result { uint result[]; };

void main() {
    uint id = gl_LocalInvocationID.x, steps[N];
    for (uint i = 0; i < N; i++)
        steps[i] = 10 * (i + 1);
    result[id] = steps[N - 1] + gl_WorkGroupSize.x + id;
    if (EXTRA != 0)
        result[id] += 100;
}
