// Buffers that are reached by address, an array of descriptors, and printf.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl run %t.spv --groups 1 --in @0=address:@1+i32:10,20 --in @1=u64:0+i32:1,2 --push address:@0 --in 'tables[0]=i32:100' --in '0.0[1]=i32:200' --print @0:i32 | FileCheck %s
// CHECK:      0: 111 and 1.50, -2.00
// CHECK-NEXT: 1: 222 and 1.50, -2.00
// CHECK-NEXT: {{.*}} 111 222

// The last buffer that can be reached by address, and the most threads.
// DEFINE: %{run} = whorl run %t.spv --groups 1 --in 'tables[0]=i32:1' --in 'tables[1]=i32:2'
// RUN: %{run} --in @63=u64:0+i32:10,20 --push address:@63 --print @63:i32 | grep '0 0 11 22'
// RUN: not %{run} --zeros @64=16 2>&1 | grep 'there is no @64: buffers that are reached by address go up to @63'
// RUN: %{run} --zeros @0=16 --push address:@0 -j 1024
// RUN: not %{run} --zeros @0=16 --push address:@0 -j 1025 2>&1 | grep 'takes a number from 0 to 1024'
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int values[2]; };
layout(binding = 0) buffer Table { int base; } tables[2];
layout(push_constant) uniform Push { Node first; };

void main()
{
    uint i = gl_LocalInvocationID.x;
    int sum = tables[nonuniformEXT(i)].base;
    for (Node node = first; uvec2(node) != uvec2(0); node = node.next)
        sum += node.values[i];
    first.values[i] = sum;
    debugPrintfEXT("%u: %d and %.2v2f", i, sum, vec2(1.5, -2));
}
