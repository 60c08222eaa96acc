// A group operation before a `break` or a `return` is run only by the invocations of one iteration.
// REQUIRES: glslangValidator, opt
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: whorl convert %t.spv -o %t.ll
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: opt -O2 %t.ll -o %t.bc
// DEFINE: %{run} = --groups 1 --in 0.0=u32:0,1,0,2 --print 0.0 | FileCheck %s
// RUN: whorl run %t.spv %{run}
// RUN: whorl run %t.ll %{run}
// RUN: whorl run %t.bc %{run}
// CHECK: 2422 1411 2422 1411

// IR: %[[ENTRY:[0-9]+]] = call token @llvm.experimental.convergence.entry()
// IR: %[[LOOP:[0-9]+]] = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %[[ENTRY]]) ]
// IR: GroupNonUniformIAdd{{.*}} [ "convergencectrl"(token %[[LOOP]]) ]

// With no group operation in a loop, there are no tokens.
// RUN: glslangValidator -V --target-env vulkan1.1 -DONLY_AFTER %s -o %t.spv
// RUN: whorl convert %t.spv --to ll -o - | not grep token
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

uint returning(uint key)
{
    for (uint i = 0; i < 8; i++)
        if (i == key)
            return subgroupAdd(1);
    return 0;
}

void main()
{
    uint key = data[gl_LocalInvocationIndex], sum = 0;
#ifndef ONLY_AFTER
    for (uint i = 0; i < 8; i++) {
        if (i == key) {
            sum += subgroupAdd(1);
            break;
        }
    }
    for (uint i = 0; i < 8; i++) {
        if (i == key) {
            for (uint j = 0; j < 10; j++)
                sum += subgroupAdd(1);
            break;
        }
    }
    sum += 1000 * returning(key);
#endif
    data[gl_LocalInvocationIndex] = sum + subgroupAdd(100);
}
