// A write that is coherent only in its workgroup reaches another workgroup if a second invocation takes it further.
// The same holds at the other end, for a read that is coherent only in its workgroup.
// REQUIRES: glslangValidator
// DEFINE: %{check} = whorl run %t.spv --check --groups 2 --zeros 0.0=16 --subgroup-size 4
// RUN: %glsl -DFENCE %s -o %t.spv && %{check}
// RUN: %glsl -DUPDATE %s -o %t.spv && %{check}
// RUN: %glsl -DUPDATE -DNEIGHBOUR %s -o %t.spv && %{check}
// RUN: %glsl -DFENCE -DNEIGHBOUR %s -o %t.spv && %{check}
// RUN: %glsl %s -o %t.spv && not %{check} 2>&1 | FileCheck %s
// RUN: %glsl -DFENCE -DNEIGHBOUR -DUNREAD %s -o %t.spv && not %{check} 2>&1 | FileCheck %s
// CHECK: error: data race: {{.*}} of workgroup 1 reads byte 0 {{.*}} not coherent in a scope that holds both
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = 8) in;
layout(binding = 0) buffer Near { workgroupcoherent uint near; uint flag, results[]; };
layout(binding = 0) buffer Far { devicecoherent uint far; };

void main()
{
    uint me = gl_GlobalInvocationID.x;
    if (me == 5)
        near = 7;
    if (me == 8) {
        while (atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 0) {}
#ifndef UNREAD
        results[0] = far;
#endif
    }
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    if (me == 0) {
#if defined(UPDATE)
        atomicAdd(far, 1u, gl_ScopeDevice, 0, 0);
#elif defined(FENCE)
        memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable);
#endif
        atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    }
#ifdef NEIGHBOUR
    if (me == 13)
        results[1] = near;
#endif
}
