#version 450
// How many steps of halving, or tripling and adding one, bring a number below its start. Most take a few, some hundreds.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Lengths { uint lengths[]; };

void main()
{
    uint start = 2 * gl_GlobalInvocationID.x + 3, number = start, steps = 0;
    for (; number >= start && steps < 500; steps++) {
        if (number % 2 == 0)
            number /= 2;
        else
            number = 3 * number + 1;
    }
    lengths[gl_GlobalInvocationID.x] = steps;
}
