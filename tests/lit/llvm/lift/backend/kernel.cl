// In a kernel, clang's SPIR-V built-ins become OpenCL.std's instructions, or formulas.
// REQUIRES: clang
// RUN: clang -cl-std=CL2.0 -target spirv64 -O1 -c -emit-llvm %s -o %t.bc && whorl convert %t.bc -o %t.spv
// RUN: whorl run %t.spv --groups 2 --local 1 --in 0=f32:3,4,0,0,0,0,0,0,0,0 --print 0:f32 | FileCheck %s
// CHECK: 3 4 5 -4 21 1 5 -4 21 1{{$}}

float2 reflect(float2, float2) __asm("llvm.spv.reflect.v2f32");

kernel void k(global float *io)
{
    float2 v = (float2)(io[0], io[1]);
    global float *own = io + 2 + 4 * __builtin_spirv_global_invocation_id(0);
    own[0] = __builtin_spirv_length(v);
    own[1] = reflect(v, (float2)(0, 1)).y;
    own[2] = 10 * __builtin_spirv_num_workgroups(0) + __builtin_spirv_workgroup_size(5);
    own[3] = __builtin_spirv_generic_cast_to_ptr_explicit((generic float *)own, 5) != 0;
}
