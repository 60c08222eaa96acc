#version 450
// Replaces each number with how many steps of the Collatz sequence take it to 1.
layout(local_size_x = 8) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, steps = 0;
    for (uint n = numbers[i]; n > 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    numbers[i] = steps;
}
