// The last workgroup to finish sums what all have written. Without the Vulkan memory model, that takes a fence on each
// side of the counter, and data that is declared coherent.
// REQUIRES: glslangValidator
// DEFINE: %{flags} = %t.spv --check --groups 300 --zeros 0.0=1208
// RUN: %glsl -DBLOCK=coherent -DMEMBER= "-DFENCE=memoryBarrierBuffer()" %s -o %t.spv
// RUN: whorl run %{flags} --print 0.0:u32 | FileCheck %s
// RUN: %glsl -DBLOCK= -DMEMBER=coherent "-DFENCE=memoryBarrier()" %s -o %t.spv
// RUN: whorl run %{flags} --print 0.0:u32 | FileCheck %s
// CHECK: 300 44850 0 1 2
// RUN: %glsl -DBLOCK= -DMEMBER= "-DFENCE=memoryBarrierBuffer()" %s -o %t.spv
// RUN: not whorl run %{flags} 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: error: data race: invocation 0 of workgroup 299 reads {{.*}} not coherent in a scope that holds both
// RUN: %glsl -DBLOCK=coherent -DMEMBER= "-DFENCE=groupMemoryBarrier()" %s -o %t.spv
// RUN: not whorl run %{flags} 2>&1 | FileCheck %s --check-prefix=NARROW
// NARROW: error: data race: invocation 0 of workgroup 299 reads {{.*}} with no order between them
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) BLOCK buffer Data { uint done; uint total; MEMBER uint parts[]; };

void main()
{
    if (gl_LocalInvocationID.x == 3)
        parts[gl_WorkGroupID.x] = gl_WorkGroupID.x;
    FENCE;
    barrier();
    if (gl_LocalInvocationID.x != 0)
        return;
    FENCE;
    if (atomicAdd(done, 1) == gl_NumWorkGroups.x - 1) {
        FENCE;
        for (uint i = 0; i < gl_NumWorkGroups.x; i++)
            total += parts[i];
    }
}
