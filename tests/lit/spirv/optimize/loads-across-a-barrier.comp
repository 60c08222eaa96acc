// Another invocation writes between two barriers, so neither this one's store nor its first load gives the value of the second.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl run out.spv --check --groups 1 --zeros 0.0=16 --print 0.0:u32 | FileCheck %s
// CHECK: 104 201 302 403{{$}}
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Result { uint result[]; };
shared uint tile[4];

void pass_on(uint id, uint value) {
    barrier();
    tile[(id + 1) % 4] = value;
    barrier();
}

void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = id + 1;
    uint before = tile[id];
    pass_on(id, before);
    result[id] = before * 100 + tile[id];
}
