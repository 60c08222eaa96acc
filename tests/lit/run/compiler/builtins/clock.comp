// The clock goes on while a shader works, as one number and as two words.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl run %t.spv --groups 1 --zeros 0.0=8 --print 0.0 | FileCheck %s
// RUN: whorl run %t.spv --groups 1 --zeros 0.0=8 --print 0.0 --check | FileCheck %s
// CHECK: later = 8
#version 450
#extension GL_ARB_shader_clock : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { uint later, work; };

void main()
{
    uint64_t start = clockARB();
    for (int i = 0; i < 10000; i++)
        atomicXor(work, i);
    if (packUint2x32(clock2x32ARB()) > start)
        atomicAdd(later, 1);
}
