// --strip-nonsemantic drops non-semantic instructions with their import and extension, and leaves names and code.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl --target-env vulkan1.1 %s -o in.spv
// RUN: whorl opt --strip-nonsemantic in.spv -o out.spv && whorl val --target-env vulkan1.1 out.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not=NonSemantic --implicit-check-not=non_semantic
// CHECK: OpName %main "main"
// CHECK: OpExtInst {{.*}} Sqrt
#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { float value; };

void main() {
    debugPrintfEXT("%f", value);
    value = sqrt(value);
}
