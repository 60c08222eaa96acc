// An array that is indexed at run time stays in memory, unless it only copies a constant or a uniform.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: %glsl %s -o %t.spv && whorl opt -O %t.spv -o %t.out.spv && whorl dis %t.out.spv | FileCheck %s
// RUN: %glsl --target-env vulkan1.0 %s -o %t.old.spv && whorl opt -O %t.old.spv -o - --to spvasm | FileCheck %s
// RUN: whorl run %t.out.spv --groups 1 --in 0.0=u32:1,2,0,0,0 --in 0.1=u32:10,0,0,0,20,0,0,0,30,0,0,0 --print 0.0:u32 > %t.txt
// RUN: FileCheck %s --check-prefix=VALUE < %t.txt
// CHECK: %main = OpFunction
// CHECK-COUNT-2: OpVariable {{.*}} Function
// CHECK-NOT: OpVariable
// VALUE: 1 2 12 20 2{{$}}
#version 450
layout(binding = 0) buffer Data { uint i, j, primes, copied, written; };
layout(binding = 1) uniform Table { uint table[3]; };
const uint PRIMES[3] = {3, 5, 7};

void main() {
    primes = PRIMES[i] + PRIMES[j];
    uint copy[3] = table;
    copied = copy[i];
    uint own[3];
    own[0] = i;
    own[1] = j;
    own[2] = 9;
    written = own[i];
}
