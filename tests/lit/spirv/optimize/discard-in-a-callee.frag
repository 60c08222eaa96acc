// A call whose only effect is to discard is not dead. In a loop's continue construct it cannot simply be inlined either.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | FileCheck %s
// CHECK-DAG: OpConstant %float 0.25
// CHECK-DAG: OpConstant %float 0.75
// CHECK-DAG: OpKill
#version 450
layout(location = 0) in float alpha;
layout(location = 1) flat in int layers;
layout(location = 0) out float colour;

float cut(float value, float least) {
    if (value < least)
        discard;
    return value;
}

void main() {
    cut(alpha, 0.25);
    float sum = 0;
    for (int i = 0; i < layers; i++, cut(sum, 0.75))
        sum += alpha;
    colour = sum;
}
