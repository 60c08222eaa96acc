// A kernel with barriers that has no way out still compiles, and stops at its timeout.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl compile %t.spv -o %t.o
// RUN: not whorl run %t.spv --groups 1 --zeros 0.0=4 --timeout 1 2>&1 | grep timeout
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Result { uint count; };

void main()
{
    for (;;) {
        atomicAdd(count, 1);
        barrier();
    }
}
