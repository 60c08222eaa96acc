// Inlined code keeps its own source line, so a fault in it is still reported there.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl -g %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | not grep -E '^ *%[^ ]+ = OpFunctionCall'
// RUN: not whorl run out.spv --check --groups 1 --in 0.0=u32:6,0 2>&1 | FileCheck %s
#version 450
layout(binding = 0) buffer Data { uint total, count; };

uint mean(uint sum, uint n) {
    // CHECK: lines-survive-inlining.comp:[[@LINE+1]]
    return sum / n;
}

void main() {
    total = mean(total, count) + 1;
}
