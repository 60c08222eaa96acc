// Debug information holds its line numbers and flags as constants. They go with it, so that a stripped debug build is no larger
// than a stripped plain one.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl -gVS %s -o debug.spv && whorl opt --strip-debug debug.spv -o a.spv
// RUN: %glsl %s -o plain.spv && whorl opt --strip-debug plain.spv -o b.spv
// RUN: whorl val --target-env vulkan1.2 a.spv
// RUN: whorl dis a.spv | FileCheck %s --implicit-check-not='OpConstant %uint' --implicit-check-not=NonSemantic
// RUN: test $(wc -c < a.spv) -le $(wc -c < b.spv)
// CHECK: OpConstant %float 1
#version 450
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(1);
}
