#version 450
// A matrix in compressed rows times a vector, a row to an invocation.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Starts { uint starts[]; };
layout(binding = 1) readonly buffer Columns { uint columns[]; };
layout(binding = 2) readonly buffer Values { float values[]; };
layout(binding = 3) readonly buffer Factors { float factors[]; };
layout(binding = 4) writeonly buffer Products { float products[]; };

void main()
{
    uint row = gl_GlobalInvocationID.x;
    float sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * factors[columns[i]];
    products[row] = sum;
}
