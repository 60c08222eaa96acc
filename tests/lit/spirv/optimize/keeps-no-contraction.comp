// A `precise` product and sum are neither fused nor regrouped, and keep NoContraction when their function is inlined.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: bash %S/Inputs/decorated.sh out.spv NoContraction | FileCheck %s --implicit-check-not=OpFunctionCall --implicit-check-not=Fma
// RUN: whorl run out.spv --groups 1 --in 0.0=f32:0.5,0.5,7 --print 0.0:f32 | FileCheck %s --check-prefix=VALUE
// CHECK: %NoContraction = OpFMul
// CHECK: %NoContraction = OpFAdd
// CHECK: %NoContraction = OpF{{Sub|Add}}
// VALUE: 0.5 0.5 0{{$}}
#version 450
layout(binding = 0) buffer Data { float x, y, rounded; };

float round_product(float a, float b) {
    precise float whole = (a * b + 12582912.0) - 12582912.0;
    return whole;
}

void main() {
    rounded = round_product(x, y);
}
