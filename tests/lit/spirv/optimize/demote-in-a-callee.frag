// A demoted invocation goes on running. So the inlined demote stays, what follows it stays, and the question is asked anew after it.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: whorl dis out.spv | FileCheck %s --implicit-check-not=OpFunctionCall
// CHECK: OpIsHelperInvocationEXT
// CHECK: OpDemoteToHelperInvocation
// CHECK: OpIsHelperInvocationEXT
// CHECK: OpDPdx
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in float alpha;
layout(location = 0) out float colour;

void cut() {
    if (alpha < 0.5)
        demote;
}

void main() {
    bool before = helperInvocationEXT();
    cut();
    colour = dFdx(float(helperInvocationEXT() != before));
}
