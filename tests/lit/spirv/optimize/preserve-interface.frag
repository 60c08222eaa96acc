// -O drops an input that only dead code reads. With --preserve-interface the entry point keeps it.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o lean.spv && whorl val --target-env vulkan1.2 lean.spv
// RUN: whorl dis lean.spv | not grep 'Location 5'
// RUN: whorl opt -O --preserve-interface in.spv -o kept.spv && whorl val --target-env vulkan1.2 kept.spv
// RUN: whorl dis kept.spv | FileCheck %s --implicit-check-not=OpFMul
// CHECK: OpEntryPoint Fragment {{.*}} %normal
// CHECK: OpDecorate %normal Location 5
#version 450
layout(location = 0) in vec4 tint;
layout(location = 5) in vec3 normal;
layout(location = 0) out vec4 colour;

void main() {
    vec3 unused = normal * normal;
    colour = tint;
}
