// HLSL pads each column of this matrix to 16 bytes. The IR has only its nine elements, so its layout cannot be known.
// REQUIRES: clang
// RUN: %hlsl-compute -O0 %s -o %t.ll && not whorl convert %t.ll --target-env vulkan1.3 -o %t.spv 2>&1 | FileCheck %s
// CHECK: error: {{.*}} does not give the shape of a matrix in a constant buffer
typedef float turn __attribute__((matrix_type(3, 3)));
cbuffer View : register(b1) { turn rotation; float scale; };
RWStructuredBuffer<float> result : register(u0);

[numthreads(1, 1, 1)]
void main() { result[0] = scale; }
