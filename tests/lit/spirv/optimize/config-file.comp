// -Oconfig reads flags from a file, with comments and blank lines, and does what the same flags do on the command line.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: printf '# For release\n--strip-debug\n\n--freeze-spec-const\n-O\n' > release.cfg
// RUN: whorl opt -Oconfig=release.cfg in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl opt --strip-debug --freeze-spec-const -O in.spv -o direct.spv && cmp out.spv direct.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not=OpName --implicit-check-not=OpFunctionCall
// RUN: not whorl opt -Oconfig=missing.cfg in.spv -o out.spv 2>&1 | grep missing.cfg
// CHECK: OpStore {{.*}} %uint_42
#version 450
layout(constant_id = 0) const uint HALF = 21;
layout(binding = 0) buffer Result { uint result; };

uint twice(uint x) {
    return x + x;
}

void main() {
    result = twice(HALF);
}
