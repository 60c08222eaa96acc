// --freeze-spec-const makes each specialization constant a plain one with its default, and drops its SpecId.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt --freeze-spec-const in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | not grep -E 'SpecId|OpSpecConstant(True|False)? '
// RUN: whorl run out.spv --groups 1 --zeros 0.0=8 --print 0.0:i32 | FileCheck %s
// CHECK: -5 -10{{$}}
#version 450
layout(constant_id = 0) const int STEP = -5;
layout(constant_id = 1) const bool TWICE = true;
layout(binding = 0) buffer Result { int once, again; };

void main() {
    once = STEP;
    if (TWICE)
        again = STEP * 2;
}
