// Lists of very uneven length, which the last lanes finish one by one. A list ends at 0, or early at 40.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: python3 -c "import array, sys; array.array('I', [0, *range(63)]).tofile(sys.stdout.buffer)" > %t.links
// RUN: whorl run %t.spv --groups 1 --in 0.0=%t.links --zeros 0.1=64 --print 0.1 --dump-lir 2> %t.lir | FileCheck %s
// RUN: grep -q 'after split_tails' %t.lir
// CHECK: sums = 0 1 3 6 10 15 21 28 36 45 55 66 78 91 780 1455
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Links { uint next[]; };
layout(binding = 1) buffer Sums { uint sums[]; };

void main()
{
    uint me = gl_LocalInvocationID.x, sum = 0;
    for (uint at = me < 14 ? me : me * 11 - 115; at != 0; at = next[at]) {
        if (at == 40) {
            sum += 1000;
            break;
        }
        sum += at;
    }
    sums[me] = sum;
}
