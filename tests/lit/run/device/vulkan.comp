// REQUIRES: vulkan, glslangValidator
// RUN: glslangValidator --quiet --target-env vulkan1.1 %s -o %t.spv
// DEFINE: %{run} = whorl run %t.spv --device vulkan --groups 2 --in Offsets=u32:100 --in 'parts[0]=u32:1,2,3,4'
// DEFINE: %{rest} = --in '2.5[1]=u32:10,20,30,40' --zeros results=16 --push u32:2

// RUN: %{run} %{rest} --print results:u32 | FileCheck %s
// CHECK: 112 124 136 148

// The last value of a constant counts. Each run starts from the same zeros.
// RUN: %{run} %{rest} --print 0.1:u32 --spec 7=u32:5 --spec 7=u32:1000 --spec 8=u32:1 --repeat 3 2>&1 | FileCheck %s --check-prefix SPEC
// SPEC: 2224 2248 2272 2296
// SPEC-NEXT: compile_ms={{[0-9.]+}} dispatch_ms={{[0-9.]+}}
// SPEC-NEXT: device={{.+}}

// RUN: not %{run} --zeros results=16 --push u8:2 2>&1 | FileCheck %s --check-prefix MISSING
// MISSING-DAG: error: buffer 2.5[1] (parts) is not bound
// MISSING-DAG: error: the push constant block (Push) has 1 bytes, but needs at least 4

// RUN: not %{run} %{rest} --subgroup-size 1 2>&1 | FileCheck %s --check-prefix SUBGROUP
// SUBGROUP: has subgroups of {{.*}} invocations, not 1

// RUN: not %{run} %{rest} --spec 0=u32:16384 2>&1 | FileCheck %s --check-prefix LIMIT
// LIMIT: main needs 16384 invocations in a workgroup, but {{.*}} allows
#version 450
layout(local_size_x = 2, local_size_x_id = 0) in;
layout(constant_id = 7) const uint bias = 0;
layout(constant_id = 8) const bool doubled = false;
layout(push_constant) uniform Push { uint factor; };
layout(binding = 0) uniform Offsets { uint offset; };
layout(binding = 1) buffer Results { uint values[]; } results;
layout(binding = 2) uniform sampler2D unused;
layout(set = 2, binding = 5) readonly buffer Part { uint values[]; } parts[2];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results.values[i] += (parts[0].values[i] * factor + parts[1].values[i] + offset + bias) * (doubled ? 2 : 1);
}
