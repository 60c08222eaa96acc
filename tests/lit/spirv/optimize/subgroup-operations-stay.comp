// A subgroup operation counts the invocations that reach it, so it neither sinks into a branch, nor rises out of two, nor merges
// with an equal one outside.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl run out.spv --groups 1 --subgroup-size 8 --zeros 0.0=32 --print 0.0:u32 | FileCheck %s
// CHECK: 83 83 83 5 5 5 5 5{{$}}
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { uint result[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uint everyone = subgroupAdd(1u);
    if (id < 3)
        result[id] = everyone * 10 + subgroupAdd(1u);
    else
        result[id] = subgroupAdd(1u);
}
