// A highp product must not be replaced by an equal mediump one, and a product that is only mediump stays cheap.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: bash %S/Inputs/decorated.sh out.spv RelaxedPrecision > marked.txt
// RUN: not grep OpVariable marked.txt
// RUN: grep 'OpStore %%fine ' marked.txt | not grep RelaxedPrecision
// RUN: grep '%RelaxedPrecision = OpFDiv' marked.txt
#version 450
precision highp float;
layout(location = 0) in highp float x;
layout(location = 0) out mediump vec2 coarse;
layout(location = 1) out highp float fine;

void main() {
    mediump float m = x;
    coarse = vec2(m * m, 3.0 / m);
    fine = x * x;
}
