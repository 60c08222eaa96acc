#version 450
// Transposes a square matrix through a padded tile of shared memory.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
shared float tile[16][17];

void main()
{
    uint size = 16 * gl_NumWorkGroups.x, x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint left = 16 * gl_WorkGroupID.x, top = 16 * gl_WorkGroupID.y;
    tile[y][x] = source[(top + y) * size + left + x];
    barrier();
    target[(left + y) * size + top + x] = tile[x][y];
}
