// -Os drops the members of a uniform block that nothing reads, and the others keep their offsets. -O keeps them all, and so
// does --preserve-bindings. A struct that is copied whole keeps its own.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv && whorl opt -Os %t.spv -o - --to spvasm | FileCheck %s --implicit-check-not=spare
// RUN: whorl opt -O %t.spv -o - --to spvasm | grep spare
// RUN: whorl opt -Os --preserve-bindings %t.spv -o - --to spvasm | grep spare
// CHECK-DAG: OpMemberName %Settings 0 "gain"
// CHECK-DAG: OpMemberName %Settings 1 "pair"
// CHECK-DAG: OpMemberDecorate %Settings 0 Offset 64
// CHECK-DAG: OpMemberDecorate %Settings 1 Offset 80
// CHECK-DAG: OpAccessChain {{.*}} %settings %int_0
#version 450
struct Pair { float first, second; };
layout(binding = 0) uniform Settings { mat4 spare; float gain; Pair pair; } settings;
layout(binding = 1) buffer Result { float result; Pair copy; };

void main() {
    result = settings.gain;
    copy = settings.pair;
}
