// The exclusive sums of each 256 numbers, by a sweep up a tree and one down. Most work-items idle in most steps.
kernel void sweep(global const uint *numbers, global uint *sums)
{
    local uint tree[256];
    uint own = get_local_id(0), at = 2 * get_global_id(0);
    tree[2 * own] = numbers[at];
    tree[2 * own + 1] = numbers[at + 1];
    for (uint step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint right = 2 * step * (own + 1) - 1;
        if (right < 256)
            tree[right] += tree[right - step];
    }
    if (own == 0)
        tree[255] = 0;
    for (uint step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint right = 2 * step * (own + 1) - 1;
        if (right < 256) {
            uint left = tree[right - step];
            tree[right - step] = tree[right];
            tree[right] += left;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[at] = tree[2 * own];
    sums[at + 1] = tree[2 * own + 1];
}
