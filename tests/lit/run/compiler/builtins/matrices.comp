// Cooperative matrices give the sums of plain loops, whatever the subgroup's size. Each result is a count of differences.
// REQUIRES: glslang-16
// DEFINE: %{with} =
// DEFINE: %{compile} = %glsl %{with} %s -o %t.spv
// DEFINE: %{run} = whorl run %t.spv --groups 1 --zeros 0.0=4 --print 0.0
// RUN: %{compile} && %{run} | FileCheck %s
// RUN: %{run} --subgroup-size 4 --check | FileCheck %s
// RUN: %{run} --subgroup-size 32 | FileCheck %s
// CHECK: differences = 0

// REDEFINE: %{with} = -DFACTOR=int8_t -DSUM=int32_t
// RUN: %{compile} && %{run} | FileCheck %s
// REDEFINE: %{with} = -DFACTOR=uint8_t -DSUM=uint32_t
// RUN: %{compile} && %{run} --subgroup-size 8 | FileCheck %s
// REDEFINE: %{with} = -DFACTOR=bfloat16_t -DSUM=float -DSMALL_FLOATS
// RUN: %{compile} && %{run} | FileCheck %s
// REDEFINE: %{with} = -DFACTOR=floate4m3_t -DSUM=float16_t -DSMALL_FLOATS
// RUN: %{compile} && %{run} | FileCheck %s
// REDEFINE: %{with} = -DFACTOR=int8_t -DSUM=int8_t -DSATURATES
// RUN: %{compile} && %{run} | FileCheck %s

// RUN: not %{run} --subgroup-size 64 2>&1 | FileCheck %s --check-prefix=PARTIAL
// PARTIAL: error: cooperative matrices need whole subgroups, but a workgroup has 32 invocations and a subgroup 64
// REDEFINE: %{with} = -DROWS=3
// RUN: %{compile} && %{run} | FileCheck %s
// RUN: not %{run} --subgroup-size 16 2>&1 | FileCheck %s --check-prefix=UNEVEN
// UNEVEN: error: {{.*}} a multiple of the subgroup's size, 16
// REDEFINE: %{with} = -DNO_BARRIER
// RUN: %{compile} && not %{run} --check 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: data race: {{.*}} workgroup variable product
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifdef SMALL_FLOATS
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
#endif
#ifndef FACTOR
#define FACTOR float16_t
#define SUM float
#endif
#ifndef ROWS
#define ROWS 8
#endif
#define Sums coopmat<SUM, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseAccumulator>

layout(local_size_x = 32) in;
layout(binding = 0) buffer Result { uint differences; };
shared FACTOR left[ROWS * 16], right[16 * 16];
shared SUM product[ROWS * 16];

void main()
{
    uint me = gl_LocalInvocationIndex;
    for (uint i = me; i < 256; i += 32) {
        right[i] = FACTOR(int(i * 7 % 23) - 11);
        if (i < left.length())
            left[i] = FACTOR(int(i * 5 % 19) - 9);
    }
    barrier();
    if (gl_SubgroupID == 0) {
        coopmat<FACTOR, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseA> a;
        coopmat<FACTOR, gl_ScopeSubgroup, 8, 16, gl_MatrixUseB> b;
        coopMatLoad(a, left, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, right, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
        Sums sums = Sums(2);
        sums = sums * SUM(3) - Sums(2);
        for (int i = 0; i < sums.length(); i++)
            sums[i] += SUM(1);
#ifdef SATURATES
        sums = coopMatMulAdd(a, b, sums, gl_MatrixOperandsSaturatingAccumulation);
#else
        sums = coopMatMulAdd(a, b, sums);
#endif
        coopMatStore(sums, product, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    }
#ifndef NO_BARRIER
    barrier();
#endif
    for (uint i = me; i < product.length(); i += 32) {
        int sum = 5;
        for (uint k = 0; k < 8; k++)
            sum += int(left[i / 16 * 16 + k]) * int(right[i % 16 * 16 + k]);
#ifdef SATURATES
        sum = clamp(sum, -128, 127);
#endif
        if (int(product[i]) != sum)
            atomicAdd(differences, 1);
    }
}
