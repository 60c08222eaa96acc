// Each invocation writes an element and reads another's. A barrier between must order that memory, and wait for both.
// REQUIRES: glslangValidator
// DEFINE: %{with} =
// DEFINE: %{flags} = %t.spv --check --groups 2 --zeros 0.0=384 --zeros 0.1=384 --subgroup-size 8
// DEFINE: %{passes} = %glsl %{with} %s -o %t.spv && whorl run %{flags}
// DEFINE: %{races} = %glsl %{with} %s -o %t.spv && not whorl run %{flags} 2>&1 | FileCheck %s --check-prefix

// GLSL's barrier() orders shared memory alone. For a buffer, each writer needs a fence between its write and the barrier.
// REDEFINE: %{with} = -DITEMS=near "-DWAIT=barrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=barrier()"
// RUN: %{races}=UNORDERED
// UNORDERED: error: data race: {{.*}} before a barrier that does not order this memory
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=memoryBarrierBuffer(); barrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=groupMemoryBarrier(); barrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=barrier(); memoryBarrierBuffer()"
// RUN: %{races}=UNORDERED
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=if (me != 21) memoryBarrierBuffer(); barrier()"
// RUN: %{races}=ONE
// ONE: error: data race: invocation 5 of workgroup 0 reads {{.*}} which invocation 21 of workgroup 0 writes
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=memoryBarrierBuffer(); far[own] = 1; barrier()"
// RUN: %{races}=UNORDERED

// A fence waits for nobody, and a subgroup's barrier only for the subgroup's active invocations.
// REDEFINE: %{with} = -DITEMS=near -DOTHER=1 "-DWAIT=memoryBarrier()"
// RUN: %{races}=NONE
// NONE: error: data race: {{.*}} with no barrier between them
// REDEFINE: %{with} = -DITEMS=near -DOTHER=1 "-DWAIT=subgroupBarrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=far -DOTHER=1 "-DWAIT=subgroupBarrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=near -DOTHER=1 "-DWAIT=if (me != 2) subgroupBarrier()"
// RUN: %{races}=NONE
// REDEFINE: %{with} = -DITEMS=far "-DWAIT=subgroupBarrier()"
// RUN: %{races}=NONE

// A write must come after all the reads, of which there are many: here one of them is not released.
// REDEFINE: %{with} = -DITEMS=far -DMANY=99 "-DWAIT=memoryBarrierBuffer(); barrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=far -DMANY=21 "-DWAIT=memoryBarrierBuffer(); barrier()"
// RUN: %{races}=MANY
// MANY: error: data race: invocation 0 of workgroup 0 writes {{.*}} which invocation 21 of workgroup 0 reads

// Reading a tile is safe until the next iteration writes it.
// REDEFINE: %{with} = -DITEMS=near "-DAGAIN=barrier()" "-DWAIT=barrier()"
// RUN: %{passes}
// REDEFINE: %{with} = -DITEMS=near "-DAGAIN=" "-DWAIT=barrier()"
// RUN: %{races}=NONE
#version 450
#extension GL_KHR_shader_subgroup_basic : require
#ifndef OTHER
#define OTHER 16
#endif

layout(local_size_x = 32) in;
layout(binding = 0) buffer Far { uint far[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint near[64];

void main()
{
    uint me = gl_LocalInvocationID.x, own = gl_GlobalInvocationID.x, sum = 0;
#ifdef AGAIN
    for (int i = 0; i < 2; i++)
#endif
    {
        ITEMS[own] = me;
        WAIT;
        sum += ITEMS[own ^ OTHER];
#ifdef AGAIN
        AGAIN;
#endif
    }
#ifdef MANY
    for (int i = 0; i < 9; i++)
        sum += ITEMS[own - me];
    if (me != MANY)
        memoryBarrierBuffer();
    barrier();
    if (me == 0)
        ITEMS[own] = sum;
#endif
    results[own] = sum;
}
