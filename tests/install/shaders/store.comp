#version 450
#extension GL_GOOGLE_include_directive : require
#include "value.glsl"
layout(binding = 0) buffer Out { int result; };

void main() { result = value() + OFFSET; }
