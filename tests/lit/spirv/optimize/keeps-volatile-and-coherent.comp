// Each access to a volatile member stays, and a coherent one is read again after a memory barrier. Both keep their decorations.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not='OpVariable {{.*}} Function'
// CHECK-DAG: Decorate {{.*}} Volatile
// CHECK-DAG: Decorate {{%Flag 0|%flag}} Coherent
// CHECK: OpStore {{.*}} %uint_1
// CHECK: OpStore {{.*}} %uint_2
// CHECK-COUNT-2: OpLoad %uint
// CHECK: OpLoad %int
// CHECK: OpMemoryBarrier
// CHECK: OpLoad %int
#version 450
layout(binding = 0) buffer Port { volatile uint value; } port;
layout(binding = 1) coherent buffer Flag { int value; } flag;
layout(binding = 2) buffer Changes { uint of_port; int of_flag; };

void main() {
    port.value = 1;
    port.value = 2;
    of_port = port.value - port.value;
    int before = flag.value;
    memoryBarrierBuffer();
    of_flag = flag.value - before;
}
