// What the vectorizer makes of each shape of access and branch.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl compile %t.spv --cpu generic -o %t.ll --header %t.h --name blend
// RUN: FileCheck %s --implicit-check-not=alloca --input-file %t.ll
// CHECK:     define void @blend_code(
// CHECK-DAG: load float, ptr
// CHECK-DAG: load <[[#LANES:]] x float>, ptr
// CHECK-DAG: call <{{[0-9]+}} x float> @llvm.masked.gather
// CHECK-DAG: call <4 x float> @Sleef_tanhf4
// RUN: grep -c 'call .*masked.gather' %t.ll | FileCheck %s --check-prefix=ONE
// ONE: {{^1$}}

// RUN: FileCheck %s --check-prefix=HEADER --input-file %t.h
// HEADER: buffer 0.0 (Data), which it writes
// HEADER: enum { blend_local_x = 32, blend_local_y = 1, blend_local_z = 1 };
// HEADER: blend_load(WhorlContext *context, WhorlKernel **kernel)
// RUN: not whorl compile %t.spv --cpu z80 -o %t.o 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: the CPU 'z80' is not one of native, generic
// RUN: not whorl compile %t.spv --name 'a b' -o %t.o 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: the name 'a b' is no C identifier
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) readonly buffer Pairs { vec2 pairs[]; };
layout(push_constant) uniform Push { uint count; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float weights[3] = float[](data[i], pairs[i].y, data[i * i]), sum = 0;
    if (i < count) {
        for (uint k = 0; k < count; k++)
            sum += data[k] * data[k * count + i];
    }
    for (int k = 0; k < 3; k++)
        sum += weights[k];
    data[i] = tanh(sum);
}
