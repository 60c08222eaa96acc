// A small buffer that is only added to is summed in each thread's own copy. The totals are those of atomic additions.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// DEFINE: %{run} = whorl run %t.spv --in 0.0=u32:1000,0,0,0 --in 0.1=u64:7 --zeros 0.2=4 --print 0.0 --print 0.1 --print 0.2
// RUN: %{run} --groups 300 -j 3 | FileCheck %s
// CHECK: bins = 4840 3840 3840 3840
// CHECK: total = -82463372083193
// CHECK: tickets = 19200

// A large one is not.
// RUN: whorl run %t.spv --zeros 0.0=1000000 --zeros 0.1=8 --zeros 0.2=4 --groups 5 --print 0.0 | FileCheck %s --check-prefix=LARGE
// LARGE: bins = 64 64 64 64 64 0 0
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Bins { uint bins[]; };
layout(binding = 1) buffer Total { int64_t total; };
layout(binding = 2) buffer Tickets { uint tickets; };

void main()
{
    // Each ticket is given once. The last bin lies outside a buffer of four.
    atomicAdd(bins[atomicAdd(tickets, 1) % 5], 1);
    atomicAdd(total, -(1l << 32));
}
