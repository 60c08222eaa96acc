// A specialization constant keeps its sign on a trip through LLVM IR, and stays one constant.
// REQUIRES: glslangValidator
// RUN: glslangValidator --quiet -V %s -o %t.spv && whorl convert %t.spv -o %t.ll && whorl convert %t.ll -o %t.back.spv
// RUN: whorl convert %t.back.spv --to spvasm -o - | FileCheck %s --implicit-check-not='OpSpecConstant '
// CHECK-DAG: %bias = OpSpecConstant %int -5
// CHECK-DAG: %small = OpSpecConstant %short -2
// CHECK-DAG: %count = OpSpecConstant %uint 3
// RUN: whorl opt %t.back.spv --spec 0=-1 --spec 1=-3 --to spvasm -o - | FileCheck %s --check-prefix=SET
// SET-NOT: SpecId {{[01]}}
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int bias = -5;
layout(constant_id = 1) const int16_t small = -2s;
layout(constant_id = 2) const uint count = 3;
layout(binding = 0) buffer Data { int data[]; };

void main() { data[count] = data[0] / bias + small; }
