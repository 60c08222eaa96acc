#version 450
// The exclusive sums of each 256 numbers, by a sweep up a tree and one down. Most invocations idle in most steps.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
shared uint tree[256];

void main()
{
    uint own = gl_LocalInvocationID.x, at = 2 * gl_GlobalInvocationID.x;
    tree[2 * own] = numbers[at];
    tree[2 * own + 1] = numbers[at + 1];
    for (uint step = 1; step < 256; step *= 2) {
        barrier();
        uint right = 2 * step * (own + 1) - 1;
        if (right < 256)
            tree[right] += tree[right - step];
    }
    if (own == 0)
        tree[255] = 0;
    for (uint step = 128; step > 0; step /= 2) {
        barrier();
        uint right = 2 * step * (own + 1) - 1;
        if (right < 256) {
            uint left = tree[right - step];
            tree[right - step] = tree[right];
            tree[right] += left;
        }
    }
    barrier();
    sums[at] = tree[2 * own];
    sums[at + 1] = tree[2 * own + 1];
}
