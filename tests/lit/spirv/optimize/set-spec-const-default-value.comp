// --set-spec-const-default-value changes defaults, each in its constant's type, and leaves the constants open.
// REQUIRES: glslangValidator, whorl-llvm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt --set-spec-const-default-value "0:-7 1:false 2:2.5" in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl run out.spv --groups 1 --zeros 0.0=16 --print 0.0:f32 | FileCheck %s
// RUN: whorl run out.spv --groups 1 --spec 0=i32:9 --zeros 0.0=16 --print 0.0:f32 | FileCheck %s --check-prefix=OPEN
// CHECK: -7 0 2.5 4{{$}}
// OPEN: 9 0 2.5 4{{$}}
#version 450
layout(constant_id = 0) const int STEP = 1;
layout(constant_id = 1) const bool ON = true;
layout(constant_id = 2) const float GAIN = 1.0;
layout(constant_id = 3) const uint OTHER = 4;
layout(binding = 0) buffer Result { vec4 result; };

void main() {
    result = vec4(STEP, ON, GAIN, OTHER);
}
