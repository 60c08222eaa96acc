// Through a link named spirv-opt, whorl takes the command lines that build scripts give that tool.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: ln -s "$(command -v whorl)" spirv-opt
// RUN: %glsl %s -o in.spv
// RUN: ./spirv-opt --target-env=vulkan1.2 -O in.spv -o out.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not=OpFunctionCall
// RUN: ./spirv-opt --skip-validation --merge-return --inline-entry-points-exhaustive --eliminate-dead-functions --ssa-rewrite --ccp --eliminate-dead-code-aggressive - -o - < in.spv > piped.spv
// RUN: whorl val --target-env vulkan1.2 piped.spv
// RUN: whorl dis piped.spv | FileCheck %s --implicit-check-not=OpFunctionCall
// CHECK: OpStore {{.*}} %uint_42
#version 450
layout(binding = 0) buffer Result { uint result; };

uint twice(uint x) {
    return x + x;
}

void main() {
    result = twice(21);
}
