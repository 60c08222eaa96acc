// One invocation writes a word and raises a flag, and a later one sees the flag and reads the word. Under the Vulkan
// memory model that is right only if every link of the chain is there, and reaches far enough.
// REQUIRES: glslangValidator
// DEFINE: %{with} =
// DEFINE: %{check} = whorl run %t.spv --check --groups 2 --zeros 0.0=12 --subgroup-size 4
// DEFINE: %{run} = %glsl %{with} %s -o %t.spv && not %{check}
// DEFINE: %{passes} = %glsl %{with} %s -o %t.spv && %{check} --print 0.0:u32 | FileCheck %s --check-prefix=PASSED
// DEFINE: %{unordered} = %{run} 2>&1 | FileCheck %s --check-prefixes=RACE,UNORDERED
// DEFINE: %{unseen} = %{run} 2>&1 | FileCheck %s --check-prefixes=RACE,UNSEEN
// PASSED: 7 {{[0-9]+}} 7
// RACE: error: data race: invocation {{.*}} reads byte 0 of buffer 0.0
// UNORDERED-SAME: {{with no order between them|with no barrier between them|does not order this memory}}
// UNSEEN-SAME: before, but the accesses are not coherent in a scope that holds both

// RUN: %{passes}

// Each side needs its order, for the word's storage.
// REDEFINE: %{with} = -DRELEASE=0
// RUN: %{unordered}
// REDEFINE: %{with} = -DACQUIRE=0
// RUN: %{unordered}
// REDEFINE: %{with} = -DSTORAGE=gl_StorageSemanticsShared
// RUN: %{unordered}

// Fences serve as well, within their scope.
// REDEFINE: %{with} = -DFENCE=gl_ScopeDevice
// RUN: %{passes}
// REDEFINE: %{with} = -DFENCE=gl_ScopeWorkgroup
// RUN: %{unordered}
// REDEFINE: %{with} = -DFENCE=gl_ScopeWorkgroup -DREADER=4
// RUN: %{passes}
// REDEFINE: %{with} = -DFENCE=gl_ScopeSubgroup -DREADER=4
// RUN: %{unordered}
// REDEFINE: %{with} = -DFENCE=gl_ScopeSubgroup -DREADER=1
// RUN: %{passes}

// What is written after the release is not covered by it.
// REDEFINE: %{with} = -DLATE_WRITE
// RUN: %{unordered}

// A third invocation's relaxed update continues the release sequence, and its store ends it.
// REDEFINE: %{with} = -DBETWEEN=atomicAdd
// RUN: %{passes}
// REDEFINE: %{with} = -DBETWEEN=atomicStore
// RUN: %{unordered}

// The word must be coherent that far, or else be made available and visible.
// REDEFINE: %{with} = -DWORD=workgroupcoherent
// RUN: %{unseen}
// REDEFINE: %{with} = -DWORD=workgroupcoherent -DREADER=4
// RUN: %{passes}
// REDEFINE: %{with} = -DWORD=nonprivate -DAVAILABLE -DVISIBLE
// RUN: %{passes}
// REDEFINE: %{with} = -DWORD=nonprivate -DAVAILABLE -DVISIBLE -DFENCE=gl_ScopeDevice
// RUN: %{passes}
// REDEFINE: %{with} = -DWORD=nonprivate -DAVAILABLE
// RUN: %{unseen}
// REDEFINE: %{with} = -DWORD=nonprivate -DVISIBLE
// RUN: %{unseen}
// REDEFINE: %{with} = -DWORD=restrict -DAVAILABLE -DVISIBLE
// RUN: %{unseen}

// Barriers lengthen the chain at both ends, so that others may write and read the word.
// REDEFINE: %{with} = -DCHAIN=BOTH -DWORD=nonprivate -DAVAILABLE -DVISIBLE
// RUN: %{passes}
// REDEFINE: %{with} = -DCHAIN=BOTH -DWORD=nonprivate -DVISIBLE
// RUN: %{unseen}
// REDEFINE: %{with} = -DCHAIN=0 -DWORD=nonprivate -DAVAILABLE -DVISIBLE
// RUN: %{unseen}
// REDEFINE: %{with} = -DCHAIN=0
// RUN: %{passes}
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#ifndef WORD
#define WORD devicecoherent
#endif
#ifndef READER
#define READER 8
#endif
#ifndef STORAGE
#define STORAGE gl_StorageSemanticsBuffer
#endif
#ifdef AVAILABLE
#define RELEASE (gl_SemanticsRelease | gl_SemanticsMakeAvailable)
#elif !defined(RELEASE)
#define RELEASE gl_SemanticsRelease
#endif
#ifdef VISIBLE
#define ACQUIRE (gl_SemanticsAcquire | gl_SemanticsMakeVisible)
#elif !defined(ACQUIRE)
#define ACQUIRE gl_SemanticsAcquire
#endif
#define BOTH (gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible)
#define ORDER(order) gl_ScopeDevice, (order) != 0 ? STORAGE : 0, order

layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { WORD uint word; uint flag; uint result; };

void raise()
{
#ifdef FENCE
    memoryBarrier(FENCE, STORAGE, RELEASE);
    atomicStore(flag, 1u, ORDER(0));
#else
    atomicStore(flag, 1u, ORDER(RELEASE));
#endif
}

void await()
{
#ifdef FENCE
    while (atomicLoad(flag, ORDER(0)) == 0) {}
    memoryBarrier(FENCE, STORAGE, ACQUIRE);
#else
    while (atomicLoad(flag, ORDER(ACQUIRE)) == 0) {}
#endif
}

void main()
{
    uint me = gl_WorkGroupID.x * 8 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
#ifdef CHAIN
    if (me == 5)
        word = 7;
    if (me == 8)
        await();
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, STORAGE, gl_SemanticsAcquireRelease | CHAIN);
    if (me == 0)
        raise();
    if (me == 13)
        result = word;
#else
    if (me == 0) {
        word = 7;
        raise();
#ifdef LATE_WRITE
        word = 7;
#endif
    }
#ifdef BETWEEN
    if (me == 6)
        BETWEEN(flag, 1u, ORDER(0));
#endif
    if (me == READER) {
        await();
        result = word;
    }
#endif
}
