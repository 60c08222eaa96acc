// Faults in what an invocation computes. Each counts even if nothing uses the result.
// REQUIRES: glslangValidator
// DEFINE: %{fault} = NONE
// DEFINE: %{flags} = %t.spv --check --groups 1 --in 0.0=i32:-2147483648,-1,0,0 --subgroup-size 4
// DEFINE: %{expect} = %glsl -D%{fault} %s -o %t.spv && not whorl run %{flags} 2>&1 | FileCheck %s --check-prefix=%{fault}
// RUN: %glsl %s -o %t.spv && whorl run %{flags}
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int least, minus_one, zero, results[]; };

int sometimes(int i)
{
    int kept, many[100];
    if (i == 0)
        kept = many[i] = 1;
#ifdef SECOND_CALL
    return kept;
#else
    return many[0];
#endif
}

void main()
{
    int me = int(gl_LocalInvocationID.x), partly, result = 0, table[4];
    if (me != 6)
        partly = me;
    for (int i = 0; i < (me == 7 ? 3 : 4); i++)
        table[i] = i;
    int copy[4] = table;

    // REDEFINE: %{fault} = UNUSED_READ
    // RUN: %{expect}
    // UNUSED_READ: error: out of bounds: invocation 1 of workgroup 0 reads 4 bytes at offset 16
#ifdef UNUSED_READ
    int unused = results[me];
#endif
    // REDEFINE: %{fault} = UNUSED_QUOTIENT
    // RUN: %{expect}
    // UNUSED_QUOTIENT: error: division by zero in invocation 0
#ifdef UNUSED_QUOTIENT
    int unused = me / zero;
#endif
    // REDEFINE: %{fault} = OVERFLOW
    // RUN: %{expect}
    // OVERFLOW: error: division overflow: invocation 3 of workgroup 0 divides the least integer by -1
#ifdef OVERFLOW
    result = (least + (me ^ 3)) / minus_one;
#endif
    // REDEFINE: %{fault} = ELEMENT
    // RUN: %{expect}
    // ELEMENT: error: uninitialized value: invocation 7 of workgroup 0 stores a value in {{.*}} comes from copy
#ifdef ELEMENT
    result = copy[me % 4];
#endif
    // REDEFINE: %{fault} = SHUFFLED
    // RUN: %{expect}
    // SHUFFLED: error: uninitialized value: invocation 7 {{.*}} comes from partly
#ifdef SHUFFLED
    result = subgroupShuffleXor(partly, 1);
#else
    result += subgroupShuffleXor(partly, 2) + copy[me % 3];
#endif
    // REDEFINE: %{fault} = SUMMED
    // RUN: %{expect}
    // SUMMED: error: uninitialized value: invocation 7 {{.*}} comes from partly
#ifdef SUMMED
    result = subgroupAdd(partly);
#endif
    // REDEFINE: %{fault} = VOTED
    // RUN: %{expect}
    // VOTED: error: uninitialized value: invocation 7 {{.*}} comes from partly
#ifdef VOTED
    result = int(subgroupBallot(partly > 0).x);
#endif
    // REDEFINE: %{fault} = PRINTED
    // RUN: %{expect}
    // PRINTED: error: uninitialized value: invocation 6 of workgroup 0 prints a value
#ifdef PRINTED
    debugPrintfEXT("%d", partly);
#endif
    // REDEFINE: %{fault} = SECOND_CALL
    // RUN: %{expect}
    // SECOND_CALL: error: uninitialized value: {{.*}} comes from kept
    // REDEFINE: %{fault} = SECOND_ARRAY
    // RUN: %{expect}
    // SECOND_ARRAY: error: uninitialized value: {{.*}} comes from many
#if defined(SECOND_CALL) || defined(SECOND_ARRAY)
    for (int i = 0; i < 2; i++)
        result += sometimes(i);
#endif
    if (me == 7)
        results[0] = result;
}
