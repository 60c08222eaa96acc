// When copies are forwarded and the function is inlined, the sampled image must still be NonUniform.
// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %glsl %s -o in.spv
// RUN: whorl opt -O in.spv -o out.spv && whorl val --target-env vulkan1.2 out.spv
// RUN: bash %S/Inputs/decorated.sh out.spv NonUniform | FileCheck %s --implicit-check-not=OpFunctionCall
// CHECK-COUNT-2: OpImageSampleImplicitLod %v4float %NonUniform
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D combined[];
layout(binding = 1) uniform texture2D textures[];
layout(binding = 2) uniform sampler linear;
layout(location = 0) flat in int i;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 colour;

vec4 both(int index) {
    return texture(combined[nonuniformEXT(index)], uv) + texture(nonuniformEXT(sampler2D(textures[index], linear)), uv);
}

void main() {
    colour = both(i);
}
