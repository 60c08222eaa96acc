// The inclusive sums of each 256 numbers, by doubling steps between two rows of local memory.
kernel void scan(global const uint *numbers, global uint *sums)
{
    local uint rows[2][256];
    uint own = get_local_id(0), row = 0;
    rows[0][own] = numbers[get_global_id(0)];
    for (uint step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint sum = rows[row][own];
        if (own >= step)
            sum += rows[row][own - step];
        row = 1 - row;
        rows[row][own] = sum;
    }
    sums[get_global_id(0)] = rows[row][own];
}
