// Once --spec has switched the fog off, -O drops its branch and the buffer that only it read. The other constant stays open.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt in.spv --spec 1=false -O -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not='Binding 1' --implicit-check-not=OpBranchConditional
// RUN: whorl run out.spv --groups 1 --spec 2=f32:3 --in 0.0=f32:7 --print 0.0:f32 | grep -w 21
// CHECK: Binding 0
#version 450
layout(constant_id = 1) const bool FOG = true;
layout(constant_id = 2) const float GAIN = 1.0;
layout(binding = 0) buffer Colours { float colours[]; };
layout(binding = 1) buffer Fog { float fog[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    colours[i] *= GAIN;
    if (FOG)
        colours[i] += fog[i];
}
