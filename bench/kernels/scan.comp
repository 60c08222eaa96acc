#version 450
// The inclusive sums of each 256 numbers, by doubling steps between two rows of shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
shared uint rows[2][256];

void main()
{
    uint own = gl_LocalInvocationID.x, row = 0;
    rows[0][own] = numbers[gl_GlobalInvocationID.x];
    for (uint step = 1; step < 256; step *= 2) {
        barrier();
        uint sum = rows[row][own];
        if (own >= step)
            sum += rows[row][own - step];
        row = 1 - row;
        rows[row][own] = sum;
    }
    sums[gl_GlobalInvocationID.x] = rows[row][own];
}
