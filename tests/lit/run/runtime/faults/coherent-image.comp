// Between workgroups an image must be coherent, as a buffer must, in either memory model.
// REQUIRES: glslangValidator
// DEFINE: %{check} = whorl run %t.spv --check --groups 2 --zeros 0.0=4 --image 0.1=r32ui,1
// RUN: %glsl -DIMAGE=coherent %s -o %t.spv && %{check}
// RUN: %glsl -DIMAGE= %s -o %t.spv && not %{check} 2>&1 | FileCheck %s
// RUN: %glsl -DEXPLICIT -DIMAGE=devicecoherent %s -o %t.spv && %{check}
// RUN: %glsl -DEXPLICIT -DIMAGE=workgroupcoherent %s -o %t.spv && not %{check} 2>&1 | FileCheck %s
// CHECK: error: data race: {{.*}} not coherent in a scope that holds both
#version 450
#extension GL_KHR_memory_scope_semantics : require
#ifdef EXPLICIT
#pragma use_vulkan_memory_model
#endif
layout(local_size_x = 1) in;
layout(binding = 0) buffer Lock { uint ticket; };
layout(binding = 1, r32ui) uniform IMAGE uimageBuffer texels;

void main()
{
    atomicAdd(ticket, 1u, gl_ScopeDevice, gl_StorageSemanticsImage, gl_SemanticsAcquire);
    imageStore(texels, 0, imageLoad(texels, 0) + 1);
    atomicAdd(ticket, 1u, gl_ScopeDevice, gl_StorageSemanticsImage, gl_SemanticsRelease);
}
