// An atomic writes memory: it stays though its result is unused, the store before it is not dead, and the load after it is new.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl run out.spv --groups 1 --in 0.0=u32:7,0,0,0 --print 0.0:u32 | FileCheck %s
// CHECK: 17 7 17 43{{$}}
#version 450
layout(binding = 0) buffer Data { uint count, before, after, most; };
shared uint largest;

void main() {
    before = count;
    atomicAdd(count, 5);
    atomicAdd(count, 5);
    after = count;
    largest = 40;
    uint old = atomicMax(largest, 3);
    largest = 3;
    most = old + largest;
}
