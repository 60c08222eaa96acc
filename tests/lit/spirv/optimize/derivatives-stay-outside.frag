// A derivative and an implicit level of detail need all four neighbours. They must not sink into the one branch that uses them.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not='OpVariable {{.*}} Function'
// CHECK-NOT: OpBranchConditional
// CHECK-DAG: OpDPdx
// CHECK-DAG: OpImageSampleImplicitLod
// CHECK: OpBranchConditional
#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) buffer Log { vec4 seen; };
layout(location = 0) in vec2 uv;

void main() {
    float slope = dFdx(uv.x);
    vec4 texel = texture(map, uv);
    if (uv.y > 0.5)
        seen = texel * slope;
}
